"""Each distribution's sampler against its density, over the whole of a small support."""

from itertools import product

import enumeration
import jax
import numpy as np
import pytest
from scipy import stats
from tables import jit_once

import synestimate as se
from synestimate.model.layout import Cells
from synestimate.redundancy.numpyro_model import MentionOutcomes

pytestmark = pytest.mark.usefixtures("float64")
DRAWS = 40_000
SHARES, TERMS = [0.7, 0.3], [[0.6, 0.4], [0.2, 0.8]]
LISTING = [[[0.5, 0.1], [0.2, 0.6]], [[0.7, 0.6], [0.05, 0.1]]]


def patterns(sources):
    return np.array(list(product([0, 1], repeat=sources)))


def concept_values(max_terms):
    filled = (product(patterns(2)[1:], repeat=size) for size in range(1, max_terms + 1))
    return np.array(
        [np.pad(rows, ((0, max_terms - len(rows)), (0, 0))) for each in filled for rows in each]
    )


CASES = {
    "items": lambda: (
        se.ItemListings([0.6, 0.4], [[0.5, 0.1, 0.2], [0.1, 0.3, 0.9]]),
        patterns(3)[1:],
    ),
    "concepts": lambda: (se.ConceptListings(SHARES, TERMS, LISTING, 0.4, 3), concept_values(3)),
    "per_class": lambda: (
        se.ConceptListings(SHARES, TERMS, LISTING, [0.3, 0.8], 3),
        concept_values(3),
    ),
    "two_stage": lambda: (
        se.ConceptListings(SHARES, TERMS, LISTING[0], 0.4, 3, [[0.9, 0.4], [0.3, 0.7]]),
        concept_values(3),
    ),
    "seen": lambda: (se.SeenCount(0.4, (3, 0.7)), np.arange(80)),
    "mentions": lambda: (MentionOutcomes([0.2, 0.5, 0.5], 1.5, 0.6), patterns(3)),
}


@pytest.mark.parametrize("name", CASES)
def test_the_sampler_agrees_with_the_density(name):
    distribution, support = CASES[name]()
    chances = np.exp(jit_once(distribution.log_prob)(support))
    assert chances.sum() == pytest.approx(1)
    drawn = np.asarray(jit_once(lambda key: distribution.sample(key, (DRAWS,)))(jax.random.key(0)))
    assert distribution.support(drawn).all()
    counts = np.array([(drawn == value).reshape(DRAWS, -1).all(axis=1).sum() for value in support])
    assert counts.sum() == DRAWS
    common = chances * DRAWS > 20
    observed, expected = (
        np.append(x[common], x[~common].sum() + 1) for x in (counts, chances * DRAWS)
    )
    assert stats.chisquare(observed, expected).pvalue > 1e-3


@pytest.mark.parametrize("name", ["items", "per_class", "two_stage", "mentions"])
def test_a_known_table_is_compressed_to_the_same_density(name):
    distribution, support = CASES[name]()
    table = support[~support[:, -1].any(axis=1)] if support.ndim == 3 else support
    table = np.concatenate([table, table[::2]])
    whole = jit_once(distribution.log_prob)(table)
    np.testing.assert_allclose(jit_once(lambda: distribution.log_prob(table))(), whole, rtol=1e-10)


def test_a_concepts_density_is_the_enumerated_one():
    distribution, support = CASES["per_class"]()
    both = (np.stack([x, 1 - x], -1) for x in (np.array(LISTING), np.array([0.3, 0.8])))
    cells = Cells(SHARES, TERMS, *both, None)
    seen = 1 - enumeration.weights_by_size(cells, []).sum()
    assert distribution.seen_chance == pytest.approx(seen)
    exact = [enumeration.weights_by_size(cells, x[x.any(axis=1)]).sum() for x in support[:12]]
    found = jit_once(distribution.log_prob)(support[:12])
    np.testing.assert_allclose(np.exp(found), np.array(exact) / seen)


def test_the_seen_count_is_a_binomial_summed_over_the_prior():
    totals = np.arange(500)
    exact = stats.nbinom.pmf(totals, 3, 0.3) @ stats.binom.pmf(7, totals, 0.4)
    assert np.exp(se.SeenCount(0.4, (3, 0.7)).log_prob(7)) == pytest.approx(exact)


def test_what_cannot_be_done_is_refused_by_name():
    with pytest.raises(se.InputError, match="proper prior on N"):
        se.SeenCount(0.4).sample(jax.random.key(0))
    with pytest.raises(se.InputError, match="shapes must be"):
        se.ConceptListings(SHARES, TERMS, LISTING[0], 0.4, 3)
    with pytest.raises(se.InputError, match="max_terms"):
        CASES["concepts"]()[0].log_prob(concept_values(2))
    with jax.enable_x64(False), pytest.raises(RuntimeError, match="enable_x64"):
        se.SeenCount(0.4)
