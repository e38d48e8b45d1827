"""Commands that read the graph."""

import io
import json as jsonlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from kgbuild.cli.options import EntityName, Json, Top, Workspace, open_graph
from kgbuild.cli.terminal import count, print_json, print_table, say, tell

if TYPE_CHECKING:
    from kgbuild.records.graph import Fact

SHOWN_ALIASES = 8
Sentences = Annotated[int, typer.Option(min=0, metavar="N", help="Sentences to print for each fact.")]


def query(
    cypher: Annotated[str, typer.Argument(help="One statement that only reads.")],
    param: Annotated[
        list[str] | None, typer.Option(metavar="K=V", help="A value for $K: JSON if it reads as JSON, or else text.")
    ] = None,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """Run read-only Cypher.

    It runs on the attached Neo4j server, or else on the embedded database.

    \b
    Example:
      kgbuild query 'MATCH (:Entity {name: $n})-[r]->(b:Entity) RETURN type(r), b.name' --param n="Barack Obama"
    """
    parameters = dict(map(_parameter, param or ()))
    with open_graph(workspace) as graph:
        rows = graph.query(cypher, **parameters)
    if json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        tell("No rows.")


def _parameter(argument: str) -> tuple[str, object]:
    name, equals, text = argument.partition("=")
    if not (name and equals):
        raise typer.BadParameter(f"Write {argument!r} as NAME=VALUE.", param_hint="--param")
    try:
        return name, jsonlib.loads(text, parse_constant=str)
    except ValueError:
        return name, text


def show(name: EntityName, sentences: Sentences = 1, workspace: Workspace = None, json: Json = False) -> None:
    """Print an entity's facts with their sentences.

    \b
    Example:
      kgbuild show "Barack Obama"
    """
    with open_graph(workspace) as graph:
        profile = graph.show(name)
    entity = profile.entity
    if not json:
        say(f"{entity.name} ({entity.type}, id {entity.id}): {count(len(profile.facts), 'fact')}", bold=True)
        if entity.aliases:
            more = "; …" if len(entity.aliases) > SHOWN_ALIASES else ""
            say(f"Also written: {'; '.join(entity.aliases[:SHOWN_ALIASES])}{more}")
        say()
    _print_facts(profile.facts, sentences, json)


def path(
    source: EntityName, target: EntityName, sentences: Sentences = 1, workspace: Workspace = None, json: Json = False
) -> None:
    """Print how two entities connect, with the sentences.

    \b
    Example:
      kgbuild path "Michelle Obama" Honolulu
    """
    with open_graph(workspace) as graph:
        facts = graph.path(source, target)
    if not facts:
        tell("No chain of facts connects the two.")
    _print_facts(facts, sentences, json)


def _print_facts(facts: Sequence["Fact"], sentences: int, json: bool) -> None:
    if json:
        print_json(list(map(_exported, facts)))
        return
    for fact in facts:
        remarks = [f"{fact.confidence:.2f}"]
        remarks += [count(fact.support, "sentence")] if fact.support > 1 else []
        remarks += [fact.phrase if fact.phrase and not fact.evidence else "imported"] if fact.imported else []
        say(f"{fact.subject.name}  {fact.relation.name}  {fact.object.name}  ({', '.join(remarks)})")
        for item in fact.evidence[:sentences]:
            page = f", page {item.chunk.page}" if item.chunk.page else ""
            say(f'    "{item.chunk.text}" ({item.chunk.document}{page})', dim=True)


def _exported(fact: "Fact") -> object:
    """In the shape of a line of `export --format jsonl`."""
    from kgbuild.connectors.exports.rows import write_jsonl
    from kgbuild.records.graph import Graph

    line = io.StringIO()
    write_jsonl(Graph([], [], [fact]), line)
    return jsonlib.loads(line.getvalue())


def relations(workspace: Workspace = None, json: Json = False) -> None:
    """List the relations, with their commonest phrases and examples.

    \b
    Example:
      kgbuild relations --json
    """
    with open_graph(workspace) as graph:
        found = graph.relations()
    if json:
        print_json(found)
        return
    print_table(
        ("id", "relation", "kind", "facts", "direction", "phrases", "example"),
        (
            (
                one.id,
                one.name,
                f"{one.kind} {one.wikidata or ''}".strip(),
                one.facts,
                f"{one.subject_type} {'↔' if one.symmetric else '→'} {one.object_type}",
                "; ".join(one.phrases[:3]),
                f"{one.examples[0].subject} → {one.examples[0].object}",
            )
            for one in found
        ),
    )


def similar(
    wording: Annotated[str, typer.Argument(help="A clause with one X and one Y.")],
    top: Top = 10,
    workspace: Workspace = None,
    json: Json = False,
) -> None:
    """List the textual relations nearest to a wording, with examples.

    \b
    Example:
      kgbuild similar "X was born in Y"
    """
    with open_graph(workspace) as graph:
        found = graph.similar(wording, top)
    if json:
        print_json(found)
        return
    if not found:
        tell("This workspace has no textual relations. Ingest some documents.")
    for one in found:
        say(f"{one.similarity:.2f}  X {one.phrase} Y  ({count(one.count, 'use')}, {one.relation or 'no fact'})")
        example = one.examples[0]
        say(f'    X = {example.subject}, Y = {example.object}: "{example.sentence}" ({example.document})', dim=True)


def status(workspace: Workspace = None, json: Json = False) -> None:
    """Print the workspace's size and settings.

    \b
    Example:
      kgbuild status --json
    """
    from dataclasses import asdict

    with open_graph(workspace) as graph:
        found = graph.status()
    if json:
        print_json(found)
    else:
        print_table(("item", "value"), ((name.replace("_", " "), value) for name, value in asdict(found).items()))
