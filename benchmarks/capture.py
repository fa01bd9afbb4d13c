"""The default fit of capture tables: known totals, coverage, and how often each warning comes."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import synestimate as se
from benchmarks.capture_tables import KINDS, simulate
from benchmarks.harness import data_parser, show, timed
from benchmarks.lcmcr import interval

# The lowest and highest published figure; an interval must hold both.
KNOWN = {
    "edinburgh_taxicabs": (420, 420),
    "golf_tees": (250, 250),
    "cottontail": (135, 135),
    "hepatitis_a_taiwan": (545, 545),
    "kosovo": (9790, 10_401),
}
COVARIATES = "distance eth Region Gender Age length fat sex age weight"


def real_tables(data: Path) -> None:
    paths = [path for path in sorted(data.glob("capture/**/*.csv")) if "simulated" not in path.stem]
    covered, ratios, warned = 0, [], Counter()
    for path in paths:
        table = pd.read_csv(path).drop(columns=COVARIATES.split(), errors="ignore")
        with timed() as elapsed:
            fit = se.fit(table, progress=False)
        row, mixing = fit.summary().loc["items"], fit.diagnostics.loc["items"]
        warned.update(codes := sorted({warning.code for warning in fit.warnings}))
        line = (
            f"{interval(fit.totals['items'])}; R-hat {mixing.r_hat:.3f}; "
            f"ESS {mixing.ess_bulk:,.0f}; {elapsed.cpu:.1f} CPU seconds; {', '.join(codes)}"
        )
        show({path.stem: line})
        if path.stem in KNOWN:
            low, high = KNOWN[path.stem]
            covered += bool(row.lower <= low and high <= row.upper)
            ratios.append(row.upper / row.lower)
    show({f"known totals covered, of {len(ratios)}": covered})
    show({"median of upper over lower": float(np.median(ratios))})
    show({f"{code}, of {len(paths)} real tables": count for code, count in warned.items()})


def simulated_tables(count: int) -> None:
    """Other tables than chose the prior. To save time each fit stops at 3,000 draws."""
    rows, warned = [], Counter()
    for number in range(count):
        kind = KINDS[number % len(KINDS)]
        listed, total = simulate(kind, np.random.default_rng([1, number]))
        fit = se.fit(listed, draws=3000, seed=number, progress=False)
        warned.update(codes := {warning.code for warning in fit.warnings})
        row = fit.summary().loc["items"]
        error, width = row.estimate / total - 1, row.upper / row.lower
        moved = "prior_moves_total" in codes
        rows.append((kind, row.lower <= total <= row.upper, error, width, moved))
    found = pd.DataFrame(rows, columns=["kind", "covered", "error", "width", "moved"])
    by_warning = found.groupby(found.moved.map({True: "prior_moves_total", False: "the rest"}))
    for name, part in (*found.groupby("kind"), ("all", found), *by_warning):
        line = (
            f"covered {part.covered.sum()} of {len(part)}; median error "
            f"{part.error.median():+.1%}, in size {part.error.abs().median():.1%}; "
            f"upper over lower {part.width.median():.2f}"
        )
        show({name: line})
    show({f"{code}, of {count} simulated tables": times for code, times in warned.items()})


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=["real", "simulated"])
    parser.add_argument("--tables", type=int, default=48)
    arguments = parser.parse_args()
    if arguments.only != "simulated":
        real_tables(arguments.data)
    if arguments.only != "real":
        simulated_tables(arguments.tables)
