"""The methods that the clustering benchmarks compare with."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.cluster import AgglomerativeClustering
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfTransformer

from kgbuild.records.text import MarkedPair

BERT = "google-bert/bert-base-uncased"


class PromptOre:
    """The recipe of Genest et al. (2022): k-means on BERT's vector for the mask in "TEXT SUBJECT [MASK] OBJECT."."""

    def __init__(self) -> None:
        from transformers import AutoModel, AutoTokenizer

        self.tokenizer, self.model = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT).eval()

    @torch.inference_mode()
    def vectors(self, pairs: Sequence[MarkedPair]) -> np.ndarray:
        """Batches hold prompts of like length, so that little time goes to padding."""
        prompts = [f"{text} {text[slice(*one)]} [MASK] {text[slice(*other)]}." for text, one, other, _ in pairs]
        order = np.argsort([len(pieces) for pieces in self.tokenizer(prompts)["input_ids"]])
        vectors = np.zeros((len(pairs), self.model.config.hidden_size), np.float32)
        for rows in np.array_split(order, -(-len(order) // 32)):
            batch = self.tokenizer([prompts[row] for row in rows], padding=True, return_tensors="pt")
            vectors[rows] = self.model(**batch).last_hidden_state[batch["input_ids"] == self.tokenizer.mask_token_id]
        return vectors


def rel_lda(features: csr_array, relations: int, seed: int) -> np.ndarray:
    """Rel-LDA (Yao et al., 2011) by scikit-learn's LDA. FewRel has no documents, so each pair is one."""
    return LatentDirichletAllocation(relations, random_state=seed).fit_transform(features).argmax(1)


def agglomerative(features: csr_array, cut_off: float = 0.95) -> np.ndarray:
    """Average linkage on the cosine distance of TF-IDF vectors, cut where the paper cuts it."""
    vectors = TfidfTransformer().fit_transform(features)
    clustering = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=cut_off)
    return clustering.fit_predict(1 - (vectors @ vectors.T).toarray())
