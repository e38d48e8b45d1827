"""What clustering marked pairs gives."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Agreement:
    """A clustering against known relations. Every score is 1 at best."""

    pairs: int
    relations: int
    clusters: int
    b3_precision: float
    b3_recall: float
    b3_f1: float
    homogeneity: float
    completeness: float
    v_measure: float
    ari: float
