"""How many terms a fit expects each of a lexicon's concepts to lack."""

from typing import TYPE_CHECKING

import pandas as pd

from synestimate._base.arguments import check_kind
from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate.text.language.words import stems
from synestimate.text.lexicon import Lexicon

if TYPE_CHECKING:
    from synestimate.results.fit import Fit

# A fit may have further sources, with concepts and names of their own. By chance, or by imports,
# another terminology shares a few identifiers, and for those next to no names.
_LEAST_SHARE = 0.25
_MOST_COMPARED = 1000
_ADVICE = "Give --fit a fit of the same files and alignment, or leave it out."


def expected_missing(fit: "Fit", lexicon: Lexicon) -> pd.Series:
    """The result has the lexicon's identifiers. A fit of another terminology is refused."""
    from synestimate.results.fit import Fit

    check_kind(fit, Fit, "one fit")
    table = fit.missing(None)
    own = [c if c in lexicon.place_of else lexicon.resolve(c) for c in map(str, table["concept"])]
    shared = table.assign(concept=pd.array(own, "str")).dropna(subset="concept")
    if len(shared) < _LEAST_SHARE * min(len(table), len(lexicon.concepts)):
        raise InputError(
            f"The fit is of another terminology: it has {some(table['concept'].tolist(), 2)}, "
            f"and this one has {some(lexicon.concepts, 2)}, with {len(shared):,} in common. "
            f"{_ADVICE}"
        )
    _check_labels(shared[shared["label"] != ""], lexicon)
    return shared.groupby("concept")["missing"].sum()


def _check_labels(shared: pd.DataFrame, lexicon: Lexicon) -> None:
    """Bags of stems are compared, as the fit may have cleaned its terms."""
    sample, terms_of = shared.iloc[:: 1 + len(shared) // _MOST_COMPARED], lexicon.terms_by_concept()
    others = []
    for concept, label in zip(sample["concept"], sample["label"], strict=True):
        place = lexicon.place_of[concept]
        terms = terms_of.indices[terms_of.indptr[place] : terms_of.indptr[place + 1]]
        if set(stems(label)) not in (set(stems(lexicon.terms[term])) for term in terms):
            others.append((concept, label))
    if len(others) > (1 - _LEAST_SHARE) * len(sample):
        concept, label = others[0]
        raise InputError(
            f"The fit is of another terminology: its {concept} is {label!r}, and here that is "
            f"{lexicon.names[concept]!r}. {_ADVICE}"
        )
