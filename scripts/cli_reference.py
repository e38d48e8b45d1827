"""Prints docs/cli.md, from the commands' own help. `make docs` stores it."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from kgbuild.cli.main import app

INTRODUCTION = """# Command line

<!-- Made by `make docs`. Edit the commands in cli/, not this page. -->

Results go to stdout: tables on a terminal, tab-separated text in a pipe, or JSON with `--json` (a list of objects;
one object for `status`). Progress and warnings go to stderr.

| Exit status | Means |
|---|---|
| 0 | Success |
| 1 | A failure, or a file was skipped |
| 2 | A wrong call |
| 130 | Ctrl-C |

| Variable | Stands for |
|---|---|
| `KGBUILD_WORKSPACE` | `--workspace` |
| `KGBUILD_PARSER` | `--parser` |
| `NEO4J_USERNAME`, `NEO4J_PASSWORD`, `NEO4J_DATABASE` | The server's credentials, which are never stored |
"""


def sections(command: Any, name: str, parent: Any = None) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=110, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from sections(child, child_name, context)


if __name__ == "__main__":
    print(INTRODUCTION, *sections(get_command(app), "kgbuild"), sep="\n", end="")
