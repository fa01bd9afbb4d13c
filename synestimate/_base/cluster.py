"""Independent jobs on a Dask cluster."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any

from synestimate._base.errors import InputError, WorkerError
from synestimate._base.progress import Report
from synestimate._base.workers import Result, on_one_thread, run_all

_CONNECT_SECONDS, _POLL_SECONDS = 10, 0.1
_WAIT_SETTING, _WAIT = "synestimate.worker-wait", "30s"
_SUBMITTED_AT_ONCE = 2000


def run_in_order(
    job: Callable[..., Result],
    tasks: Iterable[tuple],
    workers: int,
    cluster: str | None,
    report: Report,
) -> Iterator[Result]:
    """On the cluster at that address if there is one, and otherwise on local `workers`."""
    if cluster is None:
        yield from run_all(job, tasks, workers)
        return
    early, due = {}, 0
    numbered = ((number, job, *task) for number, task in enumerate(tasks))
    for number, result in run_on_cluster(_numbered, numbered, cluster, report):
        early[number] = result
        while due in early:
            yield early.pop(due)
            due += 1


def _numbered(number: int, job: Callable[..., Result], *task: Any) -> tuple[int, Result]:
    return number, job(*task)


def run_on_cluster(
    job: Callable[..., Result], tasks: Iterable[tuple], address: str, report: Report
) -> Iterator[Result]:
    """The results as they come. The job of a worker that dies goes to another, if there is one."""
    if not isinstance(address, str) or not address.strip():
        raise InputError(
            f"cluster is a scheduler's address, such as client.scheduler.address, not {address!r}."
        )
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError('A cluster needs the extra: pip install ".[dask]".') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with _without_dask_tracebacks(), client:
        try:
            yield from _results(client, job, iter(tasks), report)
        except KilledWorker:
            raise WorkerError(
                "The cluster's workers keep dying, as happens when their memory runs out."
            ) from None
        except (CancelledError, OSError):
            raise WorkerError(f"The connection to the scheduler at {address} was lost.") from None
        except ImportError as error:
            raise WorkerError(f"Install synestimate on the cluster's workers: {error}.") from None


@contextmanager
def _without_dask_tracebacks() -> Iterator[None]:
    """The client logs each attempt to reach a lost scheduler, which our one message covers."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _results(
    client: Any, job: Callable[..., Result], tasks: Iterator[tuple], report: Report
) -> Iterator[Result]:
    pending: set[Any] = set()
    while True:
        for task in islice(tasks, _SUBMITTED_AT_ONCE - len(pending)):
            # Dask would take apart, or evaluate, what it found among the arguments.
            pending.add(client.submit(partial(on_one_thread, job, *task), pure=False))
        if not pending:
            return
        finished = [future for future in pending if future.done()]
        # What succeeded comes first, so that another job's error does not lose it.
        for future in sorted(finished, key=lambda future: future.status != "finished"):
            # A result lies on its worker, and is made again if that has just died.
            with suppress(TimeoutError):
                yield future.result(timeout=_CONNECT_SECONDS)
                pending.remove(future)
        if not finished:
            _await_worker(client, report)
            time.sleep(_POLL_SECONDS)


def _await_worker(client: Any, report: Report) -> None:
    from dask import config, utils

    if client.status != "running":
        raise ConnectionError
    if client.nthreads():
        return
    patience = utils.parse_timedelta(config.get(_WAIT_SETTING, _WAIT))
    report(f"Waiting up to {patience:g} s for a worker")
    deadline = time.monotonic() + patience
    while not client.nthreads():
        if time.monotonic() > deadline:
            raise WorkerError(
                f"The cluster has had no worker for {patience:g} seconds. Start one, or wait "
                "longer with DASK_SYNESTIMATE__WORKER_WAIT=1h in the environment."
            )
        time.sleep(_POLL_SECONDS)
