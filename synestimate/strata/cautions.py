"""The reasons to doubt a stratified fit."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import compress

import numpy as np

from synestimate._base.notices import Notice, some
from synestimate.strata.pooling import Strata

_NOTABLE_EXCESS, _NOTABLE_SHARE = 1.1, 0.05


def cautions_of_strata(result: Strata, own: Mapping[str, list[Notice]]) -> list[Notice]:
    """All the warnings, given those of each of the result's `parts`."""
    # A sentence that holds in several strata is said once.
    places = defaultdict(list)
    for name, absent in _absent_sources(result).items():
        if absent:
            places[
                Notice(
                    "source_absent_from_stratum",
                    f"Nothing is listed by {some(absent)}, so the estimate rests on the other "
                    "sources.",
                )
            ].append(name)
        for warning in () if result.pool else own[name]:
            places[warning].append(name)
    local = [
        warning.about(f"{'Strata' if names[1:] else 'Stratum'} {some(names)}")
        for warning, names in places.items()
    ]
    if result.pool:
        return [*own[""], *_of_pool(result), *local]
    return [*result.input_warnings, *_of_sums(result), *local]


def _absent_sources(result: Strata) -> dict[str, list[str]]:
    if result.pool:
        rows = zip(result.strata, result.pool.division.absent, strict=True)
        return {name: list(compress(result.sources, absent)) for name, absent in rows}
    return {
        name: [source for source in result.sources if source not in fit.whole.sources]
        for name, fit in result.parts.items()
    }


def _of_pool(result: Strata) -> list[Notice]:
    assert result.pool
    sizes, lone = (
        np.median(result.draws[result.main_total], (0, 1)),
        result.pool.division.overlaps == 0,
    )
    if (share := sizes @ lone / sizes.sum()) < _NOTABLE_SHARE:
        return []
    said = (
        f"No sources overlap in {some(list(compress(result.strata, lone)))}, with an estimated "
        f"{share:.0%} of the {result.main_total}. What is unseen there is inferred from the other "
        "strata alone, and is too low if the sources are weaker there than in any of those."
    )
    return [Notice("stratum_borrowed", said)]


def _of_sums(result: Strata) -> list[Notice]:
    noun, table, cautions = result.main_total, result.by_stratum(), []
    if len(table) == 1:
        cautions.append(Notice("one_stratum", f"There is only one stratum, {table.index[0]}."))
    if len(skipped := table[table.skipped != ""]):
        reasons = [f"{name} ({reason})" for name, reason in skipped.skipped.items()]
        cautions.append(
            Notice(
                "stratum_skipped",
                f"No estimate is possible for {some(reasons)}. The totals count only what "
                f"is seen there, {skipped.observed.sum():,} of {table.observed.sum():,} {noun}, so "
                "they and their upper limits are too low. Give --pool, or join such strata to "
                "others with --merge-below.",
            )
        )
    medians, pooled = table.estimate.fillna(table.observed).sum(), np.median(result.totals[noun])
    if pooled > _NOTABLE_EXCESS * medians:
        cautions.append(
            Notice(
                "strata_tails_add_up",
                f"The model's estimates for the strata add up to {medians:,.0f} {noun}, but its "
                f"estimate for them all is {pooled:,.0f}, as strata with little overlap have long "
                "upper tails. With --pool it would depend less on the prior.",
            )
        )
    return cautions
