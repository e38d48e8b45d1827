"""spaCy as a parser."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words
from thinc.api import NumpyOps

from kgbuild.connectors.parsers.clear_to_ud import to_universal
from kgbuild.records.text import Sentence, Token

# Small batches stay in the processor's cache, which makes them faster as well as leaner.
BATCH_CHARACTERS = 6_000
COLUMNS: list[int | str] = ["ORTH", "LEMMA", "POS", "TAG", "DEP", "ENT_TYPE"]
BEGINS_ENTITY = 3


class SpacyParser:
    def __init__(self, folder: Path) -> None:
        self._pipeline = spacy.load(folder, exclude=["senter"])
        # thinc's own BLAS falls back to generic kernels on recent processors, where numpy's is three times as fast.
        operations = NumpyOps(use_blis=False)
        for _, component in self._pipeline.pipeline:
            if isinstance(component, TrainablePipe):
                for layer in component.model.walk():
                    layer.ops = operations

    def parse(self, pieces: Iterable[str]) -> Iterator[list[Sentence]]:
        for batch in minibatch_by_words(pieces, BATCH_CHARACTERS, tolerance=0):
            yield from map(_sentences, self._pipeline.pipe(batch))


def _sentences(doc: Doc) -> list[Sentence]:
    if not len(doc):
        return []
    strings = doc.vocab.strings
    texts, lemmas, upos, xpos, labels, kinds = (
        [strings[key] for key in column] for column in doc.to_array(COLUMNS).T.tolist()
    )
    starts, offsets, boundaries = doc.to_array(["IDX", "HEAD", "ENT_IOB"]).astype("int64").T.tolist()
    ends = [start + len(text) for start, text in zip(starts, texts, strict=True)]
    ner = [
        f"{'B' if boundary == BEGINS_ENTITY else 'I'}-{kind}" if kind else "O"
        for boundary, kind in zip(boundaries, kinds, strict=True)
    ]
    sentences = []
    for span in doc.sents:
        part = slice(span.start, span.end)
        heads = [word + offset if offset else -1 for word, offset in enumerate(offsets[part])]
        tree = to_universal(lemmas[part], upos[part], heads, labels[part])
        columns = texts[part], starts[part], ends[part], lemmas[part], upos[part], xpos[part], *tree, ner[part]
        sentences.append(tuple(map(Token, *columns)))
    return sentences
