"""What an audit infers, on a population whose unlisted terms are known."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import synestimate as se
from synestimate.answer.audit import Audit
from synestimate.answer.pairs import Pairs
from synestimate.answer.sampling import Frame

ROW = "pairs_of_seen_concepts"


def test_the_order_is_that_of_drawing_in_turn_without_replacement():
    chances, draws = np.array([0.5, 0, 0.3, 0.15, 0.05]), 4000
    frame, pairs = Frame(chances, ""), list(permutations([0, 2, 3, 4], 2))
    drawn = [tuple(frame.order(seed)[:2]) for seed in range(draws)]
    expected = [draws * chances[a] * chances[b] / (1 - chances[a]) for a, b in pairs]
    assert stats.chisquare([drawn.count(pair) for pair in pairs], expected).pvalue > 0.001


@pytest.mark.parametrize("size", [15, 50, 250])
def test_an_audit_stopped_anywhere_is_unbiased_and_covers(size, population, fit):
    frame, repeats = Frame.of(Pairs.of(fit.data)), 400
    lacking = population.lacking.str.count("sign").reindex(fit.data.concepts.ids).fillna(0)
    errors, covered = [], 0
    for seed in range(repeats):
        drawn = frame.order(seed)[:size]
        estimate, lower, upper = Audit(frame, drawn, lacking.to_numpy()[drawn]).unseen(500)
        errors.append(estimate - lacking.sum())
        covered += np.quantile(lower, 0.025) <= lacking.sum() <= np.quantile(upper, 0.975)
    assert abs(np.mean(errors)) < 3 * stats.sem(errors)
    assert covered >= stats.binom.ppf(0.001, repeats, 0.95)


def test_it_narrows_pairs_and_synonyms_and_leaves_concepts(fit, sheet, population):
    before, after = fit.answer(), fit.answer(audit=sheet)
    assert list(after.index) == [*before.index, ROW]
    assert after.lower[ROW] <= population.pairs_of_seen_concepts <= after.upper[ROW]
    assert after.lower.pairs <= len(population.whole) <= after.upper.pairs
    assert after.loc["concepts"].equals(before.loc["concepts"])
    narrower = (after.upper - after.lower) < (before.upper - before.lower).reindex(after.index)
    assert narrower[["pairs", "synonyms"]].all()
    assert after.at_least[ROW] == len(population.table) + sheet.found.str.count("sign").sum()
    assert (after.at_least <= after.lower).all()


def test_an_audit_of_every_concept_is_exact(fit, population):
    row = fit.answer(audit=population.searched(fit.audit_sheet(10_000))).loc[ROW]
    assert row.lower == row.estimate == row.upper == population.pairs_of_seen_concepts


def test_finding_nothing_does_not_prove_that_nothing_is_missing(fit, sheet):
    row = fit.answer(audit=sheet.assign(found="none")).loc[ROW]
    assert row.observed == row.lower == row.estimate < row.upper


def test_a_sheet_half_done_is_a_shorter_sheet(fit, sheet, population):
    half = sheet.assign(found=sheet.found.where(sheet.draw <= 20, ""))
    short = population.searched(fit.audit_sheet(20, seed=3))
    pd.testing.assert_frame_equal(fit.answer(audit=half), fit.answer(audit=short))
    in_vain = half.replace({"found": {"": "none"}})
    assert fit.answer(audit=in_vain).estimate[ROW] < fit.answer(audit=half).estimate[ROW]


def test_skipping_the_hard_concepts_widens_the_range(fit, sheet):
    hard = sheet.found.str.contains("|", regex=False)
    whole, skipping = (
        fit.answer(audit=sheet),
        fit.answer(audit=sheet.mask(hard, sheet.assign(found=""))),
    )
    assert [warning.code for warning in skipping.attrs["warnings"]] == ["audit_skipped"]
    assert skipping.lower[ROW] < whole.estimate[ROW] < skipping.upper[ROW]
    pd.testing.assert_frame_equal(fit.answer(audit=sheet[~hard]), skipping)


def test_the_size_that_is_planned_gives_about_the_width_that_was_wanted(fit, population):
    size = fit.audit_size(1.2)
    assert fit.audit_size(1.5) < size < fit.audit_size(1.1)
    sheets = (population.searched(fit.audit_sheet(size, seed=seed)) for seed in range(7))
    rows = [fit.answer(audit=sheet).loc[ROW] for sheet in sheets]
    assert 1.1 < np.median([row.upper / row.lower for row in rows]) < 1.3


def test_an_audit_needs_a_calibration_and_ten_rows(fit, sheet):
    with pytest.raises(se.InputError, match="needs a calibration"):
        fit.answer(audit=sheet, calibration=None)
    with pytest.raises(se.InputError, match="9 rows filled in"):
        fit.answer(audit=sheet[:9])
