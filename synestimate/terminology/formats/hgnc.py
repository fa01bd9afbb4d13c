"""Gene names as HGNC's download page exports them."""

from synestimate.terminology.entries import Entry, Term, Terminology, from_entries
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table

# The term type of each column, and whether its cells are lists with commas.
_COLUMNS = {
    "approved_symbol": ("symbol", False),
    "approved_name": ("name", False),
    "alias_symbols": ("alias", True),
    "previous_symbols": ("previous", True),
}


def read_hgnc(table: Table, log: Log) -> Terminology:
    withdrawn = table.text("status").str.contains("withdrawn", case=False)
    ids = table.required("hgnc_id").tolist()
    entries = [Entry(gene, obsolete=gone) for gene, gone in zip(ids, withdrawn, strict=True)]
    for key, (term_type, is_list) in _COLUMNS.items():
        for entry, cell in zip(entries, table.text(key).tolist(), strict=True):
            names = filter(None, map(str.strip, cell.split(",") if is_list else [cell]))
            entry.terms.extend(Term(n, term_type == "symbol", term_type=term_type) for n in names)
    return from_entries(entries, table.origin, table.default_source or "HGNC", log)
