"""The command that builds a pre-trained model."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from kgbuild.cli.options import Json, open_graph
from kgbuild.cli.terminal import count, print_json, say


def pretrain(
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the model.")],
    corpus: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Files and folders of text.")] = None,
    kb: Annotated[Path | None, typer.Option(metavar="TRIPLES", help="Facts about things that the text names.")] = None,
    names: Annotated[Path | None, typer.Option(metavar="FILE", help="The names of the triples' identifiers.")] = None,
    pairs: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Sentences with a marked pair and its relation.")
    ] = None,
    encoder: Annotated[
        Literal["rnn", "transformer"] | None, typer.Option(help="Default: the shipped one, rnn.")
    ] = None,
    parser: Annotated[
        str | None, typer.Option(metavar="NAME", help="auto, stanza or spacy. Default: $KGBUILD_PARSER, or auto.")
    ] = None,
    json: Json = False,
) -> None:
    """Teach the pre-trained model the relations of your own corpus and knowledge base.

    \b
    Example:
      kgbuild pretrain docs/ --kb triples.tsv --output my-model
      kgbuild ingest docs/ --model my-model
    """
    with open_graph(None) as graph:
        result = graph.pretrain(
            *corpus or (), output=output, kb=kb, names=names, pairs=pairs or (), encoder=encoder, parser=parser
        )
    if json:
        print_json([result])
        return
    say(f"Learned {count(result.textual_relations, 'textual relation')} from {count(result.sentences, 'sentence')}.")
    if result.new_relations:
        say(f"New relations: {', '.join(result.new_relations)}")
    say(f"Next: kgbuild ingest PATH --model {shlex.quote(result.folder)}")
