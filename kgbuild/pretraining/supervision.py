"""What each kind of labelled sentence can teach the extractor, as arrays."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.extraction.inputs import PairInputs, WordEncoder, WordInputs, pair_inputs
from kgbuild.extraction.states import EXTRA_STATES, OPEN, SAME, state_of
from kgbuild.extraction.tags import ANAPHOR, BEGINS, INSIDE, OUTSIDE, TAGS, TYPES
from kgbuild.pairing.candidates import candidate_pairs
from kgbuild.pairing.paths import Paths
from kgbuild.pretraining.examples import UNLISTED, Example
from kgbuild.records.graph import ENTITY_TYPES, Relation

MAX_PAIRS = 48
ROLE, CONCEPT = ENTITY_TYPES.index("Role"), ENTITY_TYPES.index("Concept")
Flags = NDArray[np.bool_]


class Lesson(NamedTuple):
    coverage: str
    words: WordInputs
    allowed_tags: Flags
    """[words, tags]"""
    pairs: PairInputs
    judged: Flags
    """[pairs]: whether the absence of a relation is known."""
    same_judged: Flags
    bags: list[list[tuple[int, int]]]
    """For each fact, the (pair, output) cells of which at least one states it."""


class Teacher:
    """Makes lessons. Relations outside the schema get outputs of their own, which only training uses."""

    def __init__(
        self, encode: WordEncoder, relations: Sequence[Relation], others: Sequence[str], withheld: Collection[str] = ()
    ) -> None:
        self._encode, self._withheld = encode, withheld
        self._numbers = {relation.wikidata: relation.id for relation in relations} | {"*": OPEN}
        self._symmetric = {relation.id for relation in relations if relation.symmetric} | {SAME}
        self._others = {name: len(relations) + number for number, name in enumerate(others)}
        self.outputs = EXTRA_STATES + 2 * len(relations)
        self.all_outputs = self.outputs + 2 * len(others)
        self._random = random.Random(0)

    def outputs_of(self, names: Collection[str]) -> Flags:
        flags = np.zeros(self.outputs, dtype=bool)
        for name in self._numbers.keys() & names:
            flags[[self._output(self._numbers[name], forward) for forward in (True, False)]] = True
        return flags

    def _output(self, relation: int, forward: bool) -> int:
        return EXTRA_STATES + state_of(relation, forward or relation in self._symmetric)

    def lesson(self, example: Example) -> Lesson | None:
        entities = example.entities
        hidden = [{subject, object_} for subject, name, object_ in example.facts if name in self._withheld]
        pairs = [pair for pair in candidate_pairs(example.mentions) if {entities[end] for end in pair} not in hidden]
        stated = self._cells_by_pair(example, pairs)
        if example.coverage != "stated" and not (stated if example.coverage == "pairs" else pairs):
            return None
        pairs = sorted(pairs, key=lambda pair: (pair not in stated, self._random.random()))[:MAX_PAIRS]
        bags = defaultdict(list)
        for row, pair in enumerate(pairs):
            for fact, output in stated.get(pair, ()):
                bags[fact].append((row, output))
        # A pronoun that the labels leave out may stand for any listed person, and so share that person's facts.
        people = {
            entity for entity, mention in zip(entities, example.mentions, strict=True) if mention.type == "Person"
        }
        related = {end for s, _, o in example.facts if {s, o} & people for end in (s, o)}
        ends = [{entities[end] for end in pair} for pair in pairs]
        return Lesson(
            example.coverage,
            self._encode(example.sentence),
            _allowed_tags(example),
            pair_inputs(Paths(example.sentence, example.mentions), pairs),
            np.array([UNLISTED not in both or not both & related for both in ends], dtype=bool),
            np.array([UNLISTED not in both for both in ends], dtype=bool),
            list(bags.values()),
        )

    def _cells_by_pair(
        self, example: Example, pairs: list[tuple[int, int]]
    ) -> dict[tuple[int, int], list[tuple[object, int]]]:
        numbers = self._numbers | self._others if example.coverage == "pairs" else self._numbers
        cells: dict[tuple[int, int], list[tuple[object, int]]] = defaultdict(list)
        for pair in pairs:
            first, second = (example.entities[end] for end in pair)
            if first == second != UNLISTED:
                cells[pair].append((pair, self._output(SAME, True)))
            for fact in sorted(example.facts):
                subject, name, object_ = fact
                if name in numbers and {subject, object_} == {first, second}:
                    cells[pair].append((fact, self._output(numbers[name], subject == first)))
        return cells


def _allowed_tags(example: Example) -> Flags:
    """A tag is allowed unless the labels rule it out, so partly labelled text teaches what it can."""
    allowed = np.zeros((len(example.sentence), TAGS), dtype=bool)
    if example.coverage == "pairs":
        return ~allowed
    allowed[:, OUTSIDE] = True
    if example.coverage == "document":  # documents mark neither anaphors, roles nor common nouns
        allowed[:, ANAPHOR:] = True
        lower_case = [token.text.islower() for token in example.sentence]
        allowed[lower_case, BEGINS + CONCEPT] = allowed[lower_case, INSIDE + CONCEPT] = True
    for mention, entity in zip(example.mentions, example.entities, strict=True):
        rows = allowed[mention.start : mention.end]
        if entity == UNLISTED:
            rows[:, ANAPHOR:] = True
            continue
        rows[:] = False
        kinds = np.array([ENTITY_TYPES.index(mention.type)]) if mention.type in ENTITY_TYPES else np.arange(TYPES)
        rows[0, (ANAPHOR if mention.anaphor else BEGINS) + kinds] = True
        rows[1:, INSIDE + kinds] = True
    if example.coverage == "document":
        allowed[:, [BEGINS + ROLE, INSIDE + ROLE]] = True
    return allowed
