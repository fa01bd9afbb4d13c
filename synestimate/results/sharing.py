"""A fit as it may be passed around."""

from dataclasses import replace

from synestimate.annotations.withholding import Terms, unquoted, withheld
from synestimate.model.merging import merged_to
from synestimate.results.estimate import AnyEstimate


def shareable(fit: AnyEstimate, terms: Terms) -> AnyEstimate:
    """The fit with only the `terms` asked for."""
    whole = withheld(fit.whole, terms)
    if whole is fit.whole:
        return fit
    data = merged_to(whole, len(fit.data.sources))
    warnings = list(unquoted(fit.warnings, whole))
    return replace(fit, data=data, unmerged=None if data is whole else whole, warnings=warnings)
