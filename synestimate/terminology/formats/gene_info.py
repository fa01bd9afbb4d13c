"""NCBI Gene's gene_info files."""

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.terminology.delimited import first_lines, read_cells
from synestimate.terminology.entries import Entry, Term, Terminology, from_entries
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table, read_table

GENE_INFO_START = r"#?(?:Format: )?tax_id\sGeneID\sSymbol\s"
# The place and term type of each column of terms. NCBI only ever adds columns at the end.
_TERMS = {
    "symbol": (2, "symbol"),
    "symbol_from_nomenclature_authority": (10, "symbol"),
    "description": (8, "name"),
    "full_name_from_nomenclature_authority": (11, "name"),
    "synonyms": (4, "alias"),
    "other_designations": (13, "alias_name"),
}
_PLACES = {"geneid": 1, "dbxrefs": 5} | {key: place for key, (place, _) in _TERMS.items()}


def read_gene_info(file: File, log: Log) -> Terminology:
    """By position, as the header is a comment, which older releases write with spaces."""
    lines = first_lines(file)
    widths = [line.count("\t") + 1 for line in lines if "\t" in line]
    width = max(widths, key=widths.count, default=0)
    if width <= max(_PLACES.values()):
        if "GeneID" in "".join(lines[:1]):  # Some of the columns, under their names.
            return read_genes(read_table(file, log), log)
        raise InputError(f"{file} is not NCBI's gene_info: its rows do not have 14 fields or more.")
    cells, ragged = read_cells(file, "\t", width, columns=list(_PLACES.values()))
    cells.columns = list(_PLACES)
    numbered = cells["geneid"].str.isdigit()
    faulty = [n for n, row in ragged.items() if "".join(row).strip() and row[0][:1] != "#"]
    faulty.extend(cells.index[~numbered & ~cells["geneid"].isin(["", "GeneID"])])
    log.skipped(file, sorted(faulty), f"not {width} fields with a GeneID", len(cells))
    return read_genes(Table(cells[numbered], str(file), file.stem), log)


def read_genes(table: Table, log: Log) -> Terminology:
    # A record called NEWENTRY only collects submissions about genes that have none.
    real = (table.text("symbol") != "NEWENTRY").tolist()
    entries = [Entry(f"NCBIGene:{gene}") for gene in table.required("geneid").tolist()]
    columns = [table.text(key).tolist() for key in (*_TERMS, "dbxrefs")]
    for entry, is_gene, *cells, xrefs in zip(entries, real, *columns, strict=True):
        kinds: dict[str, str] = {}
        for cell, (_, kind) in zip(cells, _TERMS.values(), strict=True):
            for name in _values(cell) if is_gene else ():
                kinds.setdefault(name, kind)
        entry.terms = [Term(name, name == cells[0], term_type=k) for name, k in kinds.items()]
        # The database's name comes before an identifier's own prefix: HGNC:HGNC:5.
        entry.xrefs = [":".join(xref.split(":")[-2:]) for xref in _values(xrefs)]
    return from_entries(entries, table.origin, table.default_source or "NCBIGene", log)


def _values(cell: str) -> list[str]:
    return [value for value in map(str.strip, cell.split("|")) if value not in ("", "-")]
