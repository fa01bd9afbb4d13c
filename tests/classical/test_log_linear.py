"""The numerics of log-linear models, against closed forms, optimisers and linear programming."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog, minimize
from scipy.special import gammaln, log_softmax, ndtri
from scipy.stats import poisson

from synestimate.classical.log_linear.cells import Counts
from synestimate.classical.log_linear.intervals import bootstrap_limits, profile_limits
from synestimate.classical.log_linear.notation import Lists, read_curves
from synestimate.classical.log_linear.search import Plan, all_models, neighbours
from synestimate.classical.log_linear.solving import solve
from synestimate.classical.log_linear.structure import DARROCH, Structure, hierarchies


def patterns(lists):
    return np.arange(1 << lists)[:, None] >> np.arange(lists) & 1 > 0


def table_of(counts):
    counts = np.array(counts, float)
    return Counts(patterns(len(counts).bit_length())[1:][counts > 0], counts[counts > 0])


def numbered(lists):
    return Lists(tuple("ABCDEFGHIJKL"[:lists]), tuple(range(1, lists + 1)))


def fit(table, model):
    return solve(table, numbered(table.lists).read(model, (None,)))[0]


def design_of(lists, model):
    terms = [0, *(1 << k for k in range(lists)), *model.interactions]
    return np.array([[cell & term == term for term in terms] for cell in range(1 << lists)], float)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(7, 11), st.integers(0, 99), st.booleans())
def test_cross_products_on_a_grid_are_the_plain_ones(lists, seed, curved):
    rng, cells = np.random.default_rng(seed), table_of(np.ones(2**lists - 1)).cells(False)
    columns = [0, *rng.integers(1, 2**lists, 9).tolist(), *[DARROCH] * curved]
    for design in (cells.design(columns), cells.with_unseen(1).design(columns)):
        values, weights = design.values, rng.random((2, len(design.values)))
        plain = np.einsum("ci,cj,rc->rij", values, values, weights)
        np.testing.assert_allclose(design.products(weights), plain)


def test_the_numbers_of_hierarchical_models_are_the_known_ones():
    assert [len(set(hierarchies(t, t - 1))) for t in (2, 3, 4, 5)] == [1, 8, 113, 6893]


@pytest.mark.parametrize("scale", [1, 10**6, 10**12])
def test_three_lists_have_their_closed_forms(scale):
    a, b, ab, c, ac, bc, abc = counts = scale * np.array([69.0, 55, 21, 63, 17, 18, 28])
    expected = {
        "[12,3]": c * (a + b + ab) / (ac + bc + abc),
        "[12,13]": b * c / bc,
        "[12,13,23]": a * b * c * abc / (ab * ac * bc),
    }
    for model, unseen in expected.items():
        assert fit(table_of(counts), model).unseen == pytest.approx(unseen, rel=1e-6)
    saturated = fit(table_of(counts), "saturated")
    assert saturated.variances[0] == pytest.approx((1 / counts).sum(), rel=1e-5)
    if scale == 1:
        assert saturated.log_likelihood == pytest.approx(poisson.logpmf(counts, counts).sum())


@pytest.mark.parametrize(
    ("name", "curve"),
    [
        ("darroch", lambda k: k**2 / 8),
        ("poisson", lambda k: 0.1 * (2.0**k - 1)),
        ("poisson1.5", lambda k: 0.5 * (1.5**k - 1)),
        ("gamma", lambda k: -4 * np.log(1 + k / 3.5)),
        ("chao", lambda k: np.array([0, 0, 0, 0.3, 0.6, 1.5])[k]),
    ],
)
def test_each_kind_of_heterogeneity_recovers_its_own_population(name, curve):
    x = patterns(5)
    for model, logs in (
        ("Mh", -1.5 * x.sum(axis=1)),
        ("[12]", x @ [-1, -2, -1.5, -2.5, -1] + 0.7 * x[:, 0] * x[:, 1]),
    ):
        means = np.exp(10 + logs + curve(x.sum(axis=1)))
        found = fit(table_of(means[1:]), f"{model} {name}")
        assert found.unseen == pytest.approx(means[0], rel=1e-6)
        np.testing.assert_allclose(found.expected(x[1:]), means[1:], rtol=1e-6)


def test_chaos_negative_terms_are_dropped():
    x = patterns(4)
    table = table_of(np.exp(8 - x.sum(axis=1) - 0.1 * x.sum(axis=1) ** 2)[1:])
    bounded, plain = fit(table, "Mth chao"), fit(table, "Mt")
    assert (bounded.unseen, bounded.parameters) == (pytest.approx(plain.unseen), 5)


def test_alike_lists_need_no_cell_for_each_pattern():
    listed = np.random.default_rng(0).random((2000, 100)) < 0.012
    seen = listed[listed.any(axis=1)]
    table = Counts(seen, np.ones(len(seen)))
    for model in numbered(2).read("M0", read_curves("all", 100)):
        (found,) = solve(table, [model])
        lower, upper = profile_limits(table, found, 0.999)
        assert lower < 2000 - len(seen) < upper


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_an_estimate_exists_when_linear_programming_says_so(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 10 ** rng.integers(1, 6), 15) * (
        rng.random(15) < rng.uniform(0.4, 0.9)
    )
    counts[[0, 14]] += [1, rng.integers(2)]
    table = table_of(counts)
    for found in solve(table, all_models(4, 3, (None,), 200))[seed % 28 :: 28]:
        whole = design_of(4, found.model)
        design = whole[1:]
        # A cell keeps a positive mean if some table with these margins, scaled up, fills it.
        result = linprog(
            np.r_[-np.ones(15), np.zeros(16)],
            A_eq=np.c_[design.T, design.T, -design.T @ (counts > 0)],
            b_eq=np.zeros(design.shape[1]),
            bounds=[(0, 1)] * 15 + [(0, None)] * 16,
        )
        face = design[result.x[:15] > 0.5]
        rank = np.linalg.matrix_rank
        assert found.exists == (rank(np.vstack([face, whole[0]])) == rank(face))
        np.testing.assert_allclose(
            found.means(design_of_columns(found)) @ design, counts @ design, 1e-5, 1e-5
        )


def design_of_columns(solution):
    return table_of(np.ones(15)).cells(False).design(solution.columns)


def test_the_artificial_table_of_chan_silverman_and_vincent():
    table = table_of([40, 30, 6, 20, 0, 0, 0])
    for count in range(4):
        for terms in combinations(["12", "13", "23"], count):
            found = fit(table, f"[{','.join(['1', *terms])}]")
            lacking = "not identifiable" if count == 3 else "does not exist"
            assert found.status == (lacking if "12" in terms else "exists")
    apart = fit(table, "[13,23]")
    assert (apart.unseen, apart.parameters) == (pytest.approx(40 * 30 / 6), 6)
    assert apart.effects[-2:].tolist() == [-np.inf] * 2


def test_the_profile_limits_are_where_the_multinomial_likelihood_has_fallen_enough():
    table = table_of(counts := [69, 55, 21, 63, 17, 18, 28])
    found = fit(table, "[12,3]")
    design = design_of(3, found.model)[:, 1:]

    def height(unseen):
        cells = np.r_[unseen, counts]
        best = minimize(lambda x: -cells @ log_softmax(design @ x), np.zeros(4))
        return gammaln(cells.sum() + 1) - gammaln(unseen + 1) - best.fun

    peak = max(map(height, found.unseen - np.arange(0, 6, 0.5)))
    for limit in profile_limits(table, found, 0.9):
        assert 2 * (peak - height(limit)) == pytest.approx(ndtri(0.95) ** 2, abs=0.01)


def test_the_bca_interval_is_exact_for_a_normal_estimate_in_disguise():
    """In Efron's model, g(estimate) = g(total) + (1 + a g(total)) (Z − z0), here with g the log."""
    skew, bias, normal = 0.08, 0.2, ndtri((np.arange(20_000) + 0.5) / 20_000)
    shifted = bias + ndtri([0.05, 0.95])
    limits = bootstrap_limits(np.exp(normal - bias), 1, skew, 0.9)
    np.testing.assert_allclose(np.log(limits), shifted / (1 - skew * shifted), atol=0.01)
    assert bootstrap_limits(np.r_[np.exp(normal), [np.nan] * 4000], 1, 0, 0.9) == (0, np.inf)


@pytest.mark.parametrize("lists", [5, 9])
def test_a_search_finds_the_interactions_and_ends_where_no_step_helps(lists):
    x = patterns(lists)
    logs = 9 - 1.3 * x.sum(axis=1) + x[:, 0] * x[:, 1] - 0.8 * x[:, 2] * x[:, 4]
    table = table_of(np.random.default_rng(1).poisson(np.exp(logs))[1:])
    for select in ("bic", "stepwise"):
        best = Plan((Structure(),), 2, select, 0.001).choose(table).best
        assert best.model.interactions == {0b11, 0b10100}
    penalty, near = np.log(table.seen), solve(table, neighbours(lists, best.model, 2))
    assert best.score(penalty) < min(each.score(penalty) for each in near)


@given(
    st.sampled_from([3, 9, 12]), st.lists(st.integers(1, 2**12 - 1), max_size=4), st.integers(0, 4)
)
def test_a_model_is_read_as_it_is_written(lists, terms, kind):
    names, curves = numbered(lists), (read_curves("all", lists)[kind],)
    groups = [[names.names[k] for k in range(lists) if term >> k & 1][:4] for term in terms]
    (model,) = names.read(groups, curves)
    assert names.read(names.write(model), (None,)) == (model,)
