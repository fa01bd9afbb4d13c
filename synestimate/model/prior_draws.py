"""Draws from either prior, and its density."""

import numpy as np
from scipy import stats
from scipy.special import expit, gammaln

from synestimate._base.arrays import Floats
from synestimate.model import dirichlet
from synestimate.model.base import Model
from synestimate.model.priors import LogitPrior, Prior, is_proper, log_constant

Named = dict[str, Floats]


def draw_prior(
    model: Model, prior: Prior | LogitPrior, draws: int, rng: np.random.Generator
) -> Named:
    """(draws, ...) of each parameter."""
    if isinstance(prior, Prior):
        logs = dirichlet.draw_log(model, prior.concentrations(model), draws, rng)
        return model.by_name(np.exp(logs))
    classes, lists = model.term_classes, model.sources
    shapes = {"list_effect": [lists], "class_effect": [classes], "interaction": [classes, lists]}
    named = {
        name: each.rvs((draws, *shapes.get(name, ())), rng)
        for name, each in _effects(prior).items()
    }
    logits = (named["class_spread"][:, None] * named["class_effect"])[..., None]
    logits = logits + named["interaction_spread"][:, None, None] * named["interaction"]
    named["listing"] = expit(named["list_effect"][:, None] + logits)[:, None]
    if classes > 1:
        named["term_share"] = rng.dirichlet(np.full(classes, prior.term_share), (draws, 1))
    return named


def log_prior(model: Model, prior: Prior | LogitPrior, named: Named, total: Floats) -> Named:
    """The log density of (chains, draws) of each parameter with a prior, and of N as `total`."""
    dirichlets = prior if isinstance(prior, Prior) else Prior(term_share=prior.term_share)
    base = dirichlets.concentrations(model)
    normalisers = dirichlet.log_normaliser(model, base) / model.simplex_sizes
    cells = model.split((base - 1) * model.flat_logs(named) - normalisers[model.simplex_of])
    parts = cells._asdict() | {"gamma": cells.stopping}
    if isinstance(prior, LogitPrior):
        del parts["listing"]
        parts |= {name: each.logpdf(named[name]) for name, each in _effects(prior).items()}
    densities = {
        name: part.reshape(*total.shape, -1).sum(-1)
        for name, part in parts.items()
        if name in named
    }
    shape, rate = prior.total
    kernel = gammaln(total + shape) - gammaln(total + 1) + total * np.log(rate)
    whole = log_constant(prior.total, total) if is_proper(prior.total) else kernel
    return densities | {"total": whole}


def _effects(prior: LogitPrior) -> dict[str, stats.rv_continuous]:
    return {
        "list_effect": stats.norm(*prior.list_effect),
        "class_spread": stats.halfnorm(scale=prior.class_spread),
        "interaction_spread": stats.halfnorm(scale=prior.interaction_spread),
        "class_effect": stats.norm(),
        "interaction": stats.norm(),
    }
