"""The warnings that a stratified fit carries."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from synestimate._base.notices import Notice, some

if TYPE_CHECKING:
    from synestimate.strata.result import StratifiedFit

_NOTABLE_EXCESS = 1.1


def strata_cautions(result: "StratifiedFit") -> list[Notice]:
    # A sentence that holds in several strata is said once.
    places = defaultdict(list)
    for name, fit in result.fits.items():
        if absent := [source for source in result.sources if source not in fit.whole.sources]:
            places[
                Notice(
                    "source_absent_from_stratum",
                    f"Nothing is listed by {some(absent)}, so the estimate rests on the other "
                    "sources.",
                )
            ].append(name)
        for warning in fit.warnings:
            places[warning].append(name)
    local = [
        warning.about(f"{'Strata' if names[1:] else 'Stratum'} {some(names)}")
        for warning, names in places.items()
    ]
    return [*_pooling_cautions(result), *local]


def _pooling_cautions(result: "StratifiedFit") -> list[Notice]:
    noun, table, cautions = result.main_total, result.by_stratum(), []
    if len(table) == 1:
        cautions.append(Notice("one_stratum", f"There is only one stratum, {table.index[0]}."))
    if len(skipped := table[table.skipped != ""]):
        reasons = [f"{name} ({reason})" for name, reason in skipped.skipped.items()]
        cautions.append(
            Notice(
                "stratum_skipped",
                f"No estimate is possible for {some(reasons)}. The pooled totals count only what "
                f"is seen there, {skipped.observed.sum():,} of {table.observed.sum():,} {noun}, so "
                "they and their upper limits are too low. Join such strata to others, as with "
                "--merge-below.",
            )
        )
    medians, pooled = table.estimate.fillna(table.observed).sum(), np.median(result.totals[noun])
    if pooled > _NOTABLE_EXCESS * medians:
        cautions.append(
            Notice(
                "strata_tails_add_up",
                f"The strata's estimates add up to {medians:,.0f} {noun}, but the pooled estimate "
                f"is {pooled:,.0f}, as strata with little overlap have long upper tails. Fewer, "
                "larger strata would depend less on the prior.",
            )
        )
    return cautions
