"""How well a clustering agrees with known relations."""

from collections.abc import Hashable, Sequence

from sklearn.metrics import adjusted_rand_score, homogeneity_completeness_v_measure
from sklearn.metrics.cluster import contingency_matrix

from kgbuild.records.clustering import Agreement


def agreement(relations: Sequence[Hashable], clusters: Sequence[Hashable]) -> Agreement:
    true, found = numbered(relations), numbered(clusters)
    precision, recall = b_cubed(true, found)
    homogeneity, completeness, v_measure = homogeneity_completeness_v_measure(true, found)
    return Agreement(
        pairs=len(true),
        relations=len(set(true)),
        clusters=len(set(found)),
        b3_precision=precision,
        b3_recall=recall,
        b3_f1=2 * precision * recall / (precision + recall),
        homogeneity=float(homogeneity),
        completeness=float(completeness),
        v_measure=float(v_measure),
        ari=float(adjusted_rand_score(true, found)),
    )


def b_cubed(true: Sequence[int], found: Sequence[int]) -> tuple[float, float]:
    """Bagga and Baldwin (1998): the mean share of a pair's cluster that has its relation, and the reverse."""
    counts = contingency_matrix(true, found, sparse=True)
    squares = counts.multiply(counts)
    precision, recall = (float((squares.sum(axis) / counts.sum(axis)).sum()) / len(true) for axis in (0, 1))
    return precision, recall


def numbered(labels: Sequence[Hashable]) -> list[int]:
    """Numbers from 0, in the order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]
