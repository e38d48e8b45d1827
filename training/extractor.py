"""The extractor's two rounds of training.

The first withholds the relations that the clustering benchmark asks for, so its result is that benchmark's model.
The second continues from it with every relation.
"""

import random
import time
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from kgbuild.connectors.models import load_model
from kgbuild.extraction.inputs import WordEncoder
from kgbuild.pretrained_model import ENCODER, SCORER, TOKENIZER
from kgbuild.pretraining.examples import stored_form
from kgbuild.pretraining.export import export_extractor
from kgbuild.pretraining.extractor import Extractor, train_extractor
from kgbuild.pretraining.supervision import Teacher
from training import datasets
from training.parses import Parses

STOCK = "sentence-transformers/all-MiniLM-L6-v2"
# Relations of `fewrel-64` on which clustering is tuned.
TUNING_RELATIONS = ("P57", "P58", "P86", "P403", "P4552", "P1303", "P135", "P1435", "P750", "P123", "P84", "P931")


def withheld_relations(data: Path) -> set[str]:
    names = {pair.relation for pair in datasets.marked_pairs(data, "fewrel-16")} | set(TUNING_RELATIONS)
    return {stored_form(0, name, 1)[1] for name in names}


def train_round(
    data: Path, work: Path, name: str, *, start: str | None, withheld: set[str], epochs: int, pair_share: float
) -> dict[str, bytes]:
    """Trains, unless `work` has the result already, and returns the extractor's files."""
    tokenizer = Tokenizer.from_file(hf_hub_download(STOCK, "tokenizer.json"))
    tokenizer.no_padding()
    relations = load_model().relations
    pairs = datasets.training_pairs(data)
    others = {stored_form(*labelled.facts[0])[1] for labelled in pairs} - {relation.wikidata for relation in relations}
    teacher = Teacher(WordEncoder(tokenizer), relations, sorted(others), withheld)
    torch.manual_seed(0)
    extractor = Extractor(teacher.outputs, teacher.all_outputs)
    checkpoint = work / f"{name}.safetensors"
    if checkpoint.exists():
        extractor.load_state_dict(load_file(checkpoint))
    else:
        if start:
            extractor.load_state_dict(load_file(work / f"{start}.safetensors"))
        else:
            extractor.encoder.load_stock(load_file(hf_hub_download(STOCK, "model.safetensors")))
        parses = Parses(work)
        documents = list(map(datasets.as_labelled_document, datasets.redocred(data)[0]))
        pairs = random.Random(name).sample(pairs, int(pair_share * len(pairs)))
        whole, partial = (
            list(filter(None, map(teacher.lesson, parses.examples(texts))))
            for texts in (datasets.model_labelled(data)[0] + documents, pairs)
        )
        taught = teacher.outputs_of({"*"} | {relation.wikidata for relation in relations} - withheld)
        listed = teacher.outputs_of({stored_form(*fact)[1] for document in documents for fact in document.facts})
        schedule = [whole + partial[epoch::epochs] for epoch in range(epochs)]
        train_extractor(extractor, schedule, {"stated": taught, "document": taught & listed}, _Log())
        save_file(extractor.state_dict(), checkpoint)
    encoder, scorer = export_extractor(extractor)
    return {TOKENIZER: tokenizer.to_str().encode(), ENCODER: encoder, SCORER: scorer}


class _Log:
    def __init__(self) -> None:
        self._losses, self._began = [], time.process_time()

    def __call__(self, step: int, steps: int, loss: float) -> None:
        self._losses.append(loss)
        if step % 100 == 0:
            seconds = time.process_time() - self._began
            print(f"step {step}/{steps}  loss {sum(self._losses[-100:]) / 100:.3f}  {seconds:.0f} CPU-s", flush=True)
