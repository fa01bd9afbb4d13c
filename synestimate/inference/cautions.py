"""The warnings that a fit carries."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from synestimate._base.limits import MAX_PARAMETERS
from synestimate._base.notices import Notice
from synestimate.inference.pooling import Member
from synestimate.inference.problem import Problem
from synestimate.inference.search import Search
from synestimate.model.priors import Prior
from synestimate.model.structure import Structure
from synestimate.model.table import Table
from synestimate.model.totals import Totals, main_total

if TYPE_CHECKING:
    from synestimate.inference.result import Fit

_FEW_OVERLAPS = 20
_MOSTLY_UNSEEN = 0.8
_NOTABLE_WEIGHT = 0.02
_NOTABLE_RATIO = 1.25
_UNMIXED_R_HAT = 1.05
_DIVERGENT_SHARE = 0.005
TARGET_ESS = 400


def table_cautions(table: Table, classes: int, estimate: float) -> list[Notice]:
    """What holds however the model, of so many term classes, was fitted."""
    noun, cautions = main_total(table), []
    overlaps = int(table.pattern_counts @ (table.design[:-1, 1:].sum(axis=1) > 1))
    if overlaps < _FEW_OVERLAPS:
        cautions.append(
            Notice(
                "few_overlaps",
                f"The sources share only {overlaps} of the {noun}, so the answer rests largely on "
                "the prior.",
            )
        )
    if table.design.shape[1] == 3:
        cautions.append(
            Notice(
                "two_sources",
                "With two sources there is no way to check that they are independent. If both "
                "favour the same entries, the totals are too low.",
            )
        )
    # The condition is proved for one level of classes, and grouping by concept adds information.
    if not table.has_concepts and 2 * classes > (lists := table.design.shape[1] - 1):
        most = lists // 2
        cautions.append(
            Notice(
                "classes_unidentified",
                f"{lists} lists can identify at most {most} class{'es' * (most > 1)}, and the "
                f"model has {classes}, so the total depends on the prior however many items are "
                f"seen. Compare it with term_classes={most}.",
            )
        )
    if (unseen := 1 - table.seen_pairs / estimate) > _MOSTLY_UNSEEN:
        cautions.append(
            Notice(
                "mostly_unseen",
                f"An estimated {unseen:.0%} of the {noun} are unseen. So long an extrapolation "
                "depends on the model's assumptions more than its interval shows.",
            )
        )
    return cautions


def variational_cautions(
    problem: Problem, found: Search, pool: list[Member], solutions: pd.DataFrame, totals: Totals
) -> list[Notice]:
    estimate = float(np.median(totals[main_total(problem.table)]))
    structure = pool[0].solution.structure
    cautions = table_cautions(problem.table, structure.term_classes, estimate)
    cautions += _unused_prior_caution(problem.prior, structure)
    notable = solutions[solutions.weight > _NOTABLE_WEIGHT]
    if not all(pool[index].solution.converged for index in (0, *notable.index)):
        cautions.append(
            Notice(
                "ascent_unconverged",
                "The fit did not converge within its limit on sweeps; raise `effort`.",
            )
        )
    if found.cut_short:
        cautions.append(
            Notice(
                "search_cut_short",
                "The search stopped at its limit on work (see `effort`) or on parameters "
                f"({MAX_PARAMETERS:,}), so a larger model may fit better and give other totals.",
            )
        )
    low, high = notable.estimate[~notable.relaxed].agg(["min", "max"])
    if high > _NOTABLE_RATIO * low:
        cautions.append(
            Notice(
                "solutions_disagree",
                f"Solutions that fit about equally well put the {main_total(problem.table)} "
                f"anywhere from {low:,.0f} to {high:,.0f}. The default interval weighs them all.",
            )
        )
    if np.average([not member.doubt.is_small for member in pool], weights=solutions.weight) > 0.25:
        cautions.append(
            Notice(
                "curvature_doubtful",
                "The posterior has flat or skewed directions, so its curvature is not to be "
                "trusted and the intervals are rough. Check them with NUTS.",
            )
        )
    return cautions


def _unused_prior_caution(prior: Prior, structure: Structure) -> list[Notice]:
    absent = [] if structure.two_stage else ["coverage"]
    absent += [] if structure.has_concepts else ["concept_share", "gamma"]
    return [
        Notice(
            "prior_unused",
            f"This model has no {name}, so the prior that was given for it has no effect.",
        )
        for name in absent
        if getattr(prior, name) != getattr(Prior(), name)
    ]


def size_prior_caution(shared: float, per_class: float) -> list[Notice]:
    if abs(per_class / shared - 1) <= _NOTABLE_RATIO - 1:
        return []
    return [
        Notice(
            "size_prior_matters",
            "If classes of concepts may differ in how many terms they have (a γ per class), the "
            f"pairs come to about {float(f'{per_class:.2g}'):,.0f} instead of {shared:,.0f}, so "
            "see `assess` before you quote either.",
        )
    ]


def have_mixed(modes: pd.DataFrame) -> bool:
    return bool(modes.ess.min() >= TARGET_ESS and modes.r_hat.max() <= _UNMIXED_R_HAT)


def nuts_cautions(fit: "Fit") -> list[Notice]:
    assert fit.modes is not None
    assert fit.diagnostics is not None
    noun = main_total(fit.table)
    estimate = float(np.quantile(fit.totals[noun], 0.5, method="inverted_cdf"))
    cautions = table_cautions(fit.table, fit.term_classes, estimate)
    if fit.pool:
        cautions += _unused_prior_caution(fit.beta_prior, fit.structure)
    if fit.per_class:
        cautions += size_prior_caution(estimate, fit.per_class["pairs"])
    if len(fit.modes) > 1:
        listed = "; ".join(
            f"{mode.estimate:,.0f} ({mode.lower:,.0f} to {mode.upper:,.0f})"
            for mode in fit.modes.itertuples()
        )
        cautions.append(
            Notice(
                "multimodal",
                f"The posterior is multimodal: the chains disagree, and put the {noun} at "
                f"{listed}. The summary pools the chains equally, whatever each mode's real "
                "weight, so report the modes.",
            )
        )
    if not have_mixed(fit.modes):
        cautions.append(
            Notice(
                "chains_unconverged",
                f"The chains have not converged well enough: the {noun} have R-hat "
                f"{fit.modes.r_hat.max():.2f} and an effective sample size of "
                f"{fit.modes.ess.min():,.0f}. Set `draws` in `Fit.nuts` for a longer run.",
            )
        )
    elif len(fit.modes) == 1 and (worst := fit.diagnostics.r_hat.max()) > _UNMIXED_R_HAT:
        cautions.append(
            Notice(
                "classes_unmixed",
                f"The chains agree on the {noun} but not on every class (R-hat up to {worst:.2f}), "
                "so do not read much into the class profiles.",
            )
        )
    diverging = fit.sample_stats["diverging"]
    if diverging.mean() > _DIVERGENT_SHARE:
        cautions.append(
            Notice(
                "divergences",
                f"{diverging.sum():,} of {diverging.size:,} transitions diverged, so the sampler "
                "may have missed part of the posterior.",
            )
        )
    if fit.pool and _weight_of_other_sizes(fit) > 0.25:
        cautions.append(
            Notice(
                "size_held_fixed",
                "NUTS holds the numbers of classes fixed, though other sizes fit about as well. "
                "The variational interval allows for them, and this one does not.",
            )
        )
    return cautions


def _weight_of_other_sizes(fit: "Fit") -> float:
    others = fit.solutions[
        (fit.solutions.concept_classes != fit.concept_classes)
        | (fit.solutions.term_classes != fit.term_classes)
    ]
    return others.weight[~others.relaxed].sum()
