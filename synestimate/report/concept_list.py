"""The seen concepts with their sources and terms, for the page's list and for a table file."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synestimate.annotations.compressed import Annotations
from synestimate.results.fit import Fit
from synestimate.terminology.export import FORMULA
from synestimate.terminology.strings import to_arrow

ROWS_AT_ONCE = 25
_TYPES = {"concept": "str", "label": "str", "seen": int, "lower": int, "upper": int}


@dataclass(frozen=True, eq=False)
class ConceptList:
    """Concepts, with those that lack the most terms first.

    Attributes:
        rows: the columns of `Fit.missing`; `sources`, a tuple of names; `terms`, one to a line;
            and for strata, `stratum`.
        searchable: how many terms there are in `terms`.
    """

    rows: pd.DataFrame
    searchable: int

    @classmethod
    def of(cls, fits: Mapping[str, Fit], strata: np.ndarray | None = None) -> "ConceptList":
        """From the fit of each stratum, or one whose name is empty and its concepts' `strata`."""
        parts = (
            _rows(f).assign(stratum=name) if name else _rows(f, strata) for name, f in fits.items()
        )
        rows = pd.concat(parts, ignore_index=True)
        rows = rows.sort_values("missing", ascending=False, kind="stable").round(2)
        terms = rows.terms[rows.terms != ""]
        return cls(rows, len(terms) + int(terms.str.count("\n").sum()))

    def table(self) -> pd.DataFrame:
        """What the page's download holds too."""
        return self.rows.drop(columns="terms").assign(sources=self.rows.sources.map("|".join))

    def for_script(self) -> dict[str, Any]:
        places, source_sets = pd.factorize(self.rows.sources)
        return {
            "columns": list(self.rows.columns),
            "rows": self.rows.assign(sources=places).to_numpy(object).tolist(),
            "sourceSets": list(source_sets),
            "step": ROWS_AT_ONCE,
            "formula": f"^{FORMULA}",
        }


def _rows(fit: Fit, strata: np.ndarray | None = None) -> pd.DataFrame:
    data, missing = fit.whole, fit.missing(None)
    concepts = data.concepts
    assert concepts is not None
    covered = concepts.covered_by(data.patterns).toarray()
    sources = pd.Series([tuple(compress(data.sources, row)) for row in covered.tolist()])
    places = pd.Index(concepts.identifiers).get_indexer(missing.concept)
    rows = missing.astype(_TYPES).assign(
        sources=sources.to_numpy()[concepts.multiset_of[places]], terms=_terms(data)[places]
    )
    return rows if strata is None else rows.assign(stratum=strata[places])


def _terms(data: Annotations) -> np.ndarray:
    """A fit of the first release has only its labels."""
    assert data.concepts is not None
    ids, rows = data.concepts.ids, data.rows
    if rows is None or "term" not in rows:
        rows = pd.DataFrame({"concept": ids, "term": data.concepts.labels})
    rows = rows[rows["term"] != ""]
    places = pd.Index(ids).get_indexer(rows["concept"])
    terms = pc.replace_substring(to_arrow(rows["term"]), "\n", " ")
    starts = np.append(0, np.bincount(places, minlength=len(ids)).cumsum())
    lists = pa.LargeListArray.from_arrays(starts, terms.take(np.argsort(places, kind="stable")))
    return pc.binary_join(lists, pa.scalar("\n", terms.type)).to_numpy(zero_copy_only=False)
