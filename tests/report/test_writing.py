import math

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import synestimate as se
from synestimate._base.rounding import rounded


@given(st.integers(1, 10**12), st.floats(0, 1e12))
def test_a_rounded_floor_stays_between_the_seen_and_the_floor(seen, unseen):
    shown = int(rounded(seen + unseen, seen, math.floor).replace(",", ""))
    assert seen + 0.9 * unseen - 1 <= shown <= seen + unseen
    assert shown >= seen


def test_a_capture_table_of_many_sources_is_fitted_once(tmp_path):
    listed = np.random.default_rng(0).random((300, 101)) < 0.02
    path, settings = tmp_path / "report.html", dict(matplotlib.rcParams)
    quick, said = {"method": "variational", "term_classes": 1, "draws": 100}, []
    se.write_report(listed, path, **quick, progress=said.append)
    assert not [line for line in said if line.startswith(("Model ", "Backtest"))]
    text = path.read_text("utf-8")
    assert "synonym" not in text
    assert all(f">source {number}<" in text for number in range(1, 102))
    assert dict(matplotlib.rcParams) == settings


def test_mismatched_parts_are_refused_and_an_older_report_stays(
    awkward_fit, assessment, backtest, tmp_path
):
    halves = [assessment.copy(), backtest.copy()]
    for part in halves:
        part.attrs["level"] = 0.5
    path, table = tmp_path / "report.html", np.ones((3, 2))
    path.write_text("older")
    for data, keywords, message in [
        (table, {"fit": awkward_fit}, "made from other data"),
        (table, {"backtest": backtest}, "made from other data"),
        (table, {"assessment": backtest}, "table from se.assess"),
        (table, {"csv": tmp_path / "list.csv"}, "has no concepts"),
        (table, {"strata": [1, 1, 2]}, "Fit the strata first"),
        (table, {"audit": tmp_path / "sheet.csv"}, "no concepts"),
        (awkward_fit, {"unit": "deaths"}, "A unit is for a table without concepts"),
        (awkward_fit, {"assessment": halves[0]}, "at the level 0.5, and the fit at 0.95"),
        (awkward_fit, {"backtest": halves[1]}, "at the level 0.5, and the fit at 0.95"),
        (awkward_fit, {"assessment": assessment / 100}, "must be of this table"),
        (awkward_fit, {"level": 0.5}, "do not apply to a finished fit: level"),
        (awkward_fit, {"clean": "none"}, "do not apply"),
    ]:
        with pytest.raises(se.InputError, match=message):
            se.write_report(data, path, **keywords)
    assert path.read_text() == "older"
