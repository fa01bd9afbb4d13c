"""Why a log-linear estimate does not exist, or is in doubt."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from synestimate._base.notices import Notice, some
from synestimate.checks.log_linear.estimate import LogLinearEstimate
from synestimate.classical.log_linear.cells import Counts
from synestimate.classical.log_linear.notation import Lists
from synestimate.classical.log_linear.solving import NONEXISTENT, UNIDENTIFIABLE, Solution
from synestimate.classical.log_linear.structure import CHAO

_RARE, _LEAST_EXPECTED = 0.01, 5


def why_none(table: Counts, lists: Lists, solutions: list[Solution]) -> str:
    first = solutions[0]
    others = "No model has an estimate. " * (len(solutions) > 1)
    said = f"{others}The estimate under {lists.write(first.model)} "
    fewer = "interactions" + ", or no heterogeneity" * bool(first.model.heterogeneity)
    if whole := [name for k, name in enumerate(lists.names) if table.patterns[:, k].all()]:
        return (
            f"{said}does not exist: {whole[0]} lists every item that was seen, so nothing shows "
            "what it misses. If it is a register of them all, leave it out."
        )
    if first.status == UNIDENTIFIABLE:
        return (
            f"{said}is not identifiable: the patterns that can be seen leave the unseen free, so "
            f"any total fits as well. Use fewer {fewer}."
        )
    if first.status == NONEXISTENT:
        return (
            f"{said}does not exist: with the patterns that no item has, the likelihood has no "
            f"maximum at a finite, positive number unseen. Use fewer {fewer}, or merge lists."
        )
    return f"{said}did not converge. Use fewer {fewer}."


def notes_of(fit: LogLinearEstimate) -> Iterator[Notice]:
    columns = zip(fit.best.columns, fit.best.effects, strict=True)
    if apart := [fit.lists.label(column) for column, effect in columns if effect == -np.inf]:
        yield Notice(
            "lists_never_meet",
            f"No item is on all the lists of {some(apart)}. Such an interaction is minus infinity, "
            "and its patterns are left out of the fit.",
        )


def warnings_of(fit: LogLinearEstimate) -> Iterator[Notice]:
    yield from _about_the_model(fit)
    penalty, lacking = fit.plan.penalty(fit.table), [x for x in fit.solutions if not x.exists]
    rival = min(lacking, key=lambda each: each.score(penalty), default=fit.best)
    if rival.score(penalty) < fit.best.score(penalty) - 1e-4:
        yield Notice(
            "better_model_lacks_estimate",
            f"{fit.lists.write(rival.model)} fits better than {fit.model}, but has no estimate, so "
            "the total may lie far outside the interval. Merge sparse lists, or use se.fit.",
        )
    if fit.replicates is not None and (failed := int(np.isnan(fit.replicates).sum())):
        yield Notice(
            "replicates_lack_estimate",
            f"{failed:,} of the {len(fit.replicates):,} replicates had no estimate, and count "
            "against both limits. Use fewer interactions, or merge sparse lists.",
        )
    if fit.limits(fit.level)[1] == np.inf:
        yield Notice(
            "no_upper_limit",
            "The lists overlap too little to put an upper limit on the total. Use a simpler model, "
            "or se.fit with a prior on the total.",
        )


def _about_the_model(fit: LogLinearEstimate) -> Iterator[Notice]:
    best, curve = fit.best, fit.best.model.heterogeneity
    if (chance := _chance_of_misfit(fit.table, best)) < _RARE:
        yield Notice(
            "log_linear_misfit",
            f"{fit.model} does not fit the table (p {'< 0.001' if chance < 0.001 else '< 0.01'}), "
            "so its estimate is in doubt. The residuals show where; try more interactions, or "
            "heterogeneity.",
        )
    lists = fit.table.lists
    if fit.plan.chooses and lists > 2 and best.parameters == 2**lists - 1:
        yield Notice(
            "log_linear_saturated",
            f"{fit.model} has a parameter for every pattern, so its fit cannot be checked. Lists "
            f"that need all those may also interact all {lists} together, which no table can show. "
            "The interaction curve gives the total if they do.",
        )
    if curve not in (None, CHAO) and best.effects[-1] < -2 * np.sqrt(best.variances[-1]):
        yield Notice(
            "heterogeneity_negative",
            f"The {curve} term is clearly negative, which differences between items cannot cause. "
            "It lowers the total: leave it out.",
        )
    penalty = np.log(fit.table.seen)
    rival = min([best, *fit.rivals], key=lambda each: each.score(penalty))
    if (total := fit.table.seen + rival.unseen) > fit.profile(best, fit.level)[1]:
        yield Notice(
            "heterogeneity_ignored",
            "Some items seem easier for every list to find, so the estimate is likely too low: "
            f"{fit.lists.write(rival.model)} has a lower BIC, and gives {total:,.0f}. Compare with "
            "the model Mh or Mth, and heterogeneity set to all.",
        )


def _chance_of_misfit(table: Counts, solution: Solution) -> float:
    """Pearson's test, with the rare patterns pooled by their number of lists."""
    cells = table.cells(solution.model.alike)
    means = solution.means(cells.design(solution.columns), cells.offset)
    rare = means < _LEAST_EXPECTED
    pools = np.minimum(cells.times[rare], _last_pool(np.bincount(cells.times[rare], means[rare])))
    observed, expected = (
        np.append(values[~rare], np.bincount(pools, values[rare]))
        for values in (cells.counts, means)
    )
    kept = expected >= 1
    freedom = kept.sum() - np.isfinite(solution.effects).sum()
    statistic = ((observed - expected)[kept] ** 2 / expected[kept]).sum()
    return float(chdtrc(freedom, statistic)) if freedom > 0 else 1.0


def _last_pool(expected: np.ndarray) -> int:
    """The most lists from which on enough items are expected."""
    return max(int((expected[::-1].cumsum() >= _LEAST_EXPECTED).sum()) - 1, 0)
