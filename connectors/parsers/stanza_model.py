"""Where Stanza's English models are kept, and their download. Only a download imports Stanza, and with it torch."""

import json
import os
import runpy
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from kgbuild.errors import ModelError

PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse", "ner")
REPOSITORY = "stanfordnlp/stanza-en"
TIMEOUT_SECONDS = 5


def folder() -> Path:
    """Stanza's own folder, so that models which the user already has are found."""
    default = user_cache_path("stanza", "StanfordNLP", _resources_version()) / "resources"
    return Path(os.environ.get("STANZA_RESOURCES_DIR") or default).expanduser().absolute()


def is_on_disk() -> bool:
    try:
        english = json.loads((folder() / "resources.json").read_bytes())["en"]
        models = [(processor, english["packages"]["default"][processor]) for processor in PROCESSORS]
        models += [
            (needed["model"], needed["package"])
            for processor, package in models
            for needed in english[processor][package].get("dependencies", ())
        ]
    except (OSError, ValueError, KeyError, TypeError):
        return False
    return all((folder() / "en" / kind / f"{package}.pt").is_file() for kind, package in models)


def can_download() -> bool:
    return _hub_failure() is None


def fetch() -> Path:
    """The models' folder, downloaded if need be. A download that broke off keeps its finished files."""
    if is_on_disk():
        return folder()
    if failure := _hub_failure():
        raise _unavailable(failure)
    try:
        folder().mkdir(parents=True, exist_ok=True)
        with FileLock(folder() / "kgbuild.lock"):
            if not is_on_disk():
                _download()
    except Exception as error:  # Stanza passes on the errors of two HTTP clients, and adds its own
        raise _unavailable(error) from error
    return folder()


@cache
def _resources_version() -> str:
    versions = runpy.run_path(str(distribution("stanza").locate_file("stanza/_version.py")))
    return str(versions["__resources_version__"])


def _hub_failure() -> Exception | None:
    """One short request, without retries."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    url = hf_hub_url(REPOSITORY, "models/default.zip", revision=f"v{_resources_version()}")
    try:
        get_hf_file_metadata(url, timeout=TIMEOUT_SECONDS)
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        return error
    return None


def _download() -> None:
    import requests
    import stanza

    # Stanza's own request for its index has no time-out.
    common = stanza.resources.common
    address = f"{common.DEFAULT_RESOURCES_URL}/resources_{_resources_version()}.json"
    index = requests.get(address, timeout=6 * TIMEOUT_SECONDS)
    index.raise_for_status()
    (folder() / "resources.json").write_text(json.dumps(index.json()), encoding="utf-8")
    # The hub's client draws a progress bar for each file.
    stanza.download("en", str(folder()), processors=",".join(PROCESSORS), download_json=False, verbose=False)


def _unavailable(error: Exception) -> ModelError:
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return ModelError(
        f"Stanza's English models are not in {folder()} and could not be downloaded ({cause}). "
        "Use --parser spacy, connect to the network once, or set STANZA_RESOURCES_DIR to a folder that has them."
    )
