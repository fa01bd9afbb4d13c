import numpy as np
import pytest
from scipy import stats
from scipy.special import betaln, gammaln, logsumexp

import synestimate as se

SIZED = {"concept_classes": 2, "term_classes": 2, "effort": 0.2, "draws": 200}


@pytest.fixture(scope="module")
def table():
    return se.simulate(2000, seed=1)


def around(mean):
    return {"total": (100, mean / (mean + 100))}


def test_the_elbo_prefers_the_true_prior(table):
    fits = {mean: se.fit(table.data, prior=around(mean), **SIZED) for mean in (20_000, 200, 2000)}
    compared = se.compare(fits)
    assert compared.index[0] == 2000
    assert compared.elbo_gap[20_000] > 20
    assert compared.elbo[200] == fits[200].elbo == fits[200].selection.elbo.max()


@pytest.mark.parametrize("total", [(5, 0.8), (100, 0.2), (2, 0.99)])
def test_the_elbo_is_just_below_the_enumerated_evidence(total):
    patterns, counts = np.array([[1, 0, 0], [0, 1, 1], [1, 1, 0], [1, 1, 1]]), [3, 4, 2, 9]
    seen, hits = sum(counts), counts @ patterns
    sizes = np.arange(seen, 5000)
    ways = gammaln(sizes + 1) - gammaln(sizes - seen + 1) - gammaln(seen + 1)
    listed = betaln(hits + 1, sizes[:, None] - hits + 1).sum(axis=1)
    evidence = logsumexp(stats.nbinom.logpmf(sizes, total[0], 1 - total[1]) + ways + listed)
    options = {"counts": counts, "term_classes": 1, "method": "variational"}
    assert evidence - 0.5 < se.fit(patterns, prior={"total": total}, **options).elbo < evidence


def test_what_cannot_be_compared_is_refused():
    small, quick = se.simulate(100, sources=3, seed=1), SIZED | {"concept_classes": 1}
    plain = se.fit(small.table, **quick)
    both = se.compare([plain, se.fit(small.table.iloc[::-1, ::-1], level=0.5, **quick)])
    assert both.upper[0] == both.upper[1]
    others = {
        "different tables": se.fit(small.table[1:], **quick),
        "priors on N differ": se.fit(small.table, prior=around(100), **quick),
        "a source named": se.fit(small.listed, small.concepts, **quick),
        "no ELBO": se.fit(small.listed, term_classes=2, draws=200),
    }
    for reason, other in others.items():
        with pytest.raises(se.InputError, match=reason):
            se.compare([plain, other])


def test_ranges_give_the_whole_surface(simulation):
    fit = se.fit(simulation.data, concept_classes=range(1, 4), term_classes=[1, 2], effort=0.2)
    surface = fit.selection.set_index(["concept_classes", "term_classes"]).elbo
    assert set(surface.index) == {(h, terms) for h in (1, 2, 3) for terms in (1, 2)}
    assert surface.idxmax() == fit.likelihood.size == (2, 2)
    single = se.fit(simulation.data, concept_classes=1, term_classes=1)
    assert surface[1, 1] == pytest.approx(single.elbo, abs=0.1)


def test_the_surface_has_only_the_sizes_asked_for(simulation):
    fit = se.fit(simulation.data, concept_classes=[2, 3], term_classes=1, effort=0.1, draws=200)
    assert fit.selection.concept_classes.tolist() == [2, 3]
