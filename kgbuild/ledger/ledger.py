"""What the user has given a workspace: files, terms, triples, corrections and settings."""

import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, json

from kgbuild.errors import WorkspaceError
from kgbuild.ledger.corrections import Correction
from kgbuild.records.graph import Relation
from kgbuild.records.text import Term, Triple

FORMAT_VERSION = 1

SCHEMA = f"""
BEGIN;
CREATE TABLE settings (json BLOB NOT NULL);
CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, text_column TEXT);
CREATE TABLE documents (path TEXT PRIMARY KEY, file TEXT NOT NULL, digest TEXT NOT NULL, words INTEGER NOT NULL);
CREATE INDEX documents_by_file ON documents (file);
CREATE TABLE terms (file TEXT PRIMARY KEY, json BLOB NOT NULL);
CREATE TABLE triples (
    file TEXT, subject TEXT, relation TEXT, object TEXT, PRIMARY KEY (file, subject, relation, object)
) WITHOUT ROWID;
CREATE TABLE names (identifier TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE relations (id INTEGER PRIMARY KEY, json BLOB NOT NULL);
CREATE TABLE spellings (spelling TEXT PRIMARY KEY, relation TEXT NOT NULL);
CREATE TABLE corrections (number INTEGER PRIMARY KEY AUTOINCREMENT, json BLOB NOT NULL);
CREATE TABLE predictions (subject TEXT, relation INTEGER, object TEXT, json BLOB NOT NULL,
    PRIMARY KEY (subject, relation, object));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Settings(Struct):
    workspace_id: str
    state: int = 0
    """The number of the state that readers see; 0 before the first."""
    parser: str | None = None
    model: str | None = None
    """The folder of the user's own pre-trained model."""
    fingerprint: str = ""
    """Of the model that the current state was built with."""
    recipe: str = ""
    """The key of the current state's analyses in the archive."""
    server: str | None = None
    server_has_text: bool = True
    server_state: int = 0
    """The last state that reached the server whole."""
    trained_size: int = 0
    untrained_change: int = 0
    """How much has come and gone since the last training, in the units of `trained_size`."""

    @property
    def database_is_current(self) -> bool:
        return not self.server or self.server_state == self.state


class FileEntry(NamedTuple):
    stamp: str
    """Size and times: while they stay the same, the file is not read again."""
    text_column: str | None


class DocumentEntry(NamedTuple):
    path: str
    file: str
    digest: str
    words: int


class WrittenPrediction(NamedTuple):
    """A prediction that the user had stored as an edge. It lasts as long as all that its reasons cite."""

    subject: str
    relation_id: int
    object: str
    probability: float
    factorization_score: float
    reasons: tuple[str, ...]
    cited_facts: tuple[tuple[str, int, str], ...]
    cited_chunks: tuple[str, ...]


class Ledger:
    """A change is one transaction, which `commit` ends. Until then readers see the ledger as it was."""

    def __init__(self, file: Path) -> None:
        self._sql = sqlite3.connect(file, timeout=30)
        try:
            self._version: int = self._sql.execute("PRAGMA user_version").fetchone()[0]
            if self._version > FORMAT_VERSION:
                raise WorkspaceError(
                    f"The workspace {file.parent} has format {self._version}, and this kgbuild reads format "
                    f"{FORMAT_VERSION}. Upgrade kgbuild to open it."
                )
        except BaseException:
            self.close()
            raise

    def prepare_to_write(self) -> None:
        # A spilled cache would lock readers out for the rest of the transaction.
        self._sql.executescript("PRAGMA cache_spill = OFF; PRAGMA secure_delete = ON;")
        if not self._version:
            self._sql.executescript(SCHEMA)
            self._version = FORMAT_VERSION

    def commit(self, settings: Settings) -> None:
        self._sql.execute("REPLACE INTO settings (rowid, json) VALUES (1, ?)", [json.encode(settings)])
        self._sql.commit()

    def close(self) -> None:
        self._sql.close()

    def settings(self) -> Settings | None:
        row = self._sql.execute("SELECT json FROM settings").fetchone() if self._version else None
        return json.decode(row[0], type=Settings) if row else None

    def files(self) -> dict[str, FileEntry]:
        return {path: FileEntry(*entry) for path, *entry in self._sql.execute("SELECT * FROM files")}

    def documents(self) -> list[DocumentEntry]:
        return [DocumentEntry(*row) for row in self._sql.execute("SELECT * FROM documents ORDER BY path")]

    def put_file(self, path: str, entry: FileEntry, documents: Iterable[DocumentEntry]) -> None:
        self.remove_file(path)
        self._sql.execute("INSERT INTO files VALUES (?, ?, ?)", [path, *entry])
        self._sql.executemany("REPLACE INTO documents VALUES (?, ?, ?, ?)", documents)

    def remove_file(self, path: str) -> None:
        self._sql.execute("DELETE FROM files WHERE path = ?", [path])
        self._sql.execute("DELETE FROM documents WHERE file = ?", [path])

    def terms(self) -> dict[str, list[Term]]:
        """By the file that lists them."""
        rows = self._sql.execute("SELECT * FROM terms ORDER BY file")
        return {file: json.decode(terms, type=list[Term]) for file, terms in rows}

    def put_terms(self, file: str, terms: list[Term]) -> None:
        self._sql.execute("REPLACE INTO terms VALUES (?, ?)", [file, json.encode(terms)])

    def remove_terms(self, file: str) -> bool:
        return self._sql.execute("DELETE FROM terms WHERE file = ?", [file]).rowcount > 0

    def triples(self) -> list[Triple]:
        rows = self._sql.execute("SELECT DISTINCT subject, relation, object FROM triples ORDER BY 1, 2, 3")
        return [Triple(*row) for row in rows]

    def triple_files(self) -> dict[str, int]:
        """How many triples came from each file."""
        return dict(self._sql.execute("SELECT file, count(*) FROM triples GROUP BY file"))

    def add_triples(self, file: str, triples: Iterable[Triple]) -> int:
        """Returns how many were new."""
        rows = ((file, *triple) for triple in triples)
        return self._sql.executemany("INSERT OR IGNORE INTO triples VALUES (?, ?, ?, ?)", rows).rowcount

    def remove_triples(self, file: str) -> int:
        return self._sql.execute("DELETE FROM triples WHERE file = ?", [file]).rowcount

    def names(self) -> dict[str, str]:
        return dict(self._sql.execute("SELECT * FROM names"))

    def put_names(self, names: Mapping[str, str]) -> int:
        """Returns how many were new or different."""
        upsert = (
            "INSERT INTO names VALUES (?, ?) ON CONFLICT DO UPDATE SET name = excluded.name WHERE name != excluded.name"
        )
        return self._sql.executemany(upsert, names.items()).rowcount

    def relations(self) -> list[Relation]:
        """Every imported or discovered relation that the workspace has ever had, so that no id is used twice."""
        return [
            json.decode(row, type=Relation) for (row,) in self._sql.execute("SELECT json FROM relations ORDER BY id")
        ]

    def put_relations(self, relations: Iterable[Relation]) -> None:
        rows = ((relation.id, json.encode(relation)) for relation in relations)
        self._sql.executemany("REPLACE INTO relations VALUES (?, ?)", rows)

    def spellings(self) -> dict[str, str]:
        """The name of the relation that each imported spelling stands for."""
        return dict(self._sql.execute("SELECT * FROM spellings"))

    def put_spellings(self, spellings: Mapping[str, str]) -> None:
        self._sql.executemany("REPLACE INTO spellings VALUES (?, ?)", spellings.items())

    def corrections(self) -> dict[int, Correction]:
        rows = self._sql.execute("SELECT * FROM corrections ORDER BY number")
        return {number: json.decode(row, type=Correction) for number, row in rows}

    def add_correction(self, correction: Correction) -> int:
        added = self._sql.execute(
            "INSERT INTO corrections (json) VALUES (?) RETURNING number", [json.encode(correction)]
        )
        number: int = added.fetchone()[0]
        return number

    def remove_correction(self, number: int) -> None:
        self._sql.execute("DELETE FROM corrections WHERE number = ?", [number])

    def predictions(self) -> list[WrittenPrediction]:
        rows = self._sql.execute("SELECT json FROM predictions ORDER BY subject, relation, object")
        return [json.decode(row, type=WrittenPrediction) for (row,) in rows]

    def put_predictions(self, predictions: Iterable[WrittenPrediction]) -> None:
        rows = ((*prediction[:3], json.encode(prediction)) for prediction in predictions)
        self._sql.executemany("REPLACE INTO predictions VALUES (?, ?, ?, ?)", rows)

    def clear_predictions(self) -> None:
        self._sql.execute("DELETE FROM predictions")
