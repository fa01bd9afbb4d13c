"""The default fit on real tables: its ELBO, its time from a cold start, and its stability."""

import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

import synestimate as se
from benchmarks.harness import Figures, main, timed


def command(name: str, *arguments: Any) -> tuple[dict, Figures]:
    """`synestimate fit` in a new process, with the memory of all its workers added up."""
    words = [sys.executable, "-m", "synestimate", "fit", "--json", *map(str, arguments)]
    peak = 0
    with tempfile.TemporaryFile() as output, timed() as elapsed:
        process = psutil.Popen(words, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
        output.seek(0)
        result = json.load(output)
    model, pairs = result["model"], result["totals"]["pairs"]
    return pairs, {
        f"{name}: size": f"{model['concept_classes']} × {model['term_classes']}",
        f"{name}: ELBO": result["elbo"],
        f"{name}: pairs": "{estimate:,.0f} ({lower:,.0f} to {upper:,.0f})".format(**pairs),
        f"{name}: seconds": elapsed.wall,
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


if __name__ == "__main__":
    main(run)
