"""The manual and the examples, run as they are written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import kgbuild
from kgbuild.cli.main import app
from kgbuild.knowledge_graph import KnowledgeGraph
from kgbuild.operations.editing import Editor

ROOT = Path(__file__).parents[2]
QUERIES = [query for query in (ROOT / "examples" / "queries.cypher").read_text().split(";\n") if query.strip()]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def commands(group):
    for command in getattr(group, "commands", {}).values():
        yield command
        yield from commands(command)


@pytest.fixture(scope="session")
def library_run(tmp_path_factory):
    """The example script has no `__main__` guard. Its workspace serves the other tests."""
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(ROOT / "examples", folder / "examples")
    command = ["env", "KGBUILD_PARSER=spacy", sys.executable, "examples/library.py"]
    return folder, subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture
def examples(library_run, empty_home):
    shutil.copytree(library_run[0], empty_home, dirs_exist_ok=True)
    with kgbuild.open() as graph:
        yield graph


def test_the_library_script(library_run):
    _, done = library_run
    assert (done.returncode, done.stderr) == (0, "")
    assert "Harvard Law School" in done.stdout
    assert "Best connected: Barack Obama" in done.stdout


def test_workers_start_from_a_script_without_a_main_guard(home, write):
    write({"new/a.txt": "Grace Hopper was born in Albany.", "new/b.txt": "Alan Reed was born in Leeds."})
    write({"script.py": "import kgbuild\nprint(kgbuild.open().ingest('new', workers=2).parsed)\n"})
    assert subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stdout == "2\n"


def test_the_example_queries_find_rows_and_agree_on_both_databases(examples, request):
    examples.complete("Barack Obama", write=True)
    embedded = [examples.query(query) for query in QUERIES]
    assert all(embedded)
    examples.publish(request.getfixturevalue("neo4j"))
    assert [examples.query(query) for query in QUERIES] == embedded


def test_the_tutorial(examples, cli):
    for line in "".join(blocks("tutorial.md", "sh")).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line)
        if program == "kgbuild":
            done = cli(*arguments)
            assert done.status == 0, f"{line}\n{done.err}"
            assert done.out or "--output" in arguments, line
        else:
            subprocess.run(line, shell=True, check=True)


def test_the_python_page(examples, monkeypatch):
    monkeypatch.setenv("KGBUILD_PARSER", "spacy")
    exec("\n".join(blocks("python.md", "python")), {})
    page = (ROOT / "docs" / "python.md").read_text()
    methods = [name for name in (*vars(KnowledgeGraph), *vars(Editor)) if not name.startswith("_") and name != "edit"]
    assert [name for name in methods if f"{name}(" not in page] == []


def test_the_readme(examples, monkeypatch, capsys):
    monkeypatch.setenv("KGBUILD_PARSER", "spacy")
    exec("\n".join(blocks("../README.md", "python")), {})
    assert "SIBLING" in capsys.readouterr().out
    pages = re.findall(r"\]\((docs/\S+\.md)\)", (ROOT / "README.md").read_text())
    assert {ROOT / page for page in pages} == set(ROOT.glob("docs/*.md"))


def test_every_command_has_an_example():
    assert [one.name for one in commands(get_command(app)) if "Example:\n  kgbuild " not in one.help] == []


def test_the_cli_reference_is_current():
    made = subprocess.run([sys.executable, ROOT / "scripts" / "cli_reference.py"], capture_output=True, text=True)
    assert made.stdout == (ROOT / "docs" / "cli.md").read_text(), "Run `make docs`."
