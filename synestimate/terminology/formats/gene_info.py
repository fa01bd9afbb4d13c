"""NCBI Gene's gene_info files."""

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.terminology.delimited import first_lines, read_cells
from synestimate.terminology.entries import Entry, Term, Terminology, from_entries
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table

GENE_INFO_START = r"#?(?:Format: )?tax_id\sGeneID\sSymbol\s"
_TERMS = {
    "symbol": "symbol",
    "symbol_from_nomenclature_authority": "symbol",
    "description": "name",
    "full_name_from_nomenclature_authority": "name",
    "synonyms": "alias",
    "other_designations": "alias_name",
}
# For a file without a header, or with the comment that older releases have in its place.
_PLACES = dict(zip(("geneid", "dbxrefs", *_TERMS), (1, 5, 2, 10, 8, 11, 4, 13), strict=True))


def read_gene_info(file: File, log: Log) -> Terminology:
    """Its header is a comment, and its quotes are ordinary characters."""
    rows = [line.split("\t") for line in first_lines(file) if "\t" in line] or [[""]]
    names, width = list(map(column_key, rows[0])), len(rows[0])
    places = {key: names.index(key) for key in _PLACES if key in names}
    if "geneid" not in places:
        places = _PLACES
        if width <= max(places.values()):
            raise InputError(
                f"{file} is not NCBI's gene_info: it has no GeneID, and too few fields."
            )
    cells, ragged = read_cells(file, "\t", width, columns=list(places.values()))
    cells.columns = list(places)
    numbered = cells["geneid"].str.isdigit()
    faulty = [n for n, row in ragged.items() if "".join(row).strip() and row[0][:1] != "#"]
    faulty.extend(cells.index[~numbered & ~cells["geneid"].str.lower().isin(["", "geneid"])])
    log.skipped(file, sorted(faulty), f"not {width} fields with a GeneID", len(cells))
    return read_genes(Table(cells[numbered], str(file), file.stem), log)


def read_genes(table: Table, log: Log) -> Terminology:
    # A record called NEWENTRY only collects submissions about genes that have none.
    real = (table.text("symbol") != "NEWENTRY").tolist()
    entries = [Entry(f"NCBIGene:{gene}") for gene in table.required("geneid").tolist()]
    columns = [table.text(key).tolist() for key in (*_TERMS, "dbxrefs")]
    for entry, is_gene, *cells, xrefs in zip(entries, real, *columns, strict=True):
        kinds: dict[str, str] = {}
        for cell, kind in zip(cells, _TERMS.values(), strict=True):
            for name in _values(cell) if is_gene else ():
                kinds.setdefault(name, kind)
        entry.terms = [Term(name, name == cells[0], term_type=k) for name, k in kinds.items()]
        # The database's name comes before an identifier's own prefix: HGNC:HGNC:5.
        entry.xrefs = [":".join(xref.split(":")[-2:]) for xref in _values(xrefs)]
    return from_entries(entries, table.origin, table.default_source or "NCBIGene", log)


def _values(cell: str) -> list[str]:
    return [value for value in map(str.strip, cell.split("|")) if value not in ("", "-")]
