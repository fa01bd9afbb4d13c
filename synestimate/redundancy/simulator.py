"""Mentions with known numbers of spare synonyms, and experiments that remove synonyms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from synestimate._base.arguments import between, one_of, whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_OUTCOMES, check_limit
from synestimate.redundancy.experiments import as_shares
from synestimate.redundancy.spares import DISPERSIONS, Spares, draw_total, with_gamma


class RedundancySimulation(NamedTuple):
    kept: np.ndarray
    """The share of synonyms that each experiment kept."""
    outcomes: np.ndarray
    """Experiments × mentions: 1 where the mention was still recalled."""
    spare: np.ndarray
    """Each mention's true K."""

    @property
    def recalled(self) -> np.ndarray:
        return self.outcomes.sum(axis=1)

    @property
    def mentions(self) -> int:
        return len(self.spare)


def simulate_redundancy(
    kept: ArrayLike,
    mentions: int,
    gamma: float,
    *,
    family: str = "geometric",
    dispersion: float | None = None,
    synonyms: int | None = None,
    seed: int = 0,
) -> RedundancySimulation:
    """Give each mention one K, with P(K = 0) = `gamma`, and run an experiment for each of `kept`.

    Each synonym is kept independently; or, given the number of `synonyms` in the terminology,
    exactly that share of them is drawn without replacement. The negative binomial needs its
    `dispersion`, φ, for a variance of μ + φμ².
    """
    shares, mentions = as_shares(kept), whole("mentions", mentions)
    check_limit(len(shares) * mentions, MAX_OUTCOMES, "outcomes")
    fixed = DISPERSIONS[one_of("family", family, *DISPERSIONS)]
    if fixed is not None and dispersion is not None:
        raise InputError("Only the negative binomial family takes a dispersion.")
    mean, dispersion = with_gamma(
        between("gamma", gamma, 0, 1), fixed or between("dispersion", dispersion, 0, 1000)
    )
    rng = np.random.default_rng(whole("seed", seed, 0))
    spare = draw_total(Spares(mean, np.full(mentions, dispersion)), 1, rng)
    if synonyms is None:
        left = rng.binomial(spare + 1, shares[:, None])
    else:
        used = int(spare.sum(dtype=float)) + mentions
        synonyms = whole(
            "synonyms, which includes those of the mentions,", synonyms, used, 10**9 - 1
        )
        groups = np.append(spare + 1, synonyms - used)
        sizes = np.rint(shares * synonyms).astype(int)
        left = np.array([rng.multivariate_hypergeometric(groups, size)[:-1] for size in sizes])
    return RedundancySimulation(shares, (left > 0).astype(np.int8), spare)
