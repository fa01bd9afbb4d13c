"""A table as it may be passed around, in a page or a saved fit: without its licensed terms."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from synestimate._base.arguments import one_of
from synestimate._base.notices import Notice
from synestimate.annotations.compressed import Annotations, Concepts
from synestimate.terminology.strings import fold, to_arrow, to_mask

Terms = Literal["open", "all", "none"]

# The notices that quote concepts, as they read without them.
_UNQUOTED = {
    "identifier_twins": "Identifiers that differ only in case or spacing were kept apart.",
    "alignment_counts": "The entries of the files were aligned.",
    "possible_twins": "Some entries may lack a mapping, and so count twice.",
    "prefix_added": "Bare identifiers got their file's name as a prefix.",
    "termless_dropped": "Rows or entries without a term were dropped.",
    "old_identifiers_doubtful": "Alternative identifiers that are ambiguous were not resolved.",
    "outsized_concept": "A concept is far larger than any other, and counts only as seen.",
    "strata_unused": "The strata give concepts that the data lack.",
}
_WITHHELD = "(withheld "


def is_withheld(identifier: str) -> bool:
    return identifier.startswith(_WITHHELD)


def checked_terms(terms: str) -> Terms:
    return one_of("terms", terms, *get_args(Terms))


def withheld(data: Annotations, terms: Terms) -> Annotations:
    """The table with only the `terms` asked for. Counts stay, and any other term becomes empty.

    A term is open if any source that is not licensed lists it.
    """
    if checked_terms(terms) == "all" or (concepts := data.concepts) is None:
        return data
    is_open = np.array([terms == "open" and name not in data.licensed for name in data.sources])
    hidden = data.patterns[:, is_open].sum(axis=1) == 0
    if not hidden.any():
        return data
    any_hidden, any_open = (
        (concepts.multisets @ chosen.astype(np.int64) > 0)[concepts.multiset_of]
        for chosen in (hidden, ~hidden)
    )
    rows, names = data.rows, pd.Series(concepts.ids, dtype="str")
    if rows is None or "term" not in rows:
        # Nothing tells which sources list a label, so it stays only if all of its concept's may.
        labels = np.where(any_hidden, "", concepts.labels)
        quoted = _is_among(names, pd.Series(concepts.labels[any_hidden]))
    else:
        gone = hidden[rows["pattern"].to_numpy()]
        labels = _open_labels(concepts, rows[~gone], data.patterns)
        quoted = _is_among(names, rows["term"][gone]) & ~_is_among(names, rows["term"][~gone])
        rows = rows.assign(term=rows["term"].mask(gone, ""))
    # In a thesaurus, and in many a plain table, a concept's identifier is itself a term.
    wordy = names.str.contains(r"^\D*$|\pL{3} \pL{3}").to_numpy()
    unnamed = (quoted & names.str.contains(r"\pL").to_numpy()) | (wordy & ~any_open)
    concepts = replace(concepts, labels=labels, ids=_numbered(concepts.ids, unnamed))
    data = replace(data, concepts=concepts, rows=rows)
    if rows is not None and unnamed.any():
        places = pd.Index(names).get_indexer(rows["concept"])
        data = replace(data, rows=rows.assign(concept=pd.array(concepts.ids, "str").take(places)))
    return replace(data, notes=unquoted(data.notes, data), warnings=unquoted(data.warnings, data))


def unquoted(notices: Iterable[Notice], *tables: Annotations) -> tuple[Notice, ...]:
    """The notices without the concepts that they quote, if the tables withhold any of those."""
    ids = (name for table in tables if table.concepts for name in table.concepts.ids)
    if not any(map(is_withheld, ids)):
        return tuple(notices)
    plain = (Notice(n.code, _UNQUOTED[n.code]) if n.code in _UNQUOTED else n for n in notices)
    return tuple(dict.fromkeys(plain))


def _open_labels(concepts: Concepts, rows: pd.DataFrame, patterns: NDArray) -> NDArray[np.object_]:
    """Each concept's label if that is among `rows`; or else its term that most sources list."""
    rows = rows[rows["term"] != ""]
    places = pd.Index(concepts.ids).get_indexer(rows["concept"])
    terms = rows["term"].to_numpy(object)
    order = np.lexsort((patterns.sum(axis=1)[rows["pattern"]], terms == concepts.labels[places]))
    best = order[~pd.Index(places[order]).duplicated(keep="last")]
    labels = np.full(len(concepts.ids), "", object)
    labels[places[best]] = terms[best]
    return labels


def _is_among(names: pd.Series, terms: pd.Series) -> NDArray[np.bool_]:
    return to_mask(pc.is_in(fold(to_arrow(names)), fold(to_arrow(terms))))


def _numbered(ids: NDArray[np.object_], unnamed: NDArray[np.bool_]) -> NDArray[np.object_]:
    ids = ids.copy()
    ids[unnamed] = [f"{_WITHHELD}{place + 1})" for place in np.flatnonzero(unnamed)]
    return ids
