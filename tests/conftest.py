"""Workspaces that are ingested once and copied for each test, and ways to run the command line on them."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import kgbuild

ROOT = Path(__file__).parents[1]
PROGRAM = Path(sys.executable).with_name("kgbuild")

# Plain sentences, so that any sound model finds their facts.
DOCUMENTS = {
    "ada.txt": "Ada Byron was born in London. Ada Byron married William King. She died in Paris.",
    "william.txt": "William King was born in Bristol. William King studied at Cambridge University.",
    "london.md": "# London\n\nLondon is a city in England. Ada Byron was born in London.\n",
    "bristol.txt": "Bristol is a city in England. Mary Somerville was born in Bristol.",
    "mary.txt": "Mary Somerville studied at Oxford University. Mary Somerville died in Naples.",
    "works/engines.txt": "Charles Babbage founded Analytical Engines Ltd. Charles Babbage was born in London.",
    "a/smith.txt": "John Smith was born in Leeds. John Smith studied at Oxford University.",
    "b/smith.txt": "John Smith died in Boston. John Smith married Helen Carter.",
}


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def _write_files(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture(scope="session", autouse=True)
def _own_settings():
    """A developer's own workspace must never be the one under test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("KGBUILD_WORKSPACE", raising=False)
        patch.delenv("KGBUILD_PARSER", raising=False)
        patch.setenv("PATH", f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}")
        yield


@pytest.fixture(scope="session")
def ingested_home(tmp_path_factory):
    """A folder with docs/ and its workspace. Tests that change either take `home`."""
    folder = tmp_path_factory.mktemp("ingested")
    _write_files(folder / "docs", DOCUMENTS)
    with kgbuild.open(folder / ".kgbuild") as graph:
        graph.ingest(folder / "docs", parser="spacy")
    return folder


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    """The current folder."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def home(ingested_home, empty_home):
    """The current folder, with a copy of the documents and their workspace."""
    return shutil.copytree(ingested_home, empty_home, dirs_exist_ok=True)


@pytest.fixture
def kg(home):
    with kgbuild.open() as graph:
        yield graph


@pytest.fixture
def write(empty_home):
    """Writes texts, by path, into the current folder."""
    return lambda texts: _write_files(empty_home, texts)


@pytest.fixture(scope="session")
def exported():
    """A graph's facts, as `export --format jsonl` gives them."""

    def export(graph):
        stream = io.StringIO()
        graph.export("jsonl", stream)
        return [json.loads(line) for line in stream.getvalue().splitlines()]

    return export


@pytest.fixture(scope="session")
def triples(exported):
    return lambda graph: {(fact["subject"], fact["relation"], fact["object"]) for fact in exported(graph)}


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process, where the parser is loaded already."""
    from kgbuild.cli.main import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kgbuild", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        return Finished(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def process():
    """Runs a command as a process of its own."""

    def run(*arguments, env=None, **options):
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True, **options)
        return Finished(done.returncode, done.stdout, done.stderr)

    return run
