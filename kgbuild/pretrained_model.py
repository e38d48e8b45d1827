"""The pre-trained model: known relations, the contextual extractor, GloRE, and how their scores combine."""

from __future__ import annotations

import csv
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING

from kgbuild.records.graph import Relation

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from kgbuild.embedding.combination import Combination
    from kgbuild.embedding.encoders import PathModel
    from kgbuild.extraction.runtime import ContextualExtractor

RELATIONS, TOKENIZER, ENCODER, SCORER = "relations.tsv", "tokenizer.json", "encoder.onnx", "scorer.onnx"
GLORE, COMBINATION = "glore.safetensors", "combination.safetensors"
FILES = (RELATIONS, TOKENIZER, ENCODER, SCORER, GLORE, COMBINATION)


class PretrainedModel:
    """Each part is read, and its library imported, on first use."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self.read = read

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the facts would. The scorer is trained with the encoder, and is quicker to hash."""
        return sha256(b"".join(map(self.read, (RELATIONS, SCORER, GLORE, COMBINATION)))).hexdigest()[:16]

    @cached_property
    def relations(self) -> list[Relation]:
        rows = csv.DictReader(self.read(RELATIONS).decode().splitlines(), delimiter="\t")
        return [
            Relation(
                number,
                row["name"],
                "known",
                row["wikidata"] or None,
                symmetric=row["shape"] == "symmetric",
                single_valued=row["shape"] == "single",
                subject_types=tuple(filter(None, row["subject_types"].split(","))),
                object_types=tuple(filter(None, row["object_types"].split(","))),
            )
            for number, row in enumerate(rows)
        ]

    @cached_property
    def extractor(self) -> ContextualExtractor:
        from kgbuild.extraction.runtime import ContextualExtractor

        return ContextualExtractor(self.read(TOKENIZER), self.read(ENCODER), self.read(SCORER))

    @cached_property
    def glore(self) -> PathModel:
        from kgbuild.embedding.encoders import PathModel

        return PathModel.from_bytes(self.read(GLORE))

    @cached_property
    def combination(self) -> Combination:
        from kgbuild.embedding.combination import Combination

        return Combination.from_bytes(self.read(COMBINATION))

    def embed_paths(self, paths: Sequence[str]) -> NDArray[np.float32]:
        return self.glore.embed(paths)
