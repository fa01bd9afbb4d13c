"""NUTS on the NumPyro model, set against quadrature."""

import numpy as np
import pandas as pd

from synestimate._base.notices import Notice
from synestimate.mcmc.diagnostics import MIXED_R_HAT, ess, r_hat
from synestimate.redundancy.likelihoods import Likelihood
from synestimate.redundancy.numpyro_model import CHAINS, sample
from synestimate.redundancy.quadrature import integrate
from synestimate.redundancy.spares import DISPERSIONS, Spares

_EXACT_DRAWS = 20_000
_MOST_ERRORS = 4.0


def validate(
    likelihood: Likelihood, family: str, draws: int, seed: int
) -> tuple[Spares, dict[str, np.ndarray], pd.DataFrame]:
    """NUTS's draws, its statistics, and a row of diagnostics for each parameter.

    `shift` is NUTS's mean less quadrature's, in Monte Carlo errors; `width_ratio` is of their
    standard deviations.
    """
    dispersion = DISPERSIONS[family]
    exact = integrate(likelihood, dispersion, _EXACT_DRAWS, np.random.default_rng(seed)).draws
    spares, statistics = sample(likelihood, family, exact.median(), draws, seed)
    rows = {}
    for name in ("mean",) if dispersion else Spares._fields:
        chains = np.log(getattr(spares, name)).reshape(CHAINS, -1)
        truth = np.log(getattr(exact, name))
        rows[f"log_{name}"] = {
            "r_hat": r_hat(chains),
            "ess_bulk": ess(chains),
            "shift": (chains.mean() - truth.mean()) / truth.std() * np.sqrt(ess(chains)),
            "width_ratio": chains.std() / truth.std(),
        }
    return spares, statistics, pd.DataFrame.from_dict(rows, "index")


def complaints(diagnostics: pd.DataFrame, statistics: dict[str, np.ndarray]) -> list[Notice]:
    found = []
    if divergences := int(statistics["diverging"].sum()):
        found.append(
            Notice(
                "divergences", f"{divergences:,} of NUTS's transitions diverged; prefer quadrature."
            )
        )
    if not (diagnostics.r_hat <= MIXED_R_HAT).all():
        found.append(
            Notice(
                "chains_unconverged",
                "The chains have not mixed; take more draws, or prefer quadrature.",
            )
        )
    if not (diagnostics["shift"].abs() <= _MOST_ERRORS).all():
        found.append(
            Notice(
                "nuts_differs_from_quadrature",
                "NUTS and quadrature disagree by more than Monte Carlo error.",
            )
        )
    return found
