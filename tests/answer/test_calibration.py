"""Deriving a calibration from tables, and reading one."""

import numpy as np
import pandas as pd
import pytest

import synestimate as se
from synestimate.answer.calibration import SHIPPED, shipped


@pytest.fixture(scope="module")
def folder(tmp_path_factory, populate):
    folder = tmp_path_factory.mktemp("tables")
    for seed, name in enumerate(["birds.csv", "fish.csv.gz", "trees.csv"]):
        populate(seed=seed + 1).table.to_csv(folder / name, index=False)
    populate(20).table.to_csv(folder / "tiny.csv", index=False)
    (folder / "README.md").write_text("No table.")
    return folder


@pytest.fixture(scope="module")
def cases(folder):
    return se.derive_calibration(folder, domains={"animals": ["birds", "fish"]}, progress=False)


def test_a_case_holds_the_counts_of_a_source_and_no_term(cases, folder):
    table = pd.read_csv(folder / "trees.csv").query("B == 1")
    times = table[[*"ACD"]].sum(axis=1)
    seen = table[times > 0]
    (case,) = cases.query("table == 'trees' and kind == 'source' and population == 'B'").iloc
    assert (case.true_pairs, case.true_concepts) == (len(table), table.concept.nunique())
    assert (case.pairs, case.concepts) == (len(seen), seen.concept.nunique())
    assert (case.sources, case.overlaps) == (3, (times > 1).sum())
    assert case.true_apart == (~table.concept.isin(seen.concept)).sum()
    assert "sign" not in cases.to_csv()
    assert list(cases) == list(shipped().cases)


def test_tables_are_grouped_and_one_without_cases_is_named(cases, folder):
    assert dict(cases.groupby("table").domain.first()) == {
        "birds": "animals",
        "fish": "animals",
        "trees": "trees",
    }
    assert set(cases.kind) == {"source", "fewer", "union"}
    (warning,) = cases.attrs["warnings"]
    assert (warning.code, "tiny" in warning) == ("table_without_cases", True)
    with pytest.raises(se.InputError, match="no table bird;"):
        se.derive_calibration(folder, biomedical="bird")
    with pytest.raises(se.InputError, match="0 cases"):
        se.derive_calibration(folder / "tiny.csv", progress=False)


def test_the_order_of_the_files_changes_nothing(cases, folder):
    files = sorted(folder.glob("*.csv*"), reverse=True)
    again = se.derive_calibration(files, domains={"animals": ["fish", "birds"]}, progress=False)
    pd.testing.assert_frame_equal(again, cases)


def test_ones_own_cases_set_the_range(cases, fit):
    own, default = fit.answer(calibration=cases), fit.answer()
    assert own.upper.pairs / own.lower.pairs < default.upper.pairs / default.lower.pairs / 2
    assert "few_domains" in [warning.code for warning in own.attrs["warnings"]]
    worse = cases.assign(true_pairs=cases.true_pairs + 3 * (cases.true_pairs - cases.pairs))
    unseen = [
        fit.answer(calibration=each).upper.pairs - own.observed.pairs for each in (cases, worse)
    ]
    assert unseen[1] / unseen[0] == pytest.approx(4, rel=0.15)


@pytest.mark.parametrize(
    "saving", [{}, {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}, {"sep": "\t"}]
)
def test_the_shipped_file_saved_again_gives_the_default(saving, fit, tmp_path):
    pd.read_csv(SHIPPED).to_csv(tmp_path / "cases.csv", index=False, **saving)
    pd.testing.assert_frame_equal(fit.answer(calibration=tmp_path / "cases.csv"), fit.answer())


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("format", "synestimate-cases-2", "reads only the format"),
        ("kind", "other", "expected one of"),
        ("pairs", "many", "expected a count"),
        ("chao_pairs", -1, "expected a count"),
        ("overlaps", np.nan, "expected a count"),
        ("true_pairs", 1, "less than what is seen"),
        ("concepts", 0, "at least one"),
        ("sources", 0, "at least two"),
    ],
)
def test_a_faulty_case_is_refused_by_row_and_column(column, value, message, cases, fit, tmp_path):
    faulty = cases.astype(object)
    faulty.loc[3, column] = value
    faulty.to_csv(tmp_path / "cases.csv", index=False)
    with pytest.raises(se.InputError, match=f"row 5, column '{column}'.*{message}"):
        fit.answer(calibration=tmp_path / "cases.csv")


def test_what_is_no_calibration_is_refused(cases, fit, population):
    for given, message in ((population.table, "synestimate cases"), (cases[:5], "needs 10")):
        with pytest.raises(se.InputError, match=message):
            fit.answer(calibration=given)
