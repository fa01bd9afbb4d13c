"""Whether the redundancy model recovers γ, and how often its intervals hold the truth."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import linregress

import synestimate as se
from benchmarks.harness import Figures, show, timed

KEPT = np.repeat(np.arange(1, 10) / 10, 5)
MENTIONS = 300
WAYS = {
    "per mention": {},
    "per mention, Beta guide": {"method": "variational"},
    "pooled": {"likelihood": "pooled"},
    "eq. 3": {"likelihood": "independent"},
}


def _recovery(replicates: int) -> Figures:
    """As in the paper: uniform γ, and synonyms drawn without replacement from a finite list."""
    rng, rows = np.random.default_rng(0), []
    for seed, gamma in enumerate(rng.uniform(size=replicates)):
        # As many as MEDIC has, unless the mentions would need most of them.
        synonyms = max(64_000, int(2 * MENTIONS / gamma))
        truth = se.simulate_redundancy(KEPT, MENTIONS, gamma, synonyms=synonyms, seed=seed)
        for way, options in WAYS.items():
            with timed() as elapsed:
                fit = se.fit_redundancy(KEPT, outcomes=truth.outcomes, seed=seed, **options)
                summary = fit.summary()
            total = summary.loc["spare_synonyms"]
            rows.append(
                summary.loc["gamma"].to_dict()
                | {"way": way, "gamma": gamma, "seconds": elapsed.cpu, "warned": bool(fit.cautions)}
                | {"holds_total": total.lower <= truth.spare.sum() <= total.upper}
            )
    figures: Figures = {}
    for way, fits in pd.DataFrame(rows).groupby("way", sort=False):
        line = linregress(fits.gamma, fits.maximum_likelihood if way == "eq. 3" else fits.estimate)
        figures |= {
            f"{way}: R²": line.rvalue**2,
            f"{way}: slope": line.slope,
            f"{way}: intercept": line.intercept,
            f"{way}: coverage of γ": fits.gamma.between(fits.lower, fits.upper).mean(),
            f"{way}: mean width": (fits.upper - fits.lower).mean(),
            f"{way}: coverage of the total": fits.holds_total.mean(),
            f"{way}: share with a warning": fits.warned.mean(),
            f"{way}: CPU seconds a fit": fits.seconds.mean(),
        }
    return figures


def _families(replicates: int) -> Figures:
    """Each family as the truth: its own coverage, the geometric's, and the comparison's choice."""
    figures: Figures = {}
    for family, dispersion in (("geometric", None), ("poisson", None), ("negative_binomial", 3.0)):
        rng, rows = np.random.default_rng(1), []
        for seed, gamma in enumerate(rng.uniform(0.2, 0.8, replicates)):
            outcomes = se.simulate_redundancy(
                KEPT, MENTIONS, gamma, family=family, dispersion=dispersion, seed=seed
            ).outcomes
            own = se.fit_redundancy(KEPT, outcomes=outcomes, family=family)
            pooled = se.fit_redundancy(KEPT, outcomes=outcomes, family=family, likelihood="pooled")
            default = se.fit_redundancy(KEPT, outcomes=outcomes)
            fits = {"own family": own, "own family, pooled": pooled, "geometric": default}
            intervals = {name: fit.summary().loc["gamma"] for name, fit in fits.items()}
            rows.append(
                {f"coverage, {name}": x.lower <= gamma <= x.upper for name, x in intervals.items()}
                | {"geometric warns": bool(default.warnings)}
                | {"ranked first": default.compare().index[0] == family}
            )
        figures |= pd.DataFrame(rows).mean().add_prefix(f"true {family}: ").to_dict()
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="not read, as all the data are simulated")
    parser.add_argument("--replicates", type=int, default=1000)
    count = parser.parse_args().replicates
    show(_recovery(count))
    show(_families(count // 10))
