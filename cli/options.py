"""What the commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import kgbuild
from kgbuild.cli.terminal import TerminalReporter

if TYPE_CHECKING:
    from kgbuild.knowledge_graph import KnowledgeGraph


def _or_the_programs(context: typer.Context, value: Path | None) -> Path | str | None:
    """--workspace may come before the command's name as well as after it."""
    return value or context.find_root().params.get("workspace")


_WORKSPACE_HELP = "The workspace. Default: $KGBUILD_WORKSPACE, or ./.kgbuild."
RootWorkspace = Annotated[Path | None, typer.Option("--workspace", "-w", metavar="FOLDER", help=_WORKSPACE_HELP)]
Workspace = Annotated[
    Path | None, typer.Option("--workspace", "-w", metavar="FOLDER", help=_WORKSPACE_HELP, callback=_or_the_programs)
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Top = Annotated[int, typer.Option(min=1, metavar="N", help="How many to print.")]
EntityName = Annotated[str, typer.Argument(help="An entity's name, alias or id.")]


def group() -> typer.Typer:
    """Plain help, because rich's takes longer to import than all the rest."""
    return typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
    )


def open_graph(workspace: Path | None) -> "KnowledgeGraph":
    return kgbuild.open(workspace, reporter=TerminalReporter())
