"""Trains a textual relation embedding on a relation graph: Chen et al. (2019), §3.2."""

import copy
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from kgbuild.embedding.cooccurrence import RelationGraph
from kgbuild.embedding.encoders import UNKNOWN, PathModel

BATCH = 128
VALIDATION_SHARE = 0.05
LEAST_PATHS_TO_VALIDATE = 2_000
WORD_DROPOUT = 0.05
MOST_WEIGHT = 8.0


def cross_entropy(model: PathModel, tokens: Tensor, distributions: Tensor) -> Tensor:
    """Equation 1, for each path."""
    return functional.cross_entropy(model.relations(model(tokens)), distributions, reduction="none")


def train_embedding(model: PathModel, graph: RelationGraph, epochs: int, rate: float = 3e-3) -> float:
    """Leaves the model at its least validation loss, and returns that loss."""
    generator = torch.Generator().manual_seed(0)
    distributions = torch.from_numpy(graph.distributions)
    # A distribution from two sightings is far less certain than one from a hundred.
    weights = torch.from_numpy(graph.occurrences).sqrt().clamp(max=MOST_WEIGHT)
    groups = model.by_length(graph.paths)
    held_out = torch.rand(len(graph.paths), generator=generator) < VALIDATION_SHARE
    # A small graph needs every path, and is judged on what it was trained on.
    enough = len(graph.paths) >= LEAST_PATHS_TO_VALIDATE
    trained, validated = (~held_out, held_out) if enough else (torch.ones_like(held_out),) * 2

    def batches(chosen: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        parts = []
        for positions, tokens in groups:
            rows = torch.randperm(len(positions), generator=generator)
            parts += [
                (positions[part], tokens[part]) for part in rows[chosen[positions[rows]]].split(BATCH) if len(part)
            ]
        return (parts[number] for number in torch.randperm(len(parts), generator=generator).tolist())

    optimizer = torch.optim.AdamW(model.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    steps = epochs * sum(1 for _ in batches(trained))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, total_steps=steps + 20, pct_start=0.1, cycle_momentum=False
    )
    least, best = float("inf"), model.state_dict()
    for _ in range(epochs):
        model.train()
        for positions, tokens in batches(trained):
            hidden = tokens.masked_fill(torch.rand(tokens.shape, generator=generator) < WORD_DROPOUT, UNKNOWN)
            optimizer.zero_grad()
            (cross_entropy(model, hidden, distributions[positions]) * weights[positions]).mean().backward()
            optimizer.step()
            schedule.step()
        model.eval()
        with torch.no_grad():
            losses = [
                cross_entropy(model, tokens, distributions[positions]) for positions, tokens in batches(validated)
            ]
        if (loss := torch.cat(losses).mean().item()) < least:
            least, best = loss, copy.deepcopy(model.state_dict())
    model.load_state_dict(best)
    return least
