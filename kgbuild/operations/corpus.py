"""The archive's analyses side by side: their sentences as chunks, and their pairs between the graph's entities."""

import hashlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.ledger.archive import Archive
from kgbuild.ledger.ledger import DocumentEntry
from kgbuild.ledger.snapshot import PathRow
from kgbuild.operations.directory import Directory
from kgbuild.records.analysis import Analysis, LinkedPair, Pair, Referent, Statement
from kgbuild.records.graph import Chunk, Evidence
from kgbuild.records.text import Document

EXAMPLES_PER_PATH = 3
TRAINING_PAIRS = 200_000


class Source(NamedTuple):
    analysis: Analysis
    chunks: list[Chunk]
    """One for each passage."""


def load_sources(archive: Archive, documents: Sequence[DocumentEntry], recipe: str) -> dict[str, Source]:
    pool = _Pool()
    analyses = [pool.analysis(archive.analysis(recipe, entry.digest)) for entry in documents]
    # Chunks outlive the analyses. Made among them, they would keep that memory from being given back.
    return {
        entry.path: Source(analysis, [_chunk(entry.path, document, *span) for span in analysis.passages])
        for entry, analysis in zip(documents, analyses, strict=True)
        for document in [archive.text(entry.digest)]
    }


class _Pool:
    """Most of a record's values recur in others, and one copy of each takes half the memory."""

    def __init__(self) -> None:
        self._values: dict[Any, Any] = {}
        self._tables: dict[tuple[Any, ...], Any] = {}
        self._embeddings: dict[str, bytes] = {}

    def analysis(self, analysis: Analysis) -> Analysis:
        return Analysis(
            analysis.passages, [*map(self._referent, analysis.referents)], [*map(self._pair, analysis.pairs)]
        )

    def _pair(self, pair: Pair) -> Pair:
        share = self._values.setdefault
        return Pair(
            pair.first,
            pair.second,
            pair.passage,
            share(pair.antecedents, pair.antecedents),
            share(pair.first_span, pair.first_span),
            share(pair.second_span, pair.second_span),
            share(pair.path, pair.path),
            self._embeddings.setdefault(pair.path, pair.embedding),
            share(pair.phrase, pair.phrase),
            share(pair.predicate, pair.predicate),
            pair.features,
            self._table(pair.scores),
            share(pair.reliability, pair.reliability),
        )

    def _referent(self, referent: Referent) -> Referent:
        name, kind, spellings, *rest = referent
        share = self._values.setdefault
        return Referent._make((share(name, name), share(kind, kind), self._table(spellings), *rest))

    def _table(self, table: dict[Any, Any]) -> Any:
        return self._tables.setdefault((*table, *table.values()), table) if len(table) <= 1 else table


def _chunk(path: str, document: Document, start: int, end: int) -> Chunk:
    text = document.text[start:end]
    id_ = hashlib.blake2b(f"{path}\0{start}\0{text}".encode(), digest_size=8).hexdigest()
    return Chunk(id_, path, start, end, text, bisect_right(document.page_starts, start) or None)


def path_vectors(rows: Sequence[PathRow]) -> NDArray[np.float32]:
    packed = np.frombuffer(b"".join(row.embedding for row in rows), np.float16)
    return packed.reshape(len(rows), -1 if rows else 0).astype(np.float32)


class Corpus:
    def __init__(self, sources: Mapping[str, Source], directory: Directory) -> None:
        self.chunks = [chunk for source in sources.values() for chunk in source.chunks]
        self.mentions: list[tuple[str, str]] = []
        self.pairs: list[LinkedPair] = []
        self._chunks_of_pairs: list[list[Chunk]] = []
        for path, (analysis, chunks) in sources.items():
            ids = directory.of_referents[path]
            types = [directory.entities[id_].type for id_ in ids]
            self.mentions += dict.fromkeys(
                (id_, chunks[passage].id)
                for id_, referent in zip(ids, analysis.referents, strict=True)
                for passage in referent.passages
            )
            linked = [
                LinkedPair(ids[pair.first], ids[pair.second], types[pair.first], types[pair.second], pair)
                for pair in analysis.pairs
                if ids[pair.first] != ids[pair.second]
            ]
            self.pairs += linked
            self._chunks_of_pairs += [chunks] * len(linked)

    def training_pairs(self) -> list[LinkedPair]:
        """All that might name a relation, and of a large corpus only an even sample of the rest."""
        stride = len(self.pairs) // TRAINING_PAIRS or 1
        return [linked for index, linked in enumerate(self.pairs) if linked.pair.predicate or index % stride == 0]

    def chunk_of(self, pair: int) -> Chunk:
        return self._chunks_of_pairs[pair][self.pairs[pair].pair.passage]

    def evidence(self, sources: Sequence[tuple[int, bool]]) -> tuple[Evidence, ...]:
        """Each sentence once: those that state the fact, and then those that name an end for them."""
        cited: dict[str, Evidence] = {}
        for index, first_is_subject in sources:
            pair, chunk = self.pairs[index].pair, self.chunk_of(index)
            if chunk.id not in cited:
                spans = pair.first_span, pair.second_span
                cited[chunk.id] = Evidence(chunk, spans[not first_is_subject], spans[first_is_subject])
        for index, _ in sources:
            for passage in self.pairs[index].pair.antecedents:
                chunk = self._chunks_of_pairs[index][passage]
                cited.setdefault(chunk.id, Evidence(chunk))
        return tuple(cited.values())

    def path_rows(self, statements: Iterable[Statement]) -> list[PathRow]:
        """Each textual relation once, the commonest first."""
        uses: dict[str, list[int]] = {}
        for index, linked in enumerate(self.pairs):
            uses.setdefault(linked.pair.path, []).append(index)
        uses.pop("", None)
        relations: dict[str, list[int]] = {}
        for statement in statements:
            for index, _ in statement.sources:
                relations.setdefault(self.pairs[index].pair.path, []).append(statement.relation_id)
        return [
            PathRow(
                path,
                self.pairs[indexes[0]].pair.phrase,
                len(indexes),
                Counter(relations[path]).most_common(1)[0][0] if path in relations else None,
                self.pairs[indexes[0]].pair.embedding,
                [(*self.pairs[index][:2], self.chunk_of(index).id) for index in indexes[:EXAMPLES_PER_PATH]],
            )
            for path, indexes in sorted(uses.items(), key=lambda item: -len(item[1]))
        ]
