"""Commands that change what the graph is built from."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgbuild.cli.options import Json, Workspace, open_graph
from kgbuild.cli.terminal import count, print_json, say

if TYPE_CHECKING:
    from kgbuild.knowledge_graph import KnowledgeGraph
    from kgbuild.records.results import Summary


def ingest(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files and folders.")],
    parser: Annotated[
        str | None, typer.Option(metavar="NAME", help="auto, stanza or spacy. Default: $KGBUILD_PARSER, or auto.")
    ] = None,
    neo4j: Annotated[
        str | None, typer.Option("--neo4j", metavar="URI", help="Send the graph to this server, and keep it in step.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes that parse. Default: one a core for a long job.")
    ] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Parse on this Dask scheduler.")] = None,
    terms: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Phrases to take as entities, with types and aliases.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="A model from `kgbuild pretrain`; `shipped` goes back.")
    ] = None,
    text_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column or key with the text, in CSV and JSON Lines.")
    ] = None,
    prune: Annotated[bool, typer.Option("--prune", help="Let a folder lose over a third of its documents.")] = False,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Turn documents into a graph, or bring it up to date.

    Only new and changed files are parsed. The workspace remembers the parser, server, terms and model.

    \b
    Example:
      kgbuild ingest docs/ report.pdf --parser spacy
    """
    with open_graph(workspace) as graph:
        summary = graph.ingest(
            *paths,
            parser=parser,
            neo4j=neo4j,
            workers=workers,
            cluster=cluster,
            terms=terms,
            model=model,
            text_column=text_column,
            prune=prune,
        )
        print_summary(summary, json)
        if summary.rebuilt and not json:
            _suggest(graph, workspace)
    if summary.skipped:
        raise typer.Exit(1)


def import_(
    triples: Annotated[Path, typer.Argument(help="TSV, CSV or N-Triples.")],
    names: Annotated[Path | None, typer.Option(metavar="FILE", help="Identifiers and their names.")] = None,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Add an existing knowledge base.

    Its entities join the text's by name, and its relations by Wikidata id or name.

    \b
    Example:
      kgbuild import facts.tsv --names names.tsv
    """
    with open_graph(workspace) as graph:
        print_summary(graph.import_triples(triples, names), json)


def remove(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files and folders, which need not exist.")],
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Forget documents, or a file of triples or terms.

    Your files stay where they are.

    \b
    Example:
      kgbuild remove docs/draft.md
    """
    with open_graph(workspace) as graph:
        print_summary(graph.remove(*paths), json)


def train(
    validation: Annotated[
        Path | None, typer.Option(metavar="TRIPLES", help="Held-out triples that calibrate link prediction.")
    ] = None,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Fit the workspace's models again, thoroughly.

    \b
    Example:
      kgbuild train --validation valid.tsv
    """
    with open_graph(workspace) as graph:
        print_summary(graph.train(validation), json)


def print_summary(summary: "Summary", json: bool) -> None:
    if json:
        print_json([summary])
        return
    numbers = {"added": summary.added, "changed": summary.changed, "removed": summary.removed}
    news = [f"{verb} {count(number, 'document')}" for verb, number in numbers.items() if number]
    news += [f"skipped {count(len(summary.skipped), 'file')}"] if summary.skipped else []
    news += ["trained the models"] if summary.trained else []
    say(f"{', '.join(news) or ('updated the graph' if summary.rebuilt else 'nothing has changed')}.".capitalize())
    say(
        f"The graph has {count(summary.facts, 'fact')} in {count(summary.relations, 'relation')} "
        f"and {count(summary.entities, 'entity')}, from {count(summary.documents, 'document')}."
    )


def _suggest(graph: "KnowledgeGraph", workspace: Path | None) -> None:
    hub = graph.status().best_connected
    if hub is None:
        say("No sentence related two names. If your text has few proper names, list its terms with --terms.")
        return
    say()
    say("Try next:")
    for words in (["show", hub], ["complete", "--entity", hub], ["view"]):
        say(f"  kgbuild {shlex.join([*words, *(['--workspace', str(workspace)] if workspace else [])])}")
