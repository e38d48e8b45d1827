"""`kgbuild edit`: corrections."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgbuild.cli.options import EntityName, Json, Workspace, group, open_graph
from kgbuild.cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from kgbuild.records.results import ListedCorrection

RelationName = Annotated[str, typer.Argument(help="A relation's name, Wikidata id or imported spelling.")]

app = group()


@app.callback()
def edit() -> None:
    """Correct the graph. Corrections outlive every later ingest and training.

    \b
    Example:
      kgbuild edit reject "Barack Obama" PLACE_OF_BIRTH Kenya
    """


@app.command()
def merge(source: EntityName, target: EntityName, workspace: Workspace = None, json: Json = False) -> None:
    """Make two entities one, under the second's name.

    \b
    Example:
      kgbuild edit merge "Barry Obama" "Barack Obama"
    """
    with open_graph(workspace) as graph:
        _print(graph.edit.merge(source, target), json)


@app.command()
def split(
    entity: EntityName,
    document: Annotated[
        list[Path], typer.Option(metavar="PATH", help="A document or folder that means the other one.")
    ],
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="The other one's name.")],
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Part two things that have one name.

    \b
    Example:
      kgbuild edit split "John Smith" --document docs/chemistry.txt --as "John Smith (chemist)"
    """
    with open_graph(workspace) as graph:
        _print(graph.edit.split(entity, document, name), json)


@app.command()
def rename_relation(
    relation: RelationName,
    name: Annotated[str, typer.Argument(help="Its new edge type.")],
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Give a relation another name.

    \b
    Example:
      kgbuild edit rename-relation EDUCATED_AT STUDIED_AT
    """
    with open_graph(workspace) as graph:
        _print(graph.edit.rename_relation(relation, name), json)


@app.command()
def merge_relations(
    source: RelationName,
    target: RelationName,
    reverse: Annotated[bool, typer.Option("--reverse", help="Swap the subject and object of the moved facts.")] = False,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Give the first relation's facts to the second.

    \b
    Example:
      kgbuild edit merge-relations LOST_TO DEFEATED --reverse
    """
    with open_graph(workspace) as graph:
        _print(graph.edit.merge_relations(source, target, reverse=reverse), json)


@app.command()
def reject(
    subject: EntityName, relation: RelationName, object: EntityName, workspace: Workspace = None, json: Json = False
) -> None:
    """Mark a fact or a prediction as false.

    \b
    Example:
      kgbuild edit reject "Barack Obama" PLACE_OF_BIRTH Kenya
    """
    with open_graph(workspace) as graph:
        _print(graph.edit.reject(subject, relation, object), json)


@app.command()
def accept(
    subject: EntityName, relation: RelationName, object: EntityName, workspace: Workspace = None, json: Json = False
) -> None:
    """Make a prediction, or any other link, a fact.

    \b
    Example:
      kgbuild edit accept "Malia Obama" RESIDENCE Chicago
    """
    with open_graph(workspace) as graph:
        _print(graph.edit.accept(subject, relation, object), json)


@app.command("list")
def list_(workspace: Workspace = None, json: Json = False) -> None:
    """List the corrections.

    \b
    Example:
      kgbuild edit list
    """
    with open_graph(workspace) as graph:
        corrections = graph.edit.list()
    if json:
        print_json(corrections)
    else:
        rows = ((one.number, one.description, "yes" if one.applies else "not now") for one in corrections)
        print_table(("number", "correction", "applies"), rows)


@app.command()
def undo(
    number: Annotated[int | None, typer.Argument(help="From `kgbuild edit list`. Default: the last.")] = None,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Take a correction back.

    \b
    Example:
      kgbuild edit undo 2
    """
    with open_graph(workspace) as graph:
        _print(graph.edit.undo(number), json, "Undid")


def _print(correction: "ListedCorrection", json: bool, verb: str = "Made") -> None:
    if json:
        print_json([correction])
    else:
        say(f"{verb} correction {correction.number}: {correction.description}")
