"""A Dask cluster as an executor."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from kgbuild.errors import KgbuildError

PATIENCE_SECONDS = 10


@contextmanager
def cluster_workers(address: str) -> Iterator[tuple[Executor, int]]:
    """Yields the executor and its number of workers. Dask gives a lost worker's tasks to the others."""
    try:
        import distributed
    except ImportError:
        raise KgbuildError("--cluster needs Dask. Install kgbuild with its `cluster` extra.") from None
    try:
        client = distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KgbuildError(
            f"No Dask scheduler answers at {address}. Check the address, such as tcp://HOST:8786, and that it runs."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise KgbuildError(
                f"The Dask cluster at {address} has no workers. Start some with `dask worker {address} --nthreads 1`."
            ) from None
        try:
            yield client.get_executor(pure=False), len(client.nthreads())
        except (distributed.KilledWorker, CancelledError) as error:
            raise KgbuildError(
                f"The Dask cluster at {address} lost its scheduler, or one worker after another. "
                "Finished documents are kept: check the cluster's logs and memory, and run the command again."
            ) from error
