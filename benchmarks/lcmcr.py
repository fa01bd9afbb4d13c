"""Effective samples of N per CPU second, against an installed copy of R's LCMCR."""

import json
import resource
import shutil
import subprocess
import sys
from io import StringIO
from pathlib import Path

import numpy as np

import synestimate as se
from benchmarks.harness import Figures, main, timed
from synestimate.inference.diagnostics import ess

LCMCR = """
suppressMessages(library(LCMCR))
table <- read.csv(commandArgs(TRUE)[1])
lists <- table[rep(seq_len(nrow(table)), table$count), names(table) != "count"]
lists[] <- lapply(lists, factor, levels = c("0", "1"))
for (seed in 1:4) {
  invisible(capture.output({
    sampler <- lcmCR(lists, K = 10, seed = seed, buffer_size = 4000, thinning = 20, verbose = FALSE)
    total <- lcmCR_PostSampl(sampler, burnin = 30000, samples = 4000, thinning = 20, output = FALSE)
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


def run(data: Path) -> Figures:
    """Both run as whole commands; ours includes imports, the search and compilation."""
    path = data / "capture" / "simulated_200k.csv"
    command = ["fit", path, "--nuts", "--prior", "total=0,1", "--workers", 1, "--json"]
    output, seconds = child(sys.executable, "-m", "synestimate", *command)
    result = json.loads(output)
    cold = result["nuts"]["diagnostics"]["items"]["ess_bulk"] / seconds
    for _ in range(2):
        with timed() as elapsed:
            fit = se.fit(path, method="nuts", prior={"total": (0, 1)}, workers=1, progress=False)
    warm = ess(fit.totals["items"]) / elapsed.cpu
    figures: Figures = {
        "ours: N": "{estimate:,.0f} ({lower:,.0f} to {upper:,.0f})".format(
            **result["totals"]["items"]
        ),
        "ours, cold: CPU seconds": seconds,
        "ours, cold: ESS per CPU second": cold,
        "ours, warm: ESS per CPU second": warm,
    }
    if not has_lcmcr():
        return figures | {"LCMCR": "not installed, so there is no comparison"}
    output, seconds = child("Rscript", "-e", LCMCR, path)
    chains = np.loadtxt(StringIO(output))
    rate = ess(chains) / seconds
    return figures | {
        "LCMCR: N": "{:,.0f} ({:,.0f} to {:,.0f})".format(
            *np.quantile(chains, [0.5, 0.025, 0.975])
        ),
        "LCMCR: CPU seconds": seconds,
        "LCMCR: ESS per CPU second": rate,
        "ours over LCMCR, cold": cold / rate,
        "ours over LCMCR, warm": warm / rate,
    }


if __name__ == "__main__":
    main(run)
