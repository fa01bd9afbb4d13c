"""Telling a file's format: by its name, then by a format's own signature, or else not at all."""

import re
from collections.abc import Callable, Collection

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_COLUMNS, MAX_LINE_BYTES
from synestimate.terminology.delimited import first_lines
from synestimate.terminology.entries import Terminology
from synestimate.terminology.formats.gene_info import GENE_INFO_START, read_gene_info, read_genes
from synestimate.terminology.formats.hgnc import read_hgnc
from synestimate.terminology.formats.mark import is_mark
from synestimate.terminology.formats.medic import FLAT_MEDIC, read_ctd, read_flat_medic
from synestimate.terminology.formats.mesh import MESH_ROOT, read_mesh
from synestimate.terminology.formats.obo import read_obo
from synestimate.terminology.formats.obograph import read_obograph
from synestimate.terminology.formats.plain import read_lists
from synestimate.terminology.formats.rdf import read_rdf
from synestimate.terminology.formats.snomed import RF2_START, read_descriptions, read_snomed
from synestimate.terminology.formats.solr import WORDNET, is_rule, read_solr
from synestimate.terminology.formats.sssom import read_sssom
from synestimate.terminology.formats.thesaurus import is_mythes, read_mythes
from synestimate.terminology.formats.umls_parts import is_part
from synestimate.terminology.formats.xml_events import root_element
from synestimate.terminology.header import (
    HISTORY_COLUMNS,
    SEPARATORS,
    column_key,
    known_names,
    split_line,
)
from synestimate.terminology.log import Log
from synestimate.terminology.tables import PARQUET, SPREADSHEETS, Table

FileReader = Callable[[File, Log], Terminology]
TableReader = Callable[[Table, Log], Terminology]

# The readers of UMLS and MARK take options; the other formats are tables with a header.
_FILE_READERS: dict[str, FileReader] = {
    "obo": read_obo,
    "obograph": read_obograph,
    "owl": read_rdf,
    "skos": read_rdf,
    "mesh": read_mesh,
    "snomed": read_snomed,
    "gene_info": read_gene_info,
    "medic": read_flat_medic,
    "mythes": read_mythes,
    "solr": read_solr,
    "lists": read_lists,
}
# The columns by which a table shows its format.
_TABLE_READERS: list[tuple[str, tuple[str, ...], TableReader]] = [
    ("sssom", ("subject_id", "object_id"), read_sssom),
    ("medic", ("diseaseid", "diseasename"), read_ctd),
    ("hgnc", ("hgnc_id", "approved_symbol"), read_hgnc),
    ("hgnc", ("hgnc_id", "symbol", "alias_symbol"), read_hgnc),
    ("hgnc", ("hgnc_id", "symbol", "prev_symbol"), read_hgnc),
    ("snomed", ("conceptid", "typeid", "term", "active"), read_descriptions),
    ("snomed", ("concept_id", "type_id", "term", "active"), read_descriptions),
    ("gene_info", ("geneid", "symbol", "synonyms"), read_genes),
]
RDF_SUFFIXES = (".owl", ".rdf", ".xml", ".ttl", ".nt", ".skos", ".ofn")
_SUFFIXES = {
    ".obo": "obo",
    ".rrf": "umls",
    ".inp": "mark",
    ".gene_info": "gene_info",
    **dict.fromkeys((".json", ".obojson"), "obograph"),
    **dict.fromkeys(RDF_SUFFIXES, "owl"),
    **dict.fromkeys((".csv", *PARQUET, *SPREADSHEETS), "table"),
}
# Each is the whole of the first line that is not a comment.
_SIGNATURES = {
    "obo": r"format-version:.*|\[Term\]",
    "owl": r"@(?:prefix|base) .*|(?:PREFIX|BASE) .*<.*|(?:Prefix|Ontology) ?\(.*",
    "umls": r"(?:C\w?)?\d+\|[A-Z]{3}\|(?:[^|]*\|){15}.*",
    "snomed": RF2_START,
    "medic": FLAT_MEDIC,
    "solr": WORDNET,
    "lists": r'"?[A-Za-z][\w.:-]*[:_]\w*\d"? *\t[^\t]+',
}
_SOLR_NAME = re.compile(r"(?i)(?:.*[_.-])?synonyms(?:[_.-].*)?\.txt(?:\.gz)?")
_HISTORY_HEADER = re.compile(rf'(?i)"?(?:{"|".join(HISTORY_COLUMNS)})"?(?:[;,|].*)?')
_VALUE = re.compile(r'(?i)\s*"?(?:[\d. ]*|[yntfx]|yes|no|true|false)"?\s*')


def detect_format(file: File, columns: Collection[str] = ()) -> str | None:
    """None if the file does not say; `columns` are names that the user expects in a header."""
    if is_part(file):
        return "umls"
    if file.suffix in _SUFFIXES and file.suffix != ".xml":
        return _SUFFIXES[file.suffix]
    root = root_element(file) if file.suffix == ".xml" else root_element(file, MAX_LINE_BYTES)
    if file.suffix == ".xml" or root == "RDF" or MESH_ROOT.fullmatch(root):
        return "mesh" if MESH_ROOT.fullmatch(root) else "owl"
    if is_mythes(file):
        return "mythes"
    lines = [line.strip() for line in first_lines(file) if line.strip()]
    if lines and re.match(GENE_INFO_START, lines[0]):
        return "gene_info"
    body = [line for line in lines if not line.startswith(("#", "!"))]
    first = body[0] if body else ""
    if first == "*NEWRECORD":
        raise InputError(
            f"{file} is MeSH's ASCII form, which is not read. Use its XML, such as desc2025.xml."
        )
    if is_mark(lines):
        return "mark"
    header = _header(lines, columns)
    for name, pattern in _SIGNATURES.items():
        if re.fullmatch(pattern, first) and (name != "lists" or not header):
            return name
    if file.suffix == ".tsv" or _HISTORY_HEADER.fullmatch(first):
        return "table"
    if _SOLR_NAME.fullmatch(file.path.name) and not _has_cells(body):
        if not header:
            return "solr"
        # "code, name" is a rule as well as a header, and only the user knows which.
        if first.count(",") == 1 and ", " in first:
            return None
    if not header and not _has_cells(body) and any(map(is_rule, body)):
        return "solr"
    return "table" if header or not body or _has_cells(body) else None


def unknown_format(file: File) -> InputError:
    return InputError(
        f"Neither the name nor the start of {file} tells its format. Give it with --format, such "
        "as --format solr for lines of synonyms, or --format table for columns under a header."
    )


def file_reader(file: File, format: str | None) -> FileReader | None:
    """None for a table under a header, as which some formats may also be saved."""
    if format in ("medic", "snomed", "gene_info") and file.suffix in (*PARQUET, *SPREADSHEETS):
        return None
    if format == "medic" and re.search(r"(?i)disease[ _]?id\b", "\n".join(first_lines(file))):
        return None
    as_shipped = {"snomed": RF2_START, "gene_info": rf"{GENE_INFO_START}|\d+\t"}.get(format or "")
    if as_shipped and not re.match(as_shipped, first_lines(file)[0]):
        return None
    return _FILE_READERS.get(format or "")


def table_reader(table: Table, stated: str | None) -> TableReader | None:
    """The reader for a table that is said to be of a known format, or has the columns of one."""
    for name, keys, reader in _TABLE_READERS:
        if name == stated:
            return reader
        # HGNC's export has always been read under --format table.
        open_to = stated is None or (stated, name) == ("table", "hgnc")
        if open_to and not table.find("concept") and all(map(table.find, keys)):
            return reader
    return None


def _header(lines: list[str], columns: Collection[str]) -> bool:
    """Whether a line names known columns, with only comments and titles above it."""
    expected = set(map(column_key, columns))
    for mark in SEPARATORS:
        rows = [split_line(line, mark) for line in lines]
        for place, row in enumerate(rows):
            if known_names(row) > 1 or expected.intersection(map(column_key, row[:MAX_COLUMNS])):
                titles = [each for each in rows[:place] if not each[0].startswith("#")]
                narrower = all(sum(map(bool, title)) < len(row) for title in titles)
                below = [len(each) == len(row) for each in rows[place + 1 :]]
                if not titles or (narrower and 2 * sum(below) > len(below)):
                    return True
                break
    return False


def _has_cells(lines: list[str]) -> bool:
    """Whether these rows have tabs, or most end in numbers or flags, as synonyms do not."""
    if any("\t" in line for line in lines):
        return True
    rows = [re.split(f"[{SEPARATORS}]", line.rstrip(SEPARATORS)) for line in lines]
    return 2 * sum(all(map(_VALUE.fullmatch, row[-2:])) for row in rows) >= len(rows)
