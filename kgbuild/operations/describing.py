"""What the graph holds: an entity's facts, the relations, the workspace, and how two entities connect."""

from collections import Counter, defaultdict
from contextlib import closing
from itertools import pairwise

from kgbuild.ledger.ledger import FORMAT_VERSION, Ledger
from kgbuild.ledger.snapshot import Snapshot
from kgbuild.operations.state import State
from kgbuild.records.graph import Entity, Fact
from kgbuild.records.results import Example, Profile, RelationSummary, Status

PHRASES, EXAMPLES = 5, 3
DETOURS = {"Date": 4.0, "Role": 2.0, "Concept": 1.0}
"""Extra steps for passing through an entity that says little: two people born in one year are hardly connected."""


def profile(snapshot: Snapshot, entity: Entity) -> Profile:
    facts = snapshot.facts_about(entity.id)
    facts.sort(key=lambda fact: (fact.subject.id != entity.id, fact.relation.name, -fact.confidence, -fact.support))
    return Profile(entity, facts)


def relations(snapshot: Snapshot) -> list[RelationSummary]:
    """Those that have facts, the largest first."""
    types = snapshot.entity_types()
    ends: dict[int, Counter[tuple[str, str]]] = defaultdict(Counter)
    phrases: dict[int, Counter[str]] = defaultdict(Counter)
    for relation_id, subject, object_, phrase in snapshot.fact_outlines():
        ends[relation_id][types[subject], types[object_]] += 1
        if phrase:
            phrases[relation_id][phrase] += 1
    summaries = [
        RelationSummary(
            relation.id,
            relation.name,
            relation.kind,
            relation.wikidata,
            relation.symmetric,
            ends[relation.id].total(),
            *ends[relation.id].most_common(1)[0][0],
            phrases=tuple(phrase for phrase, _ in phrases[relation.id].most_common(PHRASES)),
            examples=tuple(map(_example, snapshot.best_facts(relation.id, EXAMPLES))),
        )
        for relation in snapshot.overview.relations
        if relation.id in ends
    ]
    return sorted(summaries, key=lambda summary: (-summary.facts, summary.name))


def _example(fact: Fact) -> Example:
    chunk = fact.evidence[0].chunk if fact.evidence else None
    return Example(
        fact.subject.name, fact.object.name, chunk.text if chunk else None, chunk.document if chunk else None
    )


def status(state: State) -> Status:
    from kgbuild.connectors.models import SHIPPED
    from kgbuild.connectors.parsers.choice import parser_folder

    settings, overview = state.settings, state.snapshot.overview
    with closing(Ledger(state.workspace.ledger_file)) as ledger:
        words, terms = sum(entry.words for entry in ledger.documents()), sum(map(len, ledger.terms().values()))
    return Status(
        workspace=str(state.workspace.folder),
        format=FORMAT_VERSION,
        words=words,
        terms=terms,
        corrections=len(overview.corrections),
        parser=settings.parser,
        parser_model=str(parser_folder(settings.parser)) if settings.parser else None,
        model=settings.model or str(SHIPPED),
        database=settings.server or "embedded",
        database_is_current=settings.database_is_current,
        best_connected=overview.best_connected,
        **overview.counts,
    )


def connection(snapshot: Snapshot, source: Entity, target: Entity) -> list[Fact]:
    """The facts along a short and well-attested way between two entities, whichever way each points."""
    import networkx

    types = snapshot.entity_types()
    network = networkx.Graph()
    network.add_nodes_from((source.id, target.id))
    # The surest fact between two entities comes last, and so sets their distance.
    network.add_weighted_edges_from(
        (one, other, 2 - confidence + (DETOURS.get(types[one], 0) + DETOURS.get(types[other], 0)) / 2)
        for one, other, confidence in sorted(snapshot.edges(), key=lambda edge: edge[2])
    )
    try:
        stops = networkx.shortest_path(network, source.id, target.id, weight="weight")
    except networkx.NetworkXNoPath:
        return []
    steps = (snapshot.facts_between(one, other) for one, other in pairwise(stops))
    return [max(facts, key=lambda fact: (fact.confidence, fact.support)) for facts in steps]
