from dataclasses import replace
from types import SimpleNamespace

import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import betaln, gammaln, softmax
from tables import random_logs

import synestimate as se
from synestimate.mcmc import diagnostics, dirichlet_target, driver
from synestimate.mcmc.dirichlet_target import DirichletTarget
from synestimate.mcmc.relabel import relabel
from synestimate.mcmc.target import Budget, Chain, Target
from synestimate.model import dirichlet
from synestimate.model.mixture import Mixture, OneLevel
from synestimate.results.cautions import cautions_of
from synestimate.results.sampling import _verdict


def test_nuts_agrees_with_the_default_interval(fitted, sampled):
    assert sampled.method == "nuts"
    assert sampled.elbo == fitted.elbo
    assert sampled.diagnostics.r_hat.max() < 1.02
    for name in ("concepts", "pairs"):
        draws, default = sampled.totals[name], fitted.totals[name]
        error = np.sqrt(1 / sampled.diagnostics.ess_tail[name] + 1 / default.size)
        assert abs(draws.mean() - default.mean()) < 4 * error * draws.std()
        assert abs(np.log(draws.std() / default.std())) < 4 * error / np.sqrt(2)
    assert len(sampled.modes) == 1
    assert sampled.verdict["agrees"]
    assert sampled.verdict["pareto_k"] < 0.7
    assert sampled.warnings == []


def test_the_verdict_rejects_mean_field_and_shifted_answers(fitted, sampled):
    draws = sampled.totals["pairs"]
    narrow = sampled.verdict["mean_field"]
    assert narrow["width_ratio"] < 0.75
    assert not narrow["agrees"]
    shifted = _verdict(
        fitted, replace(sampled.sampled, totals={"pairs": draws + 2 * draws.std()}), 0.0
    )
    assert shifted["shift"] == pytest.approx(-2, abs=0.3)
    assert not shifted["agrees"]


def test_a_stretch_does_not_excuse_a_far_too_narrow_curvature(fitted, sampled):
    pool = fitted.solutions
    shrunk = pool.assign(
        **{end: 0.7 * pool.estimate + 0.3 * pool[end] for end in ("lower", "upper")}
    )
    broken = replace(fitted, variational=replace(fitted.variational, solutions=shrunk))
    verdict = _verdict(broken, sampled.sampled, 0.0)
    assert verdict["held"] > 0.9
    assert not verdict["agrees"]


def test_pareto_k_exposes_a_proposal_that_is_too_narrow(fitted, monkeypatch):
    target = DirichletTarget.around(fitted.table, fitted.prior, fitted.variational, 1)
    good = target.pareto_k(np.random.default_rng(0))
    response = dirichlet_target.respond(fitted.table, fitted.prior, fitted.variational.best)
    narrow = replace(response, spread=0 * response.spread)
    monkeypatch.setattr(dirichlet_target, "respond", lambda *_: narrow)
    bad = target.pareto_k(np.random.default_rng(0))
    assert good < 0.7 < bad


def test_nuts_matches_the_exact_posterior_of_independent_lists():
    patterns, counts = (
        np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [0, 1, 1]]),
        [14, 9, 7, 4, 3],
    )
    seen, hits = sum(counts), counts @ patterns
    total = np.arange(seen, 5000)
    logs = gammaln(total + 1) - gammaln(total - seen + 1) - np.log(total)
    exact = softmax(logs + sum(betaln(1 + hit, 1 + total - hit) for hit in hits)).cumsum()
    fit = se.fit(
        patterns, counts=counts, term_classes=1, prior=se.Prior(total=(0, 1)), method="nuts"
    )
    error = 0.5 / np.sqrt(fit.diagnostics.loc["items", ["ess_bulk", "ess_tail"]].min())
    for limit in np.searchsorted(exact, [0.025, 0.25, 0.5, 0.75, 0.975]):
        assert abs((fit.totals["items"] <= total[limit]).mean() - exact[limit]) < 4 * error


def test_transitions_with_classes_held_keep_the_same_posterior(fitted, sampled, monkeypatch):
    monkeypatch.setattr(DirichletTarget, "held_per_collapsed", 9)
    held = fitted.nuts(chains=2, draws=400, warmup=100, workers=1, progress=False)
    assert held.sample_stats["collapsed"].mean() == 0.1
    for read in (
        lambda fit: fit.totals["pairs"],
        lambda fit: fit.sample_stats["lp"],
        lambda fit: fit.samples["concept_share"][..., 0],
    ):
        one, other = read(held), read(sampled)
        error = np.sqrt(1 / diagnostics.ess(one) + 1 / diagnostics.ess(other))
        assert abs(one.mean() - other.mean()) < 4 * error * other.std()
        assert abs(np.log(one.std() / other.std())) < 4 * error


def test_a_stuck_chain_is_warmed_up_again(fitted):
    target = DirichletTarget.around(fitted.table, fitted.prior, fitted.variational, 1)
    chain = target.warm_up(0, 100, np.random.default_rng(0))
    frame, state = chain.collapsed
    stale = dirichlet_target._Kernel(frame._replace(root=20 * frame.root), state)
    _, draws, _ = target.extend(replace(chain, collapsed=stale), 100)
    assert draws["warm_ups"][[0, -1]].tolist() == [1, 2]
    assert draws["acceptance_rate"][:50].mean() < 0.1 < 0.6 < draws["acceptance_rate"][50:].mean()


def test_a_seed_gives_one_result_whatever_the_workers(fitted):
    one, other = (fitted.nuts(chains=2, draws=60, warmup=100, workers=n) for n in (1, 2))
    assert one.totals["pairs"].shape == (2, 60)
    np.testing.assert_array_equal(one.totals["pairs"], other.totals["pairs"])
    assert any("not converged" in warning for warning in one.warnings)
    assert not one.converged


@pytest.mark.parametrize("model", [Mixture(4, 3, 6, "per_class"), OneLevel(1, 4, 6)])
def test_switched_labels_are_restored(model):
    rng, pivot = np.random.default_rng(0), np.exp(random_logs(model, 0))
    draws = dirichlet.draw_log(model, 5000 * pivot, 50, rng)
    classes, terms = model.concept_classes, model.term_classes
    order = model.reordering(
        rng.random((50, classes)).argsort(), rng.random((50, classes, terms)).argsort()
    )
    switched = np.take_along_axis(draws, order, axis=1)
    assert not np.allclose(switched, draws)
    np.testing.assert_array_equal(relabel(model, switched, pivot), draws)


def test_chains_are_grouped_by_mode():
    draws, lp = np.random.default_rng(0).normal(size=(2, 4, 500))
    assert diagnostics.group_chains(draws, lp) == [[0, 1, 2, 3]]
    apart = np.array([[0], [2], [0], [2]])
    assert diagnostics.group_chains(draws + apart, lp) == [[0, 2], [1, 3]]
    assert diagnostics.group_chains(draws, lp + apart) == [[0, 2], [1, 3]]


def test_grouping_many_chains_measures_each_group_once(monkeypatch):
    measured, ess = [], diagnostics.ess
    monkeypatch.setattr(diagnostics, "ess", lambda draws: measured.append(1) or ess(draws))
    draws = np.random.default_rng(0).normal(np.arange(64)[:, None] % 2 * 3, size=(64, 100))
    assert diagnostics.group_chains(draws) == [list(range(first, 64, 2)) for first in (0, 1)]
    assert len(measured) < 2 * 64


def test_a_multimodal_posterior_is_reported_with_each_modes_total():
    # Three groups of items, two classes: merging either pair of groups fits about as well.
    listing = [
        [
            [0.6, 0.6, 0.04, 0.04, 0.04, 0.04],
            [0.04, 0.04, 0.6, 0.6, 0.04, 0.04],
            [0.04, 0.04, 0.04, 0.04, 0.6, 0.6],
        ]
    ]
    data = se.simulate(3000, se.Parameters([1], [[0.36, 0.33, 0.31]], listing, None)).data
    fits = [
        se.fit(data, term_classes=2, seed=seed, effort=0.01, method="variational")
        for seed in range(6)
    ]
    best = max(fits, key=lambda fit: fit.elbo)
    rival = min(
        (s for fit in fits for s in (fit.variational.best, *fit.variational.rivals)),
        key=lambda s: s.elbo,
    )
    assert best.elbo - rival.elbo > 5
    close = replace(rival, history=np.array([best.elbo]))
    result = replace(best, variational=replace(best.variational, rivals=(close,))).nuts(draws=300)
    assert sorted(result.modes.chains) == [[0, 2], [1, 3]]
    assert not result.converged
    assert not result.verdict["agrees"]
    warning = next(w for w in result.warnings if "multimodal" in w)
    assert all(f"{estimate:,.0f}" in warning for estimate in result.modes.estimate)
    assert "The chains disagree" in repr(result)


def test_divergences_are_reported(sampled):
    diverging = np.ones_like(sampled.sample_stats["diverging"])
    broken = replace(sampled, sampled=replace(sampled.sampled, statistics={"diverging": diverging}))
    assert any("2,000 of 2,000 transitions diverged" in w for w in cautions_of(broken, []))


def test_a_slow_mode_is_sampled_on_after_a_quick_one_has_mixed(fitted):
    asked = [0, 0, 0, 0]

    def extend(chain, count):
        number, rng = chain
        asked[number] += count
        noise = rng.standard_normal(count)
        # The last chain has a mode of its own, and moves once in ten draws.
        draws = np.repeat(noise[: count // 10], 10) + 20 if number == 3 else noise
        return chain, {"lp": draws}, dict.fromkeys(["pairs", "concepts"], 1e5 + 100 * draws)

    target = SimpleNamespace(
        table=fitted.table,
        model=fitted.likelihood,
        warm_up_all=lambda _, rngs, workers: enumerate(rngs),
        extend_all=lambda chains, count, _: [extend(chain, count) for chain in chains],
        cost=lambda statistics: len(statistics["lp"]),
        maximum=np.inf,
        budget=Budget(0, 0, 1e9),
    )
    settings = driver.Settings(4, None, None, 0, 0.95, lambda line: None)
    _, totals, modes = driver._run(target, settings, np.random.default_rng(0).spawn(4))
    assert modes.chains.tolist() == [[3], [0, 1, 2]]
    assert modes.ess.min() >= 400
    assert asked[3] > 2 * asked[0]
    assert totals["pairs"].shape == (4, asked[0])


def test_a_new_target_needs_only_a_density_a_start_and_the_way_back(fitted):
    def potential(centre, point):
        return jnp.sum((point - centre) ** 2) / 2

    class Normal(Target):
        data, budget = np.array([3.0, -1.0]), Budget(200)

        @property
        def potential(self):
            return potential

        def start(self, number, rng):
            return Chain.at(rng.standard_normal(2), rng)

        def totals(self, points, rng):
            return dict.fromkeys(self.table.observed, 1e5 + points[:, 0])

        def parameters(self, points, lp, rng):
            return {"x": points}

    settings = driver.Settings(2, 500, None, 0, 0.95, lambda line: None, workers=1)
    samples = driver.sample(Normal(fitted.table, fitted.likelihood), settings)
    error = samples.diagnostics.ess_bulk["worst parameter"] ** -0.5
    np.testing.assert_allclose(samples.parameters["x"].mean((0, 1)), [3, -1], atol=4 * error)
    np.testing.assert_allclose(samples.parameters["x"].std((0, 1)), 1, atol=4 * error)
