"""Tiny Stanza models, trained here, and a model hub on loopback that serves them."""

import hashlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

NAMES = {
    "PERSON": ["Ada Byron", "William King", "Mary Somerville", "Helen Carter", "Babbage"],
    "GPE": ["London", "Paris", "Bristol", "New York"],
    "ORG": ["Oxford University", "Eton College", "Acme"],
}
SMALL = "--no_pretrain --hidden_dim 32 --word_emb_dim 24 --dropout 0 --word_dropout 0 --lr 0.02 --num_layers 1"


def _sentence(template, chance):
    """A template with its names filled in: its text, its CoNLL-U, and its words with their entity tags."""
    slots = [entry.split("/") for entry in template.split()]
    fillings = [chance.choice(NAMES[form]).split() if form in NAMES else [form] for form, *_ in slots]
    numbers = [0] + [1 + sum(map(len, fillings[:at])) for at in range(len(slots))]
    words = []
    for number, (slot, upos, head, deprel, *lemma), forms in zip(numbers[1:], slots, fillings, strict=True):
        for at, form in enumerate(forms):
            tie = (number, "flat") if at else (numbers[int(head)], deprel)
            tag = f"{'I' if at else 'B'}-{slot}" if slot in NAMES else "O"
            words.append((form, lemma[0] if lemma else form.lstrip("+"), upos, *tie, tag))
    text = " ".join(word[0] for word in words).replace(" +", "").replace(" .", ".")
    rows = []
    for number, (form, lemma, upos, head, deprel, _) in enumerate(words, 1):
        following = words[number][0] if number < len(words) else ""
        if following.startswith("+"):
            rows.append([f"{number}-{number + 1}", form + following[1:], *"_" * 8])
        misc = "SpaceAfter=No" if following == "." else "_"
        rows.append([number, form.lstrip("+"), lemma, upos, upos, "_", head, deprel, "_", misc])
    block = f"# text = {text}\n" + "".join("\t".join(map(str, row)) + "\n" for row in rows) + "\n"
    return text, block, [{"text": word[0].lstrip("+"), "ner": word[-1]} for word in words]


def _write_corpus(folder):
    from stanza.utils.datasets import prepare_tokenizer_data

    lines = Path(__file__).with_name("treebank.txt").read_text().splitlines()
    chance = random.Random(0)
    templates = [line for line in lines if not line.startswith("#")] * 12
    chance.shuffle(templates)
    texts, blocks, tagged = zip(*(_sentence(template, chance) for template in templates), strict=True)
    (folder / "text").write_text("".join(" ".join(texts[at : at + 3]) + "\n\n" for at in range(0, len(texts), 3)))
    (folder / "trees.conllu").write_text("".join(blocks))
    (folder / "names.json").write_text(json.dumps(tagged))
    prepare_tokenizer_data.main(["text", "trees.conllu", "-o", "./labels", "-m", "./mwt.json"])


def _train(folder):
    from stanza.models import lemmatizer, mwt_expander, ner_tagger, parser, tagger, tokenizer

    trees = "--train_file trees.conllu --eval_file trees.conllu"
    scorer = "--deep_biaff_hidden_dim 24 --tag_emb_dim 8 --no_char --word_cutoff 1"
    recipes = {
        "tokenize": (
            tokenizer,
            "--lang en --txt_file text --label_file labels --mwt_json_file mwt.json --dev_txt_file text "
            "--dev_label_file labels --dev_conll_gold trees.conllu --conll_file out --emb_dim 16 --hidden_dim 24 "
            "--steps 120 --eval_steps 120 --lr0 0.02 --batch_size 8 --max_seqlen 120 --dropout 0 --unit_dropout 0 "
            "--feat_unit_dropout 0 --tok_noise 0 --sent_drop_prob 0",
        ),
        "mwt": (mwt_expander, f"--lang en {trees} --gold_file trees.conllu --output_file out --dict_only"),
        "pos": (
            tagger,
            f"--lang en {trees} {SMALL} {scorer} --composite_deep_biaff_hidden_dim 8 --batch_size 16 "
            "--max_steps 60 --eval_interval 60",
        ),
        "lemma": (lemmatizer, f"{trees} --output_file out --dict_only"),
        "depparse": (
            parser,
            f"--lang en {trees} {SMALL} {scorer} --optim adam --no_second_optim --no_checkpoint --batch_size 200 "
            "--max_steps 120 --eval_interval 120",
        ),
        "ner": (
            ner_tagger,
            f"--train_file names.json --eval_file names.json {SMALL} --no_char --optim adam --batch_size 16 "
            "--max_steps 80 --eval_interval 80",
        ),
    }
    english = {"lang_name": "English", "packages": {"default": dict.fromkeys(recipes, "tiny")}}
    for processor, (trainer, options) in recipes.items():
        model = folder / "en" / processor / "tiny.pt"
        model.parent.mkdir(parents=True)
        trainer.main([*options.split(), "--shorthand=en_tiny", f"--save_dir={model.parent}", "--save_name=tiny.pt"])
        english[processor] = {"tiny": {"md5": hashlib.md5(model.read_bytes()).hexdigest()}}
    address = "https://huggingface.co/stanfordnlp/stanza-{lang}/resolve/v{resources_version}/models/{filename}"
    (folder / "resources.json").write_text(json.dumps({"url": address, "en": english}))


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """A folder laid out like Stanza's own. The models know the treebank's sentences by heart, and no more."""
    import torch

    work, folder = tmp_path_factory.mktemp("treebank"), tmp_path_factory.mktemp("stanza")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(work)
        _write_corpus(work)
        _train(folder)
    torch.set_num_threads(threads)
    return folder


@pytest.fixture
def hub(tiny_models, tmp_path):
    """Its `environment` sends all of a process's downloads here. A path that contains `refused` gets a 403."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            model = tiny_models / "en" / self.path.partition("/models/")[2]
            body = (model if model.is_file() else tiny_models / "resources.json").read_bytes()
            self.send_response(403 if server.refused and server.refused in self.path else 200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.md5(body).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.refused = [], None
        server.environment = {
            "HF_ENDPOINT": address,
            "HF_HOME": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "STANZA_RESOURCES_URL": address,
            "STANZA_MODEL_URL": "default",
            "STANZA_RESOURCES_DIR": str(tmp_path / "models"),
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
