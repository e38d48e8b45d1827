"""Texts and their analyses, by content. Each is saved at once, so that an interrupted ingest loses no parsing."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable
from pathlib import Path

from kgbuild.records.analysis import Analysis
from kgbuild.records.packing import pack, unpack_analysis, unpack_document
from kgbuild.records.text import Document

SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS texts (digest TEXT PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS analyses (recipe TEXT, digest TEXT, packed BLOB NOT NULL, PRIMARY KEY (digest, recipe));
"""


class Archive:
    def __init__(self, file: Path) -> None:
        self._sql = sqlite3.connect(file, timeout=30)
        self._sql.executescript(SCHEMA)

    def commit(self) -> None:
        self._sql.commit()

    def close(self) -> None:
        self._sql.close()

    def put_text(self, document: Document) -> str:
        """Returns its digest."""
        content = repr((document.text, document.page_starts, document.sentences))
        digest = hashlib.sha256(content.encode()).hexdigest()[:32]
        if not self._sql.execute("SELECT 1 FROM texts WHERE digest = ?", [digest]).fetchone():
            self._sql.execute("INSERT INTO texts VALUES (?, ?)", [digest, pack(document)])
        return digest

    def packed_text(self, digest: str) -> bytes:
        packed: bytes = self._sql.execute("SELECT packed FROM texts WHERE digest = ?", [digest]).fetchone()[0]
        return packed

    def text(self, digest: str) -> Document:
        return unpack_document(self.packed_text(digest))

    def analysed(self, recipe: str) -> set[str]:
        return {digest for (digest,) in self._sql.execute("SELECT digest FROM analyses WHERE recipe = ?", [recipe])}

    def has_analyses(self) -> bool:
        return self._sql.execute("SELECT 1 FROM analyses").fetchone() is not None

    def save_analyses(self, recipe: str, packed: Iterable[tuple[str, bytes]]) -> None:
        self._sql.executemany("REPLACE INTO analyses VALUES (?, ?, ?)", ((recipe, *row) for row in packed))
        self.commit()

    def analysis(self, recipe: str, digest: str) -> Analysis:
        row = self._sql.execute("SELECT packed FROM analyses WHERE digest = ? AND recipe = ?", [digest, recipe])
        return unpack_analysis(row.fetchone()[0])

    def digests(self) -> set[str]:
        return {digest for (digest,) in self._sql.execute("SELECT digest FROM texts")}

    def forget_texts(self, digests: Collection[str]) -> None:
        rows = [(digest,) for digest in digests]
        self._sql.executemany("DELETE FROM texts WHERE digest = ?", rows)
        self._sql.executemany("DELETE FROM analyses WHERE digest = ?", rows)
        self.commit()

    def forget_recipe(self, recipe: str) -> None:
        self._sql.execute("DELETE FROM analyses WHERE recipe = ?", [recipe])
        self.commit()
