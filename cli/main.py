"""The `kgbuild` program."""

import io
import sys
from typing import Annotated

import typer

from kgbuild.cli import building, editing, exploring, induce, predicting, pretrain, sharing
from kgbuild.cli.options import RootWorkspace, group
from kgbuild.cli.terminal import tell
from kgbuild.errors import KgbuildError, UsageError

app = group()
for command in (
    building.ingest,
    predicting.complete,
    exploring.query,
    exploring.show,
    exploring.path,
    exploring.relations,
    exploring.similar,
    exploring.status,
    sharing.view,
    sharing.export,
    sharing.publish,
    building.import_,
    building.remove,
    building.train,
    induce.induce,
    predicting.evaluate,
    pretrain.pretrain,
):
    app.command(command.__name__.rstrip("_"))(command)
app.add_typer(editing.app, name="edit")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kgbuild {version('kgbuild')}")
        raise typer.Exit


@app.callback()
def root(
    workspace: RootWorkspace = None,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Turn English documents into a knowledge graph, and propose its missing links.

    \b
    Example:
      kgbuild ingest docs/
      kgbuild complete --entity "Barack Obama"
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    try:
        app(prog_name="kgbuild")
    except KgbuildError as error:
        tell(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
