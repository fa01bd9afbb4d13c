"""Fits of one table, side by side by their ELBOs."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array

from synestimate._base.arguments import check_kind
from synestimate._base.errors import InputError
from synestimate.annotations.compressed import Annotations
from synestimate.api import one_fit
from synestimate.model.priors import is_proper
from synestimate.results.fit import Fit


def compare(fits: Mapping[Any, Any] | Iterable[Any], level: float | None = None) -> pd.DataFrame:
    """A row for each fit, or saved fit, of one table, with the highest ELBO first.

    `elbo_gap` is how far each falls below the best. The last three columns are its pairs, or items,
    at `level` or the first fit's.
    ELBOs that do not bound the probability of the same data on the same scale are refused.
    """
    if isinstance(fits, str):
        fits = [fits]
    check_kind(fits, Iterable, "a list of fits, or a dict of them by name")
    given = fits.items() if isinstance(fits, Mapping) else enumerate(fits)
    named = {name: one_fit(each) for name, each in given}
    if len(named) < 2:
        raise InputError("A comparison needs at least two fits.")
    first = next(iter(named))
    for name, fit in named.items():
        if fit.elbo is None:
            raise InputError(
                f"Fit {name!r} has no ELBO, as it is under the logit prior. Fit it with "
                'method="variational", or pass each fit\'s `loo()` to `arviz_stats.compare`.'
            )
        if obstacle := _obstacle(named[first], fit):
            raise InputError(f"Fits {first!r} and {name!r} cannot be compared: {obstacle}")
    level = named[first].level if level is None else level
    rows = [
        {
            "model": fit.model,
            "concept_classes": fit.concept_classes,
            "term_classes": fit.term_classes,
            "size_prior": fit.size_prior,
            "parameters": fit.likelihood.free_parameters,
            "elbo": fit.elbo,
            **fit.summary(level).loc[fit.table.main_total, ["estimate", "lower", "upper"]],
        }
        for fit in named.values()
    ]
    table = pd.DataFrame(rows, pd.Index(list(named), name="fit", tupleize_cols=False))
    table.insert(6, "elbo_gap", table.elbo.max() - table.elbo)
    return table.sort_values("elbo_gap", kind="stable")


def _obstacle(one: Fit, other: Fit) -> str | None:
    if names := sorted(set(one.whole.sources) ^ set(other.whole.sources)):
        return f"they are of different tables, as only one has a source named {names[0]!r}."
    if _fingerprint(one.whole) != _fingerprint(other.whole):
        return "they are of different tables, or of one table read in different ways."
    if _fingerprint(one.data) != _fingerprint(other.data):
        return "the two-stage model merged the smallest sources. Merge them for both, with `merge`."
    priors = one.prior.total, other.prior.total
    if priors[0] != priors[1] and not all(map(is_proper, priors)):
        return (
            f"their priors on N differ, {priors[0]} and {priors[1]}, and an improper prior leaves "
            "the ELBO's scale open. Give both the same `total`, or each a proper one."
        )
    return None


def _fingerprint(data: Annotations) -> tuple[bool, int]:
    """The same for the same listings, whatever the order of sources and rows."""
    rows = hash_array(data.patterns @ hash_array(np.array(data.sources, dtype=object)))
    counts = data.pattern_counts
    if data.concepts is not None:
        rows = hash_array(data.concepts.multisets.astype(np.uint64) @ rows)
        counts = data.concepts.counts
    return data.concepts is None, int(counts.astype(np.uint64) @ rows)
