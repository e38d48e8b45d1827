"""The autoencoder's equations, against calculations that share no code with it."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import logsigmoid

from kgbuild.factorization.scoring import score_pairs
from kgbuild.induction.autoencoder import (
    Decoder,
    Encoded,
    Settings,
    annealed,
    dispersion,
    draw_negatives,
    log_sigmoid,
    objective,
    train_autoencoder,
)

DECODERS = ["rescal", "e", "hybrid"]
D, STATES, ENTITIES, PAIRS, NEGATIVES = 3, 4, 7, 5, 2


def make_decoder(name):
    decoder = Decoder(ENTITIES, STATES, Settings(name, D)).double()
    with torch.no_grad():
        for weights in decoder.parameters():
            weights *= 10
    return decoder


def psi(name, decoder, first, second, state):
    """Equations 3, 4 and 5."""
    u1, u2, relation = decoder.entities.weight[first], decoder.entities.weight[second], decoder.relations[state]
    rescal = 0 if name == "e" else u1 @ relation[: D * D].view(D, D) @ u2
    return rescal + (0 if name == "rescal" else u1 @ relation[-2 * D : -D] + u2 @ relation[-D:])


def equation_10(name, decoder, logits, ends, negatives, alpha):
    total = 0
    for (first, second), (false_firsts, false_seconds), q in zip(ends, negatives, logits.softmax(1), strict=True):
        for state in range(STATES):
            bracket = 2 * logsigmoid(psi(name, decoder, first, second, state))
            bracket = bracket + sum(logsigmoid(-psi(name, decoder, false, second, state)) for false in false_firsts)
            bracket = bracket + sum(logsigmoid(-psi(name, decoder, first, false, state)) for false in false_seconds)
            total = total + q[state] * bracket - alpha * q[state] * q[state].log()
    return total


@pytest.fixture
def batch():
    generator = torch.Generator().manual_seed(1)
    logits = torch.randn(PAIRS, STATES, dtype=torch.double, generator=generator, requires_grad=True)
    shapes = (PAIRS, 2), (PAIRS, 2, NEGATIVES)
    return logits, *(torch.randint(ENTITIES, shape, generator=generator) for shape in shapes)


@pytest.mark.parametrize("name", DECODERS)
def test_each_score_is_its_equation(name, batch):
    decoder, ends = make_decoder(name), batch[1]
    subjects, objects = decoder.entities(ends).unbind(1)
    expected = torch.stack(
        [torch.stack([psi(name, decoder, *both, state) for state in range(STATES)]) for both in ends]
    )
    torch.testing.assert_close(score_pairs(decoder.scoring, subjects, decoder.relations, objects), expected)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("name", DECODERS)
def test_the_sampled_objective_and_its_gradient_are_equation_10s(name, shared, batch):
    decoder, (logits, ends, negatives) = make_decoder(name), batch
    if shared:
        negatives = negatives[:1].expand(PAIRS, -1, -1)
    found = objective(Encoded(logits), decoder(ends, negatives[0] if shared else negatives), 0.25).sum()
    expected = equation_10(name, decoder, logits, ends, negatives, 0.25)
    torch.testing.assert_close(found, expected, rtol=1e-6, atol=0)
    weights = [logits, decoder.relations, decoder.entities.weight]
    for ours, direct in zip(torch.autograd.grad(found, weights), torch.autograd.grad(expected, weights), strict=True):
        torch.testing.assert_close(ours.to_dense(), direct, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("name", DECODERS)
def test_a_pair_with_a_few_states_scores_them_as_with_all(name, batch):
    decoder, (_, ends, negatives) = make_decoder(name), batch
    states = torch.tensor([[3, 0], [1, 1], [2, 3], [0, 2], [1, 0]])
    torch.testing.assert_close(decoder(ends, negatives, states), decoder(ends, negatives).gather(1, states))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.floats(-1e6, 1e6))
def test_log_sigmoid_is_right_at_any_size(number):
    score = torch.tensor([number], requires_grad=True)
    ours, torchs = log_sigmoid(score), logsigmoid(score)
    torch.testing.assert_close(ours, torchs)
    torch.testing.assert_close(torch.autograd.grad(ours, score), torch.autograd.grad(torchs, score))


def test_with_a_prior_the_entropy_is_relative_to_it():
    q, prior = torch.tensor([[0.9, 0.1]]), torch.tensor([[0.4, 0.6]])
    found = objective(Encoded(q.log(), prior.log()), torch.zeros(1, 2), 2.0)
    assert found.item() == pytest.approx(-2 * (0.9 * np.log(0.9 / 0.4) + 0.1 * np.log(0.1 / 0.6)))


def test_dispersion_is_nothing_for_an_even_use_and_log_k_for_a_collapse():
    assert dispersion(200 * torch.eye(4)).item() == pytest.approx(0, abs=1e-6)
    assert dispersion(200 * torch.eye(4)[[0, 0, 0]]).item() == pytest.approx(np.log(4))


def test_alpha_falls_over_the_first_half_of_training():
    falling = Settings(entropy_weight=0.1, initial_entropy_weight=1.1)
    assert [annealed(falling, done) for done in (0, 0.25, 0.5, 1)] == pytest.approx([1.1, 0.6, 0.1, 0.1])
    assert annealed(Settings(entropy_weight=0.25), 0) == 0.25


@pytest.mark.parametrize("shared", [False, True])
def test_negatives_follow_the_distribution_of_entities(shared):
    ends, chosen = torch.tensor([[0, 1], [0, 2], [0, 1], [4, 0]]), Settings(negatives=20_000, shared_negatives=shared)
    drawn = draw_negatives(ends, 3, chosen, torch.Generator().manual_seed(0))
    assert drawn.shape == ((2, 20_000) if shared else (3, 2, 20_000))
    assert (drawn.flatten().bincount() / drawn.numel()).tolist() == pytest.approx(
        [0.5, 0.25, 0.125, 0, 0.125], abs=0.01
    )


def test_training_takes_annealed_adagrad_steps_on_equation_10():
    """With one entity, every negative is that entity, so the steps can be followed exactly."""
    ends, start = torch.zeros(1, 2, dtype=torch.long), torch.tensor([[0.5, -1.0, 0.0, 2.0]], dtype=torch.double)
    chosen = replace(Settings("hybrid", D), epochs=3, negatives=NEGATIVES, initial_entropy_weight=1.0)
    decoder, logits = make_decoder("hybrid"), torch.nn.Parameter(start.clone())
    train_autoencoder(lambda rows: Encoded(logits), [logits, decoder.relations], decoder, ends, chosen)

    twin, twin_logits = make_decoder("hybrid"), start.clone().requires_grad_()
    weights, squares = [twin_logits, twin.relations], [1e-3, 1e-3]
    for alpha in (1.0, 0.4, 0.1):
        gain = equation_10("hybrid", twin, twin_logits, ends, [[[0] * NEGATIVES] * 2], alpha)
        for number, gradient in enumerate(torch.autograd.grad(gain - 0.1 * twin.relations.square().sum(), weights)):
            squares[number] = squares[number] + gradient.square()
            weights[number].data += 0.1 * gradient / squares[number].sqrt()
    torch.testing.assert_close([logits.data, decoder.relations.data], [twin_logits.data, twin.relations.data])
