"""A cell keeps its value whatever its type, and neither a sheet nor a header is guessed."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from pyarrow import parquet

from synestimate import InputError, annotate

HEADER = ["concept", "term", "source"]
ODF = ("office", "table", "text")


def workbook(path, **sheets):
    """A cell may be a value and its number format."""
    old = path.suffix == ".xls"
    book = xlwt.Workbook() if old else openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name) if old else book.create_sheet(name)
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                value, format = cell if isinstance(cell, tuple) else (cell, "General")
                if not old:
                    sheet.cell(r + 1, c + 1, value).number_format = format
                elif str(value).startswith("#"):
                    sheet.row(r).set_cell_error(c, value)
                else:
                    sheet.write(r, c, value, xlwt.easyxf(num_format_str=format))
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls"])
def test_numbers_are_read_as_they_are_shown(tmp_path, read, name):
    shown = {
        "41": 41,
        "41.0": (41, "0.0"),
        "041.10": (41.1, "000.00_);[Red](0.00)"),
        "HP:0000118": (118, '"HP:"0000000'),
        "50-00-0": (50000, r"00\-00\-0"),
    }
    path = workbook(tmp_path / name, a=[HEADER, *([cell, "x", "A"] for cell in shown.values())])
    assert read(path)[0].concept.tolist() == list(shown)


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [
        ("t.xlsx", "#REF!", "holds #REF!"),
        ("t.xls", "#REF!", "holds #REF!"),
        ("t.xlsx", "=A1", "a formula with no saved result"),
        ("t.xlsx", (41.25, "0.0"), "41.25, but shows it in the format 0.0"),
        ("t.xlsx", (0.5, "0%"), "in the format 0%"),
        ("t.xlsx", 900000000000207008, "only 15 digits"),
    ],
)
def test_a_name_that_a_spreadsheet_has_changed(tmp_path, read, name, cell, message):
    path = workbook(tmp_path / name, a=[HEADER, [1, "a", "A"], [1, cell, "A"]])
    with pytest.raises(InputError, match=f"row 3, column 'term': .*{message}"):
        read(path)
    assert read(path, as_is="cells", missing="#REF!")[0].term.iloc[0] == "a"
    aside = workbook(tmp_path / name, a=[[*HEADER, "remark"], [1, "a", "A", cell]])
    assert read(aside)[0].term.tolist() == ["a"]


def test_formats_change_no_count_or_flag(tmp_path):
    rows = [["A", "B", "count"], [(1, "0.00"), 0, (1200, "#,##0")], [True, 1, (12, "0.000")]]
    assert annotate(workbook(tmp_path / "t.xlsx", a=rows)).source_sizes.tolist() == [1212, 12]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path, read):
    path = workbook(tmp_path / "t.xlsx", a=[HEADER, [1, "a", "A"], [1, None, "B"]])
    book = openpyxl.load_workbook(path)
    book["a"].merge_cells("B2:B3")
    book.save(path)
    assert read(path)[0].term.tolist() == ["a", "a"]


def test_open_document_cells(tmp_path, read):
    def save(*rows):
        spaces = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ODF}
        spaces["calcext"] = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
        declared = " ".join(f'xmlns:{name}="{space}"' for name, space in spaces.items())
        body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
        with zipfile.ZipFile(path := tmp_path / "t.ods", "w") as book:
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest/>")
            book.writestr(
                "content.xml",
                f"<office:document-content {declared}><office:body><office:spreadsheet>"
                f'<table:table table:name="a">{body}</table:table>'
                "</office:spreadsheet></office:body></office:document-content>",
            )
        return path

    def cell(text, kind='"string"'):
        return (
            f"<table:table-cell office:value-type={kind}><text:p>{text}</text:p></table:table-cell>"
        )

    header, code = list(map(cell, HEADER)), cell("008", '"float" office:value="8"')
    assert read(save(header, [code, cell("a"), cell("A")]))[0].concept.tolist() == ["008"]
    error = cell("Err:509", '"string" office:string-value="" calcext:value-type="error"')
    with pytest.raises(InputError, match="row 2, column 'term': it holds Err:509"):
        read(save(header, [code, error, cell("A")]))


def test_several_sheets(tmp_path, read):
    short, long = [HEADER, [1, "a", "A"]], [HEADER, [2, "b", "A"], [2, "c", "A"]]
    path = workbook(tmp_path / "t.xlsx", about=[["text"]] * 9, now=short, before=long)
    with pytest.raises(InputError, match=r"several sheets: 'now', 'before'\. .*--sheet"):
        read(path)
    assert read(path, sheet="NOW")[0].term.tolist() == ["a"]
    with pytest.raises(InputError, match="no sheet named later"):
        read(path, sheet="later")
    assert len(read(workbook(path, about=[["text"]] * 9, now=short))[0]) == 1


def test_lists_of_names(tmp_path, read):
    table = pd.DataFrame({"id": [1, 2, 3], "name": list("abc"), "source": "A"})
    table["synonyms"] = [["p|q", "it's"], [], None]
    table.to_parquet(tmp_path / "t.parquet")
    table.to_csv(tmp_path / "lists.csv", index=False)
    arrays = pd.read_parquet(tmp_path / "t.parquet")
    arrays.to_csv(tmp_path / "arrays.csv", index=False)
    for given in (table, arrays, *sorted(tmp_path.iterdir())):
        assert read(given)[0].term.tolist() == ["a", "p|q", "it's", "b", "c"]
    sources = pd.DataFrame({"concept": 1, "term": ["a", "b"], "source": [{"A", "B"}, ("B",)]})
    assert annotate(sources).source_sizes.tolist() == [1, 2]


def test_other_types(tmp_path, read):
    big = 2**60
    columns = {"concept": [big, big + 1, None], "term": ["é".encode(), b"b", None]}
    parquet.write_table(pa.table(columns), path := tmp_path / "t.parquet")
    assert read(path)[0][["concept", "term"]].to_numpy().tolist() == [
        [str(big), "é"],
        [str(big + 1), "b"],
    ]
    for concept, term, message in [
        (np.float64(big), "a", "lost its last digits"),
        (1, {"text": "a"}, "expected text"),
        (1, b"\xff", "not UTF-8"),
    ]:
        with pytest.raises(InputError, match=f"row 0, .*{message}"):
            read(pd.DataFrame({"concept": [concept], "term": [term], "source": "A"}))


ROWS = "1,0,0\n1,1,0\n0,1,1\n1,0,0\n"
ABOVE = {
    "title": "Cases\nA,B,C\n",
    "title with commas": "Cases, by list, 2020, draft\nA,B,C\n",
    "title as wide, set apart": "Cases, by list, 2020\n\nA,B,C\n",
    "two facts": "Author,Ann\nSource,Ours\nA,B,C\n",
    "known words": "Name,Count\nA,B,C\n",
    "line break": 'A,B,"C\n"\n',
    "line break below a title": '5" disks\n"\nA",B,C\n',
    "header as a comment": "# made by a program\n#A,B,C\n",
}


@pytest.mark.parametrize("above", ABOVE.values(), ids=ABOVE)
def test_what_stands_above_the_data(tmp_path, above):
    (tmp_path / "t.csv").write_text(above + ROWS)
    data = annotate(tmp_path / "t.csv")
    assert [name.lstrip("#") for name in data.sources] == ["A", "B", "C"]
    assert data.source_sizes.tolist() == [3, 2, 1]


def test_a_header_is_not_sought_below_what_may_be_data(tmp_path, read):
    (path := tmp_path / "t.csv").write_text("tv,television\ncode,name\ncar,auto\n")
    with pytest.raises(InputError, match=r"both row 1 and row 2 .*--header-row 2"):
        read(path)
    assert read(path, header_row=2)[0].term.tolist() == ["auto"]
    roles = {"concept": "column 1", "term": "column 2"}
    assert read(path, header_row=0, columns=roles)[0].term.tolist() == [
        "television",
        "name",
        "auto",
    ]
    path.write_text("Cases, by list, 2020\nA,B,C\n" + ROWS)
    with pytest.raises(InputError, match="--header-row 2"):
        annotate(path)
    assert annotate(path, header_row=2).pair_count == 4


def test_row_names_as_r_writes_them(tmp_path):
    rows = "".join(f'"p{k}",{row}\n' for k, row in enumerate(ROWS.split()))
    (tmp_path / "t.csv").write_text('"A","B","C"\n' + rows)
    assert annotate(tmp_path / "t.csv").source_sizes.tolist() == [3, 2, 1]
