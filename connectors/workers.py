"""Executors on this machine. They start no copy of the caller's script, so it needs no `__main__` guard."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager

import loky
import psutil

from kgbuild.errors import KgbuildError

# Each worker has a core, and libraries that spread over all of them would only fight.
ONE_THREAD = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "TOKENIZERS_PARALLELISM": "false",
}
WORKER_BYTES = 1_500_000_000


def affordable_workers() -> int:
    """One for each core that this process may use, as far as memory goes."""
    return max(1, min(int(loky.cpu_count()), psutil.virtual_memory().available // WORKER_BYTES))


@contextmanager
def local_workers(count: int) -> Iterator[Executor]:
    executor = loky.ProcessPoolExecutor(count, initializer=_follow_parent, initargs=(os.getpid(),), env=ONE_THREAD)
    try:
        yield executor
    except BrokenExecutor as error:
        raise KgbuildError(
            "A worker was killed, most likely for want of memory. Finished documents are kept: "
            "run the command again, with fewer --workers."
        ) from error
    finally:
        executor.shutdown(kill_workers=True)


def _follow_parent(parent_id: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however that comes about."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        try:
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
