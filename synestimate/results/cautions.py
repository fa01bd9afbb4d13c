"""The warnings that a fit carries."""

import numpy as np

from synestimate._base.notices import Notice
from synestimate.answer.cautions import cautions_of_answer
from synestimate.mcmc.samples import UNMIXED_R_HAT, Samples
from synestimate.model.priors import Prior
from synestimate.model.table import Table
from synestimate.results.estimate import Estimate
from synestimate.results.prior_influence import cautions_of_prior

_FEW_OVERLAPS = 20
_MOSTLY_UNSEEN = 0.8
_DIVERGENT_SHARE = 0.005


def cautions_of(fit: Estimate, of_engine: list[Notice]) -> list[Notice]:
    """All of a fit's warnings, with those that its engine gave."""
    draws = fit.totals[fit.table.main_total]
    estimate = float(np.quantile(draws, 0.5, method="inverted_cdf"))
    general = [*fit.data.warnings, *_of_table(fit.table, estimate), *_of_prior(fit)]
    general += cautions_of_prior(fit)
    of_chains = _of_chains(fit, fit.sampled) if fit.sampled else []
    of_answer = cautions_of_answer(fit.shortfall, fit.data) if fit.shortfall else []
    return [*general, *of_chains, *of_engine, *of_answer]


def _of_prior(fit: Estimate) -> list[Notice]:
    shapes = fit.likelihood.shapes
    absent = ["coverage"] * (0 in shapes.coverage) + ["concept_share", "gamma"] * (
        0 in shapes.stopping
    )
    return [
        Notice(
            "prior_unused",
            f"This model has no {name}, so the prior that was given for it has no effect.",
        )
        for name in absent
        if isinstance(fit.prior, Prior) and getattr(fit.prior, name) != getattr(Prior(), name)
    ]


def _of_table(table: Table, estimate: float) -> list[Notice]:
    noun, cautions = table.main_total, []
    overlaps = int(table.pattern_counts @ (table.design[:-1, 1:].sum(axis=1) > 1))
    if overlaps < _FEW_OVERLAPS:
        cautions.append(
            Notice(
                "few_overlaps",
                f"The sources share only {overlaps} of the {noun}, so the model's estimate "
                "rests largely on the prior.",
            )
        )
    if table.sources == 2:
        cautions.append(
            Notice(
                "two_sources",
                "With two sources there is no way to check that they are independent. If both "
                "favour the same entries, the totals are too low.",
            )
        )
    # With concepts, the calibrated range allows for this.
    if noun == "items" and (unseen := 1 - table.seen_pairs / estimate) > _MOSTLY_UNSEEN:
        cautions.append(
            Notice(
                "mostly_unseen",
                f"An estimated {unseen:.0%} of the {noun} are unseen. So long an extrapolation "
                "depends on the model's assumptions more than its interval shows.",
            )
        )
    return cautions


def _of_chains(fit: Estimate, sampled: Samples) -> list[Notice]:
    noun, cautions = fit.table.main_total, []
    if len(sampled.modes) > 1:
        listed = "; ".join(
            f"{mode.estimate:,.0f} ({mode.lower:,.0f} to {mode.upper:,.0f})"
            for mode in sampled.modes.itertuples()
        )
        cautions.append(
            Notice(
                "multimodal",
                f"The posterior is multimodal: the chains disagree, and put the {noun} at "
                f"{listed}. The summary pools the chains equally, whatever each mode's real "
                "weight, so report the modes.",
            )
        )
    if not sampled.mixed:
        cautions.append(
            Notice(
                "chains_unconverged",
                f"The chains have not converged well enough: the {noun} have R-hat "
                f"{sampled.modes.r_hat.max():.2f} and an effective sample size of "
                f"{sampled.modes.ess.min():,.0f}. For a longer run, set `draws` in `Fit.nuts` or "
                "`fit_strata`.",
            )
        )
    elif len(sampled.modes) == 1 and (worst := sampled.diagnostics.r_hat.max()) > UNMIXED_R_HAT:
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
    if fit.variational and _weight_of_other_sizes(fit) > 0.25:
        cautions.append(
            Notice(
                "size_held_fixed",
                "NUTS holds the numbers of classes fixed, though other sizes fit about as well. "
                "The variational interval allows for them, and this one does not.",
            )
        )
    return cautions


def _weight_of_other_sizes(fit: Estimate) -> float:
    others = fit.solutions[
        (fit.solutions.concept_classes != fit.concept_classes)
        | (fit.solutions.term_classes != fit.term_classes)
    ]
    return others.weight[~others.relaxed].sum()
