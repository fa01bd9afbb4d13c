"""What the table shows, against what the fitted model would produce."""

import numpy as np
import pandas as pd

from synestimate._base.workers import one_thread
from synestimate.api import one_fit
from synestimate.model.replicates import SIZE_BINS, observed_statistics
from synestimate.results.export import posterior_predictive
from synestimate.results.fit import Fit


def check_fit(fit: Fit) -> pd.DataFrame:
    """Observed and predicted counts, a row for each level of each statistic.

    The statistics are terms per concept, sources per pair, each source's size and the overlap of
    each two. `z` is the gap in predictive standard deviations, and `outside` says that the count
    lies outside the predictive interval, which is at the fit's level.
    """
    fit = one_fit(fit)
    with one_thread():
        predicted = posterior_predictive(fit)
    observed, sources = observed_statistics(fit.table), fit.data.sources
    first, second = np.triu_indices(len(sources), 1)
    levels = {
        "terms_per_concept": _bin_labels(),
        "sources_per_pair": [str(count + 1) for count in range(len(sources))],
        "source_size": list(sources),
        "overlap": [f"{sources[i]} & {sources[j]}" for i, j in zip(first, second, strict=True)],
    }
    parts = []
    for name in filter(observed.__contains__, levels):
        seen, draws = observed[name], np.concatenate(predicted[name].to_numpy())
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


def _bin_labels() -> list[str]:
    ranges = zip(SIZE_BINS[:-1], SIZE_BINS[1:] - 1, strict=True)
    return [f"{low}–{high}" if high > low else str(low) for low, high in ranges] + [
        f"{SIZE_BINS[-1]}+"
    ]
