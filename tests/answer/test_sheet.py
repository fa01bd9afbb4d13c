"""The audit sheet, after a curator and a spreadsheet have had it."""

import json

import pandas as pd
import pytest

import synestimate as se
from synestimate.cli import main

ROW = "pairs_of_seen_concepts"


def assert_same(fit, one, other):
    pd.testing.assert_frame_equal(fit.answer(audit=one), fit.answer(audit=other))


def test_a_sheet_shows_what_is_listed_and_its_seed_fixes_it(fit, population):
    sheet = fit.audit_sheet(30, seed=1)
    assert (sheet.found == "").all()
    assert sheet.concept.is_unique
    listed = population.table.groupby("concept").term.agg(lambda terms: " | ".join(sorted(terms)))
    assert sheet.listed.tolist() == listed[sheet.concept].tolist()
    pd.testing.assert_frame_equal(fit.audit_sheet(60, seed=1)[:30], sheet)
    assert not fit.audit_sheet(30, seed=2).concept.equals(sheet.concept)


def test_extending_keeps_the_findings_and_the_curators_columns(fit, sheet, population):
    sorted_by_hand = sheet.assign(note=sheet.concept + " is done").sort_values("label")
    longer = fit.audit_sheet(70, extend=sorted_by_hand)
    assert longer.found.tolist() == [*sheet.found, *[""] * 30]
    assert longer.note.tolist() == [*(sheet.concept + " is done"), *[""] * 30]
    assert_same(fit, longer, sheet)
    assert_same(fit, population.searched(longer), population.searched(fit.audit_sheet(70, seed=3)))
    for size, seed, message in ((30, None, "ask for more"), (70, 4, "leave out the seed")):
        with pytest.raises(se.InputError, match=message):
            fit.audit_sheet(size, seed=seed, extend=sheet)


SAVINGS = {
    "a.csv": lambda sheet, path: sheet.to_csv(path),
    "semicolons.csv": lambda sheet, path: sheet.to_csv(
        path, sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "tabs.txt": lambda sheet, path: sheet.to_csv(path, sep="\t", index=False),
    "a.xlsx": lambda sheet, path: sheet.to_excel(path, index=False),
    "sorted.csv": lambda sheet, path: sheet.sort_values("found").iloc[:, ::-1].to_csv(path),
    "typed.csv": lambda sheet, path: (
        sheet.assign(found=sheet.found.str.replace(" | ", "\n").replace("none", " None. "))
        .astype({"draw": float})
        .rename(columns=str.title)
        .to_csv(path, index=False)
    ),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_a_sheet_saved_again_reads_the_same(name, fit, sheet, tmp_path):
    SAVINGS[name](sheet, tmp_path / name)
    assert_same(fit, tmp_path / name, sheet)


def test_identifiers_may_have_become_numbers_and_dates(population, quick_fit):
    fit = quick_fit(population.table.assign(concept=population.table.concept.str[2:].str.zfill(5)))
    sheet = fit.audit_sheet(20).assign(found=["none", "new"] * 10)
    converted = sheet.assign(concept=["01-Mar", "1.2E+05", *sheet.concept[2:].astype(int)])
    assert_same(fit, converted, sheet)


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "utf-16"])
def test_another_encoding_is_refused_and_not_garbled(encoding, fit, tmp_path):
    sheet = fit.audit_sheet(20).assign(found=["none", "fièvre | rougeur"] * 10)
    sheet.to_csv(tmp_path / "sheet.csv", index=False, encoding=encoding)
    with pytest.raises(se.InputError, match="Save it as CSV UTF-8"):
        fit.answer(audit=tmp_path / "sheet.csv")


def test_identifiers_that_a_spreadsheet_opened_in_its_own_encoding_do_no_harm(
    population, quick_fit
):
    fit = quick_fit(population.table.assign(concept="Sjögren β " + population.table.concept))
    sheet = fit.audit_sheet(20).assign(found=["none", "fièvre | rougeur"] * 10)
    garbled = sheet.concept.str.encode("utf-8").str.decode("cp1252")
    assert_same(fit, sheet.assign(concept=garbled), sheet)


def test_a_sheet_of_another_table_is_refused(sheet, population, populate, quick_fit):
    renamed = population.table.assign(concept=population.table.concept.str.replace("C", "MESH"))
    for table in (populate(seed=1).table, population.table[1:], renamed):
        with pytest.raises(se.InputError, match="another table"):
            quick_fit(table).answer(audit=sheet)


def test_the_same_table_written_otherwise_takes_the_sheet(
    fit, sheet, population, quick_fit, tmp_path
):
    fit.save(tmp_path / "fit.nc", terms="none")
    shuffled = population.table.sample(frac=1, random_state=0).rename(columns={"A": "Z"})
    for other in (se.load(tmp_path / "fit.nc"), quick_fit(shuffled)):
        assert other.answer(audit=sheet).loc[ROW].equals(fit.answer(audit=sheet).loc[ROW])


def test_arrays_can_be_audited(population, quick_fit):
    fit = quick_fit(population.table.iloc[:, 2:].to_numpy(), population.table.concept)
    row = fit.answer(audit=population.searched(fit.audit_sheet(50))).loc[ROW]
    assert row.lower <= population.pairs_of_seen_concepts <= row.upper < 1.5 * row.lower


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("found", "?", "unclear"),
        ("found", "#NAME?", "unclear"),
        ("draw", 1, "comes twice"),
        ("draw", "x", "no draw's number"),
        ("concept", "C:an easier one", "would bias"),
        ("sheet", "audit1-seed9-0123456789", "another sheet"),
    ],
)
def test_a_faulty_cell_is_refused_by_row_and_column(column, value, message, fit, sheet, tmp_path):
    sheet = sheet.astype(object)
    sheet.loc[5, column] = value
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    with pytest.raises(se.InputError, match=f"row 7, column '{column}'.*{message}"):
        fit.answer(audit=tmp_path / "sheet.csv")


@pytest.mark.parametrize("word", ["no", "Nil", "NA", "0.0", "no new terms", "none (see OMIM)"])
def test_other_words_for_none_are_not_counted_as_terms(word, fit, sheet):
    with pytest.raises(se.InputError, match="unclear"):
        fit.answer(audit=sheet.replace({"found": {"none": word}}))


def test_such_a_word_may_be_a_term(fit, sheet):
    def having(*terms):
        return sheet.assign(found=[*terms, *sheet.found[len(terms) :]])

    assert_same(fit, having("NO"), having("nitric oxide"))
    assert_same(fit, having("NO |", "NO |"), having("nitric oxide", "nitrogen oxide"))


@pytest.mark.parametrize("mark", ["; ", ", ", " / "])
def test_lists_without_bars_are_refused_unless_the_tables_terms_are_alike(
    mark, fit, sheet, population, quick_fit
):
    joined = sheet.assign(found=sheet.found.str.replace(" | ", mark))
    with pytest.raises(se.InputError, match="between them"):
        fit.answer(audit=joined)
    alike = quick_fit(population.table.assign(term=population.table.term + mark + "acute"))
    assert ROW in alike.answer(audit=joined).index


def test_counts_in_place_of_terms_are_refused(fit, sheet):
    with pytest.raises(se.InputError, match="are numbers"):
        fit.answer(audit=sheet.assign(found=["none", "3", "1", "12"] * 10))


def test_a_later_format_and_empty_cells_for_none_are_refused(fit, sheet):
    with pytest.raises(se.InputError, match="reads no sheet marked"):
        fit.answer(audit=sheet.assign(sheet=sheet.sheet.str.replace("audit1", "audit2")))
    with pytest.raises(se.InputError, match="No row says none"):
        fit.answer(audit=sheet.replace({"found": {"none": ""}}))


def test_a_term_that_is_listed_or_repeated_counts_for_nothing(fit, sheet):
    again = sheet.found.replace("none", "")
    padded = sheet.assign(found=again + "|" + again.str.upper() + "|" + sheet.listed.str.title())
    assert_same(fit, padded, sheet)
    (warning,) = fit.answer(audit=padded).attrs["warnings"]
    assert warning.code == "audit_already_listed"


def test_the_commands_draw_extend_and_read_a_sheet(fit, population, tmp_path, monkeypatch, capsys):
    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        return stopped.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    population.table.to_csv("t.csv", index=False)
    status, _, said = run("audit t.csv --width 1.3 -o sheet.csv")
    drawn = pd.read_csv("sheet.csv")
    assert (status, len(drawn)) == (0, fit.audit_size(1.3))
    assert "only for concepts that are seen" in said.replace("\n", " ")
    population.searched(drawn).to_csv("sheet.csv", index=False)
    status, _, said = run("audit t.csv -o sheet.csv")
    assert (status, "holds an audit's findings" in said) == (2, True)
    assert run("audit t.csv -n 200 --extend sheet.csv -o longer.csv")[0] == 0
    _, out, _ = run("fit t.csv --concept-classes 1 --term-classes 1 --audit longer.csv --json")
    expected = fit.answer(audit=population.searched(drawn)).loc[ROW]
    assert json.loads(out)["answer"][ROW] == expected.to_dict()
    fit.save("fit.nc")
    status, out, said = run("fit fit.nc --audit longer.csv --level 0.8 --json")
    expected = fit.answer(0.8, audit="longer.csv").to_dict("index")
    assert (status, json.loads(out)["answer"], said) == (0, expected, "")
    for option in ("--seed 1", "--nuts", "--clean biomedical"):
        assert run(f"fit fit.nc {option}")[:2] == (2, "")
    fit.save("bare.nc", terms="none")
    assert ["is incomplete" in run(f"audit {name}.nc")[2] for name in ("fit", "bare")] == [0, 1]
