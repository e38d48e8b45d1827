"""Bring the ledger's list of documents into step with files and folders. Nothing is parsed here."""

import os
from collections.abc import Sequence
from pathlib import Path

from kgbuild.errors import InputError
from kgbuild.ledger.ledger import DocumentEntry, FileEntry
from kgbuild.ledger.workspace import canonical
from kgbuild.operations.change import Change

FREE_LOSSES = 3
"""A folder may lose this many documents, or a third of them, without --prune."""


def existing_paths(paths: Sequence[str | os.PathLike[str]]) -> list[Path]:
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path takes an empty argument for the current folder)
            raise InputError(f"There is no file or folder '{path}'. To forget its documents, use `kgbuild remove`.")
    return [Path(path) for path in paths]


def read_files(change: Change, paths: Sequence[Path], text_column: str | None, prune: bool) -> dict[str, str]:
    """Returns the cause for each file that was skipped, whole or in part. An unreadable one keeps its documents."""
    workspace, before = change.workspace, change.ledger.files()
    named = [canonical(path) for path in paths]
    folders = [path for path in named if path.is_dir()]
    files = {workspace.label(file): file for file in named if file not in folders}
    for folder in folders:
        files |= _files_in(change, folder, before)
    for folder in folders:
        for label in filter(workspace.within(folder), before.keys() - files.keys()):
            if _is_gone(workspace.locate(label)):
                change.ledger.remove_file(label)

    skipped: dict[str, str] = {}
    partly: dict[str, str] = {}
    with change.reporter.step("Reading", len(files)) as advance:
        for label, file in sorted(files.items()):
            try:
                if left_out := _read_file(change, label, file, before.get(label), text_column):
                    partly[label] = left_out
            except InputError as error:
                skipped[label] = str(error)
            advance(1)
    if skipped and len(skipped) == len(files):
        raise InputError("\n".join(skipped.values()))
    for warning in (*(f"Skipped: {cause}" for cause in skipped.values()), *partly.values()):
        change.reporter.warn(warning)
    if not prune:
        _refuse_large_losses(change, folders)
    change.archive.commit()
    return skipped | partly


def _files_in(change: Change, folder: Path, before: dict[str, FileEntry]) -> dict[str, Path]:
    from kgbuild.connectors.readers.files import find_files

    workspace = change.workspace
    found = {workspace.label(file): file for file in find_files(folder, workspace.folder)}
    for label in (*change.ledger.terms(), *change.ledger.triple_files()):
        found.pop(label, None)
    if not found and not any(map(workspace.within(folder), before)):
        raise InputError(
            f"{folder} has no documents. kgbuild reads text, Markdown, HTML, PDF, DOCX, JSON Lines, CSV and CoNLL-U."
        )
    return found


def _read_file(change: Change, label: str, file: Path, before: FileEntry | None, text_column: str | None) -> str:
    """Returns a warning if some of its rows were left out."""
    try:
        status = file.stat()
    except OSError as error:
        raise InputError(f"{label} can't be read: {error.strerror}.") from error
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    entry = FileEntry(stamp, text_column or (before.text_column if before else None))
    if entry == before:
        return ""
    from kgbuild.connectors.readers.documents import read_documents

    warnings: list[str] = []
    documents = [
        DocumentEntry(
            label if document.part is None else f"{label}#{document.part}",
            label,
            change.archive.put_text(document),
            len(document.text.split()),
        )
        for document in read_documents(file, entry.text_column, warnings.append)
    ]
    change.ledger.put_file(label, entry, documents)
    return " ".join(warnings)


def _is_gone(file: Path) -> bool:
    """A file behind a folder that can't be listed is not gone."""
    try:
        file.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _refuse_large_losses(change: Change, folders: Sequence[Path]) -> None:
    """An unmounted disk looks like deleted files. A document that has only moved is no loss."""
    now = change.ledger.documents()
    paths, digests = {entry.path for entry in now}, {entry.digest for entry in now}
    lost = [entry for entry in change.documents_before if entry.path not in paths and entry.digest not in digests]
    if len(lost) <= FREE_LOSSES:
        return
    for folder in folders:
        is_inside = change.workspace.within(folder)
        losses, total = (sum(is_inside(entry.file) for entry in some) for some in (lost, change.documents_before))
        if losses > FREE_LOSSES and 3 * losses > total:
            raise InputError(
                f"{losses} of the {total} documents in {folder} are gone, so nothing was changed. "
                "If that is what you meant, run the command again with --prune."
            )
