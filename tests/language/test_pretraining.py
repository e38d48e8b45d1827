import numpy as np
import pytest
import torch
from tokenizers import Tokenizer

from kgbuild.connectors.models import load_model
from kgbuild.extraction.inputs import WordEncoder
from kgbuild.extraction.runtime import ContextualExtractor
from kgbuild.extraction.states import EXTRA_STATES, state_of
from kgbuild.extraction.tags import decode_mentions
from kgbuild.pairing.paths import Paths
from kgbuild.pretrained_model import TOKENIZER
from kgbuild.pretraining.examples import examples_of
from kgbuild.pretraining.export import export_extractor
from kgbuild.pretraining.extractor import Extractor, train_extractor
from kgbuild.pretraining.supervision import Teacher
from kgbuild.records.mentions import LabelledEntity, LabelledText

FIRMS = ["Norvex", "Talbot", "Orlin", "Brask", "Kestrel", "Dunmore", "Aldous", "Pexa", "Rydal", "Sorrel"]
NAMES = [f"{firm} Industries" for firm in FIRMS]


@pytest.fixture
def corpus(write):
    """Three wordings: one that the knowledge base backs, its reverse, and one that it does not."""
    backed = [f"{one} is a supplier of {other}." for one, other in zip(NAMES[:4], NAMES[4:8], strict=True)]
    reverse = [f"{other} is a customer of {one}." for one, other in zip(NAMES[:4], NAMES[4:8], strict=True)]
    unbacked = [f"{one} is a rival of {other}." for one in NAMES[:4] for other in NAMES[:4] if one != other]
    triples = "".join(f"{one}\tsupplies\t{other}\n" for one, other in zip(NAMES[:4], NAMES[4:8], strict=True))
    write({"corpus/a.txt": "\n".join(backed + reverse + unbacked), "kb.tsv": triples})


def test_a_model_from_the_users_own_data_finds_their_relation(corpus, write, cli):
    (result,) = cli("pretrain", "corpus", "--kb", "kb.tsv", "--output", "model", "--parser", "spacy", "--json").json
    assert (result["new_relations"], result["textual_relations"]) == (["SUPPLIES"], 2)
    text = f"{NAMES[8]} is a customer of {NAMES[9]}. {NAMES[8]} is a rival of {NAMES[0]}. Ada Byron was born in London."
    write({"new/a.txt": text})
    assert cli("ingest", "new", "--model", "model", "--parser", "spacy").status == 0
    rows = cli("query", "MATCH (a:Entity)-[r]->(b:Entity) RETURN a.name AS a, type(r) AS r, b.name AS b", "--json").json
    assert {tuple(row.values()) for row in rows} == {
        (NAMES[9], "SUPPLIES", NAMES[8]),
        ("Ada Byron", "PLACE_OF_BIRTH", "London"),
    }


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["corpus", "--output", "model"], 2, "--kb"),
        (["corpus", "--kb", "kb.tsv", "--output", "corpus"], 1, "other things than a model"),
        (["corpus", "--kb", "other.tsv", "--output", "model"], 1, "No wording"),
        (["missing", "--kb", "kb.tsv", "--output", "model"], 1, "missing"),
    ],
)
def test_pretraining_says_what_is_wrong(corpus, write, cli, empty_home, arguments, status, message):
    write({"other.tsv": "Q1\tP17\tQ2\n"})
    finished = cli("pretrain", *arguments, "--parser", "spacy")
    assert (finished.status, message in finished.err) == (status, True)
    assert not (empty_home / "model").exists()


def test_the_extractor_learns_its_labels_and_exports_as_it_is(parse):
    text, model = "Ann Lee was born in Lyon", load_model()
    entities = [LabelledEntity("Person", [(0, 7)]), LabelledEntity("Place", [(20, 24)])]
    (example,) = examples_of(LabelledText(text, entities, [(0, "P19", 1)], "stated"), parse(text))
    teacher = Teacher(WordEncoder(Tokenizer.from_buffer(model.read(TOKENIZER))), model.relations, [])
    torch.manual_seed(0)
    extractor = Extractor(teacher.outputs, teacher.all_outputs)
    judged = {"stated": teacher.outputs_of({"P19", "P20"})}
    train_extractor(extractor, [[teacher.lesson(example)] * 2] * 30, judged, lambda *progress: None)

    exported = ContextualExtractor(model.read(TOKENIZER), *export_extractor(extractor))
    encoding = exported.encode(example.sentence)
    assert [mention[:3] for mention in decode_mentions(example.sentence, encoding.tags)] == [
        (0, 2, "Person"),
        (5, 6, "Place"),
    ]
    stated = exported.score(encoding, Paths(example.sentence, example.mentions), [(0, 1)]).stated
    assert np.flatnonzero(stated[0] > 0).tolist() == [EXTRA_STATES + state_of(0, first_is_subject=True)]
