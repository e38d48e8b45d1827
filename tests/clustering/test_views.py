import numpy as np
import pytest
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kgbuild.connectors.language_model import REPOSITORY, load_prompt_encoder
from kgbuild.connectors.models import load_model
from kgbuild.connectors.parsers.choice import load_parser
from kgbuild.induction.clustering.marking import parse_pairs
from kgbuild.induction.clustering.views import view_pairs
from kgbuild.records.text import MarkedPair

AWKWARD = "Ada Byron[12] (/ˈeɪdə/) met  [MASK].\nBob left. 42 " + "x" * 120 + " Oslo"


@pytest.fixture(scope="module")
def parser():
    return load_parser("spacy")


@pytest.fixture(scope="module")
def parse(parser, marked):
    def one(text, subject, object_):
        line = marked(text, subject, object_)
        return next(parse_pairs(parser, [MarkedPair(text, tuple(line["subject"]), tuple(line["object"]))]))

    return one


@pytest.mark.parametrize(
    "text",
    ["Ada Byron was born in Paris.", "Paris saw the birth of Ada Byron.", "Paris is big.\nSo it is. Ada Byron left."],
)
def test_the_subject_and_object_are_found_in_any_order(parse, text):
    pair = parse(text, "Ada Byron", "Paris")
    assert [pair.paths.mentions[end].text(pair.paths.sentence) for end in pair.ends] == ["Ada Byron", "Paris"]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(0, 60) | st.integers(160, len(AWKWARD)), min_size=4, max_size=4))
def test_any_two_spans_have_finite_views(parser, edges):
    spans = tuple(sorted(edges[:2])), tuple(sorted(edges[2:]))
    assume(all(AWKWARD[slice(*span)].strip() for span in spans))
    parsed = list(parse_pairs(parser, [MarkedPair(AWKWARD, *spans)]))
    views = view_pairs(parsed, load_model().extractor, load_prompt_encoder())
    assert all(len(view) == 1 and np.isfinite(view).all() for view in views)


def test_the_8_bit_graph_agrees_with_distilbert(parse):
    from transformers import AutoModel, AutoTokenizer

    pairs = [("Ada Byron was born in Paris.", "Ada Byron", "Paris"), ("Nokia employs Mei Lin.", "Mei Lin", "Nokia")]
    ours = load_prompt_encoder().encode([parse(*pair) for pair in pairs])
    tokenizer, model = AutoTokenizer.from_pretrained(REPOSITORY), AutoModel.from_pretrained(REPOSITORY)
    for vector, pair in zip(ours, pairs, strict=True):
        inputs = tokenizer("{} {} [MASK] {}.".format(*pair), return_tensors="pt")["input_ids"]
        stock = model(inputs).last_hidden_state[inputs == tokenizer.mask_token_id]
        assert torch.cosine_similarity(stock, torch.from_numpy(vector)).item() > 0.95
