"""Commands for link prediction."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kgbuild.cli.induce import print_agreement
from kgbuild.cli.options import Json, Top, Workspace, open_graph
from kgbuild.cli.terminal import count, print_json, print_table, say, tell

CLUSTERING_SUFFIXES = {".jsonl", ".ndjson", ".json"}


def complete(
    entity: Annotated[str | None, typer.Option(metavar="NAME", help="The entity whose links to propose.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Rank the whole graph's missing links.")] = False,
    relation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this relation: a name, Wikidata id or imported spelling.")
    ] = None,
    direction: Annotated[
        Literal["out", "in", "both"], typer.Option(help="With the entity as subject, as object, or as either.")
    ] = "both",
    top: Top = 10,
    min_probability: Annotated[float, typer.Option(min=0, max=1, metavar="P", help="Leave out the less likely.")] = 0.0,
    write: Annotated[bool, typer.Option("--write", help="Store them as PREDICTED edges.")] = False,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Propose missing links, with their probability and reasons.

    \b
    Example:
      kgbuild complete --entity "Barack Obama" --top 5
    """
    if (entity is not None) == everything:
        raise typer.BadParameter("Give either --entity NAME or --all.")
    with open_graph(workspace) as graph:
        predictions = graph.complete(entity, relation, direction, top, min_probability, write=write)
    if json:
        print_json(predictions)
    for one in () if json else predictions:
        say(f"{one.probability:.2f}  {one.subject}  {one.relation}  {one.object}")
        for reason in one.reasons:
            say(f"      {reason}", dim=True)
    if not predictions:
        tell("The graph gives no reason to propose a link here. More documents or imported facts would help.")
    elif write:
        tell(f"Stored {count(len(predictions), 'PREDICTED edge')}.")


def evaluate(
    file: Annotated[Path, typer.Argument(help="Held-out triples, as you imported them, or a .jsonl from induce.")],
    also_true: Annotated[
        list[Path] | None,
        typer.Option(metavar="TRIPLES", help="More true triples to filter out, such as validation's."),
    ] = None,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Measure link prediction: filtered MRR and Hits@k. Or a clustering: B³, V-measure and ARI.

    \b
    Example:
      kgbuild evaluate test.tsv --also-true valid.tsv
      kgbuild evaluate clusters.jsonl
    """
    with open_graph(workspace) as graph:
        if CLUSTERING_SUFFIXES & set(map(str.lower, file.suffixes[-2:])):
            if also_true:
                raise typer.BadParameter("--also-true is for triples, not for a clustering.")
            print_agreement(graph.evaluate_clustering(file), json)
            return
        result = graph.evaluate(file, also_true or ())
    rows = [
        {
            "sides": sides,
            "triples": result.triples,
            **{name: round(value, 4) for name, value in metrics._asdict().items()},
        }
        for sides, metrics in (("both", result.both_sides), ("objects", result.objects_only))
    ]
    if json:
        print_json(rows)
    else:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    if result.unknown:
        tell(f"Counted as misses, for naming something that the graph lacks: {count(result.unknown, 'triple')}.")
