"""`Fit.answer`, and the views that must agree with it."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import synestimate as se
from synestimate._base.rounding import rounded
from synestimate.answer.calibration import Calibration, basis_of, shipped
from synestimate.cli import main

RELEASED = Path(__file__).parents[1] / "release/3865b8a"
ORDERED = ["observed", "at_least", "lower", "estimate", "upper"]


def codes(answer):
    return [warning.code for warning in answer.attrs["warnings"]]


def assert_ordered(answer):
    assert (answer[ORDERED].diff(axis=1).iloc[:, 1:] >= 0).all(axis=None), answer


def test_the_totals_are_in_order_and_add_up(fit, population):
    wide, narrow = fit.answer(), fit.answer(0.8)
    assert list(wide.index) == list(fit.summary().index)
    assert_ordered(wide)
    assert_ordered(narrow)
    assert wide.lower.pairs < narrow.lower.pairs < narrow.upper.pairs < wide.upper.pairs
    assert wide.at_least.equals(narrow.at_least)
    assert wide.estimate.synonyms == wide.estimate.pairs - wide.estimate.concepts
    for share, end in {"": "estimate", "_lower": "lower", "_upper": "upper"}.items():
        np.testing.assert_allclose(wide[f"undocumented{share}"], 1 - wide.observed / wide[end])
    assert wide.lower.pairs < len(population.whole) < wide.upper.pairs


@pytest.mark.parametrize(("part", "text"), [("pairs", True), ("pairs", False), ("concepts", True)])
def test_ranges_cover_the_shipped_cases_of_a_domain_left_out(part, text):
    cases, tails, covered = shipped().cases, np.array([[0.025], [0.1], [0.9], [0.975]]), []
    for domain, held in cases[cases.kind == "source"].groupby("domain"):
        step = Calibration(cases[cases.domain != domain]).step(part, text)
        ends = step.quantiles(basis_of(held, part, text), tails)
        unseen = (held[f"true_{part}"] - held[part]).to_numpy()
        covered.append((np.floor(ends[:2]) <= unseen) & (unseen <= ends[:1:-1]))
    wide, narrow = np.hstack(covered).mean(axis=1)
    # Two standard errors of a share of 99 cases, were they independent.
    assert wide >= 0.95 - 0.044
    assert abs(narrow - 0.8) <= 0.08


@pytest.mark.parametrize(("unseen", "factor"), [(0.02, 1.1), (0.1, 1.25)])
def test_a_table_that_follows_the_model_pays_a_bounded_price(unseen, factor, quick_fit):
    ratios = []
    for seed in range(5):
        drawn = se.simulate(unseen=unseen, seed=seed)
        row, truth = quick_fit(drawn.table).answer().loc["pairs"], drawn.truth["pairs"]
        assert row.lower <= truth <= row.upper
        ratios.append(row.estimate / truth)
    assert 1 < np.median(ratios) < factor


def test_the_seed_and_the_models_size_do_not_move_it(fit, population, quick_fit):
    other = quick_fit(population.table.sample(frac=1, random_state=0), seed=5, term_classes=2)
    columns = ["estimate", "lower", "upper"]
    pd.testing.assert_frame_equal(other.answer()[columns], fit.answer()[columns])


def test_arrays_of_any_form_have_one_answer(population, quick_fit):
    listed, concepts = population.table.iloc[:, 2:].to_numpy(), population.table.concept.to_numpy()
    dense = quick_fit(listed, concepts).answer()
    assert "without the terms' text" in dense.attrs["basis"]
    assert dense.lower.pairs < len(population.whole) < dense.upper.pairs
    nested = [listed[concepts == each] for each in pd.unique(concepts)]
    for other in (quick_fit(sparse.csr_array(listed), concepts), quick_fit(nested)):
        pd.testing.assert_frame_equal(other.answer(), dense)


@pytest.mark.parametrize("terms", ["open", "none"])
def test_saving_keeps_the_answer_even_without_the_terms(fit, terms, tmp_path):
    fit.save(tmp_path / "fit.nc", terms=terms)
    pd.testing.assert_frame_equal(se.load(tmp_path / "fit.nc").answer(), fit.answer())


@pytest.mark.parametrize("name", ["variational", "nuts", "two_stage_merged", "strata"])
def test_a_fit_from_the_first_release_has_an_answer(name):
    old = se.load(RELEASED / f"{name}.nc")
    answer = old.answer()
    assert_ordered(answer)
    assert "known cases" in answer.attrs["basis"]
    assert answer.upper.pairs > old.summary().estimate.pairs
    assert repr(old).startswith("Answer: about")


def test_a_fit_from_the_first_release_can_be_audited():
    old = se.load(RELEASED / "variational.nc")
    answer = old.answer(audit=old.audit_sheet(20).assign(found="none"))
    assert answer.estimate.pairs_of_seen_concepts == answer.observed.pairs


def test_without_a_calibration_or_concepts_it_is_the_posterior(fit):
    lists, columns = se.load(RELEASED / "logit.nc"), ["observed", "estimate", "lower", "upper"]
    for one, answer in ((fit, fit.answer(0.8, calibration=None)), (lists, lists.answer(0.8))):
        np.testing.assert_array_equal(answer[columns], one.summary(0.8)[columns])
    with pytest.raises(se.InputError, match="no concepts"):
        lists.answer(calibration=shipped().cases)
    with pytest.raises(se.InputError, match="no concepts"):
        lists.audit_sheet()


def test_every_view_leads_with_it(fit):
    answer, printed = fit.answer(), repr(fit)
    pairs = answer.loc["pairs"]
    assert printed.startswith(f"Answer: about {rounded(pairs.estimate, pairs.observed)} pairs")
    marks = ["sure", "Likely (80%)", "ruled out (95%)", f"{pairs.upper:,.0f}", "If the model is"]
    assert sorted(marks, key=printed.index) == marks
    assert printed.count("at_least") == 1
    shown = json.loads(json.dumps(fit.to_dict()))
    assert shown["answer"] == answer.to_dict("index")
    assert shown["totals"]["pairs"]["estimate"] == fit.summary().estimate.pairs
    assert shown["totals"]["pairs"]["at_least"] == fit.summary().at_least.pairs == pairs.at_least
    shares = fit.completeness().loc["A"]
    totals = shares.listed / shares[["estimate", "upper", "lower"]]
    np.testing.assert_allclose(totals, pairs[["estimate", "lower", "upper"]])


def test_a_wider_level_prints_one_floor(fit):
    wide = fit.at_level(0.99)
    pairs = wide.answer().loc["pairs"]
    assert pairs.at_least < fit.answer().at_least.pairs
    assert f"at least {rounded(pairs.at_least, pairs.observed, math.floor)}." in repr(wide)


def test_strata_say_that_they_take_no_audit(sheet, tmp_path, capsys):
    result = se.load(saved := RELEASED / "strata.nc")
    for call in (
        lambda: result.answer(audit=sheet),
        lambda: result.audit_sheet(50, seed=0),
        result.audit_size,
        lambda: se.write_report(result, tmp_path / "r.html", audit=sheet),
    ):
        with pytest.raises(se.InputError, match="takes no audit"):
            call()
    for command, *more in (["audit"], ["fit", "--audit=s.csv"], ["strata", "--by=a", "--audit=s"]):
        with pytest.raises(SystemExit, match="2"):
            main([command, str(saved), *more])
        assert "takes no audit" in capsys.readouterr().err


def test_strata_add_up(population, quick_fit):
    table = population.table.assign(part=population.table.concept.str[-1].astype(int) % 2)
    result = quick_fit(table, strata="part")
    parts = [quick_fit(rows.drop(columns="part")).answer(0.8) for _, rows in table.groupby("part")]
    columns = ["observed", "estimate", "lower", "upper"]
    pd.testing.assert_frame_equal(result.answer(0.8)[columns], sum(parts)[columns])
    assert result.answer_by_stratum(level=0.8).upper.tolist() == [p.upper.pairs for p in parts]
    assert_ordered(result.answer())
    assert result.to_dict()["answer"]["pairs"]["upper"] == result.answer().upper.pairs
    assert result.answer(calibration=None).upper.equals(result.summary().upper.astype(float))


def test_a_table_unlike_the_cases_is_told_so(fit, quick_fit):
    assert codes(fit.answer()) == []
    listed = np.random.default_rng(0).random((30_000, 3)) < 0.01
    listed = listed[listed.any(axis=1)]
    sparsely = quick_fit(listed, np.arange(len(listed)) // 2)
    assert codes(sparsely.answer()) == ["outside_cases"]
    assert "unseen pairs for each seen one" in repr(sparsely).replace("\n", " ")


@pytest.mark.parametrize("sizes", [[3000], [150], [8000, 140, 120], range(230, 200, -1)])
@pytest.mark.parametrize("rate", [0.02, 0.4])
def test_catch_all_concepts_are_named_and_stand_for_nothing_unseen(
    sizes, rate, fit, population, quick_fit
):
    rng = np.random.default_rng(0)
    listed = rng.random((sum(sizes), 4)) < rate
    listed[np.arange(len(listed)), rng.integers(4, size=len(listed))] = True
    extra = pd.DataFrame(listed.astype(int), columns=[*"ABCD"]).assign(
        concept=np.repeat([f"OTHER:{n}" for n in sizes], sizes), term=lambda t: t.index.astype(str)
    )
    answer = quick_fit(pd.concat([population.table, extra], ignore_index=True)).answer()
    (warning,) = answer.attrs["warnings"]
    assert warning.code == "outsized_concept"
    assert all(f"OTHER:{n} ({n:,} terms)" in warning for n in sorted(sizes, key=str)[:3])
    columns = ["estimate", "lower", "upper"]
    assert (answer.loc["pairs", columns] == fit.answer().loc["pairs", columns] + sum(sizes)).all()
    assert_ordered(answer)
