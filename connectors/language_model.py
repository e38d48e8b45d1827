"""The stock masked language model that `induce` prompts, downloaded on first use."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from kgbuild.errors import ModelError
from kgbuild.induction.clustering.prompting import PromptEncoder

REPOSITORY = "distilbert/distilbert-base-uncased"


@cache
def load_prompt_encoder() -> PromptEncoder:
    return PromptEncoder(_fetch("tokenizer.json").read_bytes(), load_file(_fetch("model.safetensors")))


def _fetch(name: str) -> Path:
    with suppress(OSError):
        return Path(hf_hub_download(REPOSITORY, name, local_files_only=True))
    try:
        return Path(hf_hub_download(REPOSITORY, name))
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise ModelError(f"{REPOSITORY} is not on disk and can't be downloaded from huggingface.co.") from error
