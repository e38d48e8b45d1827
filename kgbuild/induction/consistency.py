"""Doubtful statements that the rest of the corpus speaks against. In a large one, some misreading is sure to occur."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kgbuild.records.analysis import Statement
from kgbuild.records.graph import USUAL_COUNTS, Relation

SURE = 0.8
"""Nothing outvotes a statement as sure as this."""
LANDSLIDE = 10
"""Where a second value is unusual but possible, the first must have this many times its sentences."""
COUNTRY, LOCATED_IN, TO_A_COUNTRY = "P17", "P131", frozenset({"P17", "P27", "P495"})
CONTAINMENT = frozenset({COUNTRY, LOCATED_IN, "P30"})
LARGE_PLACE = 10
"""A place is large if this many things are said to lie in it."""


def contradicted(statements: Sequence[Statement], relations: Sequence[Relation]) -> set[tuple[str, int, str]]:
    properties = {relation.id: relation.wikidata or "" for relation in relations}
    single = {relation.id for relation in relations if relation.single_valued}
    usually_single = {id_ for id_, property_ in properties.items() if USUAL_COUNTS.get(property_, (0, 0))[0] == 1}
    rivals = defaultdict(list)
    for statement in statements:
        if statement.relation_id in single or statement.relation_id in usually_single:
            rivals[statement.subject, properties[statement.relation_id]].append(statement)
    best = {key: max(own, key=lambda one: (len(one.sources), one.confidence)) for key, own in rivals.items()}
    uses = Counter((statement.object, properties.get(statement.relation_id)) for statement in statements)
    # Wisconsin is no one's country if it surely lies in one, and far more is said to lie in it than to belong to it.
    regions = {
        place
        for (place, property_), strong in best.items()
        if property_ == COUNTRY and strong.confidence >= SURE and uses[place, LOCATED_IN] > 3 * uses[place, COUNTRY]
    }

    sizes = Counter(one.object for one in statements if properties.get(one.relation_id) in CONTAINMENT)

    def is_contradicted(weak: Statement) -> bool:
        property_ = properties.get(weak.relation_id, "")
        strong, votes = best.get((weak.subject, property_), weak), len(weak.sources)
        is_outvoted = votes * LANDSLIDE <= len(strong.sources) or (
            weak.relation_id in single and votes == 1 < len(strong.sources)
        )
        is_misplaced = property_ in TO_A_COUNTRY and weak.object in regions
        # Large places are often named together. If one lay in another of its own size, more sentences would say so.
        inner, outer = sizes[weak.subject], sizes[weak.object]
        is_peer = property_ in CONTAINMENT and votes <= 2 and min(inner, outer) >= LARGE_PLACE and outer < 3 * inner
        return (is_outvoted and weak.confidence < strong.confidence) or is_misplaced or is_peer

    return {statement[:3] for statement in statements if statement.confidence < SURE and is_contradicted(statement)}
