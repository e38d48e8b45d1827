"""The co-occurrences of paths and relations in labelled sentences."""

from collections.abc import Iterator, Mapping

from kgbuild.extraction.states import state_of
from kgbuild.pairing.candidates import candidate_pairs
from kgbuild.pairing.paths import Paths
from kgbuild.pretraining.examples import UNLISTED, Example
from kgbuild.records.graph import Relation

NONE = -1


def sightings_of(example: Example, relations: Mapping[str, Relation]) -> Iterator[tuple[str, int]]:
    """Each path with each state that holds between its ends, or with *none* where the labels say that none does."""
    paths = Paths(example.sentence, example.mentions)
    for first, second in candidate_pairs(example.mentions):
        one, other = example.entities[first], example.entities[second]
        if UNLISTED in (one, other) or one == other or not (path := paths.path(paths.route(first, second))):
            continue
        states = [
            state_of(relation.id, subject == one or relation.symmetric)
            for subject, name, object_ in example.facts
            if {subject, object_} == {one, other} and (relation := relations.get(name))
        ]
        yield from ((path, state) for state in states or [NONE] * (example.coverage != "pairs"))
