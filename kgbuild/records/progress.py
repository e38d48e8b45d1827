"""How long work tells of itself."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Reporter:
    """Sends notices to the `kgbuild` logger and shows no progress. The command line overrides both."""

    def note(self, message: str) -> None:
        logging.getLogger("kgbuild").info(message)

    def warn(self, message: str) -> None:
        logging.getLogger("kgbuild").warning(message)

    @contextmanager
    def step(self, description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        """Yields a function to call with each amount of work done."""
        yield lambda amount: None
