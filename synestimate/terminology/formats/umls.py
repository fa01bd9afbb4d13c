"""MRCONSO.RRF, the names of a UMLS release."""

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.terminology.delimited import first_lines, read_cells
from synestimate.terminology.entries import Terminology
from synestimate.terminology.log import Log

_FIELDS = 18
# The places of CUI, STR, SAB, LAT, TTY, TS, STT, ISPREF and SUPPRESS.
_USED = {
    "concept": 0,
    "term": 14,
    "source": 11,
    "language": 1,
    "term_type": 12,
    "status": 2,
    "string_type": 4,
    "preferred_atom": 6,
    "suppress": 16,
}


def read_umls(file: File, log: Log) -> Terminology:
    widths = [line.count("|") + 1 for line in first_lines(file)]
    # A row ends in a bar, unless a database has exported it.
    width = max((_FIELDS + 1, _FIELDS), key=widths.count)
    if width not in widths:
        raise InputError(f"{file} is not an MRCONSO.RRF: its rows do not have {_FIELDS} fields.")
    terms, ragged = read_cells(file, "|", width, columns=list(_USED.values()))
    terms.columns = list(_USED)
    preferred = terms.pop("status") == "P"
    preferred &= terms.pop("string_type") == "PF"
    preferred &= terms.pop("preferred_atom") == "Y"
    terms.insert(3, "preferred", preferred)

    empty = terms[["concept", "term", "source"]] == ""
    unusable = empty.any(axis=1) | (terms["concept"].isin(["CUI", "cui"]))
    faulty = [number for number, row in ragged.items() if "".join(row).strip()]
    faulty.extend(terms.index[unusable & ~empty.all(axis=1)])
    log.skipped(file, sorted(faulty), f"not {_FIELDS} fields with a CUI, a source and a string")
    if unusable.any():
        terms = terms[~unusable]
    terms = log.drop(
        terms, terms.pop("suppress") == "O", "obsolete_dropped", f"that {file} marks obsolete"
    )
    return Terminology(str(file), terms.assign(licensed=True), prefix="UMLS")
