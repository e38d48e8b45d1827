"""The workspace's textual relations that lie nearest to a wording."""

from pathlib import Path

from kgbuild.connectors.models import load_model
from kgbuild.errors import WorkspaceError
from kgbuild.operations.analysing import Recipe, embed_wording
from kgbuild.operations.state import State
from kgbuild.records.results import Example, Wording


def similar(state: State, wording: str, top: int) -> list[Wording]:
    settings, snapshot = state.settings, state.snapshot
    if not settings.parser or not snapshot.paths([0]):
        return []
    if load_model(Path(settings.model) if settings.model else None).fingerprint != settings.fingerprint:
        raise WorkspaceError("An earlier pre-trained model built this workspace. `kgbuild train` brings it up to date.")
    vector = embed_wording(Recipe(settings.parser, settings.model, settings.fingerprint, ()), wording)
    nearest = dict(state.path_index.search(vector, top))
    rows = snapshot.paths(nearest)
    examples = [example for row in rows.values() for example in row.examples]
    entities = snapshot.entities({end for example in examples for end in example[:2]})
    chunks = snapshot.chunks({chunk for _, _, chunk in examples})
    return [
        Wording(
            row.path,
            row.phrase,
            row.uses,
            None if row.relation_id is None else snapshot.relations[row.relation_id].name,
            tuple(
                Example(entities[first].name, entities[second].name, chunks[chunk].text, chunks[chunk].document)
                for first, second, chunk in row.examples
            ),
            round(cosine, 4),
        )
        for row, cosine in ((rows[number], cosine) for number, cosine in nearest.items())
    ]
