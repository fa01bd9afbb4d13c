"""The totals, drawn exactly given the weights."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from synestimate.model import two_stage
from synestimate.model.kernels import AnyExpectation, Classes
from synestimate.model.likelihood import Array, concept_scores, term_mixture
from synestimate.model.priors import Prior
from synestimate.model.structure import Floats, Structure
from synestimate.model.table import Table

Totals = dict[str, Floats]

# NumPy's Poisson sampler stops near 2^63; long before that, its noise is below a float's.
_LARGEST_RATE = 1e17


class Rates(NamedTuple):
    """All that the totals depend on, as (draws, H) arrays.

    Attributes:
        unseen: the expected unseen concepts, or items.
        odds: x_h / (1 − x_h).
        exposure: the seen concepts of the class, plus their seen terms.
    """

    unseen: Floats
    odds: Floats
    exposure: Floats


def observed_totals(table: Table) -> dict[str, int]:
    if not table.has_concepts:
        return {"items": table.seen}
    concepts, pairs = table.seen, table.seen_pairs
    return {"concepts": concepts, "pairs": pairs, "synonyms": pairs - concepts}


def expected_totals(table: Table, expected: AnyExpectation) -> dict[str, Array]:
    unseen, terms = expected.unseen_concepts.sum(), expected.unseen_terms.sum()
    extra = {"items": unseen, "concepts": unseen, "pairs": terms, "synonyms": terms - unseen}
    return {name: seen + extra[name] for name, seen in observed_totals(table).items()}


def draw_rates(table: Table, natural: Floats, prior: Prior, rng: np.random.Generator) -> Rates:
    """Rates for (draws, H, width) weights, with a class drawn for every seen concept."""
    missed = natural[..., 1 :: table.design.shape[1]]
    log_missed = np.logaddexp.reduce(missed, axis=-1)
    odds = table.has_concepts / np.expm1(-log_missed)
    chance = np.exp(natural[..., 0]) * odds if table.has_concepts else np.exp(log_missed)
    chance *= prior.total[1]
    unseen = (table.seen + prior.total[0]) * chance / (1 - chance.sum(axis=1, keepdims=True))
    if table.multisets is None or natural.shape[1] == 1:
        return Rates(unseen, odds, np.full(odds.shape, float(table.seen + table.seen_pairs)))
    return Rates(unseen, odds, np.array([draw_classes(table, w, rng).sum(axis=1) for w in natural]))


def draw_given(
    table: Table, structure: Structure, natural: Floats, prior: Prior, rng: np.random.Generator
) -> Totals:
    """An exact draw of the totals for each of a batch of natural weights, under either model."""
    if not structure.two_stage:
        return draw_totals(table, draw_rates(table, natural, prior, rng), prior, rng)
    rates = (_two_stage_rates(table, structure, weights, prior, rng) for weights in natural)
    drawn = [draw_totals(table, one, prior, rng) for one in rates]
    return {name: np.concatenate([one[name] for one in drawn]) for name in drawn[0]}


def _two_stage_rates(
    table: Table, structure: Structure, natural: Floats, prior: Prior, rng: np.random.Generator
) -> Rates:
    chance = prior.total[1] * two_stage.weigh(table.coverage, structure, natural).unseen_chance
    unseen = (table.seen + prior.total[0]) * chance.ravel() / (1 - chance.sum())
    classes = Classes(table, structure, natural)
    multisets = np.arange(len(table.counts)).repeat(table.counts)
    sizes = table.coverage.exposure[multisets]
    exposure = np.bincount(classes.draw(multisets, rng), sizes, len(unseen))
    return Rates(unseen[None], classes.odds[None], exposure[None].astype(float))


def draw_classes(table: Table, natural: Floats, rng: np.random.Generator) -> Floats:
    """(H, P + 1) as `Expectation.seen`, with a class drawn for every seen concept."""
    assert table.multisets is not None
    membership = table.memberships(concept_scores(natural, term_mixture(table.design, natural)))
    # Most multisets have one concept, for which a multinomial draw would be slow.
    single, drawn = table.counts == 1, np.zeros(membership.shape)
    below = membership[single, :-1].cumsum(axis=1) < rng.random((single.sum(), 1))
    drawn[single, below.sum(axis=1)] = 1
    drawn[~single] = rng.multinomial(table.counts[~single], membership[~single])
    return (table.multisets.T @ drawn).T


def draw_totals(table: Table, rates: Rates, prior: Prior, rng: np.random.Generator) -> Totals:
    """One draw of each total, and of φ, for each row of `rates`."""
    size = table.seen + prior.total[0]
    unseen = _poisson(rates.unseen * rng.gamma(size, 1 / size, (len(rates.unseen), 1)), rng)
    if not table.has_concepts:
        return {"items": table.seen + unseen.sum(axis=1)}
    concepts = table.seen + unseen.sum(axis=1)
    phi = (unseen + _poisson(rng.gamma(unseen) * rates.odds, rng)).sum(axis=1)
    of_seen = _poisson(rng.gamma(rates.exposure) * rates.odds, rng).sum(axis=1)
    pairs = table.seen_pairs + phi + of_seen
    return {"concepts": concepts, "pairs": pairs, "synonyms": pairs - concepts, "phi": phi}


def size_moments(structure: Structure, weights: Floats) -> Totals:
    """The mean and variance of a concept's number of terms, for each draw of log weights."""
    if not structure.has_concepts:
        return {}
    cells = structure.split(weights)
    shares, synonyms = softmax(cells.concept_share, -1), np.exp(np.diff(cells.stopping)[..., 0])
    mean = (shares * synonyms).sum(axis=-1)
    variance = (shares * synonyms * (1 + 2 * synonyms)).sum(axis=-1) - mean**2
    return {"size_mean": 1 + mean, "size_variance": variance}


def extrapolate(concepts: int, mean: Floats, variance: Floats, rng: np.random.Generator) -> Floats:
    """The pairs that so many concepts have.

    With one γ this is eq. 13; with several, the negative binomial of the same two moments.
    """
    synonyms = np.maximum(mean - 1, 1e-300)
    scale = np.maximum(variance / synonyms - 1, 1e-12)
    return concepts + _poisson(rng.gamma(concepts * synonyms / scale, scale), rng)


def _poisson(rate: Floats, rng: np.random.Generator) -> Floats:
    return np.where(rate < _LARGEST_RATE, rng.poisson(np.minimum(rate, _LARGEST_RATE)), rate)


def main_total(table: Table) -> str:
    """The total by which solutions and chains are compared."""
    return "pairs" if table.has_concepts else "items"
