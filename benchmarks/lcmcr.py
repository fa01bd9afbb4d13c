"""Effective samples of N per CPU second, against an installed copy of R's LCMCR."""

import json
import resource
import shutil
import subprocess
import sys
from io import StringIO
from pathlib import Path

import numpy as np

from benchmarks.harness import Figures, data_parser, show
from synestimate.mcmc.diagnostics import ess

SEEDS = 2
SMALL = ("edinburgh_taxicabs", "golf_tees", "cottontail", "hepatitis_a_taiwan", "kosovo")
RATE = "ESS per CPU second"
LCMCR = """
suppressMessages(library(LCMCR))
table <- read.csv(commandArgs(TRUE)[1])
burn <- as.integer(commandArgs(TRUE)[2])
kept <- as.integer(commandArgs(TRUE)[3])
lists <- table[rep(seq_len(nrow(table)), table$count), names(table) != "count"]
lists[] <- lapply(lists, factor, levels = c("0", "1"))
for (seed in 1:4) {
  invisible(capture.output({
    sampler <- lcmCR(lists, K = 10, seed = seed, buffer_size = kept, thinning = 20, verbose = FALSE)
    total <- lcmCR_PostSampl(sampler, burnin = burn, samples = kept, thinning = 20, output = FALSE)
  }))
  cat(total, "\\n")
}
"""


def child(*command: object) -> tuple[str, float]:
    """A command's output, and all the CPU seconds that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def has_lcmcr() -> bool:
    probe = ["Rscript", "-e", "library(LCMCR)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def run_lcmcr(path: Path, burn_in: int, kept: int) -> tuple[np.ndarray, float]:
    """(4, kept) draws of N, thinned by 20, and their CPU seconds."""
    output, seconds = child("Rscript", "-e", LCMCR, path, burn_in, kept)
    return np.loadtxt(StringIO(output)), seconds


def interval(draws: np.ndarray) -> str:
    return "{:,.0f} ({:,.0f} to {:,.0f})".format(*np.quantile(draws, [0.5, 0.025, 0.975]))


def ours(name: str, path: Path) -> Figures:
    """Whole commands, with imports. The rate varies, so several seeds are run."""
    runs = []
    for seed in range(SEEDS):
        command = ["fit", path, "--seed", seed, "--workers", 1, "--json", "--no-progress"]
        output, seconds = child(sys.executable, "-m", "synestimate", *command)
        result = json.loads(output)
        runs.append((result["nuts"]["diagnostics"]["items"]["ess_bulk"], seconds))
    sizes, seconds = np.transpose(runs)
    return {
        f"{name}: N at the last seed": "{estimate:,.0f} ({lower:,.0f} to {upper:,.0f})".format(
            **result["totals"]["items"]
        ),
        f"{name}: CPU seconds a run": seconds.mean(),
        f"{name}: rate of each run": ", ".join(f"{rate:,.0f}" for rate in sizes / seconds),
        f"{name}: {RATE}": sizes.sum() / seconds.sum(),
    }


def beside_lcmcr(path: Path, figures: Figures, burn_in: int, kept: int) -> Figures:
    """Our figures with LCMCR's, and each of our rates as a multiple of its rate."""
    if not has_lcmcr():
        return figures | {f"{path.stem}, LCMCR": "not installed, so there is no comparison"}
    chains, seconds = run_lcmcr(path, burn_in, kept)
    rate = ess(chains) / seconds
    ratios: Figures = {
        name.replace(RATE, "times LCMCR's"): float(value) / rate
        for name, value in figures.items()
        if name.endswith(RATE)
    }
    peer = {"N": interval(chains), "CPU seconds": seconds, RATE: rate}
    return figures | {f"{path.stem}, LCMCR: {name}": x for name, x in peer.items()} | ratios


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=["small", "large"])
    arguments = parser.parse_args()
    for name in SMALL if arguments.only != "large" else ():
        path = arguments.data / "capture" / f"{name}.csv"
        show(beside_lcmcr(path, ours(name, path), 10_000, 2000))
    if arguments.only != "small":
        path = arguments.data / "capture" / "simulated_200k.csv"
        show(beside_lcmcr(path, ours(path.stem, path), 30_000, 4000))
