"""What every benchmark shares: its command line, its clock and its report."""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Figures = dict[str, float | str]


@dataclass
class Elapsed:
    """Seconds on the wall and on all of this process's threads."""

    wall: float = 0.0
    cpu: float = 0.0


@contextmanager
def timed() -> Iterator[Elapsed]:
    elapsed = Elapsed()
    wall, cpu = time.perf_counter(), time.process_time()
    yield elapsed
    elapsed.wall, elapsed.cpu = time.perf_counter() - wall, time.process_time() - cpu


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data", type=Path, required=True, help="folder of terminologies/, capture/, corpora/"
    )
    return parser


def show(figures: Figures) -> None:
    for name, value in figures.items():
        print(
            f"{name:<64} {value if isinstance(value, str) else format(value, ',.7g')}", flush=True
        )


def main(run: Callable[[Path], Figures]) -> None:
    show(run(data_parser(run.__doc__).parse_args().data))
