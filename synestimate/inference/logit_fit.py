"""Fitting a table without concepts: NUTS under the hierarchical logit prior."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit, log_expit, logit

from synestimate._base.notices import Notice
from synestimate._base.workers import one_thread
from synestimate.inference import diagnostics
from synestimate.inference.cautions import nuts_cautions
from synestimate.inference.logit_chains import Target, begin, extend
from synestimate.inference.logit_density import unpack
from synestimate.inference.nuts import Plan, Settings, sample
from synestimate.inference.relabel import relabel
from synestimate.inference.result import Fit
from synestimate.model.logit import LogitPrior, draw_list_effects
from synestimate.model.parameters import by_name
from synestimate.model.structure import Cells, Floats

# With jumps, the anchors must be found, and the total has a long tail that takes more draws.
_WARMUP, _WARMUP_WITH_JUMPS = 300, 500
_LEAST_WORK, _LEAST_WORK_WITH_JUMPS = 2e9, 1.5e10
_MOST_WORK = 6e10
# Standard deviations between the lists' mean logit and the prior's.
_CONFLICT = 3.5


def sample_logit(fit: Fit, settings: Settings, effort: float = 1.0) -> Fit:
    """`fit` with new draws; only its table, size, prior and level are read."""
    assert isinstance(fit.prior, LogitPrior)
    target = Target(fit.table, fit.structure, fit.prior)
    *rngs, finishing = np.random.default_rng(settings.seed).spawn(settings.chains + 1)
    warmup = settings.warmup or (_WARMUP_WITH_JUMPS if target.jumps else _WARMUP)
    plan = Plan(
        begin=partial(begin, target),
        starts=[(warmup, rng) for rng in rngs],
        extend=partial(extend, target),
        work=lambda stats: stats["n_steps"].sum() * target.step_cost,
        step_cost=target.step_cost,
        least_work=effort * (_LEAST_WORK_WITH_JUMPS if target.jumps else _LEAST_WORK),
        most_work=effort * _MOST_WORK,
    )
    with one_thread():
        settings.report(f"NUTS: warming up {settings.chains} chains")
        stats, totals, modes = sample(fit, plan, settings)
        samples = _parameters(target, stats.pop("point"), stats["lp"], finishing)
        checked = diagnostics.diagnostics_table(totals, samples)
    sampled = replace(
        fit, totals=totals, samples=samples, sample_stats=stats, diagnostics=checked, modes=modes
    )
    cautions = [*nuts_cautions(sampled), *_cautions(target, float(np.median(totals["items"])))]
    return replace(sampled, warnings=[*fit.data.warnings, *cautions])


def _cautions(target: Target, estimate: float) -> list[Notice]:
    table, prior, size, cautions = target.table, target.prior, target.structure, []
    if target.items < table.seen:
        cautions.append(
            Notice(
                "items_scaled_down",
                f"So that the chains can mix, the classes were fitted as if {target.items:,} items "
                "had been seen, in the same proportions. The interval may be wider than it need "
                "be.",
            )
        )
    typical = logit((table.counts @ table.design[:-1, 1:] + 0.5) / (estimate + 1)).mean()
    mean, spread = prior.list_effect
    allowed = np.sqrt(spread**2 / size.sources + prior.class_spread**2 / size.term_classes)
    if size.term_classes > 1 and abs(typical - mean) > _CONFLICT * allowed:
        cautions.append(
            Notice(
                "prior_conflict",
                f"A typical list finds {expit(typical):.1%} of the items, and the prior expects "
                f"{expit(mean):.1%}. The model can explain so large a gap only by classes that "
                "differ widely, which raises the total. Compare it with the prior "
                f"list_effect=({typical:.0f}, {spread:g}).",
            )
        )
    return cautions


def _parameters(
    target: Target, points: Floats, lp: Floats, rng: np.random.Generator
) -> dict[str, Floats]:
    """(chains, draws, ...) of each parameter, with classes matched."""
    structure, at = target.structure, unpack(target.posterior, points.reshape(lp.size, -1))
    listing = log_expit(np.stack([at.logits, -at.logits], axis=-1))
    logs = structure.join(
        Cells(np.zeros((lp.size, 1)), at.log_share[:, None], listing[:, None], np.zeros((0, 2)))
    )
    logs = relabel(structure, logs, np.exp(logs[lp.argmax()]))
    sigma, tau = at.spreads.T
    named = by_name(structure, np.exp(logs)) | {
        "list_effect": draw_list_effects(target.prior, at.logits, sigma, tau, rng),
        "class_spread": sigma,
        "interaction_spread": tau,
    }
    return {name: values.reshape(*lp.shape, *values.shape[1:]) for name, values in named.items()}
