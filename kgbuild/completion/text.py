"""What sentences suggest without stating it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgbuild.completion.edges import Edges
from kgbuild.completion.graph import Graph, Vocabulary
from kgbuild.completion.ragged import Floats, Ints, blocks, unit
from kgbuild.completion.records import Knowledge

MIN_EXAMPLES = 3
"""A label is recognised in a path once this many of its facts have a mention."""
MIN_COSINE = 0.3


@dataclass(frozen=True)
class Mentions:
    """The mentions by number, in an order that does not depend on the input's."""

    triples: Ints
    """[n, 3]: subject, the label hinted at or -1, object."""
    confidences: Floats
    paths: Ints
    """A row of `vectors`, or -1."""
    vectors: NDArray[np.float32]
    chunks: list[str]

    @classmethod
    def of(cls, knowledge: Knowledge, vocabulary: Vocabulary) -> "Mentions":
        known = vocabulary.entity_numbers
        mentions = [m for m in knowledge.mentions if m.subject in known and m.object in known]
        mentions.sort(key=lambda m: (m.subject, m.object, m.chunk, -m.confidence))
        return cls(
            vocabulary.number((m.subject, -1 if m.relation is None else m.relation, m.object) for m in mentions),
            np.array([m.confidence for m in mentions]).round(2),
            np.array([-1 if m.path is None else m.path for m in mentions], np.int64),
            knowledge.path_vectors,
            [m.chunk for m in mentions],
        )

    def textual_triples(self) -> Ints:
        """Subject, path and object, both ways round, as the factorization takes them."""
        forward = np.column_stack([self.triples[:, 0], 2 * self.paths, self.triples[:, 2]])[self.paths >= 0]
        return np.vstack([forward, forward[:, ::-1] + np.array([0, 1, 0])])


@dataclass(frozen=True)
class Cited:
    """Weighted edges, each with the sentence behind it."""

    edges: Edges
    chunks: NDArray[np.uint8]
    """[edges, width]: chunk ids in UTF-8, padded with zeros, so that loading parses none of them."""

    @classmethod
    def of(cls, vocabulary: Vocabulary, triples: Ints, weights: Floats, chunks: list[str]) -> "Cited":
        edges, rows = vocabulary.edges(triples, weights)
        encoded = np.array([chunks[row].encode() for row in rows.tolist()], np.bytes_)
        return cls(edges, encoded.view(np.uint8).reshape(len(rows), encoded.itemsize))

    def citation(self, source: Ints, label: Ints, target: Ints) -> tuple[float, str]:
        """The weight and the chunk of one of the edges."""
        place = np.searchsorted(self.edges.codes, self.edges.encode(source, label, target))
        return float(self.edges.weights[place]), bytes(self.chunks[place]).rstrip(b"\0").decode()


@dataclass(frozen=True)
class Text:
    hints: Cited
    """The extractor's guesses, with its confidence."""
    readings: Cited
    """The label whose facts are mentioned with the most similar paths, with the cosine."""
    together: Edges
    """How many sentences name both of two entities, under the one label 0."""


def index_text(graph: Graph, mentions: Mentions) -> Text:
    vocabulary, count = graph.vocabulary, graph.facts.entity_count
    subjects, _, objects = mentions.triples.T
    pairs, counts = np.unique(
        np.concatenate([subjects * count + objects, objects * count + subjects]), return_counts=True
    )
    labels, cosines = _read_paths(graph, mentions)
    return Text(
        Cited.of(vocabulary, mentions.triples, mentions.confidences, mentions.chunks),
        Cited.of(vocabulary, np.column_stack([subjects, labels, objects]), cosines, mentions.chunks),
        Edges(count, 1, pairs, counts.astype(np.float32)),
    )


def _read_paths(graph: Graph, mentions: Mentions) -> tuple[Ints, Floats]:
    """Nearest-centroid labels of mentions, learned from this graph, so that imported relations are read too."""
    facts = graph.facts
    labels, cosines = np.full(len(mentions.paths), -1), np.zeros(len(mentions.paths), np.float32)
    usable = np.flatnonzero(mentions.paths >= 0)
    subjects, _, objects = mentions.triples[usable].T
    rows, joining = facts.joining(subjects, objects)
    examples = np.bincount(joining, minlength=facts.label_count)
    learned = np.flatnonzero(examples >= MIN_EXAMPLES)
    if len(learned):
        vectors = unit(mentions.vectors - mentions.vectors[mentions.paths[usable]].mean(0))
        centroids = np.zeros((facts.label_count, vectors.shape[1]), np.float32)
        np.add.at(centroids, joining, vectors[mentions.paths[usable[rows]]])
        centroids, paths = unit(centroids[learned]), mentions.paths[usable]
        nearest = np.concatenate([(vectors[block] @ centroids.T).argmax(1) for block in blocks(len(vectors))])
        labels[usable] = learned[nearest][paths]
        cosines[usable] = np.einsum("ij,ij->i", vectors, centroids[nearest])[paths]
    return np.where(cosines >= MIN_COSINE, labels, -1), cosines
