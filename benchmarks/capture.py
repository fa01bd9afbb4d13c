"""The default fit of capture tables: real tables, known totals, and coverage in simulations."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

import synestimate as se
from benchmarks.harness import Figures, data_parser, show, timed
from benchmarks.lcmcr import child, has_lcmcr, interval, run_lcmcr

# The lowest and highest published figure; an interval must hold both.
KNOWN = {
    "edinburgh_taxicabs": (420, 420),
    "golf_tees": (250, 250),
    "cottontail": (135, 135),
    "hepatitis_a_taiwan": (545, 545),
    "kosovo": (9790, 10_401),
}
# The kind of heterogeneity, the lists and the true total.
SCENARIOS = (
    ("logit-normal", 3, 500),
    ("logit-normal", 4, 4000),
    ("logit-normal", 5, 1000),
    ("logit-normal", 8, 200),
    ("logit-normal", 15, 300),
    ("gamma", 5, 1000),
)


def real_tables(data: Path) -> None:
    """A table's seconds include compiling, if it is the first with its number of lists."""
    covered, ratios = 0, []
    for path in sorted((data / "capture").glob("*.csv")):
        if path.stem.startswith("simulated"):
            continue
        with timed() as elapsed:
            fit = se.fit(path, workers=1, progress=False)
        row, mixing = fit.summary().loc["items"], fit.diagnostics.loc["items"]
        line = (
            f"{interval(fit.totals['items'])}; R-hat {mixing.r_hat:.3f}; "
            f"ESS {mixing.ess_bulk:,.0f}; modes {len(fit.modes)}; "
            f"divergences {fit.sample_stats['diverging'].sum()}; {elapsed.cpu:.1f} CPU seconds"
        )
        show({path.stem: line})
        if path.stem in KNOWN:
            low, high = KNOWN[path.stem]
            covered += bool(row.lower <= low and high <= row.upper)
            ratios.append(row.upper / row.lower)
            if has_lcmcr():
                show({f"{path.stem}, LCMCR": interval(run_lcmcr(path, 10_000, 2000)[0])})
    show({f"known totals covered, of {len(ratios)}": covered})
    show({"median of upper over lower": float(np.median(ratios))})


def cold_start(data: Path) -> Figures:
    path = data / "capture" / "hepatitis_a_taiwan.csv"
    output, seconds = child(sys.executable, "-m", "synestimate", "fit", path, "--json")
    ess = json.loads(output)["nuts"]["diagnostics"]["items"]["ess_bulk"]
    return {f"{path.stem} as a command: CPU seconds": seconds, "and its ESS": ess}


def simulate(kind: str, lists: int, total: int, rng: np.random.Generator) -> np.ndarray:
    """Who lists each seen item, where every item has a catchability of its own.

    It is a normal shift of all its logits, of standard deviation 0.5 to 1.5, or a gamma factor on
    Poisson rates, of shape 1 to 4. Lists differ by 0.5, and 20% to 50% of items go unseen.
    """
    by_list, unseen = rng.normal(0, 0.5, lists), rng.uniform(0.2, 0.5)
    if kind == "gamma":
        by_item = np.log(rng.gamma(rng.uniform(1, 4), size=(total, 1)))
    else:
        by_item = rng.normal(0, rng.uniform(0.5, 1.5), (total, 1))

    def missed(level: float) -> np.ndarray:
        effects = level + by_item + by_list
        return np.exp(-np.exp(effects)) if kind == "gamma" else expit(-effects)

    level = brentq(lambda level: missed(level).prod(axis=1).mean() - unseen, -20, 20)
    listed = rng.random((total, lists)) > missed(level)
    return listed[listed.any(axis=1)]


def coverage(replicates: int) -> None:
    """To save time each fit stops at 1,000 draws."""
    hits = []
    for number, (kind, lists, total) in enumerate(SCENARIOS):
        rows = []
        for replicate in range(replicates):
            listed = simulate(kind, lists, total, np.random.default_rng([number, replicate]))
            fit = se.fit(listed, draws=1000, seed=replicate, workers=1, progress=False)
            rows.append(fit.summary().loc["items", ["estimate", "lower", "upper"]].to_numpy(float))
        estimate, lower, upper = np.transpose(rows)
        hits += list((lower <= total) & (total <= upper))
        line = (
            f"covered {sum(hits[-replicates:])} of {replicates}; too low {(upper < total).sum()}; "
            f"median error {np.median(estimate / total - 1):+.1%}; "
            f"upper over lower {np.median(upper / lower):.2f}"
        )
        show({f"{kind}, {lists} lists, N = {total:,}": line})
    show({f"coverage of {len(hits)} tables": float(np.mean(hits))})


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=["real", "simulated"])
    parser.add_argument("--replicates", type=int, default=30)
    arguments = parser.parse_args()
    if arguments.only != "simulated":
        show(cold_start(arguments.data))
        real_tables(arguments.data)
    if arguments.only != "real":
        coverage(arguments.replicates)
