"""A sparse tensor of labelled edges, in compressed rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgbuild.completion.ragged import Floats, Ints, Mask, best, between, find, runs, spans, values_at


@dataclass(frozen=True)
class Edges:
    """The targets of one source under one label are a *group*, such as everyone born in Honolulu."""

    entity_count: int
    label_count: int
    codes: Ints
    """Sorted: (source × labels + label) × entities + target."""
    weights: Floats

    @classmethod
    def of(cls, entity_count: int, label_count: int, triples: Ints, weights: Floats) -> tuple["Edges", Ints]:
        """The edges, and the row of `triples` [n, 3] that each came from: the heaviest, where some repeat."""
        codes = (triples[:, 0] * label_count + triples[:, 1]) * entity_count + triples[:, 2]
        rows = best(np.unique(codes, return_inverse=True)[1], weights, 1)
        return cls(entity_count, label_count, codes[rows], weights[rows].astype(np.float32)), rows

    @cached_property
    def targets(self) -> Ints:
        return self.codes % self.entity_count

    @cached_property
    def labels(self) -> Ints:
        return self.codes // self.entity_count % self.label_count

    @cached_property
    def sources(self) -> Ints:
        return self.codes // (self.entity_count * self.label_count)

    @cached_property
    def degrees(self) -> Ints:
        return np.bincount(self.sources, minlength=self.entity_count)

    @cached_property
    def starts(self) -> Ints:
        """Each entity's first edge."""
        return np.cumsum(self.degrees) - self.degrees

    @cached_property
    def groups(self) -> tuple[Ints, Ints, Ints]:
        """Each group's key (source × labels + label), first edge and size."""
        keys = self.codes // self.entity_count
        starts, sizes = runs(keys)
        return keys[starts], starts, sizes

    @cached_property
    def _by_ends(self) -> Ints:
        return np.sort((self.sources * self.entity_count + self.targets) * self.label_count + self.labels)

    def triples(self) -> Ints:
        return np.column_stack([self.sources, self.labels, self.targets])

    def without(self, other: "Edges") -> "Edges":
        kept = ~find(other.codes, self.codes)[1]
        return Edges(self.entity_count, self.label_count, self.codes[kept], self.weights[kept])

    def encode(self, sources: Ints, labels: Ints | int, targets: Ints) -> Ints:
        return (sources * self.label_count + labels) * self.entity_count + targets

    def contains(self, sources: Ints, labels: Ints | int, targets: Ints) -> Mask:
        return find(self.codes, self.encode(sources, labels, targets))[1]

    def weight(self, sources: Ints, labels: Ints | int, targets: Ints) -> Floats:
        return values_at(self.codes, self.weights, self.encode(sources, labels, targets))

    def span(self, sources: Ints, labels: Ints | int) -> tuple[Ints, Ints]:
        """The first edge and the size of each of these groups."""
        keys, starts, sizes = self.groups
        places, found = find(keys, sources * self.label_count + labels)
        return (starts[places], sizes[places] * found) if len(keys) else (places, places)

    def follow(self, sources: Ints, labels: Ints | int, limit: int | None = None) -> tuple[Ints, Ints]:
        """For each edge of these groups: which of them it is in, and its number."""
        return spans(*self.span(sources, labels), limit)

    def leaving(self, sources: Ints, limit: Ints | int | None = None) -> tuple[Ints, Ints]:
        """For each edge of these entities: which of them it leaves, and its number."""
        return spans(self.starts[sources], self.degrees[sources], limit)

    def groups_of(self, sources: Ints) -> tuple[Ints, Ints]:
        """For each group of these entities: which of them it leaves, and its number."""
        return spans(*between(self.groups[0], sources * self.label_count, self.label_count))

    def joining(self, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
        """For each edge between these pairs: which of them it joins, and its label."""
        pairs = (sources * self.entity_count + targets) * self.label_count
        owners, places = spans(*between(self._by_ends, pairs, self.label_count))
        return owners, self._by_ends[places] % self.label_count
