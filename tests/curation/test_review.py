from pathlib import Path

import pandas as pd
import pytest

import synestimate as se
from synestimate.cli import main
from synestimate.curation.mangling import is_mangled

AWKWARD = ["SEPT1", "007", "1E5", "TRUE", "=1+1", "Ménière", "NA", 'a "b", c']
AFTER_EXCEL = ["01-Sep", "7", "1.00E+05", "true", "2", "MÃ©niÃ¨re", "NA", 'a "b", c']


@pytest.fixture(scope="module")
def awkward():
    rows = [("0012", "name", "M"), ("12", "other", "M"), *(("0012", t, "S") for t in AWKWARD)]
    return pd.DataFrame(rows, columns=["concept", "term", "source"])


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_sheet_that_a_spreadsheet_has_saved_reads_the_same(awkward, tmp_path, ending):
    se.gaps(awkward, "M").write_sheet(tmp_path / "sheet.csv")
    sheet = pd.read_csv(tmp_path / "sheet.csv", dtype=str, keep_default_na=False)
    assert "'=1+1" in sheet.term.tolist()
    sheet["term"] = sheet.term.str.lstrip("'").map(dict(zip(AWKWARD, AFTER_EXCEL, strict=True)))
    sheet = sheet.assign(concept="12", decision=" Accept").rename(columns=str.title)[::-1]
    path = tmp_path / f"back.{ending}"
    if ending == "csv":
        path.write_text("\ufeffMy review\n\n" + sheet.to_csv(sep=";", index=False), "utf-8")
    else:
        sheet.to_excel(path, index=False)
    found = se.gaps(awkward, "M", reviewed=path)
    assert found.suggestions.empty
    assert sorted(found.accepted.term) == sorted(AWKWARD)
    assert set(found.accepted.concept) == {"0012"}


def test_edits_are_kept_and_the_latest_sheet_holds_every_decision(example):
    sheet = example().sheet().set_index("term", drop=False).assign(who="")
    sheet.loc["glia", ["term", "scope", "decision", "who"]] = ["glia cell", "EXACT", "yes", "me"]
    sheet.loc["WBC", "decision"] = "no"
    example(reviewed=sheet.reset_index(drop=True)).write_sheet("second.csv")
    found = example(reviewed="second.csv")
    assert found.to_add[["term", "scope", "who"]].to_numpy().tolist() == [
        ["glia cell", "exact", "me"]
    ]
    assert not found.suggestions.term.isin(["glia", "WBC"]).any()
    for name in ("second.csv", "reviewed.csv"):
        with pytest.raises(se.InputError, match=r"holds decisions|already an input"):
            found.write_sheet(name)


def test_a_sheet_without_decisions_may_be_written_again(cells, tmp_path):
    for _ in range(2):
        cells.write_sheet(tmp_path / "sheet.csv")
    assert len(pd.read_csv(tmp_path / "sheet.csv")) == len(cells.suggestions)


def test_rows_of_obsolete_classes_are_reported_and_not_exported(example):
    path = Path("cells.obo")
    path.write_text(
        path.read_text().replace(
            "platelet\n", "platelet\nis_obsolete: true\nreplaced_by: CELL:0002\n"
        )
    )
    found = example(reviewed="reviewed.csv")
    assert found.to_add.term.tolist() == ["cartilage cell"]
    assert "CELL:0005 (row 2, now CELL:0002)" in found.warnings[0]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("CELL:0005,a,x,,", "row 2, column 'decision': 'x' is unclear"),
        ("CELL:0005,a,yes,close,", "row 2, column 'scope'"),
        ("CELL:0005,,yes,,", "row 2, column 'term'"),
        ("CELL:0005,a,yes,,gaps2/CELL:0005/a", "this version reads no row"),
        ("CELL:0005,a,yes,,\nCELL:0005,A,no,,", "row 2, 3.*both accepted and rejected"),
    ],
)
def test_a_faulty_sheet_is_refused_at_its_cell(example, rows, said):
    Path("bad.csv").write_text(f"concept,term,decision,scope,key\n{rows}\n")
    with pytest.raises(se.InputError, match=said):
        example(reviewed="bad.csv")


def test_a_sheet_of_version_1_opens(awkward, tmp_path):
    (path := tmp_path / "v1.csv").write_text(
        "concept,label,term,decision,score,scope,term_type,language,siblings,identifiers,"
        "variant,clash,reason,key\n"
        "12,name,M?ni?re,accept,0.1,broad,,,S,0012,,,Listed in S.,gaps1/0012/M%C3%A9ni%C3%A8re\n"
    )
    rows = se.gaps(awkward, "M", reviewed=path).accepted
    assert rows[["concept", "term", "scope"]].to_numpy().tolist() == [["0012", "Ménière", "broad"]]


@pytest.mark.parametrize(
    ("original", "cell", "mangled"),
    [
        ("TGF-α", "TGF-β", False),
        ("IL2", "IL-2", False),
        ("胰岛细胞", "胰島細胞", False),
        ("CL:0011", "CL:0012", False),
        ("1001", "1002", False),
        ("MARCH1", "2026-03-01 00:00:00", True),
        ("3-4", "04.03.2026", True),
        ("2310009E13", "2.31E+19", True),
        ("-ve cell", "#NAME?", True),
        ("TGF-α", "TGF-?", True),
    ],
)
def test_an_edit_is_told_from_a_spreadsheets_doing(original, cell, mangled):
    assert is_mangled(cell, original) == mangled


def test_a_row_may_be_moved_or_put_off(example, cells):
    sheet = cells.sheet().set_index("term", drop=False).assign(remark="")
    sheet.loc["glia", ["concept", "decision"]] = ["CELL:0012", "accept"]
    sheet.loc["WBC", ["decision", "remark"]] = ["maybe", "ask"]
    found = example(reviewed=[sheet.reset_index(drop=True), sheet[:0]])
    assert found.to_add[["concept", "term"]].to_numpy().tolist() == [["CELL:0012", "glia"]]
    rows = found.sheet().set_index("term")
    assert rows.loc["WBC", ["decision", "remark", "scope"]].tolist() == ["later", "ask", "exact"]


@pytest.mark.parametrize("flag", ["-o", "--robot", "--scorecard"])
def test_no_output_replaces_decisions(example, cells, capsys, flag):
    cells.sheet().rename(columns={"decision": "mine"}).assign(mine="no").to_csv("work.csv")
    with pytest.raises(SystemExit, match=r"^2$"):
        main(["gaps", "cells.obo", "fish.obo", flag, "work.csv"])
    assert "holds decisions" in capsys.readouterr().err
