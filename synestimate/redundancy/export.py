"""A fit of the redundancy model as an ArviZ DataTree."""

import warnings
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr
from arviz_base import from_dict

from synestimate._base.notices import Notice
from synestimate.redundancy.display import interval_label
from synestimate.redundancy.likelihoods import Mentions
from synestimate.redundancy.spares import Spares

if TYPE_CHECKING:
    from synestimate.redundancy.result import RedundancyFit

_MAX_LIKELIHOOD_VALUES = 50_000_000
_BLOCK_DRAWS = 100
# Independent draws are dealt into chains too, as ArviZ's diagnostics need several.
_CHAINS = 4


def to_arviz(fit: "RedundancyFit") -> xr.DataTree:
    data, draws = fit.data, len(fit.spares.mean)

    def chains(values: np.ndarray) -> np.ndarray:
        return values[: draws - draws % _CHAINS].reshape(_CHAINS, -1, *values.shape[1:])

    groups = {
        "posterior": {name: chains(values) for name, values in fit.draws.items()},
        "observed_data": {"recalled": data.recalled},
        "constant_data": {"kept": data.kept, "mentions": np.full(len(data.kept), data.mentions)},
    }
    if fit.sample_stats:
        groups["sample_stats"] = fit.sample_stats
    # Counts have no independent parts to leave out, so they get no log-likelihood.
    if isinstance(fit.evidence, Mentions):
        if draws * data.mentions <= _MAX_LIKELIHOOD_VALUES:
            groups["log_likelihood"] = {"outcomes": chains(_per_mention(fit.evidence, fit.spares))}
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
    tree = from_dict(groups, dims=dimensions | {"outcomes": ["mention"]})
    tree["posterior"].attrs |= {
        "inference_library": "synestimate",
        "family": fit.family,
        "drawn_from": interval_label(fit),
    }
    return tree


def _per_mention(evidence: Mentions, spares: Spares) -> np.ndarray:
    blocks = np.array_split(np.array(spares), -(-len(spares.mean) // _BLOCK_DRAWS), axis=1)
    patterns = np.concatenate([evidence.log_patterns(Spares(*block)) for block in blocks])
    return patterns[:, evidence.pattern_of]
