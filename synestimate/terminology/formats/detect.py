"""Choosing the reader for a file, by its name and then by how it starts."""

import re
from collections.abc import Callable, Collection

from synestimate._base.files import File
from synestimate._base.limits import MAX_COLUMNS
from synestimate.terminology.delimited import first_lines
from synestimate.terminology.entries import Terminology
from synestimate.terminology.formats.hgnc import read_hgnc
from synestimate.terminology.formats.medic import read_flat_medic, read_medic
from synestimate.terminology.formats.obo import read_obo
from synestimate.terminology.formats.obograph import read_obograph
from synestimate.terminology.formats.plain import read_lists
from synestimate.terminology.formats.rdf import read_rdf
from synestimate.terminology.formats.sssom import read_sssom
from synestimate.terminology.formats.thesaurus import read_mythes, read_solr
from synestimate.terminology.formats.umls import read_umls
from synestimate.terminology.header import SEPARATORS, column_key, known_names, split_line
from synestimate.terminology.log import Log
from synestimate.terminology.tables import PARQUET, SPREADSHEETS, Table

# Formats that are not here are tables with a header, and are told apart by their columns.
FILE_READERS: dict[str, Callable[[File, Log], Terminology]] = {
    "obo": read_obo,
    "obograph": read_obograph,
    "owl": read_rdf,
    "skos": read_rdf,
    "umls": read_umls,
    "mythes": read_mythes,
    "solr": read_solr,
    "lists": read_lists,
    "flat medic": read_flat_medic,
}
RDF_SUFFIXES = (".owl", ".rdf", ".xml", ".ttl", ".nt", ".skos")
_SUFFIXES = {
    ".obo": "obo",
    ".rrf": "umls",
    **dict.fromkeys((".json", ".obojson"), "obograph"),
    **dict.fromkeys(RDF_SUFFIXES, "owl"),
    **dict.fromkeys((".csv", *PARQUET, *SPREADSHEETS), "table"),
}
_FIRST_LINES = {
    "obo": r"format-version:.*|\[Term\]",
    "owl": r"<\?xml.*|<rdf:RDF.*|@prefix .*",
    "umls": r"C\w?\d+\|[A-Z]{3}\|(?:[^|]*\|){15}.*",
    "flat medic": r"[CD]?\d+(?:\|[CD]?\d+)*\|\|[^|].*",
    "lists": r'"?[A-Za-z][\w.:-]*[:_]\w*\d"? *\t[^\t]+',
}
_MYTHES_START = re.compile(rb"(?:\xef\xbb\xbf)?[\w-]+ *[\r\n]+[^|\r\n]+\|\d+ *[\r\n]")
_FLAGS = re.compile(r"(?i)\b(?:[01]|yes|no|true|false)[,;|] ?(?:[01]|yes|no|true|false)\b")


def detect_format(file: File, columns: Collection[str] = ()) -> str:
    """The format of a file; `columns` are names that the user expects in a table's header."""
    if file.suffix in _SUFFIXES:
        return _SUFFIXES[file.suffix]
    with file.binary() as stream:
        if _MYTHES_START.match(stream.read(500)):
            return "mythes"
    lines = first_lines(file)
    rows = [split_line(line, mark) for line in lines for mark in SEPARATORS]
    expected = set(map(column_key, columns))
    if any(
        known_names(row) > 1 or expected.intersection(map(column_key, row[:MAX_COLUMNS]))
        for row in rows
    ):
        return "table"
    body = [line.strip() for line in lines if line.strip() and not line.startswith(("#", "!"))]
    for name, pattern in _FIRST_LINES.items():
        if body and re.fullmatch(pattern, body[0]):
            return name
    wordy = body and not any("\t" in line or _FLAGS.search(line) for line in body)
    if file.suffix != ".tsv" and wordy and any("," in line or "=>" in line for line in body):
        return "solr"
    return "table"


def table_reader(table: Table) -> Callable[[Table, Log], Terminology] | None:
    """The reader for a table with the columns of a known format."""
    for keys, reader in (
        (("subject_id", "object_id"), read_sssom),
        (("diseaseid", "diseasename"), read_medic),
        (("hgnc_id", "approved_symbol"), read_hgnc),
    ):
        if all(map(table.find, keys)):
            return reader
    return None
