"""Reads a file of any supported kind. Each kind's library is imported only when it is needed."""

from collections.abc import Callable
from pathlib import Path

from kgbuild.connectors.readers.characters import clean
from kgbuild.connectors.readers.datasets import csv_documents, jsonl_documents
from kgbuild.connectors.readers.files import KINDS, read_text, suffix_of
from kgbuild.connectors.readers.language import foreign_language
from kgbuild.connectors.readers.wrapping import unwrap
from kgbuild.errors import InputError
from kgbuild.records.progress import Reporter
from kgbuild.records.text import Document

MAX_DOCUMENT_CHARACTERS = 10_000_000
MAX_DOCUMENT_MEGABYTES = 50
"""For a file of text, markup or CoNLL-U, which takes many times its size in memory."""
NAMED_KINDS = KINDS | {"": "text", ".tsv": "csv"}
"""A file that the user names is read even where one found in a folder would be passed over."""
_LOG_WARNING = Reporter().warn


def read_documents(
    path: Path, text_column: str | None = None, warn: Callable[[str], None] = _LOG_WARNING
) -> list[Document]:
    """The documents that have any text. `warn` hears of rows that are left out of a file whose other rows are read."""
    kept, causes = [], []
    for document in _read(path, text_column):
        name = str(path) if document.part is None else f"{path}#{document.part}"
        if len(document.text) > MAX_DOCUMENT_CHARACTERS:
            causes.append(f"{name} has more than {MAX_DOCUMENT_CHARACTERS:,} characters. Split it into shorter ones.")
        elif language := foreign_language(document.text):
            causes.append(f"{name} is not in English (it looks like {language!r}). Translate it, or leave it out.")
        elif document.text.strip():
            kept.append(document)
    if causes:
        message = causes[0] + (f" {len(causes) - 1} more of the file's documents are unfit too." * (len(causes) > 1))
        if not kept:
            raise InputError(message)
        warn(f"Skipped: {message}")
    return kept


def _read(path: Path, text_column: str | None) -> list[Document]:
    match NAMED_KINDS.get(suffix_of(path)):
        case "text":
            return [Document(unwrap(clean(read_text(path, MAX_DOCUMENT_MEGABYTES))))]
        case "markdown" | "html" as kind:
            from kgbuild.connectors.readers.markup import html_text, markdown_text

            prose_of = html_text if kind == "html" else markdown_text
            return [Document(prose_of(path, read_text(path, MAX_DOCUMENT_MEGABYTES)))]
        case "pdf":
            from kgbuild.connectors.readers.pdf import pdf_document

            return [pdf_document(path)]
        case "docx":
            from kgbuild.connectors.readers.word import docx_text

            return [Document(docx_text(path))]
        case "conllu":
            from kgbuild.connectors.readers.treebank import conllu_documents

            return conllu_documents(path, read_text(path, MAX_DOCUMENT_MEGABYTES))
        case "jsonl":
            return jsonl_documents(path, text_column)
        case "csv":
            return csv_documents(path, text_column)
    raise InputError(
        f"{path} is not a kind of file that kgbuild reads. "
        "Save it as text (.txt), Markdown, HTML, PDF, DOCX, JSON Lines, CSV or CoNLL-U."
    )
