"""A pre-trained model's folder: reading it and writing it."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from kgbuild.errors import ModelError
from kgbuild.pretrained_model import FILES, PretrainedModel

SHIPPED = Path(str(files("kgbuild") / "pretrained"))


def load_model(folder: Path | None = None) -> PretrainedModel:
    """The model in a folder that `kgbuild pretrain` wrote, or the shipped one. Its parts load when first used."""
    if folder is None:
        return _shipped()
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise ModelError(f"{folder} is not a kgbuild model: it lacks {missing[0]}. Make one with `kgbuild pretrain`.")
    return PretrainedModel(lambda name: (folder / name).read_bytes())


@cache
def _shipped() -> PretrainedModel:
    return PretrainedModel(lambda name: (SHIPPED / name).read_bytes())


def save_model(parts: Mapping[str, bytes], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in parts.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise ModelError(f"The model can't be written to {folder}: {error.strerror}.") from error
