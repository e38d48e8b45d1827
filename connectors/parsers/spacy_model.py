"""Where spaCy's English model is kept, and its download. It is not on PyPI, so it comes from conda-forge."""

import asyncio
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from kgbuild.errors import ModelError

NAME, VERSION = "en_core_web_md", "3.8.0"
TIMEOUT_SECONDS = 600


def folder() -> Path:
    return user_cache_path("kgbuild") / f"{NAME}-{VERSION}"


def fetch() -> Path:
    """The model's folder, downloaded if need be. It appears whole or not at all."""
    target = folder()
    if target.is_dir():
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            if not target.is_dir():
                asyncio.run(asyncio.wait_for(_download(Path(scratch)), TIMEOUT_SECONDS))
                (Path(scratch) / "site-packages" / NAME / target.name).rename(target)
    except Exception as error:  # rattler's errors share no base class
        raise ModelError(
            f"spaCy's model {NAME} could not be downloaded ({error}). "
            f"Connect to the network once, or copy the model's folder to {target}."
        ) from error
    return target


async def _download(destination: Path) -> None:
    from rattler import Client, Gateway, package_streaming
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        progress.add_task(f"Downloading {NAME} (30 MB)", total=None)
        wanted = [f"spacy-model-{NAME} =={VERSION}"]
        (record, *_), *_ = await Gateway().query(["conda-forge"], ["noarch"], wanted, recursive=False)
        await package_streaming.download_and_extract(Client(), record.url, destination, record.sha256)
