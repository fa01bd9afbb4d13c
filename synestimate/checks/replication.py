"""Running replicates on local processes or a Dask cluster, and resuming where they stopped."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from synestimate._base import arguments
from synestimate._base.cluster import run_on_cluster
from synestimate._base.errors import WorkerError, WriteError
from synestimate._base.limits import MAX_REPLICATES
from synestimate._base.outputs import check_writable, postponing_failure
from synestimate._base.paths import Location
from synestimate._base.progress import Report, reporter
from synestimate._base.workers import run_all
from synestimate._base.writing import write_bytes
from synestimate.checks.study_folder import (
    Rows,
    as_plain,
    key_of,
    open_folder,
    read_replicate,
    replicate_bytes,
)

Folder = Location | None


def replicate(
    job: Callable[[Any, np.random.Generator], Rows],
    kind: str,
    designs: Sequence[Any],
    replicates: int,
    *,
    seed: int,
    workers: int | None,
    cluster: str | None,
    folder: Folder,
    progress: bool | Report | None,
) -> pd.DataFrame:
    """The rows of `job(design, rng)` for each replicate of each design, known by its `settings()`.

    Replicate r has the same random numbers in every design, whoever runs it and whenever.
    `attrs["settings"]` records what the study was made from.
    """
    replicates = arguments.whole(
        "replicates", replicates, 1, MAX_REPLICATES // max(len(designs), 1)
    )
    seed, report = arguments.whole("seed", seed, 0), reporter(progress)
    workers = cpu_count() if workers is None else arguments.whole("workers", workers)
    store = None if folder is None else open_folder(folder)
    settings = [as_plain(design.settings()) for design in designs]
    keys = [key_of(kind, each, seed) for each in settings]
    tasks = {
        f"{key}-{number}.json": (place, number)
        for place, key in enumerate(keys)
        for number in range(replicates)
    }
    done = {
        name: read_replicate(store / name) for name in tasks if store and (store / name).exists()
    }
    if done:
        report(f"Resuming: {len(done):,} of {len(tasks):,} replicates are done")
    left = [(job, name, seed, designs[p], n) for name, (p, n) in tasks.items() if name not in done]
    if store and left:
        check_writable(store / left[0][1])
    about = {"release": version("synestimate"), "seed": seed}

    def table() -> pd.DataFrame:
        rows = pd.DataFrame([row for name in tasks for row in done.get(name, ())])
        rows.attrs["settings"] = about | {"replicates": replicates, "designs": settings}
        return rows

    results = (
        run_on_cluster(_run, left, cluster, report)
        if cluster and left
        else run_all(_run, left, workers, in_order=False)
    )
    unsaved: WriteError | None = None
    try:
        for name, rows in results:
            done[name] = rows
            try:
                if store:
                    design = {"design": settings[tasks[name][0]]}
                    write_bytes(store / name, replicate_bytes(done[name], about | design))
            except WriteError as error:
                unsaved = unsaved or error
            if len(done) % -(-len(tasks) // 50) == 0:
                report(f"{len(done):,} of {len(tasks):,} replicates")
    except WorkerError as error:
        kept = f"are kept in {store}; run again to resume" if store else "are in its `finished`"
        stopped = WorkerError(f"{error} The {len(done):,} finished replicates {kept}.")
        stopped.finished = table()
        raise stopped from None
    if unsaved:
        with postponing_failure():
            raise unsaved
    return table()


def _run(
    job: Callable[..., Rows], name: str, seed: int, design: Any, number: int
) -> tuple[str, Rows]:
    rows = job(design, np.random.default_rng([seed, number]))
    return name, as_plain([{"replicate": number} | row for row in rows])
