"""How `class_spread` was chosen: on simulated tables alone, by reweighting one fit of each."""

import numpy as np

import synestimate as se
from benchmarks.capture_tables import KINDS, simulate
from benchmarks.harness import data_parser, show

WIDEST = 1.5
SCALES = (WIDEST, 1.2, 1.0, 0.8, 0.6)


def limits(number: int) -> np.ndarray:
    """For each scale, the logs of the lower limit, estimate and upper limit over the true N."""
    listed, total = simulate(KINDS[number % len(KINDS)], np.random.default_rng([0, number]))
    fit = se.fit(listed, prior={"class_spread": WIDEST}, draws=3000, seed=number, progress=False)
    items, spread = fit.totals["items"].ravel(), fit.samples["class_spread"].ravel()
    weights = (np.exp(spread**2 / 2 * (WIDEST**-2 - scale**-2)) for scale in SCALES)
    levels = (0.025, 0.5, 0.975)
    found = [np.quantile(items, levels, weights=each, method="inverted_cdf") for each in weights]
    return np.log(np.array(found) / total)


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--tables", type=int, default=120)
    found = np.array([limits(number) for number in range(parser.parse_args().tables)])
    for scale, (lower, middle, upper) in zip(SCALES, found.transpose(1, 2, 0), strict=True):
        miss = np.maximum(lower, 0) - np.minimum(upper, 0)
        line = (
            f"covers {(miss == 0).mean():.1%}; "
            f"upper over lower {np.exp(np.median(upper - lower)):.2f}; "
            f"interval score {(upper - lower + 40 * miss).mean():.3f}; "
            f"median error {np.expm1(np.median(middle)):+.1%}"
        )
        show({f"class_spread {scale}": line})
