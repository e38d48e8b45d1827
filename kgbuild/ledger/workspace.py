"""The workspace folder: its files, its one writer, and the paths by which it knows documents."""

import os
import platform
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kgbuild.errors import WorkspaceError
from kgbuild.ledger.archive import Archive
from kgbuild.ledger.ledger import Ledger, Settings


def canonical(path: Path) -> Path:
    """Absolute, with links to folders followed. A link to a file keeps its own name, as it does inside a folder."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.ledger_file = self.folder / "ledger.sqlite"
        self.archive_file = self.folder / "archive.sqlite"
        self._base = f"{self.folder.parent.as_posix().rstrip('/')}/"
        self._states = self.folder / "states"
        self._lock = self.folder / "kgbuild.lock"
        self._holder = self.folder / "kgbuild.holder"
        self._ignore = self.folder / ".gitignore"

    def settings(self) -> Settings | None:
        """As last committed; None if nothing ever was."""
        if not self.ledger_file.is_file():
            return None
        try:
            with closing(Ledger(self.ledger_file)) as ledger:
                return ledger.settings()
        except sqlite3.DatabaseError as error:
            raise WorkspaceError(
                f"{self.ledger_file} can't be read: {error}. Check your permissions; if the file is damaged, "
                "restore it or ingest into a new workspace."
            ) from error

    def built_settings(self) -> Settings:
        settings = self.settings()
        if settings is None:
            raise WorkspaceError(
                f"There is no graph in {self.folder}. Make one with `kgbuild ingest PATH` or `kgbuild import TRIPLES`, "
                "or name another workspace with --workspace."
            )
        return settings

    def label(self, path: Path) -> str:
        """How the ledger writes an absolute path: relative to where the workspace lies, if it is below that."""
        # As text, since pathlib's own way takes a second for 30,000 files.
        shown = f"{path.as_posix()}/".removeprefix(self._base)[:-1] or "."
        return os.fsencode(shown).decode(errors="backslashreplace")

    def label_of_argument(self, path: Path) -> str:
        """The label of a path as the user gave it. A folder is the same however it is reached."""
        return self.label(canonical(path))

    def locate(self, label: str) -> Path:
        return self.folder.parent / label

    def within(self, outer: Path) -> Callable[[str], bool]:
        """A test of whether a labelled file is at or under an absolute path."""
        prefix, holds_base = f"{self.label(outer).rstrip('/')}/", self.folder.parent.is_relative_to(outer)
        return lambda label: f"{label}/".startswith(prefix) or (holds_base and not Path(label).is_absolute())

    def state_folder(self, number: int) -> Path:
        return self._states / str(number)

    def keep_only_state(self, number: int) -> None:
        for folder in self._states.glob("*"):
            if folder != self.state_folder(number):
                # Windows keeps what a reader has open; the next change retries.
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def held(self, command: str) -> Iterator[None]:
        """Be the only writer. The lock is the operating system's, so a killed writer leaves none behind."""
        from filelock import FileLock, Timeout

        had_folder, is_new = self.folder.exists(), not self.ledger_file.exists()
        if is_new:
            self._create()
        lock = FileLock(self._lock)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            holder = self._holder.read_text(encoding="utf-8") if self._holder.exists() else "another process"
            raise WorkspaceError(
                f"The workspace {self.folder} is held by {holder}. Wait for it to end; reading works meanwhile."
            ) from None
        try:
            since = time.strftime("%Y-%m-%d %H:%M:%S")
            holder = f"`kgbuild {command}` (process {os.getpid()} on {platform.node()}, since {since})"
            self._holder.write_text(holder, encoding="utf-8")
            if self.settings() is None:
                self._ignore.write_text("*\n", encoding="utf-8")
            yield
        finally:
            self._holder.unlink(missing_ok=True)
            lock.release()
            if is_new and self._holds_nothing():
                self._discard(had_folder)

    def _create(self) -> None:
        if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise WorkspaceError(
                f"{self.folder} holds other files and is not a workspace. Name a new or empty folder with --workspace."
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        self.ledger_file.touch()

    def _holds_nothing(self) -> bool:
        if self.settings() is not None:
            return False
        with closing(Archive(self.archive_file)) as archive:
            return not archive.has_analyses()

    def _discard(self, keep_folder: bool) -> None:
        """A first command that failed leaves no trace."""
        shutil.rmtree(self._states, ignore_errors=True)
        for file in (self.archive_file, self._ignore, self._lock, self.ledger_file):
            file.unlink(missing_ok=True)
        if not keep_folder:
            self.folder.rmdir()
