"""How a term stands to those that I have: a variant of one, or the name of another class."""

from functools import cached_property, lru_cache

import pandas as pd

from synestimate.curation.holdings import Holdings, folded, has_pair
from synestimate.terminology.rules import STOP_WORDS
from synestimate.terminology.strings import fold_term
from synestimate.text.language.names import name_key, plain, singular
from synestimate.text.language.variants import respell

# "Cancer of the colon" is "colon cancer", but "left to right" is not "right to left".
_FILLERS = frozenset({"of", "the"})
_ORDERING = frozenset({*STOP_WORDS, "with", "without", "non", "not", "no", "positive", "negative"})


def keys_of(term: str) -> tuple[str, str]:
    """The package's same name, in one spelling: with its words run together, and in any order."""
    found = list(map(_respelt, name_key(term).split()))
    # Numbers stay apart: 1 2 is not 12.
    spelling = "".join(f" {word} " if word.isdigit() else word for word in found)
    found = [word for word in found if word not in _FILLERS]
    is_ordered = sum(map(str.isdigit, found)) > 1 or not _ORDERING.isdisjoint(found)
    order = " ".join(found if is_ordered else sorted(found))
    return spelling or fold_term(term), order or fold_term(term)


@lru_cache(maxsize=2**17)
def _respelt(word: str) -> str:
    return singular(respell(word))


def with_keys(rows: pd.DataFrame) -> pd.DataFrame:
    places, terms = pd.factorize(rows["term"])
    keys = pd.DataFrame(map(keys_of, terms.tolist()), columns=["spelling", "order"], dtype="str")
    return rows.assign(**keys.iloc[places].set_axis(rows.index))


class MyNames:
    """Every term of my file. The methods take rows of concept and term, `with_keys`."""

    def __init__(self, holdings: Holdings) -> None:
        self._holdings = holdings

    @cached_property
    def rows(self) -> pd.DataFrame:
        rows = self._holdings.my_file_terms.sort_values("preferred", ascending=False, kind="stable")
        return with_keys(rows[["concept", "term"]].drop_duplicates())

    def variant(self, rows: pd.DataFrame) -> pd.Series:
        """How each differs from a term of the same class, if only in form; or nothing."""
        known = self.rows.drop_duplicates(["concept", "spelling"])
        twins = rows[["concept", "spelling"]].merge(known, how="left")["term"].fillna("").tolist()
        reordered = has_pair(rows, self.rows, ["concept", "order"]).tolist()
        kinds = [
            _kind_of_variant(term, twin) if twin else "word order" * is_reordered
            for term, twin, is_reordered in zip(
                rows["term"].tolist(), twins, reordered, strict=True
            )
        ]
        return pd.Series(kinds, rows.index, "str")

    def other_class(self, rows: pd.DataFrame) -> pd.Series:
        """Another class that each names, or nothing."""
        return another_holder(rows, self.rows)


def another_holder(rows: pd.DataFrame, holders: pd.DataFrame) -> pd.Series:
    """For each row, a different concept among `holders` with the same name, or nothing."""
    found = pd.Series("", rows.index, "str")
    # Folding is looked at too, so that whatever ROBOT calls a duplicate is found.
    for own, theirs in (
        (rows["spelling"], holders["spelling"]),
        (folded(rows["term"]), folded(holders["term"])),
    ):
        distinct = pd.DataFrame({"key": theirs, "concept": holders["concept"]}).drop_duplicates()
        for keep in ("last", "first"):
            holder = own.map(distinct.drop_duplicates("key", keep=keep).set_index("key")["concept"])
            found = found.mask(holder.notna() & (holder != rows["concept"]), holder)
    return found


def _kind_of_variant(term: str, mine: str) -> str:
    """Of two terms with one key for their spelling."""
    if fold_term(term) == fold_term(mine):
        return "case"
    is_plural = name_key(term) == name_key(mine) and plain(term) != plain(mine)
    return "plural" if is_plural else "spelling"
