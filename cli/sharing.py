"""Commands that take the graph elsewhere."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kgbuild.cli.options import Workspace, open_graph
from kgbuild.cli.terminal import say


def export(
    format: Annotated[str, typer.Option(metavar="NAME", help="jsonl, csv, tsv, graphml or turtle.")] = "jsonl",
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: stdout.")] = None,
    workspace: Workspace = None,
) -> None:
    """Write the facts in another tool's format.

    \b
    Example:
      kgbuild export --format turtle --output graph.ttl
    """
    with open_graph(workspace) as graph:
        graph.export(format, output or sys.stdout)


def view(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: inside the workspace.")
    ] = None,
    open_browser: Annotated[
        bool | None, typer.Option("--open/--no-open", help="Open it in a browser. Default: only from a terminal.")
    ] = None,
    workspace: Workspace = None,
) -> None:
    """Open the graph in a browser, as one offline HTML page.

    \b
    Example:
      kgbuild view --output graph.html
    """
    with open_graph(workspace) as graph:
        say(str(graph.view(output, open_browser=sys.stdout.isatty() if open_browser is None else open_browser)))


def publish(
    uri: Annotated[str | None, typer.Argument(help="Such as bolt://localhost:7687 or neo4j+s://HOST.")] = None,
    no_text: Annotated[bool, typer.Option("--no-text", help="Keep sentences and paths at home.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite another workspace's graph there.")] = False,
    detach: Annotated[bool, typer.Option("--detach", help="Stop, and go back to the embedded database.")] = False,
    workspace: Workspace = None,
) -> None:
    """Send the graph to Neo4j, and keep it in step from now on.

    Credentials come from NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.

    \b
    Example:
      kgbuild publish bolt://localhost:7687
    """
    with open_graph(workspace) as graph:
        graph.publish(uri, text=not no_text, replace=replace, detach=detach)
