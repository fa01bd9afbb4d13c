"""Independent jobs, run in order or on several processes, with the same results either way."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")


def run_all(job: Callable[..., Result], tasks: Iterable[tuple], workers: int) -> Iterator[Result]:
    if workers == 1:
        return (_on_one_thread(job, *task) for task in tasks)
    calls = (delayed(_on_one_thread)(job, *task) for task in tasks)
    return Parallel(workers, return_as="generator", batch_size=1)(calls)


def one_thread() -> Any:
    """Threads in BLAS slow these small products, and change their rounding."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _on_one_thread(job: Callable[..., Result], *arguments: Any) -> Result:
    with one_thread():
        return job(*arguments)
