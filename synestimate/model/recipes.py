"""Ways to draw parameters for a simulation."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from synestimate._base.errors import InputError
from synestimate.model.parameters import Parameters
from synestimate.model.structure import Floats

Shape = tuple[int, int, int]


def draw_parameters(
    rates: str,
    shape: Shape,
    unseen: tuple[float, float],
    rng: np.random.Generator,
    model: str = "mixture",
) -> Parameters:
    """Parameters for (H, L, T), with an unseen share drawn evenly from the range `unseen`.

    γ is uniform on (0.15, 0.5). The logits of p follow a recipe, and are then all moved alike
    until that share goes unseen:

    - "independent": every p uniform, as under the default prior. Shares are Dirichlet(4).
    - "layered": normal effects of the source (SD 0.5), of each kind of class (0.7) and of their
      meeting (0.7). Some classes are then faint in every source, which is the hard case.
    - "separated": each class favours its own third of the sources by 3 logits, and shares are
      Dirichlet(20).

    In the two-stage model the recipe gives the logits of c as well, which start one higher.
    """
    if model not in ("mixture", "two_stage"):
        raise InputError(f"model must be 'mixture' or 'two_stage', not {model!r}.")
    if rates not in _RECIPES:
        raise InputError(f"rates must be one of {', '.join(_RECIPES)}, not {rates!r}.")
    if shape[2] < 2 or min(shape) < 1 or not 0 < unseen[0] <= unseen[1] < 1:
        raise InputError(
            "A simulation needs two sources or more, at least one class of each kind, "
            "and an unseen range inside (0, 1)."
        )
    recipe, evenness = _RECIPES[rates]
    parameters = Parameters(
        concept_share=rng.dirichlet(np.full(shape[0], evenness)),
        term_share=rng.dirichlet(np.full(shape[1], evenness), shape[0]),
        listing=expit(recipe(shape, rng)),
        gamma=rng.uniform(0.15, 0.5, 1),
    )
    share = rng.uniform(*unseen)
    if model == "two_stage":
        coverage = expit(1 + recipe((shape[0], 1, shape[2]), rng)[:, 0])
        parameters = replace(parameters, listing=parameters.listing[0], coverage=coverage)

    def moved(level: float) -> Parameters:
        listing, coverage = (
            None if chance is None else expit(logit(chance) + level)
            for chance in (parameters.listing, parameters.coverage)
        )
        assert listing is not None
        return replace(parameters, listing=listing, coverage=coverage)

    return moved(brentq(lambda level: moved(level).unseen_share - share, -40, 40))


def _independent(shape: Shape, rng: np.random.Generator) -> Floats:
    return rng.logistic(size=shape)


def _layered(shape: Shape, rng: np.random.Generator) -> Floats:
    levels = rng.normal(0, 0.7, (shape[0], 1, 1)) + rng.normal(0, 0.7, (*shape[:2], 1))
    return levels + rng.normal(0, 0.5, shape[2]) + rng.normal(0, 0.7, shape)


def _separated(shape: Shape, rng: np.random.Generator) -> Floats:
    favoured = np.arange(shape[2]) < shape[2] / 3
    options = rng.permuted(np.tile(favoured, (500, 1)), axis=1)
    chosen = [options[0]]
    while len(chosen) < shape[0] * shape[1]:
        nearest = (options[:, None] != np.array(chosen)).sum(axis=-1).min(axis=1)
        chosen.append(options[nearest.argmax()])
    return 3.0 * rng.permutation(np.array(chosen)).reshape(shape)


_RECIPES = {
    "independent": (_independent, 4),
    "layered": (_layered, 4),
    "separated": (_separated, 20),
}
