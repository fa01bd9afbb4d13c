"""MRCONSO.RRF, the names of a UMLS release, and RXNCONSO.RRF, those of RxNorm."""

import re

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.terminology.delimited import first_lines, read_cells
from synestimate.terminology.entries import Terminology
from synestimate.terminology.formats.umls_families import by_family
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions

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
_RXNORM_SYNONYMS = ("SY", "TMSY", "PSN", "ET")


def read_umls(file: File, options: ReadingOptions, log: Log) -> Terminology:
    widths = [line.count("|") + 1 for line in first_lines(file)]
    # A row ends in a bar, unless a database has exported it.
    width = max((_FIELDS + 1, _FIELDS), key=widths.count)
    if width not in widths:
        raise InputError(f"{file} is not an MRCONSO.RRF: its rows do not have {_FIELDS} fields.")
    terms, ragged = read_cells(file, "|", width, columns=list(_USED.values()))
    terms.columns = list(_USED)
    last = ragged.get(len(terms) + len(ragged), [""])
    if re.fullmatch(r"C\w?\d*|\d+", last[0]) and len(last) < _FIELDS:
        raise InputError(f"{file} ends in the middle of a row: it is cut short, or lacks a part.")
    # RxNorm numbers its own concepts, and leaves the marks of a preferred name empty.
    is_rxnorm = terms["concept"].head(100).str.isdigit().mean() > 0.5
    preferred = terms.pop("status") == "P"
    preferred &= terms.pop("string_type") == "PF"
    preferred &= terms.pop("preferred_atom") == "Y"
    if is_rxnorm:
        preferred = (terms["source"] == "RXNORM") & ~terms["term_type"].isin(_RXNORM_SYNONYMS)
    terms.insert(3, "preferred", preferred)

    empty = terms[["concept", "term", "source"]] == ""
    unusable = empty.any(axis=1) | (terms["concept"].isin(["CUI", "cui", "RXCUI", "rxcui"]))
    faulty = [number for number, row in ragged.items() if "".join(row).strip()]
    faulty.extend(terms.index[unusable & ~empty.all(axis=1)])
    reason = f"not {_FIELDS} fields with a CUI, a source and a string"
    log.skipped(file, sorted(faulty), reason, len(terms))

    marks = terms.pop("suppress")
    obsolete = (marks == "O") & ~unusable
    suppressible = marks.isin([] if options["keep_suppressible"] else ["E", "Y"]) & ~unusable
    # Counted on few columns, so that the table is copied once.
    rows = terms[["source"] if log.lost_entries is None else ["concept", "source"]]
    rows = log.drop(rows, obsolete, "obsolete_dropped", f"that {file} marks obsolete")
    reason = f"that {file} marks suppressible; --keep-suppressible keeps them"
    log.drop(rows, suppressible[~obsolete], "suppressible_dropped", reason)
    if (unwanted := unusable | obsolete | suppressible).any():
        terms = terms[~unwanted]
    terms = by_family(terms, file, options, log).assign(licensed=True)
    return Terminology(str(file), terms, prefix="RXNORM" if is_rxnorm else "UMLS")
