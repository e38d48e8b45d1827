"""Facts from the quarter of KnowledgeNet that training never sees: `python -m benchmarks.knowledgenet DATA`.

Each sentence is a document of its own, so only pairs of names count. KnowledgeNet lists some of a sentence's facts,
so precision is measured on the relations that it lists for that sentence.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.gold import link
from kgbuild.analyst import Analyst
from kgbuild.connectors.models import load_model
from kgbuild.connectors.parsers.choice import load_parser
from kgbuild.induction.fitting import fit_labeller
from kgbuild.pretraining.examples import PRONOUNS, stored_form
from kgbuild.records.text import Document
from training import datasets

SAME_AS = {"P463": "P108", "P54": "P108"}  # its P108 is "employee or member of"


def overlaps(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def main(data: Path) -> None:
    gold = defaultdict(set)
    for pair in datasets.marked_pairs(data, "knowledgenet"):
        ends = (pair.text[slice(*span)] for span in (pair.subject, pair.object))
        named = all(re.search(r"[A-Z\d]", end) and end.lower() not in PRONOUNS for end in ends)
        if datasets.is_kept_back(pair.text) and named:
            gold[pair.text].add(stored_form(pair.subject, pair.relation, pair.object))
    texts, model = list(gold), load_model()
    corpus = link(Analyst(load_parser("spacy"), model).analyse(list(map(Document, texts))))
    labeller = fit_labeller(corpus.pairs, model, relations=model.relations)
    found, right, recalled = 0, 0, set()
    for fact in labeller.statements(corpus.pairs, model)[0]:
        if fact.relation_id >= len(model.relations):
            continue
        relation = model.relations[fact.relation_id]
        for document in {corpus.documents[number] for number, _ in fact.sources}:
            text = texts[document]
            listed = [one for one in gold[text] if one[1] == SAME_AS.get(relation.wikidata, relation.wikidata)]
            spans = [
                [found.span() for name in (end.name, *end.aliases) for found in re.finditer(re.escape(name), text)]
                for end in (corpus.entities[fact.subject], corpus.entities[fact.object])
            ]
            matched = {
                (document, one)
                for one in listed
                for subjects, objects in (spans, spans[::-1])[: 1 + relation.symmetric]
                if any(overlaps(one[0], span) for span in subjects) and any(overlaps(one[2], span) for span in objects)
            }
            found, right, recalled = found + bool(listed), right + bool(matched), recalled | matched
    total = sum(map(len, gold.values()))
    print(f"{len(texts)} sentences, {total} facts: precision {right / found:.3f}, recall {len(recalled) / total:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
