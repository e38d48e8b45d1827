"""Which parser runs, and where its models are. Only `load_parser` imports a parser."""

from collections.abc import Callable
from pathlib import Path

from kgbuild.connectors.parsers import spacy_model, stanza_model
from kgbuild.errors import UsageError
from kgbuild.records.text import Parser

PARSERS = ("stanza", "spacy")


def choose_parser(requested: str, notify: Callable[[str], None]) -> str:
    if requested in PARSERS:
        return requested
    if requested != "auto":
        raise UsageError(f"There is no parser called {requested!r}. Choose auto, stanza or spacy.")
    if stanza_model.is_on_disk() or stanza_model.can_download():
        return "stanza"
    notify("Stanza's models can't be downloaded, so spaCy parses this workspace.")
    return "spacy"


def parser_folder(name: str) -> Path:
    return stanza_model.folder() if name == "stanza" else spacy_model.folder()


def fetch_parser(name: str) -> Path:
    """The folder of a parser's models, downloaded on first use."""
    return stanza_model.fetch() if name == "stanza" else spacy_model.fetch()


def load_parser(name: str) -> Parser:
    folder = fetch_parser(name)
    if name == "stanza":
        from kgbuild.connectors.parsers.stanza_parser import StanzaParser

        return StanzaParser(folder)
    from kgbuild.connectors.parsers.spacy_parser import SpacyParser

    return SpacyParser(folder)
