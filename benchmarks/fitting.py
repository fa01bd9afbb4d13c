"""The default fit on real tables: its ELBO, its time from a cold start, and its stability."""

import json
import os
import sys
import tempfile
import time
from argparse import Namespace
from contextlib import suppress
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import psutil

import synestimate as se
from benchmarks.harness import Figures, data_parser, show, timed


def command(name: str, *arguments: Any, checkout: Path | None = None) -> tuple[dict, Figures]:
    """`synestimate fit` in a new process, with the CPU time and memory of its workers added in."""
    words = [sys.executable, "-m", "synestimate", "fit", "--json", *map(str, arguments)]
    before = os.times()
    peak = 0
    with tempfile.TemporaryFile() as output, timed() as elapsed:
        process = psutil.Popen(words, stdout=output, cwd=checkout)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
        output.seek(0)
        result = json.load(output)
    after = os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    model, pairs = result["model"], result["totals"]["pairs"]
    return pairs, {
        f"{name}: size": f"{model['concept_classes']} × {model['term_classes']}",
        f"{name}: ELBO": result["elbo"],
        f"{name}: pairs": "{estimate:,.0f} ({lower:,.0f} to {upper:,.0f})".format(**pairs),
        f"{name}: seconds": elapsed.wall,
        f"{name}: CPU seconds": cpu,
        f"{name}: peak GB": peak / 1e9,
    }


def single_class(folder: Path) -> Figures:
    figures: Figures = {}
    for name in ("diseases", "anatomy", "english"):
        fit = se.fit(
            folder / f"{name}.csv.gz", concept_classes=1, term_classes=1, workers=1, progress=False
        )
        means = fit.expectations()
        figures[f"{name} at 1 × 1: ELBO, E[N], E[W], E[γ]"] = (
            f"{fit.elbo:,.2f}  {means.concepts:,.1f}  {means.pairs:,.0f}  {means.gamma:.5f}"
        )
    return figures


def beside(data: Path, checkout: Path, table: str, seeds: range) -> Figures:
    """The same commands here and in another checkout, turn about, in this one's environment."""
    figures: Figures = {}
    path, sides = data / "terminologies" / f"{table}.csv.gz", {"this": None, "other": checkout}
    for seed, side in product(seeds, sides):
        figures |= command(f"{side}, seed {seed}", path, "--seed", seed, checkout=sides[side])[1]
    (cpu, other_cpu), (elbo, other_elbo) = (
        [fmean(float(figures[f"{side}, seed {seed}: {what}"]) for seed in seeds) for side in sides]
        for what in ("CPU seconds", "ELBO")
    )
    return figures | {
        "CPU time over the other checkout's": cpu / other_cpu,
        "mean ELBO less the other checkout's": elbo - other_elbo,
    }


def run(data: Path) -> Figures:
    """Fit diseases with five seeds and at 10 × 4, and English with Moby."""
    folder = data / "terminologies"
    diseases, figures, intervals = folder / "diseases.csv.gz", single_class(folder), []
    for seed in range(5):
        pairs, measured = command(f"diseases, seed {seed}", diseases, "--seed", seed)
        intervals.append(pairs)
        figures |= measured
    figures["diseases: intervals that hold all five estimates"] = sum(
        all(one["lower"] <= other["estimate"] <= one["upper"] for other in intervals)
        for one in intervals
    )
    figures |= command(
        "diseases at 10 × 4", diseases, "--concept-classes", 10, "--term-classes", 4
    )[1]
    english = [folder / "english.csv.gz", folder / "english_addon_moby.csv.gz"]
    return figures | command("English with Moby", *english)[1]


def parse(words: list[str]) -> Namespace:
    parser = data_parser(__doc__)
    parser.add_argument(
        "--against", type=Path, help="only compare with the checkout in this folder"
    )
    parser.add_argument("--table", default="diseases", help="the terminology to compare on")
    parser.add_argument("--seeds", type=int, default=5, help="how many seeds to compare on")
    arguments = parser.parse_args(words)
    if arguments.against and not (arguments.against / "synestimate").is_dir():
        parser.error(f"{arguments.against} is not a checkout of synestimate")
    return arguments


if __name__ == "__main__":
    given = parse(sys.argv[1:])
    folder = given.data.resolve()
    if given.against:
        show(beside(folder, given.against, given.table, range(given.seeds)))
    else:
        show(run(folder))
