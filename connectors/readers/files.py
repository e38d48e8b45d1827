"""Finds files, and turns them into bytes or text."""

import bz2
import gzip
import lzma
import os
import re
import zlib
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kgbuild.errors import InputError

KINDS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **{f".{kind}": kind for kind in ("pdf", "docx", "csv", "conllu")},
}
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
MAX_FILE_MEGABYTES = 250
BINARY_SHARE = 0.05
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def suffix_of(path: Path) -> str:
    """The suffix that tells a file's kind: `.txt` for `A.TXT.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


def find_files(folder: Path, skip: Path) -> list[Path]:
    """Each document below a folder, once. A folder that can't be listed is among them, so that it gets reported."""
    root = folder.resolve()
    seen = set(map(str, (skip.resolve(), *root.parents)))
    found = []
    # Links wait at the far end, so a file that can be reached both ways keeps its own path.
    waiting = deque([(folder, str(root))])
    while waiting:
        path, real = waiting.pop()
        if real in seen:
            continue
        seen.add(real)
        try:
            if suffix_of(path) in KINDS and (path.is_file() or not path.exists()):
                found.append(path)
            elif path.is_dir():
                entries = sorted(os.scandir(real), key=lambda entry: entry.name)
                entries = [entry for entry in entries if not entry.name.startswith((".", "~$"))]
                waiting.extendleft((path / one.name, os.path.realpath(one)) for one in entries if one.is_symlink())
                waiting.extend((path / one.name, one.path) for one in reversed(entries) if not one.is_symlink())
        except OSError:
            found.append(path)
    return sorted(found, key=lambda path: path.parts)


def read_bytes(path: Path, megabytes: int = MAX_FILE_MEGABYTES) -> bytes:
    limit = megabytes * 1_000_000
    try:
        if path.stat().st_size > limit:
            raise too_large(path, megabytes)
        with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            data: bytes = file.read(limit + 1)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path} can't be read: {getattr(error, 'strerror', None) or error}.") from error
    if len(data) > limit:
        raise too_large(path, megabytes)
    return data


def too_large(path: Path, megabytes: int) -> InputError:
    return InputError(f"{path} holds more than {megabytes} MB, the limit for its kind. Split it into smaller files.")


def read_text(path: Path, megabytes: int = MAX_FILE_MEGABYTES) -> str:
    """A file's text, with every line ending as a line feed."""
    from charset_normalizer import from_bytes

    match = from_bytes(read_bytes(path, megabytes), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    text = str(match)
    sample = text[:10_000]
    if match is None or len(_CONTROL_CHARACTERS.findall(sample)) > BINARY_SHARE * len(sample):
        raise InputError(f"{path} is a binary file, or text in an unknown encoding. If it is text, save it as UTF-8.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
