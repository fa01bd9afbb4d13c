"""Running replicates on local processes or a Dask cluster, and resuming where they stopped."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed, parallel_config

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_REPLICATES
from synestimate._base.progress import Report, reporter
from synestimate._base.writing import replacing
from synestimate.inference import options

Rows = list[dict[str, Any]]
Folder = str | os.PathLike[str] | None

FORMAT_VERSION = 1


def replicate(
    job: Callable[[Any, np.random.Generator], Rows],
    designs: Sequence[Any],
    replicates: int,
    *,
    seed: int,
    workers: int | None,
    cluster: str | None,
    folder: Folder,
    progress: bool | Report | None,
) -> pd.DataFrame:
    """The rows of `job(design, rng)` for each replicate of each design, which is a dataclass.

    Replicate r has the same random numbers in every design, whoever runs it and whenever.
    """
    replicates = options.whole("replicates", replicates, 1, MAX_REPLICATES // max(len(designs), 1))
    seed, report = options.whole("seed", seed, 0), reporter(progress)
    workers = cpu_count() if workers is None else options.whole("workers", workers)
    store = None if folder is None else _folder(Path(folder))
    keys = [_fingerprint(design, seed) for design in designs]
    tasks = {
        f"{key}-{number}.json": (design, number)
        for key, design in zip(keys, designs, strict=True)
        for number in range(replicates)
    }
    done = {name: _read(store / name) for name in tasks if store and (store / name).exists()}
    if done:
        report(f"Resuming: {len(done):,} of {len(tasks):,} replicates are done")
    calls = [delayed(_run)(job, name, seed, *tasks[name]) for name in tasks if name not in done]
    with _backend(cluster):
        parallel = Parallel(
            -1 if cluster else workers, return_as="generator_unordered", batch_size=1
        )
        for name, text in parallel(calls):
            done[name] = json.loads(text)["rows"]
            if store:
                with replacing(store / name) as temporary:
                    temporary.write_text(text, encoding="utf-8")
            if len(done) % -(-len(tasks) // 50) == 0:
                report(f"{len(done):,} of {len(tasks):,} replicates")
    return pd.DataFrame([row for name in tasks for row in done[name]])


def _run(
    job: Callable[..., Rows], name: str, seed: int, design: Any, number: int
) -> tuple[str, str]:
    rows = [
        {"replicate": number} | row for row in job(design, np.random.default_rng([seed, number]))
    ]
    return name, json.dumps({"format": FORMAT_VERSION, "rows": rows}, default=_plain)


def _plain(value: Any) -> Any:
    return value.tolist()


def _fingerprint(design: Any, seed: int) -> str:
    """Results are reused only for the very same design, seed and release."""
    described = [type(design).__name__, asdict(design), seed, version("synestimate")]
    return hashlib.sha256(json.dumps(described, default=_plain).encode()).hexdigest()[:16]


def _folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {path} as a folder: {error.strerror}.") from error
    return path


def _read(path: Path) -> Rows:
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        if record["format"] <= FORMAT_VERSION:
            return record["rows"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged; delete it to run that replicate again.") from error
    raise InputError(f"{path} was written by a later release. Upgrade synestimate.")


@contextmanager
def _backend(cluster: str | None) -> Iterator[None]:
    if cluster is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A cluster needs the extra: pip install 'synestimate[dask]'.") from error
    try:
        client = Client(cluster, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {cluster}: {error}") from error
    with client, parallel_config("dask"):
        yield
