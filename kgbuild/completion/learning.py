"""Training the combination on questions whose answers were hidden."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor

from kgbuild.completion.candidates import Candidates, candidates_in_batches
from kgbuild.completion.combination import Combination, Network, Weights, believed_logits, ranked
from kgbuild.completion.edges import Edges
from kgbuild.completion.evidence import Evidence
from kgbuild.completion.ragged import Floats, Ints, Mask, best, between, distinct, find, spans

RATE = 0.01
MIN_STEPS = 60
SHOWN = 10
"""The calibrator learns from this many of each question's best answers."""
PRECISIONS = Weights(
    linear=10, first=20, first_bias=1, second=20, output=20, bias=0.3, label_shifts=10, label_outputs=50, label_biases=2
)
"""One over the variance of each parameter's prior."""

Loss = Callable[[Callable[[Ints], Tensor], Ints], Tensor]
"""From a function that gives the network's output for rows, and some questions, to their summed loss."""


@dataclass(frozen=True)
class Lessons:
    candidates: Candidates
    right: Mask
    """Which candidates are hidden facts."""
    labels: Ints
    weights: Floats
    """How many questions of the whole graph each sampled one stands for; zero if it would not be asked."""

    @classmethod
    def join(cls, parts: Sequence["Lessons"]) -> "Lessons":
        offsets = np.cumsum([0] + [len(part.labels) for part in parts[:-1]])
        questions = np.concatenate([p.candidates.questions + offset for p, offset in zip(parts, offsets, strict=True)])
        columns = (np.concatenate([getattr(p.candidates, f.name) for p in parts]) for f in fields(Candidates)[1:])
        rest = (np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)[1:])
        return cls(Candidates(questions, *columns), *rest)


def gather_lessons(evidence: Evidence, hidden: Edges, limit: int) -> list[Lessons]:
    """The questions that have a hidden answer, and a weighted sample of those that have none."""
    random = np.random.default_rng(0)
    answered = hidden.groups[0]
    chosen = np.sort(random.permutation(answered)[:limit])
    sources, labels, promise = evidence.all_questions()
    asked = sources * hidden.label_count + labels
    empty = ~find(answered, asked)[1]
    # If nothing was hidden, a question without an answer proves nothing.
    wanted = min(2 * len(chosen) + 500, limit // 2) if len(chosen) else 0
    chances = np.minimum(promise[empty] * wanted / promise[empty].sum(), 1)
    drawn = random.random(len(chances)) < chances
    keys = np.concatenate([chosen, asked[empty][drawn]])
    weights = np.concatenate([np.isin(chosen, asked) * len(answered) / max(len(chosen), 1), 1 / chances[drawn]])
    order = np.argsort(keys)
    (sources, labels), weights = np.divmod(keys[order], hidden.label_count), weights[order]
    lessons = []
    for batch, found in candidates_in_batches(evidence, sources, labels):
        right = hidden.contains(sources[batch][found.questions], labels[batch][found.questions], found.answers)
        lessons.append(Lessons(found, right, labels[batch], weights[batch]))
    return lessons


def learn_combination(lessons: Lessons, label_count: int, passes: int) -> Combination:
    ranker = _learn_ranker(lessons, label_count, passes)
    return Combination(ranker, _learn_calibrator(lessons, ranker, label_count, passes))


def _learn_ranker(lessons: Lessons, label_count: int, passes: int) -> Network:
    """A softmax of each hidden fact against the wrong answers to its question."""
    candidates = lessons.candidates
    beliefs, right = torch.from_numpy(believed_logits(candidates)), torch.from_numpy(lessons.right)

    def loss(correct: Callable[[Ints], Tensor], questions: Ints) -> Tensor:
        owners, rows = spans(*between(candidates.questions, questions))
        places, hits = torch.from_numpy(owners), right[rows]
        odds = (beliefs[rows] + correct(rows)).clamp(-40, 40).exp()
        wrong = torch.zeros(len(questions)).index_add(0, places, odds * ~hits)
        return (wrong[places[hits]] / odds[hits]).log1p().sum()

    questions = distinct(candidates.questions[lessons.right])
    return _train(candidates.features, lessons.labels[candidates.questions], label_count, questions, loss, passes)


def _learn_calibrator(lessons: Lessons, ranker: Network, label_count: int, passes: int) -> Network:
    """Log loss of the answers that might be shown, weighted as if every question had been asked."""
    asked, places, scores, summaries = ranked(ranker, lessons.candidates, lessons.labels)
    shown = best(places, scores, SHOWN)
    places, logits, right = places[shown], torch.from_numpy(scores[shown]), torch.tensor(lessons.right[shown]).float()
    weights = torch.tensor(lessons.weights[asked][places]).float()

    def loss(correct: Callable[[Ints], Tensor], questions: Ints) -> Tensor:
        owners, rows = spans(*between(places, questions))
        shifted = logits[rows] + correct(questions)[owners]
        return torch.binary_cross_entropy_with_logits(shifted, right[rows], weights[rows]).sum()

    questions = np.flatnonzero(lessons.weights[asked])
    return _train(summaries, lessons.labels[asked], label_count, questions, loss, passes)


def _train(features: Floats, labels: Ints, label_count: int, questions: Ints, loss: Loss, passes: int) -> Network:
    """Maximum a posteriori under Gaussian priors, so that a few questions move the network only a little."""
    random = np.random.default_rng(0)
    width, size = 64 if len(questions) > 4000 else 16, features.shape[1]
    shapes = Weights(
        size, (size, width), width, (width, width), width, 1, (label_count, width), (label_count, width), label_count
    )
    initial = Weights(*(np.zeros(shape, np.float32) for shape in shapes))
    initial.first[:], initial.second[:] = (random.normal(0, 0.1, shape) for shape in (shapes.first, shapes.second))
    sample = features[:: len(features) // 100_000 + 1] if len(features) else np.zeros((1, size), np.float32)
    network = Network(sample.mean(0), 1 / np.maximum(sample.std(0), 0.3), initial)
    if not len(questions):
        return network

    weights = Weights(*(torch.from_numpy(array).requires_grad_() for array in initial))

    def correct(rows: Ints) -> Tensor:
        own = torch.from_numpy(labels[rows])
        tables = (weights.label_shifts, weights.label_outputs, weights.label_biases)
        inputs = torch.from_numpy(network.standardize(features.take(rows, 0)))
        corrections: Tensor = weights.apply(inputs, *(table.index_select(0, own) for table in tables))
        return corrections

    batch_size = min(128, len(questions))
    steps = max(MIN_STEPS, passes * len(questions) // batch_size)
    order = np.concatenate([random.permutation(questions) for _ in range(steps * batch_size // len(questions) + 1)])
    optimizer = _Adam(weights, [precision * batch_size / len(questions) for precision in PRECISIONS])
    for step in range(steps):
        loss(correct, order[step * batch_size : (step + 1) * batch_size]).backward()
        optimizer.step(RATE * min(1, 1.5 * (1 - step / steps)))
    return network


class _Adam:
    """Adam with an L2 penalty. Importing `torch.optim` alone takes longer than fitting a small graph."""

    def __init__(self, parameters: Sequence[Tensor], penalties: Sequence[float]) -> None:
        self.state = [
            (parameter, penalty, torch.zeros_like(parameter), torch.zeros_like(parameter))
            for parameter, penalty in zip(parameters, penalties, strict=True)
        ]
        self.steps = 0

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.steps += 1
        rate *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for parameter, penalty, mean, square in self.state:
            assert parameter.grad is not None
            gradient, parameter.grad = parameter.grad.add_(parameter, alpha=penalty), None
            mean.lerp_(gradient, 0.1)
            square.lerp_(gradient.square(), 0.01)
            parameter.addcdiv_(mean, square.sqrt().add_(1e-3), value=-rate)
            parameter.masked_fill_(parameter.abs() < 1e-8, 0)  # or unused weights decay into slow subnormals
