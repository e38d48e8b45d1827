"""The autoencoder on the paper's sparse features, from a random start."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from torch import Tensor, nn
from torch.nn import functional

from kgbuild.induction.autoencoder import Decoder, Encoded, Settings, train_autoencoder
from kgbuild.induction.clustering.arguments import Arguments, Indices, device
from kgbuild.induction.clustering.guidance import fix_known, train_on_triples
from kgbuild.induction.clustering.marking import ParsedPair
from kgbuild.pairing.features import pair_features
from kgbuild.records.progress import Reporter

MAX_WEIGHTS = 2**27
"""The encoder's: with AdaGrad's sums, a gigabyte. Past it, the rarest features are left out."""
LABELLED_AT_ONCE = 50_000
PUBLISHED_ENTROPY_WEIGHTS = {"rescal": 0.25, "e": 0.01, "hybrid": 0.1}


def published_settings(decoder: str, seed: int) -> Settings:
    """§5.3."""
    return Settings(decoder, entropy_weight=PUBLISHED_ENTROPY_WEIGHTS[decoder], seed=seed)


def scalable_settings(decoder: str, seed: int, pairs: int) -> Settings:
    """The paper's model with batches that grow with the data, and dispersion in the place of entropy."""
    return replace(
        published_settings(decoder, seed),
        batch_size=int(np.clip(pairs // 200, 100, 1024)),
        shared_negatives=True,
        entropy_weight=0.0,
        dispersion_weight=1.0,
    )


def feature_matrix(parsed: Iterable[ParsedPair], relations: int) -> csr_array:
    """[pairs, features]: §5.2, with the subject as the first entity."""
    vectorizer = CountVectorizer(
        analyzer=lambda pair: pair_features(pair.paths, *pair.ends),
        max_features=MAX_WEIGHTS // relations,
        dtype=np.float32,
    )
    return csr_array(vectorizer.fit_transform(parsed))


class LogLinearEncoder(nn.Module):
    """Equation 1. A batch touches only the weights of its own features."""

    def __init__(self, features: csr_array, relations: int, seed: int) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        self.weights = nn.Parameter(torch.randn(features.shape[1], relations, generator=generator).mul_(0.01))
        self._uses = np.bincount(features.indices, minlength=features.shape[1])

    def forward(self, features: csr_array) -> Encoded:
        used, columns, uses = np.unique(features.indices, return_inverse=True, return_counts=True)
        weights = functional.embedding(self._tensor(used), self.weights, sparse=True)
        starts = self._tensor(features.indptr[:-1]).long()
        logits = functional.embedding_bag(self._tensor(columns), weights, starts, mode="sum")
        # Each use of a feature bears an equal part of its penalty, so an epoch adds up to the whole norm.
        shares = self._tensor((uses / self._uses[used]).astype(np.float32))
        return Encoded(logits, penalty=torch.linalg.vecdot(weights, weights) @ shares)

    @torch.no_grad()
    def label(self, features: csr_array) -> Indices:
        starts = range(0, features.shape[0], LABELLED_AT_ONCE)
        labels = [self(features[start : start + LABELLED_AT_ONCE]).logits.argmax(1) for start in starts]
        return torch.cat(labels).cpu().numpy()

    def _tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(self.weights.device)


def train_sparse(
    features: csr_array, arguments: Arguments, relations: int, settings: Settings, reporter: Reporter
) -> LogLinearEncoder:
    encoder = LogLinearEncoder(features, relations, settings.seed).to(device())
    decoder = Decoder(len(arguments.names), relations, settings).to(device())
    if len(arguments.triples):
        train_on_triples(decoder, arguments, settings)
        fix_known(decoder, arguments)
    ends, weights = torch.from_numpy(arguments.ends).to(device()), [encoder.weights, *decoder.parameters()]
    with reporter.step("Clustering", settings.epochs * len(ends)) as advance:
        train_autoencoder(
            lambda rows: encoder(features[rows.cpu().numpy()]), weights, decoder, ends, settings, advance=advance
        )
    return encoder
