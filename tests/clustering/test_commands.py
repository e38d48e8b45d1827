import json
import os

import pytest

import kgbuild
from kgbuild.errors import ModelError, UsageError
from kgbuild.operations import inducing

TRIPLES = """\
Anna Berg\tborn\tRome
Li Wei\tborn\tBerlin
Sam Cole\tborn\tLondon
Anna Berg\tplays\tguitar
Li Wei\tplays\tviola
Sam Cole\tplays\tsaxophone
"""


@pytest.fixture(scope="module", autouse=True)
def _one_parser():
    """Loading spaCy takes longer than all the rest of a run."""
    parser = inducing.load_parser("spacy")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inducing, "load_parser", lambda name: parser)
        yield


@pytest.fixture
def induce(cli, jsonl):
    def run(lines, *options):
        done = cli("induce", jsonl(lines), "--parser", "spacy", *options)
        assert done.status == 0, done.err
        return [json.loads(line) for line in done.out.splitlines()]

    return run


def test_lines_come_back_clustered_and_can_be_evaluated(induce, cli, lines, jsonl, empty_home):
    given = [line | {"note": ["é\u009b\ud800", number]} for number, line in enumerate(lines)]
    printed = induce(given, "--relations", 3)
    assert [{key: line[key] for key in line if key != "relation_id"} for line in printed] == given
    (scores,) = cli("evaluate", jsonl(printed, "clusters.jsonl"), "--json").json
    assert scores["b3_f1"] > 0.9 and scores["pairs"] == len(lines)
    assert not (empty_home / ".kgbuild").exists()


@pytest.mark.parametrize(("method", "decoder"), [("light", "rescal"), ("sparse", "preferences"), ("paper", "hybrid")])
def test_a_seed_gives_the_same_clusters_with_or_without_labels(induce, lines, method, decoder):
    options = "--relations", 3, "--method", method, "--decoder", decoder, "--seed", 7, "--anneal-from", 2
    unlabelled = [line | {"relation": None} for line in lines]
    first, second = ([line["relation_id"] for line in induce(given, *options)] for given in (lines, unlabelled))
    assert first == second and set(first) <= {0, 1, 2}


def test_known_triples_name_their_relations(lines, jsonl, write):
    write({"known.tsv": TRIPLES})
    found = kgbuild.open().induce(jsonl(lines), 3, triples="known.tsv", parser="spacy")
    expected = {"born": "born", "plays": "plays", "works": None}
    assert sum(line["known_relation"] == expected[line["relation"]] for line in found) >= 0.9 * len(lines)


@pytest.mark.parametrize("method", inducing.METHODS)
@pytest.mark.parametrize("copies", [1, 3])
def test_one_pair_or_copies_of_it(induce, lines, method, copies):
    printed = induce(lines[:1] * copies, "--relations", copies, "--method", method)
    assert len(printed) == copies and len({line["relation_id"] for line in printed}) == 1


def test_without_the_language_model_it_says_so_and_goes_on(cli, lines, jsonl, monkeypatch):
    def unavailable():
        raise ModelError("It can't be downloaded.")

    monkeypatch.setattr("kgbuild.connectors.language_model.load_prompt_encoder", unavailable)
    done = cli("induce", jsonl(lines), "--relations", 3, "--parser", "spacy", "--json")
    assert len(done.json) == len(lines) and "--method light" in done.err


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["pairs.jsonl", "--relations", 0], 2, "between 1 and"),
        (["pairs.jsonl", "--relations", 25], 2, "24 at most"),
        (["pairs.jsonl", "--relations", 2, "--seed", -1], 2, "seed"),
        (["pairs.jsonl", "--relations", 2, "--entropy", "nan"], 2, "entropy"),
        (["pairs.jsonl", "--relations", 1, "--triples", "known.tsv"], 2, "has 2 relations"),
        (["pairs.jsonl", "--relations", 2, "--model", "."], 1, "not a kgbuild model"),
        (["absent.jsonl", "--relations", 2], 1, "can't be read"),
        (["known.tsv", "--relations", 2], 1, "line 1"),
        (["pipe", "--relations", 2], 1, "is a pipe"),
    ],
)
def test_a_wrong_call_is_explained(cli, lines, jsonl, write, options, status, words):
    jsonl(lines)
    write({"known.tsv": TRIPLES})
    os.mkfifo("pipe")
    done = cli("induce", *options)
    assert (done.status, done.out) == (status, "") and words in done.err


def test_the_library_refuses_an_unknown_method(lines, jsonl):
    with pytest.raises(UsageError, match="full, light, sparse, paper"):
        kgbuild.open().induce(jsonl(lines), 3, method="best")


def test_evaluate_judges_only_lines_with_a_relation(cli, jsonl):
    rows = [{"relation": relation, "relation_id": 0} for relation in ("a", "a", "b", "b", None)]
    done = cli("evaluate", jsonl(rows))
    assert {"pairs\t4", "b3_precision\t0.5", "b3_recall\t1.0", "b3_f1\t0.6667"} <= set(done.out.splitlines())


@pytest.mark.parametrize(("row", "words"), [({"relation": "a"}, "line 1"), ({"relation_id": 1}, "No line")])
def test_evaluate_names_what_is_missing(cli, jsonl, row, words):
    done = cli("evaluate", jsonl([row]))
    assert done.status == 1 and words in done.err
