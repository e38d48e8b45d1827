"""Give a workspace documents, terms and triples, and take them away."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kgbuild.connectors.parsers.choice import choose_parser
from kgbuild.errors import InputError
from kgbuild.ledger.workspace import canonical
from kgbuild.operations.analysing import Crew
from kgbuild.operations.change import Change
from kgbuild.operations.publishing import attach
from kgbuild.operations.reading import read_files
from kgbuild.operations.settling import settle
from kgbuild.records.results import Summary

SHIPPED_MODEL = "shipped"


def choose_tools(
    change: Change, parser: str | None, model: Path | None, terms: Path | None, server: str | None
) -> None:
    """What is not named stays as the workspace remembers it."""
    settings = change.settings
    if server:
        attach(change, server, text=settings.server_has_text)
    if model:
        settings.model = None if str(model) == SHIPPED_MODEL else str(model.resolve())
    if terms:
        from kgbuild.connectors.readers.tables import read_terms

        change.ledger.put_terms(change.workspace.label_of_argument(terms), read_terms(terms))
    if parser not in (None, "auto") or not settings.parser:
        settings.parser = choose_parser(parser or "auto", change.reporter.warn)


def ingest(change: Change, paths: Sequence[Path], crew: Crew, *, text_column: str | None, prune: bool) -> Summary:
    change.skipped = read_files(change, paths, text_column, prune)
    return settle(change, edited=False, crew=crew)


def import_triples(change: Change, file: Path, names: Path | None) -> Summary:
    from kgbuild.connectors.readers.files import suffix_of
    from kgbuild.connectors.readers.tables import RDF_SUFFIXES, read_names, read_triples

    triples = read_triples(file)
    labels = read_names(names) if names else {}
    if suffix_of(file) in RDF_SUFFIXES:
        with suppress(InputError):  # it need not have labels
            labels = read_names(file) | labels
    renamed = change.ledger.put_names(labels)
    change.triples_touched = change.ledger.add_triples(change.workspace.label_of_argument(file), triples)
    return settle(change, edited=bool(renamed or change.triples_touched))


def remove(change: Change, paths: Sequence[Path]) -> Summary:
    """A folder stands for the documents in it. Triples and terms go only when their own file is named."""
    ledger, workspace = change.ledger, change.workspace
    known = ledger.files()
    for path in paths:
        outer = canonical(path)
        files = list(filter(workspace.within(outer), known))
        for file in files:
            ledger.remove_file(file)
        triples, had_terms = ledger.remove_triples(workspace.label(outer)), ledger.remove_terms(workspace.label(outer))
        change.triples_touched += triples
        if not (files or triples or had_terms):
            raise InputError(f"The workspace has nothing from {path}, so nothing was removed. Check the path.")
    summary = settle(change)
    # An interrupted ingest may have left texts that no state ever showed.
    change.archive.forget_texts(change.archive.digests() - {entry.digest for entry in ledger.documents()})
    return summary
