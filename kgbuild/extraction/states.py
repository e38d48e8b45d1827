"""How relations are numbered in scores. A state is a relation read in one direction."""

from collections.abc import Sequence

from kgbuild.records.graph import Relation

OPEN, SAME = -1, -2
"""Beside the known relations: a relation that has no name yet, and two mentions of one thing."""
EXTRA_STATES = 4
"""The network's outputs start with the states of `SAME` and `OPEN`, so output `n` is state `n - EXTRA_STATES`."""


def state_of(relation: int, first_is_subject: bool) -> int:
    return 2 * relation + (not first_is_subject)


def relation_of(state: int) -> tuple[int, bool]:
    """The relation, and whether the pair's first end is its subject."""
    return state // 2, state % 2 == 0


def fitting_states(relations: Sequence[Relation], first_type: str, second_type: str) -> list[int]:
    """The known states that can hold between two types."""
    return [
        state_of(relation.id, forward)
        for relation in relations
        for forward, subject, object_ in ((True, first_type, second_type), (False, second_type, first_type))
        if (forward or not relation.symmetric)
        and (not relation.subject_types or subject in relation.subject_types)
        and (not relation.object_types or object_ in relation.object_types)
    ]
