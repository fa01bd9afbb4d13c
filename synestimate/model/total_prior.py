"""The prior on N: negative binomial (α, ρ), which may be cut off at a maximum.

A maximum conditions the posterior on N ≤ maximum, so every method meets it by setting aside the
draws above it. A sampler that also has `log_factor` in its density seldom makes such draws.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, expit

from synestimate._base.arrays import Array, Floats
from synestimate._base.errors import InputError
from synestimate.model.totals import Totals, poisson

UPPER_LEVEL = 0.975
# Of the draws, the least share that must lie below a maximum.
FEWEST_BELOW = 0.01
# The wall at a maximum is no steeper than a table of this many items would make it.
_WALL_ITEMS = 100
_LOG_SHAPES = (-6.0, 25.0)


def stated(median: float, upper: float) -> tuple[float, float]:
    """The (α, ρ) that has this median, and this 97.5% quantile."""
    from scipy.optimize import brentq

    def rate(shape: float) -> float:
        return expit(brentq(lambda x: betainc(shape, median + 0.5, expit(-x)) - 0.5, -60, 700))

    def excess(log_shape: float) -> float:
        shape = np.exp(log_shape)
        return betainc(shape, upper + 0.5, 1 - rate(shape)) - UPPER_LEVEL

    # The heaviest tail whose ρ a float can still tell from 1.
    widest = next(x for x in np.arange(*_LOG_SHAPES, 0.25) if rate(np.exp(x)) < 1 - 1e-14)
    if excess(widest) > 0 or excess(_LOG_SHAPES[1]) < 0:
        raise InputError(
            f"No prior on N has total_median={median:,.0f} and total_upper={upper:,.0f}. The upper "
            f"limit is the {UPPER_LEVEL:.1%} quantile: it must be at least "
            f"{np.ceil(median + 2 * np.sqrt(median) + 1):,.0f}, and not vastly larger."
        )
    shape = float(np.exp(brentq(excess, widest, _LOG_SHAPES[1])))
    return shape, float(rate(shape))


class TotalPrior(NamedTuple):
    """For a target whose density is that of the items given that they were seen.

    Its fields are arrays, so that JAX compiles once for all priors. `seen` counts the items, and
    `log_found` is the log of the chance that one is seen.
    """

    shape: Array
    rate: Array
    maximum: Array

    @classmethod
    def of(cls, prior: Any) -> "TotalPrior":
        return cls(*map(np.float64, (*prior.total, prior.maximum)))

    def log_factor(self, seen: Array, log_found: Array) -> Array:
        """What summing out N adds to the log density; 0 under 1/N. Use it with `draw`."""
        xp = log_found.__array_namespace__()
        beyond = xp.log1p((1 / self.rate - 1) * xp.exp(-log_found))
        wall = self._wall(seen, log_found)[0]
        return wall - self.shape * log_found - (seen + self.shape) * beyond

    def slope(self, seen: Array, log_found: Floats) -> Floats:
        """Of `log_factor`, in `log_found`."""
        beyond = (1 - self.rate) / (1 - self.rate + self.rate * np.exp(log_found))
        wall = self._wall(seen, log_found)[1] if self.maximum < np.inf else 0
        return wall - self.shape + (seen + self.shape) * beyond

    def _wall(self, seen: Array, log_found: Array) -> tuple[Array, Array]:
        """The log of an upper bound on P(N ≤ maximum), and its slope: Chernoff's, softened."""
        xp, size = log_found.__array_namespace__(), seen + self.shape
        room, found = xp.minimum(self.maximum - seen, 1e300), self.rate * xp.exp(log_found)
        past = 1 - self.rate + found < size / (room + size)
        # Elsewhere any harmless values do, but JAX differentiates those too.
        room, found = xp.where(past, room, 1.0), xp.where(past, found, self.rate / 2)
        stop, missed = 1 - self.rate + found, self.rate - found
        bound = size * xp.log(stop * (1 + room / size)) + room * xp.log(missed * (1 + size / room))
        softening = past * xp.minimum(_WALL_ITEMS * (1 / size + 1 / room), 1)
        return softening * bound, softening * found * (size / stop - room / missed)

    def draw(self, seen: float, log_found: Floats, rng: np.random.Generator) -> Floats:
        """N for each of `log_found`. The driver sets aside those above the maximum."""
        size, log_found = seen + self.shape, np.minimum(log_found, 0)
        stop = 1 - self.rate + self.rate * np.exp(log_found)
        if self.maximum == np.inf:
            odds = -self.rate * np.expm1(log_found) / stop
            return seen + poisson(odds * rng.gamma(size, 1, stop.shape), rng)
        from scipy.stats import nbinom

        # The wall stood in for P(N ≤ maximum), so a draw is kept with the ratio of the two.
        level = np.exp(self._wall(seen, log_found)[0]) * rng.random(stop.shape)
        kept = level < betainc(size, self.maximum - seen + 1, stop)
        total = np.full(stop.shape, np.inf)
        total[kept] = seen + nbinom.ppf(level[kept], size, stop[kept])
        return total


def counted(totals: Totals) -> Floats:
    """N, the total that the prior is on."""
    return totals["concepts" if "concepts" in totals else "items"]


def check_room(maximum: float, seen: float) -> None:
    if maximum <= seen:
        raise InputError(
            f"The prior's total_max is {maximum:,.0f}, but the table has {seen:,.0f} already. It "
            "limits the seen and the unseen together."
        )


def check_share_below(maximum: float, share: float) -> None:
    if share < FEWEST_BELOW:
        raise InputError(
            f"The table contradicts total_max={maximum:,.0f}: over {1 - FEWEST_BELOW:.0%} of the "
            "draws of N lie above it. Raise it, or look for records that were not matched."
        )


def below(totals: Totals, maximum: float) -> Totals:
    """Those of a run of draws that a maximum allows."""
    check_share_below(maximum, (counted(totals) <= maximum).mean())
    return capped(totals, maximum)


def capped(totals: Totals, maximum: float) -> Totals:
    """As `below`, for a side result: with too few, the lowest draws stand at the maximum."""
    total = counted(totals)
    kept = total <= max(maximum, np.quantile(total, FEWEST_BELOW))
    totals = {name: values[kept] for name, values in totals.items()}
    counted(totals)[:] = np.minimum(total[kept], maximum)
    return totals
