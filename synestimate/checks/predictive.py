"""What the table shows, against what the fitted model would produce."""

import numpy as np
import pandas as pd

from synestimate._base.workers import one_thread
from synestimate.api import one_fit
from synestimate.model.replicates import SIZE_LABELS, observed_statistics
from synestimate.results.fit import Fit
from synestimate.results.predictions import replicated


def check_fit(fit: Fit, level: float | None = None) -> pd.DataFrame:
    """Observed and predicted counts, a row for each level of each statistic.

    The statistics are terms per concept, sources per pair, each source's size and the overlap of
    each two. `z` is the gap in predictive standard deviations, and `outside` says that the count
    lies outside the predictive interval, which is at `level` or the fit's.
    """
    fit = one_fit(fit).at_level(level)
    with one_thread():
        predicted = replicated(fit)
    observed, sources = observed_statistics(fit.table), fit.data.sources
    first, second = np.triu_indices(len(sources), 1)
    levels = {
        "terms_per_concept": SIZE_LABELS,
        "sources_per_pair": [str(count + 1) for count in range(len(sources))],
        "source_size": list(sources),
        "overlap": [f"{sources[i]} & {sources[j]}" for i, j in zip(first, second, strict=True)],
    }
    parts = []
    for name in filter(observed.__contains__, levels):
        seen, draws = observed[name], predicted[name]
        if name == "overlap":
            seen, draws = seen[first, second], draws[:, first, second]
        part = fit.quantiles(dict(enumerate(draws.T))).rename(columns={"estimate": "predicted"})
        part = pd.DataFrame({"statistic": name, "level": levels[name], "observed": seen}).join(part)
        part["z"] = (seen - draws.mean(axis=0)) / np.maximum(draws.std(axis=0), 1)
        part["outside"] = (seen < part.lower) | (seen > part.upper)
        if name in ("terms_per_concept", "sources_per_pair"):
            part = part.loc[: np.flatnonzero(seen + part.upper)[-1]]
        parts.append(part)
    return pd.concat(parts, ignore_index=True)
