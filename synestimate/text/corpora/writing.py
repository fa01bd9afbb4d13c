"""Found mentions, with or without concepts, written as they come in the format of a file's name."""

import codecs
import json
import sys
from contextlib import nullcontext
from gzip import GzipFile
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from synestimate._base.arguments import each_of
from synestimate._base.errors import InputError
from synestimate._base.outputs import check_writable, guarded
from synestimate._base.paths import Location, path_of
from synestimate._base.writing import new_folder, replacing
from synestimate.terminology.export import escape_formulas
from synestimate.text.corpora.bioc import write_bioc_json, write_bioc_xml
from synestimate.text.corpora.brat import write_brat
from synestimate.text.corpora.passages import Entity, Link, Tagged
from synestimate.text.corpora.pubtator import TextStream, write_pubtator
from synestimate.text.corpora.tables import Kind, tables_of

_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".pubtator": "pubtator", "": "brat"}
_SUFFIXES |= {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet"}
_SUFFIXES |= {".xml": "bioc", ".bioc": "bioc", ".json": "bioc-json"}
_UNPRINTABLE = {"brat": "pubtator", "parquet": "csv"}
_SEPARATORS = {"csv": ",", "tsv": "\t"}


def write_tagged(tagged: Tagged, path: Location | None = None, format: str | None = None) -> None:
    """Write what `Tagger.stream` yields; without a path, to standard output.

    `format` is jsonl, csv, tsv, parquet, pubtator, bioc, bioc-json or brat. By default the path's
    ending tells, and none means BRAT.
    """
    _write(tagged, path, format, Entity)


def write_links(linked: Tagged, path: Location | None = None, format: str | None = None) -> None:
    """Write what `stream_links` yields, in the formats of `write_tagged`."""
    _write(linked, path, format, Link)


def _write(tagged: Tagged, path: Location | None, format: str | None, kind: Kind) -> None:
    target = None if path is None else path_of(path)
    tagged = each_of(tagged, tuple, "the pairs that Tagger.stream or stream_links yields")
    chosen = output_format(target, format)
    if target is None:
        _write_text(tagged, sys.stdout, chosen, kind)
    elif chosen == "brat":
        with new_folder(target) as folder:
            write_brat(tagged, folder)
    else:
        # The texts are read only now, and the output may be one of them.
        with guarded([target]), replacing(target) as stream, _packed(stream, target) as packed:
            if chosen == "parquet":
                _write_parquet(tagged, packed, kind)
            else:
                _write_text(tagged, codecs.getwriter("utf-8")(packed), chosen, kind)


def output_format(path: Path | None, format: str | None) -> str:
    """The format asked for, or else the one that the name implies; and check the path."""
    implied = "jsonl"
    if path:
        name = path.name.lower()
        ending = Path(name.removesuffix(".gz")).suffix
        implied = _SUFFIXES.get(ending or Path(name).suffix, "")
    chosen = (format or implied).lower()
    if chosen not in _SUFFIXES.values():
        raise InputError(
            "Write to a .csv, .tsv, .parquet, .jsonl, .pubtator, .xml or .json file or a folder, "
            f"or give --to as one of {', '.join(dict.fromkeys(_SUFFIXES.values()))}; "
            f"got {format or path}."
        )
    if chosen == "brat":
        if path is None or (path.exists() and (not path.is_dir() or any(path.iterdir()))):
            raise InputError("BRAT output needs a new or empty folder (--output).")
        check_writable(path.resolve() if not path.exists() else path / "new")
    elif path:
        check_writable(path)
    elif chosen == "parquet":
        raise InputError("Parquet output needs a file (--output).")
    return chosen


def printable(format: str) -> str:
    """The format itself, or the nearest that standard output can take."""
    return _UNPRINTABLE.get(format, format)


def _packed(stream: BinaryIO, path: Path) -> Any:
    if path.suffix.lower() == ".gz":
        return GzipFile(path.name, "wb", compresslevel=6, fileobj=stream, mtime=0)
    return nullcontext(stream)


def _write_text(tagged: Tagged, stream: TextStream, format: str, kind: Kind) -> None:
    if format not in _SEPARATORS:
        _WRITERS[format](tagged, stream)
        return
    for number, table in enumerate(tables_of(tagged, kind)):
        safe = {name: escape_formulas(table[name]) for name in table.select_dtypes("str")}
        stream.write(
            table.assign(**safe).to_csv(sep=_SEPARATORS[format], header=not number, index=False)
        )


def _write_parquet(tagged: Tagged, stream: BinaryIO, kind: Kind) -> None:
    from pyarrow.parquet import ParquetWriter

    tables = (pa.Table.from_pandas(each, preserve_index=False) for each in tables_of(tagged, kind))
    first = next(tables)
    with ParquetWriter(pa.PythonFile(stream, "w"), first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _write_json_lines(tagged: Tagged, stream: TextStream) -> None:
    for passage, entities in tagged:
        stream.writelines(
            json.dumps({"document": passage.id, **e._asdict()}) + "\n" for e in entities
        )


_WRITERS = {
    "jsonl": _write_json_lines,
    "pubtator": write_pubtator,
    "bioc": write_bioc_xml,
    "bioc-json": write_bioc_json,
}
