"""Independent jobs, run in order or on several processes, with the same results either way."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from synestimate._base.errors import WorkerError

Result = TypeVar("Result")

_WATCH_SECONDS = 0.5


def run_all(
    job: Callable[..., Result], tasks: Iterable[tuple], workers: int, *, in_order: bool = True
) -> Iterator[Result]:
    if workers == 1:
        yield from (on_one_thread(job, *task) for task in tasks)
        return
    parallel = Parallel(
        workers,
        return_as="generator" if in_order else "generator_unordered",
        batch_size=1,
        # Otherwise large arrays travel through temporary files, which a full disk would stop.
        max_nbytes=None,
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    try:
        yield from parallel(delayed(on_one_thread)(job, *task) for task in tasks)
    except BrokenExecutor:
        raise WorkerError(
            "A worker process died, as happens when memory runs out. Use fewer with --workers."
        ) from None


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would otherwise run on."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    if os.name == "posix" and os.getpid() != parent:
        threading.Thread(target=watch, daemon=True).start()


def one_thread() -> Any:
    """Threads in BLAS slow these small products, and change their rounding."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def on_one_thread(job: Callable[..., Result], *arguments: Any) -> Result:
    with one_thread():
        return job(*arguments)
