"""Derive a whole graph from the ledger and the archive: entities, then relations, then facts."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kgbuild.completion.records import Knowledge, KnownFact, Link
from kgbuild.induction.labeller import Labeller
from kgbuild.ledger.corrections import Correction, MergeEntities, MergeRelations, RenameRelation, SplitEntity, Verdict
from kgbuild.ledger.snapshot import Overview, PathRow
from kgbuild.operations.catalogue import Catalogue
from kgbuild.operations.change import Change
from kgbuild.operations.corpus import Corpus, load_sources, path_vectors
from kgbuild.operations.directory import Directory
from kgbuild.operations.facts import FactTable, Outcomes, corrected_link, corrected_statements
from kgbuild.operations.hints import textual_evidence
from kgbuild.records.graph import Graph, Prediction
from kgbuild.records.results import ListedCorrection


class Derived(NamedTuple):
    graph: Graph
    overview: Overview
    paths: list[PathRow]
    identifiers: dict[str, str]
    knowledge: Knowledge
    labeller: Labeller | None


def derive(change: Change, recipe: str, labeller: Labeller | None, *, retrain: bool) -> Derived:
    ledger = change.ledger
    documents, triples, names, corrections = ledger.documents(), ledger.triples(), ledger.names(), ledger.corrections()
    sources = load_sources(change.archive, documents, recipe)
    directory = Directory({path: source.analysis.referents for path, source in sources.items()})
    directory.link_imports(dict.fromkeys(end for triple in triples for end in (triple.subject, triple.object)), names)
    applied = {number: _correct_entities(correction, directory) for number, correction in corrections.items()}
    corpus = Corpus(sources, directory)

    catalogue = Catalogue(change.model.relations, ledger)
    catalogue.link_imports(dict.fromkeys(triple.relation for triple in triples), names)
    relation_ids = {spelling: relation.id for spelling, relation in catalogue.imported_as().items()}
    entity_ids = directory.of_identifiers
    imported = [(entity_ids[subject], relation_ids[relation], entity_ids[end]) for subject, relation, end in triples]
    if corpus.pairs and (retrain or labeller is None):
        from kgbuild.induction.fitting import fit_labeller

        every_relation = catalogue.every_relation()
        labeller = fit_labeller(
            corpus.training_pairs(), change.model, relations=every_relation, anchors=imported, previous=labeller
        )
        catalogue.add(labeller.relations)
    elif retrain and change.model.fingerprint != change.settings.fingerprint:
        labeller = None
    stated, hinted = labeller.statements(corpus.pairs, change.model) if labeller and corpus.pairs else ([], [])
    for number, correction in corrections.items():
        applied[number] |= _correct_relations(correction, catalogue)
    outcomes = catalogue.outcomes()
    statements = corrected_statements(stated, outcomes)

    table = FactTable(directory, catalogue, outcomes)
    table.add_imported(imported)
    table.add_stated(statements, corpus)
    applied |= {number: table.judge(one) for number, one in corrections.items() if isinstance(one, Verdict)}

    graph = Graph(
        sorted(directory.entities.values(), key=lambda entity: entity.id),
        sorted({relation for relation, _ in outcomes.values()}, key=lambda relation: relation.id),
        table.standing(),
        list(sources),
        corpus.chunks,
        corpus.mentions,
        list(_lasting_predictions(change, directory, outcomes, table, corpus)),
    )
    paths = corpus.path_rows(statements)
    knowledge = Knowledge(
        graph.entities,
        graph.relations,
        [KnownFact(f.subject.id, f.relation.id, f.object.id, f.confidence, f.imported) for f in graph.facts],
        list(textual_evidence(corpus, statements, corrected_statements(hinted, outcomes), paths)),
        path_vectors(paths),
        list(table.rejected),
    )
    listed = [ListedCorrection(number, str(correction), applied[number]) for number, correction in corrections.items()]
    return Derived(graph, _overview(graph, catalogue, outcomes, listed), paths, entity_ids, knowledge, labeller)


def _correct_entities(correction: Correction, directory: Directory) -> bool:
    if isinstance(correction, MergeEntities):
        return directory.merge(correction)
    return isinstance(correction, SplitEntity) and directory.split(correction)


def _correct_relations(correction: Correction, catalogue: Catalogue) -> bool:
    if isinstance(correction, MergeRelations):
        return catalogue.merge(correction)
    return isinstance(correction, RenameRelation) and catalogue.rename(correction)


def _lasting_predictions(
    change: Change, directory: Directory, outcomes: Outcomes, table: FactTable, corpus: Corpus
) -> Iterator[Prediction]:
    """A stored prediction goes when it becomes a fact, is rejected, or loses something that its reasons cite."""
    written = change.ledger.predictions()
    chunks = {chunk.id for chunk in corpus.chunks} if written else set()
    change.ledger.clear_predictions()
    seen: set[Link] = set()
    for stored in written:
        links = [(stored.subject, stored.relation_id, stored.object), *stored.cited_facts]
        if not all(
            relation in outcomes and {one, other} <= directory.entities.keys() for one, relation, other in links
        ):
            continue
        link, *cited = (corrected_link(link, outcomes) for link in links)
        is_open = not table.holds(link) and link not in table.rejected and seen.isdisjoint(table.ways(link))
        if is_open and all(map(table.holds, cited)) and chunks.issuperset(stored.cited_chunks):
            seen.add(link)
            change.ledger.put_predictions([stored])
            yield Prediction(
                directory.entities[link.subject].name,
                outcomes[link.relation][0].name,
                directory.entities[link.object].name,
                stored.probability,
                stored.factorization_score,
                stored.reasons,
                link.subject,
                link.object,
            )


def _overview(graph: Graph, catalogue: Catalogue, outcomes: Outcomes, corrections: list[ListedCorrection]) -> Overview:
    used = {fact.relation.id: fact.relation.kind for fact in graph.facts}
    degrees = Counter(fact.subject.id for fact in graph.facts)
    hub = max(graph.entities, key=lambda entity: degrees[entity.id]) if graph.facts else None
    counts = {
        "documents": len(graph.documents),
        "sentences": len(graph.chunks),
        "entities": len(graph.entities),
        "facts": len(graph.facts),
        "imported_facts": sum(fact.imported for fact in graph.facts),
        "relations": len(used),
        "discovered_relations": sum(kind == "discovered" for kind in used.values()),
        "predictions": len(graph.predictions),
    }
    other_names = {relation.wikidata: relation for relation in catalogue.by_first_name.values() if relation.wikidata}
    other_names |= catalogue.by_first_name | catalogue.imported_as()
    aliases = {name: (outcomes[relation.id][0].id, outcomes[relation.id][1]) for name, relation in other_names.items()}
    first_names = {relation.id: name for name, relation in catalogue.by_first_name.items()}
    return Overview(counts, graph.relations, first_names, aliases, corrections, hub.name if hub else None)
