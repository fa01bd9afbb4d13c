"""Gene names from HGNC: its complete set, custom downloads and BioMart's exports."""

import re

from synestimate.terminology.entries import Entry, Term, Terminology, from_entries
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table

# Names hold commas, so a list of them has bars, or quotes around each.
_SYMBOLS, _NAMES = re.compile(r"[,|]"), re.compile(r'\||"?, *"')
# The headers of each column, its term type, and what separates the terms in a cell.
_COLUMNS = (
    (("approved_symbol", "symbol"), "symbol", None),
    (("approved_name", "name"), "name", None),
    (("alias_symbols", "alias_symbol", "synonyms"), "alias", _SYMBOLS),
    (("alias_names", "alias_name", "name_synonyms"), "alias_name", _NAMES),
    (("previous_symbols", "previous_symbol", "prev_symbol"), "previous", _SYMBOLS),
    (("previous_names", "previous_name", "prev_name"), "previous_name", _NAMES),
)
_NCBI_GENE = ("entrez_id", "ncbi_gene_id", "ncbi_gene_id(supplied_by_ncbi)")


def read_hgnc(table: Table, log: Log) -> Terminology:
    """BioMart gives a gene a row for each combination of its aliases."""
    ids = [f"HGNC:{gene}" if gene.isdigit() else gene for gene in table.required("hgnc_id")]
    genes = {gene: Entry(gene) for gene in ids}
    entries = [genes[gene] for gene in ids]
    for entry, status, number in zip(
        entries, table.text("status").tolist(), table.text(*_NCBI_GENE).tolist(), strict=True
    ):
        entry.obsolete |= "withdrawn" in status.lower()
        entry.xrefs = [f"NCBIGene:{number}"] if number.isdigit() else entry.xrefs
    for keys, kind, separator in _COLUMNS:
        for gene, cell in dict.fromkeys(zip(ids, table.text(*keys).tolist(), strict=True)):
            names = (n.strip(' "') for n in separator.split(cell)) if separator else [cell]
            genes[gene].terms.extend(Term(n, kind == "symbol", term_type=kind) for n in names if n)
    return from_entries(genes.values(), table.origin, table.default_source or "HGNC", log)
