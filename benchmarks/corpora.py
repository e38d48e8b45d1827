"""The Wikipedia corpora as folders of text files, and whole processes timed with their children's memory."""

import json
import lzma
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import psutil

KGBUILD = str(Path(sys.executable).with_name("kgbuild"))
EXAMPLES = Path(__file__).parents[1] / "examples" / "docs"


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    """The resident memory of the process and all its children, added up."""


def write_articles(data: Path, names: Sequence[str], folder: Path, most_words: float = float("inf")) -> None:
    folder.mkdir(parents=True)
    words = 0
    lines = chain.from_iterable(
        lzma.decompress((data / "wikipedia" / f"{name}.jsonl.xz").read_bytes()).splitlines() for name in names
    )
    for number, line in enumerate(lines):
        text = json.loads(line)["text"]
        (folder / f"{number:05}.txt").write_text(text, encoding="utf-8")
        words += len(text.split())
        if words >= most_words:
            return


def measure(command: Sequence[str], folder: Path) -> Run:
    start, peak, sampled = time.perf_counter(), 0, 0.0
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        while process.poll() is None:
            if time.perf_counter() - sampled > 0.25:
                sampled = time.perf_counter()
                with suppress(psutil.Error):
                    peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            time.sleep(0.01)
        if process.returncode:
            errors.seek(0)
            print(f"{' '.join(command)} ended with {process.returncode}:", errors.read().decode(), file=sys.stderr)
    return Run(time.perf_counter() - start, peak)
