"""Teaches a pre-trained model the relations and wordings of a user's own corpus and knowledge base."""

import random
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from kgbuild.embedding.combination import Combination
from kgbuild.embedding.cooccurrence import RelationGraph, relation_graph
from kgbuild.embedding.encoders import UNKNOWN, PathModel
from kgbuild.embedding.training import train_embedding
from kgbuild.errors import InputError
from kgbuild.pretrained_model import COMBINATION, FILES, GLORE, RELATIONS, PretrainedModel
from kgbuild.pretraining.examples import Example
from kgbuild.pretraining.sightings import NONE, sightings_of
from kgbuild.records.graph import Relation

NONE_STRIDE = 4
"""A knowledge base is incomplete, so only one in this many unrelated pairs counts as *none*."""
LEAST_REHEARSED = 3_000
REHEARSED_SHARE = 5
"""A small graph is repeated until it is one part in this many of what the encoder sees."""
EPOCHS, RATE = 6, 2e-3
PATH_SHAPES = (
    *(f"<nsubj {{}} >{end}" for end in ("obj", "obl:in", "obl:to", "obl:with", "obl:at", "obl:for", "nmod:of")),
    *(f"<nsubj:pass {{}} >obl:{marker}" for marker in ("by", "in", "to", "at")),
    *("<obj {} >nsubj", "<obl:in {} >nsubj", "<nmod:poss {} >appos", ">appos {} >nmod:of", "<mod {} <mod"),
)


def adapt_model(
    base: PretrainedModel, examples: Sequence[Example], relations: Mapping[str, Relation], encoder: str
) -> tuple[dict[str, bytes], int]:
    """The new model's files, and the number of textual relations that taught it. `relations` are by label."""
    added = sorted(
        {relation for relation in relations.values() if relation.id >= len(base.relations)}, key=lambda r: r.id
    )
    states = 2 * (len(base.relations) + len(added))
    seen = [sighting for example in examples for sighting in sightings_of(example, relations)]
    unrelated = sorted(sighting for sighting in seen if sighting[1] == NONE)[::NONE_STRIDE]
    own = relation_graph([sighting for sighting in seen if sighting[1] != NONE] + unrelated, states)
    taught = int((own.distributions[:, NONE] < 1).sum())
    if not taught:
        raise InputError(
            "No wording in the corpus joins two related entities of the knowledge base more than once. "
            "Check that the triples use the names that the text does, or give --names."
        )
    model = _widened(base.glore, {token for path in own.paths for token in path.split()}, states, encoder)
    rehearsed = _rehearsal(base.glore, set(own.paths), [path for path, _ in seen], states)
    repeats = max(1, len(rehearsed.paths) // (REHEARSED_SHARE * len(own.paths)))
    parts = [own] * repeats + [rehearsed]
    graph = RelationGraph(
        [path for part in parts for path in part.paths],
        np.concatenate([part.distributions for part in parts]),
        np.concatenate([part.occurrences for part in parts]),
    )
    train_embedding(model, graph, EPOCHS, RATE)
    biases = np.append(base.combination.biases, np.zeros(len(added), dtype=np.float32))
    rows = "".join(f"{relation.wikidata or ''}\t{relation.name}\t\t\tmany\t\n" for relation in added)
    return {name: base.read(name) for name in FILES} | {
        RELATIONS: base.read(RELATIONS) + rows.encode(),
        GLORE: model.to_bytes(),
        COMBINATION: Combination.of(model, base.combination.weights, biases).to_bytes(),
    }, taught


def _widened(base: PathModel, tokens: set[str], states: int, encoder: str) -> PathModel:
    """The base with room for more words and states. A new word starts as the unknown one."""
    torch.manual_seed(0)
    model = PathModel([*base.vocabulary, *sorted(tokens - base.vocabulary.keys())], states + 1, encoder)
    with torch.no_grad():
        model.tokens.weight.mul_(0.3).add_(base.tokens.weight[UNKNOWN])
        model.tokens.weight[: base.tokens.num_embeddings] = base.tokens.weight
        for new, old in zip(model.relations.parameters(), base.relations.parameters(), strict=True):
            new[: len(old) - 1], new[NONE] = old[:NONE], old[NONE]
    model.projection.load_state_dict(base.projection.state_dict())
    if encoder == base.encoder_name:
        model.encoder.load_state_dict(base.encoder.state_dict())
    return model


def _rehearsal(base: PathModel, taught: set[str], seen: list[str], states: int) -> RelationGraph:
    """Other paths, with what the base says of them. Without these, every wording would come to mean a new relation."""
    choice = random.Random(0).choice
    words = [token for token in base.vocabulary if token[0] not in "<>"]
    made_up = [choice(PATH_SHAPES).format(choice(words)) for _ in range(max(LEAST_REHEARSED, len(taught)))]
    paths = sorted({*seen, *made_up} - taught)
    with torch.no_grad():
        known = base.relations(torch.from_numpy(base.embed(paths))).softmax(1).numpy()
    distributions = np.zeros((len(paths), states + 1), dtype=np.float32)
    distributions[:, : known.shape[1] - 1], distributions[:, NONE] = known[:, :NONE], known[:, NONE]
    return RelationGraph(paths, distributions, np.ones(len(paths), dtype=np.float32))
