"""The hub's client reads its settings once, on import, so each download runs in a process of its own."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from kgbuild.connectors.parsers import stanza_model

PRELUDE = "import sys; from kgbuild.connectors.parsers import choice, stanza_model; "


@pytest.fixture
def run(hub):
    def run(code, **environment):
        command = [sys.executable, "-c", PRELUDE + code]
        return subprocess.run(command, env=os.environ | hub.environment | environment, capture_output=True, text=True)

    return run


def test_the_default_folder_is_stanzas_own(run):
    from stanza.resources.common import USER_CACHE_DIR

    assert run("print(stanza_model.folder().parent)", STANZA_RESOURCES_DIR="").stdout.strip() == USER_CACHE_DIR


def test_models_are_on_disk_only_with_all_that_they_depend_on(tiny_models, tmp_path, monkeypatch):
    folder = tmp_path / "models"
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(folder))
    assert not stanza_model.is_on_disk()
    shutil.copytree(tiny_models, folder)
    assert stanza_model.is_on_disk()
    index = json.loads((folder / "resources.json").read_text())
    index["en"]["pos"]["tiny"]["dependencies"] = [{"model": "pretrain", "package": "vectors"}]
    (folder / "resources.json").write_text(json.dumps(index))
    assert not stanza_model.is_on_disk()


@pytest.mark.parametrize(("refused", "chosen"), [(None, "stanza"), ("/", "spacy")])
def test_auto_asks_the_hub_once_and_imports_no_parser(hub, run, refused, chosen):
    hub.refused = refused
    done = run("print(choice.choose_parser('auto', id), 'torch' in sys.modules)")
    assert done.stdout == f"{chosen} False\n"
    assert len([path for path in hub.requests if "stanza-en" in path]) == 1


def test_offline_without_models_says_what_to_do(hub, run):
    assert "Use --parser spacy" in run("stanza_model.fetch()", HF_HUB_OFFLINE="1").stderr
    assert not hub.requests


def test_a_broken_download_resumes_and_then_needs_no_network(hub, run):
    hub.refused = "depparse"
    assert "ModelError: Stanza's English models" in run("stanza_model.fetch()").stderr
    hub.refused, hub.requests = None, []
    done = run("stanza_model.fetch()")
    assert (done.returncode, done.stdout) == (0, "")
    assert {path.split("/")[-2] for path in hub.requests if path.endswith(".pt")} == {"depparse", "ner"}
    hub.requests = []
    assert run("print(stanza_model.fetch())").stdout.strip() == hub.environment["STANZA_RESOURCES_DIR"]
    assert not hub.requests
