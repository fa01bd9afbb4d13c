from dataclasses import replace

import numpy as np
import pytest
from scipy.special import betaln, gammaln, softmax
from tables import random_logs

import synestimate as se
from synestimate.inference import chains, diagnostics, nuts
from synestimate.inference.cautions import nuts_cautions
from synestimate.inference.relabel import relabel
from synestimate.model import dirichlet
from synestimate.model.structure import Structure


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
    narrow = diagnostics.verdict(replace(fitted, pooled=fitted.mean_field), draws, 0.0, True)
    assert narrow["width_ratio"] < 0.75
    assert not narrow["agrees"]
    shifted = diagnostics.verdict(fitted, draws + 2 * draws.std(), 0.0, True)
    assert shifted["shift"] == pytest.approx(-2, abs=0.3)
    assert not shifted["agrees"]


def test_pareto_k_exposes_a_proposal_that_is_too_narrow(fitted):
    from synestimate.inference.response import respond

    response = respond(fitted.table, fitted.prior, fitted.pool[0])
    narrow = replace(response, spread=0 * response.spread)
    good, bad = (
        diagnostics.pareto_k(fitted, r, np.random.default_rng(0)) for r in (response, narrow)
    )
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
    monkeypatch.setattr(chains.Target, "held_per_collapsed", 9)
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
    target = chains.Target(fitted.table, fitted.structure, fitted.prior)
    chain = chains.begin(target, fitted.pool[0], 100, np.random.default_rng(0))
    frame, state = chain.collapsed
    stale = chains.Kernel(frame._replace(root=20 * frame.root), state)
    _, draws, _ = chains.extend(target, replace(chain, collapsed=stale), 100)
    assert draws["warm_ups"][[0, -1]].tolist() == [1, 2]
    assert draws["acceptance_rate"][:50].mean() < 0.1 < 0.6 < draws["acceptance_rate"][50:].mean()


def test_a_seed_gives_one_result_whatever_the_workers(fitted):
    one, other = (fitted.nuts(chains=2, draws=60, warmup=100, workers=n) for n in (1, 2))
    assert one.totals["pairs"].shape == (2, 60)
    np.testing.assert_array_equal(one.totals["pairs"], other.totals["pairs"])
    assert any("not converged" in warning for warning in one.warnings)
    assert not one.converged


@pytest.mark.parametrize("structure", [Structure(4, 3, 6, "per_class"), Structure(1, 4, 6, None)])
def test_switched_labels_are_restored(structure):
    rng, pivot = np.random.default_rng(0), np.exp(random_logs(structure, 0))
    draws = dirichlet.draw_log(structure, 5000 * pivot, 50, rng)
    classes, terms = structure.concept_classes, structure.term_classes
    order = structure.reordering(
        rng.random((50, classes)).argsort(), rng.random((50, classes, terms)).argsort()
    )
    switched = np.take_along_axis(draws, order, axis=1)
    assert not np.allclose(switched, draws)
    np.testing.assert_array_equal(relabel(structure, switched, pivot), draws)


def test_chains_are_grouped_by_mode():
    draws, lp = np.random.default_rng(0).normal(size=(2, 4, 500))
    assert diagnostics.group_chains(draws, lp) == [[0, 1, 2, 3]]
    apart = np.array([[0], [2], [0], [2]])
    assert diagnostics.group_chains(draws + apart, lp) == [[0, 2], [1, 3]]
    assert diagnostics.group_chains(draws, lp + apart) == [[0, 2], [1, 3]]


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
    rival = min((s for fit in fits for s in (fit.pool[0], *fit.rivals)), key=lambda s: s.elbo)
    assert best.elbo - rival.elbo > 5
    close = replace(rival, history=np.array([best.elbo]))
    result = replace(best, rivals=(close,)).nuts(draws=300)
    assert sorted(result.modes.chains) == [[0, 2], [1, 3]]
    assert not result.converged
    assert not result.verdict["agrees"]
    warning = next(w for w in result.warnings if "multimodal" in w)
    assert all(f"{estimate:,.0f}" in warning for estimate in result.modes.estimate)
    assert "The chains disagree" in repr(result)


def test_divergences_are_reported(sampled):
    diverging = np.ones_like(sampled.sample_stats["diverging"])
    broken = replace(sampled, sample_stats=sampled.sample_stats | {"diverging": diverging})
    assert any("2,000 of 2,000 transitions diverged" in w for w in nuts_cautions(broken))


def test_a_slow_mode_is_sampled_on_after_a_quick_one_has_mixed(fitted):
    asked = [0, 0, 0, 0]

    def extend(chain, count):
        number, rng = chain
        asked[number] += count
        noise = rng.standard_normal(count)
        # The last chain has a mode of its own, and moves once in ten draws.
        draws = np.repeat(noise[: count // 10], 10) + 20 if number == 3 else noise
        return chain, {"lp": draws}, {"pairs": 1e5 + 100 * draws}

    starts = list(enumerate(np.random.default_rng(0).spawn(4)))
    plan = nuts.Plan(lambda *chain: chain, starts, extend, lambda s: len(s["lp"]), 0, 0, 1e9)
    _, totals, modes = nuts.sample(fitted, plan, nuts.Settings.checked(fitted, progress=False))
    assert modes.chains.tolist() == [[3], [0, 1, 2]]
    assert modes.ess.min() >= 400
    assert asked[3] > 2 * asked[0]
    assert totals["pairs"].shape == (4, asked[0])
