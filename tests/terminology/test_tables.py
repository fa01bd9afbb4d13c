import datetime
import gzip
import os

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synestimate import InputError, annotate, inspect, read_terminology
from synestimate._base.files import File
from synestimate._base.limits import MAX_FILE_BYTES
from synestimate.terminology import delimited
from synestimate.terminology.export import write_table
from synestimate.terminology.log import Log
from synestimate.terminology.strings import fold, fold_term, to_arrow
from synestimate.terminology.tables import read_table

ROWS = [["007", "NA", "A"], ["007", "null", "B"], ["2", 'Crohn, "CD"', "A"], ["2", "é", "B"]]
CLEAN = 'concept,term,source\n007,NA,A\n007,null,B\n2,"Crohn, ""CD""",A\n2,é,B\n'
TABS = 'concept\tterm\tsource\n007\tNA\tA\n007\tnull\tB\n2\tCrohn, "CD"\tA\n2\té\tB\n'
SAVED = {
    "clean": CLEAN,
    "tabs": TABS,
    "tabs from a spreadsheet": TABS.replace('Crohn, "CD"', '"Crohn, ""CD"""'),
    "semicolons": TABS.replace("\t", ";"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "title": "Concept, term and source, by us, 2024\n\n" + CLEAN,
    "padded title": "Our terms,,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + TABS.replace("\t", ";"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "header in capitals": CLEAN.replace("concept,term,source", " Concept , TERM,Source"),
    "empty column": CLEAN.replace("\n", ",\n"),
    "comments": "# made by hand\n" + CLEAN + "# the end\n",
    "two files joined": CLEAN.replace("B\n2", "B\nconcept,term,source\n2"),
    "two spreadsheet exports joined": CLEAN.replace("B\n2", 'B\n\ufeff"Concept",TERM, source\n2'),
    "padded comment": CLEAN + "# the end,,\n",
    "spaces before quotes": (
        'concept, term, source\n007, "NA", "A"\n007, null, B\n2, "Crohn, ""CD""", A\n2, é, B\n'
    ),
    "no last newline": CLEAN.rstrip(),
}


def cells(terms):
    return terms[["concept", "term", "source"]].to_numpy().tolist()


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_tables_as_people_save_them(write, read, text):
    assert cells(read(write("t.csv", text))[0]) == ROWS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(write, read, encoding):
    path = write("t.csv", CLEAN, encoding)
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert cells(read(path, encoding=encoding)[0]) == ROWS


def test_spreadsheets_and_parquet(tmp_path, read):
    table = pd.DataFrame(ROWS, columns=["Concept", "Term", "Source"])
    table.to_parquet(tmp_path / "t.parquet")
    assert cells(read(tmp_path / "t.parquet")[0]) == ROWS
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame(["About"]).to_excel(book, sheet_name="cover", header=False, index=False)
        numbers = table.assign(Concept=["007", "007", 2, 2.0])
        numbers.to_excel(book, sheet_name="terms", startrow=2, startcol=1, index=False)
        book.sheets["terms"]["A1"] = "Our terms"
    terms, log = read(tmp_path / "t.xlsx")
    assert cells(terms) == ROWS
    assert "not 'cover'" in log.notes[0]


def test_stray_cells_in_a_spreadsheet(tmp_path, read):
    header = ["concept", "term", "source"]
    rows = [*ROWS, header, ["# checked", None, None], ["3", datetime.date(2024, 3, 1), "A"]]
    pd.DataFrame(rows, columns=header).to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(InputError, match="row 8, column 'term': it holds the date"):
        read(tmp_path / "t.xlsx")
    assert cells(read(tmp_path / "t.xlsx", as_is="cells")[0]) == [*ROWS, ["3", "2024-03-01", "A"]]


def test_a_comment_that_fits_the_columns_is_doubted(write, read):
    path = write("t.csv", CLEAN + "#3,x,A\n# by Ann, Bob, Cy\n")
    with pytest.raises(InputError, match=r"row 7: starts with # .* --skip-rows 7"):
        read(path)
    assert cells(read(path, skip_rows=7)[0]) == [*ROWS, ["#3", "x", "A"]]
    assert len(read(path, as_is="comments")[0]) == 6


@pytest.mark.parametrize(("yes", "no"), [("Y", "N"), ("T", "F"), ("yes", "no")])
def test_a_capture_table_in_letters_with_its_own_count_column(write, yes, no):
    path = write("t.txt", f"P,Q,n\n{yes},{no},63\n{yes},{yes},5\n")
    assert annotate(path, columns={"count": "n"}).source_sizes.tolist() == [68, 5]


def test_a_text_table_is_not_taken_for_solr(write, read):
    assert annotate(write("a.txt", "P,Q\nyes,no\nyes,yes\n")).source_sizes.tolist() == [2, 1]
    path = write("b.txt", "Key,Text\nx,a\n")
    assert read(path, columns={"concept": "Key", "term": "Text"})[0].term.tolist() == ["a"]
    with pytest.raises(InputError, match="--format solr"):
        read(path)


@pytest.mark.parametrize("names", ["concept_id,name", "code,label", "headword,synonym"])
def test_terms_beside_source_columns_are_compared_under_any_header(write, names):
    data = annotate(write("t.csv", f"{names},A,B\nbig,large,1,0\nbig,Large,0,1\nbig,huge,0,1\n"))
    assert data.pair_count == 2
    assert data.source_sizes.tolist() == [1, 2]


def test_a_lone_column_of_flags(write, read):
    rows = "X:1,a,1\nX:2,b,0\n"
    assert read(write("x.csv", f"id,name,leaf\n{rows}"))[0].term.tolist() == ["a", "b"]
    path = write("x.csv", f"concept,term,active\n{rows}")
    with pytest.raises(InputError, match="only one 0/1 column, 'active'"):
        read(path)
    assert cells(read(path, exclude="active")[0]) == [["X:1", "a", "x"], ["X:2", "b", "x"]]
    assert cells(read(path, as_is="flags")[0]) == [["X:1", "a", "active"]]


def test_a_refusal_names_the_columns_that_were_not_used(write):
    with pytest.raises(InputError, match=r"only one source.*did not use these columns: A, B"):
        annotate(write("t.csv", "concept,term,A,B\n1,a,x,x\n1,b,,x\n"))


def test_cleaning_without_terms_is_warned_of():
    assert "not applied" in annotate([[1, 1], [0, 1]], clean="biomedical").warnings[0]


def test_synonyms_joined_by_semicolons(write, read):
    path = write("t.csv", "id,name,synonyms\n1,a,t(9;22)\n2,b,c; d\n")
    with pytest.raises(InputError, match=r"row 3, column 'synonyms'.*--synonym-separator ';'"):
        read(path)
    assert read(path, synonym_separator="; ")[0].term.tolist() == ["a", "t(9;22)", "b", "c", "d"]
    assert read(path, as_is="cells")[0].term.tolist() == ["a", "t(9;22)", "b", "c; d"]


def test_scopes_in_a_table_filter_synonyms_and_spare_names(write, read):
    text = "id,name,synonym,scope\n1,a,b,oio:hasExactSynonym\n2,c,d,BROAD\n3,e,f,Exact synonym\n"
    terms, _ = read(write("t.csv", text), scopes="exact")
    assert terms.term.tolist() == ["a", "b", "c", "e", "f"]


def test_languages_in_a_table(write, read):
    path = write("t.csv", "concept,term,language\n1,a,English\n1,b,French\n1,c,fra\n1,d,FRE\n")
    assert read(path, languages="fr")[0].term.tolist() == ["b", "c", "d"]
    assert "2 languages (en, fr)" in inspect(path).notes[-1]


def test_columns_can_be_named(write, read):
    path = write("t.csv", "Key,Text,Book,term\n1,a,A,x\n1,b,B,x\n")
    terms, _ = read(path, columns={"concept": "key", "term": "Text", "source": "Book"})
    assert cells(terms) == [["1", "a", "A"], ["1", "b", "B"]]
    with pytest.raises(InputError, match="no column named Code"):
        read(path, columns={"concept": "Code"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("concept,term,source\n", "is empty"),
        ("concept,source\n1,A\n", "no column named term"),
        ("concept,term,Term\n1,a,b\n", "more than one column named term"),
        ("Title\nconcept,term,source\n1,a,A\n\n,b,B\n", "row 5, column 'concept'"),
        ("concept,term,source\n1,a,A\n1,b\n", "row 3, column 'source'"),
        ("concept,term,source\n1,a,A\n1,b, c,B\n", "row 3: 4 cells"),
        ('concept,term,source\n1,"a,A\n1,b",B\n', "row 2, column 2: a double quote"),
        ('concept,term,source\n1,a,A\n1,"b,B\n2,c,B\n', "row 3, column 2: a double quote"),
        ("concept,term,source,\n1,a,A,x\n", "row 2, column 4"),
    ],
)
def test_bad_tables_name_the_place(write, read, text, message):
    with pytest.raises(InputError, match=message):
        read(write("t.csv", text))


def test_faults_far_into_a_file(write, read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1000)
    filler = "1,a,A\n" * 3000
    with pytest.raises(InputError, match="--encoding"):
        read(write("t.csv", f"concept,term,source\n{filler}1,é\n", "cp1252"))
    with pytest.raises(InputError, match=r"row 3002: .* double quote"):
        read(write("t.csv", f'concept,term,source\n{filler}1,"b,A\n{filler}'))


def test_a_column_per_source_is_read_as_sources(write, read):
    terms, _ = read(write("t.csv", "concept,term,A,B\n1,a,1,1\n1,b,0,1\n"))
    assert cells(terms) == [["1", "a", "A"], ["1", "a", "B"], ["1", "b", "B"]]


def test_an_empty_term_is_dropped_with_its_row_number(write, read):
    terms, log = read(write("t.csv", "concept,term,source\n1,a,A\n1, ,B\n1,b,B\n"))
    assert terms.term.tolist() == ["a", "b"]
    assert "row 3" in log.notes[0]
    assert log.dropped["B"] == 1


@pytest.mark.parametrize("name", ["t.csv.gz", "t.xlsx", "t.parquet", "t.obo.gz"])
def test_damaged_files(tmp_path, read, name):
    (tmp_path / name).write_bytes(gzip.compress(CLEAN.encode())[:-12])
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        read(tmp_path / name)


def test_missing_files_and_limits(write, read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "none.csv")
    path = write("t.csv", CLEAN)
    with pytest.raises(InputError, match="more than once"):
        read([path, path])
    monkeypatch.setattr(delimited, "MAX_ROWS", 3)
    with pytest.raises(InputError, match="Too many rows"):
        read(path)
    os.truncate(path, MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="Too many bytes"):
        read(path)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.text("=+-@'\" ,;\tab1é", max_size=6), min_size=1), st.sampled_from(["csv", "tsv"])
)
def test_exports_hold_no_formula_and_read_back(tmp_path_factory, terms, kind):
    path = tmp_path_factory.mktemp("export") / f"t.{kind}"
    terms = [*terms, "gout"]
    write_table(pd.DataFrame({"concept": "c", "term": terms}), path)
    saved = pd.read_csv(path, sep={"csv": ",", "tsv": "\t"}[kind], dtype=str, keep_default_na=False)
    assert not saved.term.str.match(r"\s*[=+\-@]|\t").any()
    assert read_table(File(path), Log()).cells.term.tolist() == terms


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=8)))
def test_folding_a_column_equals_folding_each_term(terms):
    assert fold(to_arrow(pd.Series(terms, dtype="str"))).to_pylist() == list(map(fold_term, terms))


def test_the_second_row_of_a_robot_template_is_no_entry(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "id,label,synonyms\nID,LABEL,A oboInOwl:hasExactSynonym SPLIT=|\nX:1,one,a|b\n"
    )
    assert read_terminology(path)["term"].tolist() == ["one", "a", "b"]
