"""One state's graph as a SQLite file that never changes, indexed for the commands that read."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, json

from kgbuild.records.graph import Chunk, Entity, Evidence, Fact, Graph, Prediction, Relation
from kgbuild.records.results import ListedCorrection

SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -65536;
CREATE TABLE overview (json BLOB);
CREATE TABLE entities (id TEXT, name TEXT, type TEXT, aliases BLOB, degree INTEGER);
CREATE TABLE names (key TEXT, entity TEXT);
CREATE TABLE identifiers (identifier TEXT, entity TEXT);
CREATE TABLE facts (
    subject TEXT, relation INTEGER, object TEXT, confidence REAL, phrase TEXT, evidence BLOB, imported INTEGER,
    support INTEGER
);
CREATE TABLE documents (path TEXT);
CREATE TABLE chunks (id TEXT, document TEXT, start INTEGER, "end" INTEGER, text TEXT, page INTEGER);
CREATE TABLE mentions (entity TEXT, chunk TEXT);
CREATE TABLE predictions (json BLOB);
CREATE TABLE paths (path TEXT, phrase TEXT, count INTEGER, relation INTEGER, embedding BLOB, examples BLOB);
"""
INDEXES = """
CREATE INDEX entity_by_id ON entities (id);
CREATE INDEX entity_by_name ON names (key);
CREATE INDEX fact_by_subject ON facts (subject);
CREATE INDEX fact_by_object ON facts (object);
CREATE INDEX fact_by_relation ON facts (relation);
CREATE INDEX chunk_by_id ON chunks (id);
"""
_AMONG = "IN (SELECT value FROM json_each(?))"

Span = tuple[int, int] | None
_decode_aliases = json.Decoder(tuple[str, ...]).decode
_decode_evidence = json.Decoder(list[tuple[str, Span, Span]]).decode
_decode_examples = json.Decoder(list[tuple[str, str, str]]).decode


class Overview(Struct):
    """The small tables, which every reader loads."""

    counts: dict[str, int]
    relations: list[Relation]
    first_names: dict[int, str]
    """What corrections call each relation."""
    relation_aliases: dict[str, tuple[int, bool]]
    """Earlier names and imported spellings: the relation, and whether it runs the other way."""
    corrections: list[ListedCorrection]
    best_connected: str | None


class PathRow(NamedTuple):
    path: str
    phrase: str
    uses: int
    relation_id: int | None
    embedding: bytes
    examples: list[tuple[str, str, str]]
    """The ids of the first entity, the second and the chunk."""


def write_snapshot(
    file: Path,
    graph: Graph,
    overview: Overview,
    paths: Sequence[PathRow],
    identifiers: Mapping[str, str],
    name_key: Callable[[str], str],
) -> None:
    degrees = Counter(end.id for fact in graph.facts for end in (fact.subject, fact.object))
    tables: dict[str, Iterable[tuple[object, ...]]] = {
        "overview": [(json.encode(overview),)],
        "entities": ((e.id, e.name, e.type, json.encode(e.aliases), degrees[e.id]) for e in graph.entities),
        "names": ((key, e.id) for e in graph.entities for key in dict.fromkeys(map(name_key, (e.name, *e.aliases)))),
        "identifiers": identifiers.items(),
        "facts": map(_fact_row, graph.facts),
        "documents": zip(graph.documents),
        "chunks": ((c.id, c.document, c.start, c.end, c.text, c.page) for c in graph.chunks),
        "mentions": graph.mentions,
        "predictions": zip(map(json.encode, graph.predictions)),
        "paths": ((*row[:-1], json.encode(row.examples)) for row in paths),
    }
    with closing(sqlite3.connect(file)) as sql:
        sql.executescript(SCHEMA)
        for table, rows in tables.items():
            width = len(sql.execute(f"PRAGMA table_info({table})").fetchall())
            sql.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * width)})", rows)
        sql.executescript(INDEXES)


def _fact_row(fact: Fact) -> tuple[object, ...]:
    evidence = json.encode([(item.chunk.id, item.subject_span, item.object_span) for item in fact.evidence])
    link = (fact.subject.id, fact.relation.id, fact.object.id)
    return (*link, fact.confidence, fact.phrase, evidence, fact.imported, fact.support)


class Snapshot:
    def __init__(self, file: Path) -> None:
        self._sql = sqlite3.connect(f"{file.as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
        self.overview = json.decode(self._sql.execute("SELECT json FROM overview").fetchone()[0], type=Overview)
        self.relations = {relation.id: relation for relation in self.overview.relations}

    def close(self) -> None:
        self._sql.close()

    def graph(self) -> Graph:
        entities = {row[0]: _entity(row) for row in self._sql.execute("SELECT * FROM entities")}
        chunks = {row[0]: Chunk(*row) for row in self._sql.execute("SELECT * FROM chunks")}
        return Graph(
            list(entities.values()),
            self.overview.relations,
            [self._fact(row, entities, chunks) for row in self._sql.execute("SELECT * FROM facts")],
            [path for (path,) in self._sql.execute("SELECT path FROM documents")],
            list(chunks.values()),
            self._sql.execute("SELECT * FROM mentions").fetchall(),
            [json.decode(row, type=Prediction) for (row,) in self._sql.execute("SELECT json FROM predictions")],
        )

    def entities(self, ids: Iterable[str]) -> dict[str, Entity]:
        return {row[0]: _entity(row) for row in self._among("SELECT * FROM entities WHERE id", ids)}

    def chunks(self, ids: Iterable[str]) -> dict[str, Chunk]:
        return {row[0]: Chunk(*row) for row in self._among("SELECT * FROM chunks WHERE id", ids)}

    def bearers(self, key: str) -> list[tuple[Entity, int]]:
        """The entities that have a name or alias with this key, and how many facts each has."""
        rows = self._sql.execute("SELECT e.* FROM names JOIN entities e ON id = entity WHERE key = ?", [key])
        return [(_entity(row), row[-1]) for row in rows]

    def name_keys(self) -> list[str]:
        return [key for (key,) in self._sql.execute("SELECT DISTINCT key FROM names")]

    def documents_that_mention(self, entity_id: str) -> list[str]:
        select = "SELECT DISTINCT document FROM mentions JOIN chunks ON id = chunk WHERE entity = ? ORDER BY 1"
        return [document for (document,) in self._sql.execute(select, [entity_id])]

    def identifiers(self) -> dict[str, str]:
        return dict(self._sql.execute("SELECT * FROM identifiers"))

    def facts_about(self, entity_id: str) -> list[Fact]:
        return self._facts("WHERE subject = ?1 OR object = ?1", entity_id)

    def facts_between(self, one: str, other: str) -> list[Fact]:
        return self._facts("WHERE (subject = ?1 AND object = ?2) OR (subject = ?2 AND object = ?1)", one, other)

    def best_facts(self, relation_id: int, count: int) -> list[Fact]:
        return self._facts("WHERE relation = ? ORDER BY support DESC, confidence DESC LIMIT ?", relation_id, count)

    def edges(self) -> Iterator[tuple[str, str, float]]:
        return self._sql.execute("SELECT subject, object, confidence FROM facts")

    def entity_types(self) -> dict[str, str]:
        return dict(self._sql.execute("SELECT id, type FROM entities"))

    def fact_outlines(self) -> Iterator[tuple[int, str, str, str]]:
        """Each fact's relation, ends and phrase."""
        return self._sql.execute("SELECT relation, subject, object, phrase FROM facts")

    def commonest_paths_of_facts(self, count: int) -> list[PathRow]:
        rows = self._sql.execute("SELECT * FROM paths WHERE relation IS NOT NULL ORDER BY rowid LIMIT ?", [count])
        return list(map(_path_row, rows))

    def paths(self, rows: Iterable[int]) -> dict[int, PathRow]:
        """By their rows in the state's index."""
        found = self._among("SELECT rowid - 1, * FROM paths WHERE rowid", (row + 1 for row in rows))
        return {row[0]: _path_row(row[1:]) for row in found}

    def _among(self, select: str, values: Iterable[object]) -> sqlite3.Cursor:
        return self._sql.execute(f"{select} {_AMONG}", [json.encode(list(values)).decode()])

    def _facts(self, clauses: str, *parameters: object) -> list[Fact]:
        rows = self._sql.execute(f"SELECT * FROM facts {clauses}", parameters).fetchall()
        entities = self.entities({end for row in rows for end in (row[0], row[2])})
        chunks = self.chunks({chunk for row in rows for chunk, _, _ in _decode_evidence(row[5])})
        return [self._fact(row, entities, chunks) for row in rows]

    def _fact(self, row: Any, entities: Mapping[str, Entity], chunks: Mapping[str, Chunk]) -> Fact:
        subject, relation, object_, confidence, phrase, cited, imported, _ = row
        evidence = tuple(Evidence(chunks[chunk], one, other) for chunk, one, other in _decode_evidence(cited))
        return Fact(
            entities[subject], self.relations[relation], entities[object_], confidence, phrase, evidence, bool(imported)
        )


def _path_row(row: Any) -> PathRow:
    return PathRow._make((*row[:-1], _decode_examples(row[-1])))


def _entity(row: Any) -> Entity:
    return Entity(row[0], row[1], row[2], _decode_aliases(row[3]))
