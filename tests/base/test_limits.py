import gzip
import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import synestimate as se
from synestimate import text
from synestimate._base import limits
from synestimate._base.files import File
from synestimate._base.unpacked import parse_json
from synestimate.cli import main
from synestimate.terminology.formats import nesting
from synestimate.text import ner

MEBIBYTE = gzip.compress(b"a" * 2**20)
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
LABEL = "http://www.w3.org/2004/02/skos/core#prefLabel"


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    units = {"": 1, "MiB": 2**20, "GiB": 2**30}
    stated = [
        int(number.replace(",", "")) * units[unit]
        for number, unit in re.findall(r"\| ([\d,]+) ?(\w*) \|$", page, re.MULTILINE)
    ]
    assert sorted(stated) == sorted(v for k, v in vars(limits).items() if k.startswith("MAX_"))


@pytest.mark.parametrize(
    ("name", "read"),
    [
        *((name, se.read_terminology) for name in ("csv", "obo", "rrf", "json", "owl", "txt")),
        ("txt", text.read_corpus),
        ("txt", text.index_corpus),
        ("txt", ner.read_annotated),
        ("txt", lambda path: list(ner.read_passages(path))),
        ("txt", lambda path: ner.read_dictionary("gene", path)),
    ],
)
def test_an_endless_line_is_refused_before_its_end_is_reached(tmp_path, name, read):
    (path := tmp_path / f"big.{name}.gz").write_bytes(MEBIBYTE * 6 + b"no longer gzip")
    with pytest.raises(se.InputError, match="too long: the limit is 4,194,304"):
        read(path)


def test_prose_needs_no_line_breaks_and_a_table_does(tmp_path):
    (path := tmp_path / "one.txt").write_text("word " * 2**20)
    assert sum(len(each.text) for each in ner.read_passages(path)) == 5 * 2**20
    with pytest.raises(se.InputError, match="a line that is too long"):
        se.read_terminology(path)


def test_total_size_counts_what_is_unpacked_and_stops_at_once(tmp_path):
    (path := tmp_path / "t.gz").write_bytes(gzip.compress(b"a\n" * 2**20) * 2 + b"no longer gzip")
    with pytest.raises(se.InputError, match="Too many bytes"), File(path, most_bytes=2**21).text():
        pass


@pytest.mark.parametrize("categorical", [False, True])
def test_a_repeated_text_in_parquet_counts_each_time(tmp_path, categorical):
    term = pa.DictionaryArray.from_arrays(np.zeros(10_000, np.int32), ["a" * 900_000])
    table = pa.table({"concept": np.arange(10_000), "term": term})
    parquet.write_table(table, path := tmp_path / "t.parquet", store_schema=categorical)
    with pytest.raises(se.InputError, match="Too many bytes"):
        se.read_terminology(path)


def test_a_spreadsheet_is_held_to_its_unpacked_size_and_its_width(tmp_path, monkeypatch):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in [["concept", "term"], *[["C1", "gout"]] * 2000]:
        book.active.append(row)
    book.active["XFD3"].number_format = "0.00"
    book.save(path)
    with monkeypatch.context() as patch:
        patch.setattr("synestimate.terminology.spreadsheets.MAX_SPREADSHEET_BYTES", 100_000)
        with pytest.raises(se.InputError, match="Too many bytes"):
            se.read_terminology(path)
    assert path.stat().st_size < 100_000
    assert set(se.inspect(path).to_dict()["sources"]) == {"t"}
    book.active["XFD5000"] = "stray"
    book.save(path)
    with pytest.raises(
        se.InputError, match=r"Too many columns in t\.xlsx \(sheet1, cell XFD5000\)"
    ):
        se.read_terminology(path)


@pytest.mark.parametrize("save", ["to_csv", "to_parquet", None])
def test_too_many_columns_are_refused(tmp_path, save):
    data = pd.DataFrame(np.ones((2, 2049), int)).add_prefix("s")
    if save:
        getattr(data, save)(path := tmp_path / f"t.{save[3:]}", index=False)
        data = path
    with pytest.raises(se.InputError, match="Too many columns"):
        se.annotate(data)


def nested(name, depth):
    if name == "t.json":
        return (
            '{"nodes": [{"id": "A:1", "lbl": "[a"}], "x": '
            + "[" * (depth - 1)
            + "]" * (depth - 1)
            + "}"
        )
    if name == "t.owl":
        inner = '<s:p r:parseType="Resource">' * (depth - 2) + "</s:p>" * (depth - 2)
        return (
            f'<r:RDF xmlns:r="{RDF}" xmlns:s="{LABEL[:-9]}"><r:Description r:about="#a">'
            f"<s:prefLabel>[a</s:prefLabel>{inner}</r:Description></r:RDF>"
        )
    opening, closing = ("[ <p> ", " ]") if name == "t.ttl" else ("<< <s> <p> ", " >>")
    return f'<#a> <{LABEL}> "[a"; <p> {opening * depth}<o>{closing * depth} .'


@pytest.mark.filterwarnings("ignore:NO SYNONYMS")
@pytest.mark.parametrize("name", ["t.json", "t.owl", "t.ttl", "triples.ttl"])
def test_nesting_is_read_up_to_its_limit_and_no_further(tmp_path, name):
    (path := tmp_path / name).write_text(nested(name, limits.MAX_DEPTH))
    assert se.read_terminology(path).term.tolist() == ["[a"]
    path.write_text(nested(name, limits.MAX_DEPTH + 1))
    with pytest.raises(se.InputError, match="nested too deeply: the limit is 500"):
        se.read_terminology(path)


@given(st.lists(st.text('[]{}"\\a')))
def test_brackets_in_a_json_string_are_no_nesting(strings):
    content = "[" * 499 + json.dumps(strings) + "]" * 499
    assert parse_json(content, "it") == json.loads(content)
    with pytest.raises(se.InputError, match="nested"):
        parse_json(f"[{json.dumps(strings)}, {content}]", "it")


@pytest.mark.parametrize("chunk", range(1, 12))
def test_brackets_in_turtle_text_are_no_nesting_wherever_a_chunk_ends(monkeypatch, chunk):
    monkeypatch.setattr(nesting, "_CHUNK", chunk)
    monkeypatch.setattr(limits, "MAX_DEPTH", 1)
    hidden = '[ <a(#> """("\n""[""", \'(\\\'(\', "", :a\\( # ((\n'
    nesting.check_nesting("it", io.StringIO(f"{hidden} ] , << >> ( ) ."))
    with pytest.raises(se.InputError, match="nested"):
        nesting.check_nesting("it", io.StringIO(f"{hidden} << >> ] ."))


@pytest.mark.parametrize("load", [text.load_normaliser, ner.load_tagger])
def test_a_model_file_cannot_ask_for_more_than_it_holds(tmp_path, load):
    claim, path = io.BytesIO(), tmp_path / "m.npz"
    about = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(claim, about)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("weights.npy", claim.getvalue())
    with pytest.raises(se.InputError, match="damaged"):
        load(path)
    np.savez(path, header=np.frombuffer(b'{"a":' * 5000, np.uint8))
    with pytest.raises(se.InputError, match="nested too deeply"):
        load(path)


def test_running_out_of_memory_gives_one_message(monkeypatch, capsys):
    monkeypatch.setattr("synestimate.datasets.load_example", lambda _: np.empty(2**50))
    with pytest.raises(SystemExit, match="2"):
        main(["fit", "--example", "diseases"])
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Error: Out of memory.")


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_is_read_in_any_encoding_and_beside_nested_columns(tmp_path, encoding):
    table = pa.table({"concept": ["1", "1"], "term": ["a", "b"], "s": [{"a": "x"}] * 2})
    options = {"use_dictionary": False, "column_encoding": {"term": encoding}}
    parquet.write_table(table, path := tmp_path / "t.parquet", **options)
    assert se.read_terminology(path).term.tolist() == ["a", "b"]


def test_repeated_cells_in_ods_count_towards_its_width(tmp_path):
    cell = '<table:table-cell table:number-columns-repeated="{}" {}/>'
    cells = cell.format(2000, "") + cell.format(1000, 'office:value-type="float"')
    with zipfile.ZipFile(path := tmp_path / "t.ods", "w") as book:
        book.writestr("content.xml", f"<table:table-row>{cells}</table:table-row>")
    with pytest.raises(se.InputError, match=r"Too many columns.*row 1.*3,000"):
        se.read_terminology(path)


def test_opening_comments_have_a_limit(tmp_path):
    (path := tmp_path / "t.csv").write_text(f"#{'-' * 1000}\n" * 5000)
    with pytest.raises(se.InputError, match="opening comments"):
        se.read_terminology(path)
