"""A fit of the redundancy model as an ArviZ DataTree."""

import warnings

import numpy as np
import xarray as xr
from arviz_base import from_dict

from synestimate._base.notices import Notice
from synestimate.redundancy.experiments import Experiments
from synestimate.redundancy.likelihoods import Likelihood, Mentions
from synestimate.redundancy.spares import Spares

_MAX_LIKELIHOOD_VALUES = 50_000_000
_BLOCK_DRAWS = 100
# Independent draws are dealt into chains too, as ArviZ's diagnostics need several.
_CHAINS = 4


def to_arviz(
    data: Experiments,
    evidence: Likelihood,
    spares: Spares,
    posterior: dict[str, np.ndarray],
    sample_stats: dict[str, np.ndarray],
) -> xr.DataTree:
    draws = len(spares.mean)

    def chains(values: np.ndarray) -> np.ndarray:
        return values[: draws - draws % _CHAINS].reshape(_CHAINS, -1, *values.shape[1:])

    groups = {
        "posterior": {name: chains(values) for name, values in posterior.items()},
        "observed_data": {"recalled": data.recalled},
        "constant_data": {"kept": data.kept, "mentions": np.full(len(data.kept), data.mentions)},
    }
    if sample_stats:
        groups["sample_stats"] = sample_stats
    # Counts have no independent parts to leave out, so they get no log-likelihood.
    if isinstance(evidence, Mentions):
        if draws * data.mentions <= _MAX_LIKELIHOOD_VALUES:
            groups["log_likelihood"] = {"outcomes": chains(_per_mention(evidence, spares))}
        else:
            warnings.warn(
                Notice(
                    "log_likelihood_omitted",
                    f"The log-likelihood is left out: draws × mentions is over "
                    f"{_MAX_LIKELIHOOD_VALUES:,}. Fit with fewer draws.",
                ),
                stacklevel=3,
            )
    dimensions = {name: ["experiment"] for name in ("recalled", "kept", "mentions")}
    return from_dict(groups, dims=dimensions | {"outcomes": ["mention"]})


def _per_mention(evidence: Mentions, spares: Spares) -> np.ndarray:
    blocks = np.array_split(np.array(spares), -(-len(spares.mean) // _BLOCK_DRAWS), axis=1)
    patterns = np.concatenate([evidence.log_patterns(Spares(*block)) for block in blocks])
    return patterns[:, evidence.pattern_of]
