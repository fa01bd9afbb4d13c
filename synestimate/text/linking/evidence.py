"""The best name for each stretch of text, and the evidence that the text means its concept."""

from typing import NamedTuple

import numpy as np

from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.candidates import (
    INSERTED,
    SHARED_END,
    SHARED_START,
    WHOLE,
    Stretches,
)
from synestimate.text.linking.index import Index
from synestimate.text.linking.words import (
    COMMA,
    FUNCTION,
    HYPHEN,
    MARK,
    PREPOSITION,
    TO,
    VERB,
    Shapes,
    Words,
    shapes_of,
)

# How a stretch differs from its term, the least first.
LISTED, INFLECTED, REORDERED, DERIVED, REWRITTEN = range(5)
_LONGEST_SYMBOL = 6


class Matches(NamedTuple):
    """Stretches with their terms. `evidence` has a column for each name of `WEIGHTS`."""

    stretches: Stretches
    term: np.ndarray
    change: np.ndarray
    evidence: dict[str, np.ndarray]


def match(
    stretches: Stretches, found: Words, index: Index, lexicon: Lexicon, wanted: np.ndarray
) -> Matches:
    """Concepts that are not `wanted` take part, so that their names go to no other."""
    shapes = _shapes(stretches, found)
    name, row = index.listed.find(shapes.bag)
    variant, later = index.unlisted.find(shapes.bag)
    variant = np.append(np.full(len(row), -1), variant)
    name, row = np.append(name, index.variants.term[variant[len(row) :]]), np.append(row, later)
    text, term = shapes.take(row), index.names.take(name)
    change = _change(text, term, variant >= 0)
    edges = found.are(FUNCTION)[stretches.start] | found.are(FUNCTION)[stretches.end - 1]
    fits = np.flatnonzero(_may_match(text, term, change, edges[row]))

    place = index.term[name[fits]]
    concept, inexact = lexicon.concept_of[place], index.inexact[name[fits]]
    tier = (row[fits] * (REWRITTEN + 1) + change[fits]) * 2 + inexact
    order = np.lexsort((place, ~lexicon.preferred[place], ~wanted[concept], tier))
    tier, concept, fits = tier[order], concept[order], fits[order]
    best = np.unique(row[fits], return_index=True)[1]
    claims = np.unique(tier << 32 | concept) >> 32
    rivals = claims.searchsorted(tier[best], "right") - claims.searchsorted(tier[best]) - 1
    best, rivals = fits[best[wanted[concept[best]]]], rivals[wanted[concept[best]]]

    chosen = stretches.take(row[best])
    evidence = _of_names(text.take(best), term.take(best), change[best], index)
    evidence |= _of_variants(variant[best], rivals, index) | _of_context(chosen, found, index)
    place = index.term[name[best]]
    evidence["inexact"] = index.inexact[name[best]]
    evidence["synonym"] = ~lexicon.preferred[place]
    return Matches(chosen, place, change[best], evidence)


def _shapes(stretches: Stretches, found: Words) -> Shapes:
    shapes = shapes_of(found, stretches.places(), stretches.size)
    # The commas of a list are no part of its items.
    commas = np.where(stretches.gap == WHOLE, 0, COMMA).astype(np.uint8)
    return shapes._replace(joints=shapes.joints & ~commas)


def _change(text: Shapes, term: Shapes, rewritten: np.ndarray) -> np.ndarray:
    links = PREPOSITION | TO | VERB
    moved = (text.order != term.order) | (text.joints & links != term.joints & links)
    tests = [rewritten, text.bases != term.bases, moved, text.spellings != term.spellings]
    return np.select(tests, [REWRITTEN, DERIVED, REORDERED, INFLECTED], LISTED)


def _is_symbol(shapes: Shapes) -> np.ndarray:
    return shapes.capitals & (shapes.letters <= _LONGEST_SYMBOL)


def _may_match(text: Shapes, term: Shapes, change: np.ndarray, edges: np.ndarray) -> np.ndarray:
    in_order = text.order == term.order
    # Otherwise a match would run over the end of a clause.
    marks = text.joints & (COMMA | MARK)
    fits = text.telling & (marks & ~term.joints == 0) & (in_order | ((marks == 0) & ~edges))
    # CD4+ CD8- is not CD4- CD8+, nor a shunt from left to right one from right to left.
    fits &= (text.numbers == term.numbers) | (text.numbers == 0)
    fits &= in_order | (change == REWRITTEN) | (text.joints & term.joints & TO == 0)
    # "Set" is not SET, and AID is not AIDS.
    fits &= ~_is_symbol(term) | (change == REWRITTEN) | (text.capitals & (change == LISTED))
    return fits & (text.letters > 1) & ~(_is_symbol(text) & (change > INFLECTED))


def _of_names(
    text: Shapes, term: Shapes, change: np.ndarray, index: Index
) -> dict[str, np.ndarray]:
    alone, symbol = text.size == 1, _is_symbol(text)
    uses = np.log(index.uses[index.places(text.bag)].clip(min=1))
    added = text.joints & ~term.joints
    return {
        "always": np.ones(len(alone)),
        "one word": alone & ~symbol,
        "one common word": alone * uses,
        "one short word": alone * ~symbol * (8 - text.letters).clip(min=0),
        "three words": text.size > 2,
        "symbol": symbol,
        "short symbol": symbol * (4 - text.letters).clip(min=0),
        "plural": alone & (change == INFLECTED),
        "derived": change == DERIVED,
        "one derived word": alone & (change == DERIVED),
        "one rewritten word": alone & (change == REWRITTEN),
        "reordered": (text.order != term.order) & (change < REWRITTEN),
        "preposition": added & (PREPOSITION | TO) > 0,
        "verb": added & VERB > 0,
    }


def _of_variants(variant: np.ndarray, rivals: np.ndarray, index: Index) -> dict[str, np.ndarray]:
    rows = np.flatnonzero(variant >= 0)

    def column(values: np.ndarray) -> np.ndarray:
        found = np.zeros(len(variant))
        found[rows] = values
        return found

    own = variant[rows]
    return {
        "rewritten": variant >= 0,
        "unusual rule": column(-np.log(index.variants.usual[own])),
        "unsafe rule": column(-np.log(index.variants.safe[own])),
        "shortened": column(index.variants.shortened[own]),
        "rivals": np.log1p(rivals + column(index.variants.rivals[own])),
    }


def _of_context(stretches: Stretches, found: Words, index: Index) -> dict[str, np.ndarray]:
    start, cut, resume, end, gap = stretches
    whole = stretches.take(gap == WHOLE)
    listed = (gap == SHARED_END) | (gap == SHARED_START)
    follows = np.append((found.joint & ~np.uint8(HYPHEN) == 0) & ~found.are(FUNCTION), False)
    hyphen = np.append(found.joint == HYPHEN, False)
    # "Plantar pits" makes "palmar pits" likelier, and "cleft palate and ear anomalies" has a name
    # that ends before the conjunction, so it hardly means anomalies of the palate.
    several = whole.take(whole.size > 1)
    parallel = np.where(gap == SHARED_END, np.isin(end, several.end), np.isin(start, several.start))
    taken = np.where(gap == SHARED_END, np.isin(cut, whole.end), np.isin(resume, whole.start))
    skipped = index.places(found.family[np.minimum(cut, len(found) - 1)])
    return {
        "shared end": gap == SHARED_END,
        "shared start": gap == SHARED_START,
        "parallel": listed & parallel,
        "taken": listed & taken,
        "long list": listed * np.log((resume - cut).clip(min=2) / 2),
        "unfinished": (gap == SHARED_START) & follows[end],
        "inserted": gap == INSERTED,
        "telling insertion": (gap == INSERTED)
        * -np.log((index.narrows[skipped] + 1) / (index.uses[skipped] + 1)),
        "hyphen before": hyphen[start],
        "hyphen after": hyphen[end],
        "goes on": follows[end],
        "one word goes on": follows[end] & (stretches.size == 1),
    }
