"""What headword thesauri share: the concept is a word, and is not one of its own terms."""

import pandas as pd

from synestimate._base.files import File
from synestimate.terminology.entries import Terminology
from synestimate.terminology.log import Log
from synestimate.terminology.strings import fold, to_arrow, to_series


def from_headwords(rows: pd.DataFrame, file: File, log: Log) -> Terminology:
    terms = rows.astype("str")
    terms.insert(2, "source", file.stem)
    terms["concept"] = to_series(fold(to_arrow(terms["concept"])))
    repeats = terms["concept"] == to_series(fold(to_arrow(terms["term"])))
    terms = log.drop(terms, repeats, "repeats_dropped", f"of {file} that repeat the headword")
    return Terminology(str(file), terms, by_headword=True)
