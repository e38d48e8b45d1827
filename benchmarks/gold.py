"""Documents with gold facts, and the pipeline run on them in memory, so that its stages can be varied."""

import importlib.util
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kgbuild.entities.resolution import resolve_entities
from kgbuild.records.analysis import Analysis, LinkedPair, Statement
from kgbuild.records.graph import Entity, Relation


class Corpus(NamedTuple):
    entities: dict[str, Entity]
    pairs: list[LinkedPair]
    documents: list[int]
    """Each pair's document."""
    starts: list[int]
    """Where each pair's sentence starts."""


def link(analyses: Iterable[Analysis]) -> Corpus:
    named = {f"{number:06}": analysis for number, analysis in enumerate(analyses)}
    resolved, ids = resolve_entities({name: analysis.referents for name, analysis in named.items()})
    corpus = Corpus({entity.id: entity for entity in resolved}, [], [], [])
    for name, analysis in named.items():
        for pair in analysis.pairs:
            first, second = (corpus.entities[ids[name][end]] for end in (pair.first, pair.second))
            corpus.pairs.append(LinkedPair(first.id, second.id, first.type, second.type, pair))
            corpus.documents.append(int(name))
            corpus.starts.append(analysis.passages[pair.passage].start)
    return corpus


class Gold:
    """Judges single facts by the rules of `tools/score_facts.py`, which lies beside the data and gives only totals."""

    def __init__(self, data: Path, documents: Sequence[dict]) -> None:
        specification = importlib.util.spec_from_file_location("score_facts", data.parent / "tools/score_facts.py")
        self.scorer = importlib.util.module_from_spec(specification)
        specification.loader.exec_module(self.scorer)
        self._names = [
            {
                self.scorer.name_key(document["text"][start:end]): number
                for number, entity in reversed(list(enumerate(document["entities"])))
                for start, end in entity["mentions"]
            }
            for document in documents
        ]
        self.facts = {
            (number, *self.scorer.fold(*fact))
            for number, document in enumerate(documents)
            for fact in document["facts"]
            if fact[1] not in self.scorer.RESTATES_OTHERS
        }
        self._schema = {fact[2] for fact in self.facts}

    def claim(self, document: int, wikidata: str | None, subject: Entity, object_: Entity) -> tuple | None:
        """A fact in the form of `facts`, or None if its relation is outside their schema."""
        first, second = (
            self.scorer.gold_entity({"end": end.name, "end_aliases": end.aliases}, "end", self._names[document])
            for end in (subject, object_)
        )
        folded = self.scorer.fold(first, wikidata, second)
        return (document, *folded) if folded[1] in self._schema else None

    def claims(
        self, corpus: Corpus, statements: Iterable[Statement], relations: Sequence[Relation]
    ) -> dict[tuple, float]:
        """The statements' claims with their confidences, surest first."""
        wikidata = {relation.id: relation.wikidata for relation in relations}
        found: dict[tuple, float] = {}
        for subject, relation, object_, confidence, _, sources in sorted(statements, key=lambda own: -own.confidence):
            for document in sorted({corpus.documents[number] for number, _ in sources}):
                if claim := self.claim(
                    document, wikidata.get(relation), corpus.entities[subject], corpus.entities[object_]
                ):
                    found.setdefault(claim, confidence)
        return found

    def figures(self, claims: dict[tuple, float]) -> dict[str, float]:
        right, confidences = np.array([claim in self.facts for claim in claims]), np.array(list(claims.values()))
        bins = np.minimum(confidences * 10, 9).astype(int)
        return {
            "found": len(right),
            "precision": round(float(right.mean()), 3),
            "recall": round(int(right.sum()) / len(self.facts), 3),
            "f1": round(2 * int(right.sum()) / (len(right) + len(self.facts)), 3),
            "ece": round(float(np.abs(np.bincount(bins, confidences - right)).sum()) / len(right), 3),
        }
