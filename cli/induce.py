"""Commands for clustering marked pairs."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from kgbuild.cli.options import Json, Workspace, open_graph
from kgbuild.cli.terminal import print_json, print_table
from kgbuild.records.clustering import Agreement


def induce(
    pairs: Annotated[Path, typer.Argument(help="JSON Lines with a text, and the offsets of its subject and object.")],
    relations: Annotated[int, typer.Option(metavar="K", help="How many relations to find.")],
    method: Annotated[
        Literal["full", "light", "sparse", "paper"],
        typer.Option(help="full also prompts DistilBERT; sparse is for millions of pairs; paper is as published."),
    ] = "full",
    decoder: Annotated[
        Literal["hybrid", "rescal", "preferences"], typer.Option(help="How entities are reconstructed.")
    ] = "hybrid",
    triples: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Known triples, by name, to guide and name relations.")
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="FOLDER", help="A model in place of the shipped one.")] = None,
    parser: Annotated[
        str | None, typer.Option(metavar="NAME", help="auto, stanza or spacy. Default: $KGBUILD_PARSER, or auto.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same clusters.")] = 0,
    entropy: Annotated[
        float | None, typer.Option(metavar="ALPHA", help="The entropy term's weight. Default: the method's own.")
    ] = None,
    anneal_from: Annotated[
        float | None, typer.Option(metavar="ALPHA", help="Start at this weight, and reach the other halfway.")
    ] = None,
    workspace: Workspace = None,
    as_list: Json = False,
) -> None:
    """Cluster marked pairs into relations, and print each line back with a relation_id.

    \b
    Example:
      kgbuild induce pairs.jsonl --relations 16 > clusters.jsonl
      kgbuild evaluate clusters.jsonl
    """
    with open_graph(workspace) as graph:
        lines = graph.induce(
            pairs,
            relations,
            method=method,
            decoder=decoder,
            triples=triples,
            model=model,
            parser=parser,
            seed=seed,
            entropy=entropy,
            anneal_from=anneal_from,
        )
    # Escaped, a line comes back as it was given, whatever characters it holds.
    for printed in [lines] if as_list else lines:
        print(json.dumps(printed))


def print_agreement(result: Agreement, as_json: bool) -> None:
    row = {name: round(value, 4) for name, value in asdict(result).items()}
    if as_json:
        print_json([row])
    else:
        print_table(["measure", "value"], row.items())
