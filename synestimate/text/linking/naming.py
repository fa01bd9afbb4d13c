"""The best term for each stretch of text, and how the two differ."""

from typing import NamedTuple

import numpy as np

from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.candidates import (
    WHOLE,
    Stretches,
)
from synestimate.text.linking.index import Index
from synestimate.text.linking.words import (
    COMMA,
    FUNCTION,
    IN,
    LONGEST_SYMBOL,
    MARK,
    OF,
    TO,
    VERB,
    Shapes,
    Words,
    shapes_of,
)

# How a stretch differs from its term, the least first.
LISTED, INFLECTED, REORDERED, DERIVED, REWRITTEN = range(5)


class Matches(NamedTuple):
    """Stretches with their terms.

    Attributes:
        name, term: its place among the index's names, and among the lexicon's terms.
        variant: its place among the index's variants, or -1.
        rivals: how many other concepts list it too.
    """

    stretches: Stretches
    shapes: Shapes
    name: np.ndarray
    term: np.ndarray
    change: np.ndarray
    variant: np.ndarray
    rivals: np.ndarray

    @property
    def as_listed(self) -> np.ndarray:
        return (self.stretches.gap == WHOLE) & (self.change <= INFLECTED)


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
    rank = (change[fits] * 2 + inexact) * 2 + ~wanted[concept]
    order = np.lexsort((place, ~lexicon.preferred[place], rank, row[fits]))
    fits, rank, concept = fits[order], rank[order], concept[order]
    lead, preferred = row[fits].searchsorted(row[fits]), lexicon.preferred[place[order]]
    tied = (rank == rank[lead]) & (preferred == preferred[lead])
    # A synonym's plural is no sign of a narrower concept.
    close = np.flatnonzero(~tied & ~preferred[lead] & (change[fits] <= INFLECTED))
    tied[close] = index.ancestry.is_under(concept[lead[close]], concept[close])
    tied &= wanted[concept] & wanted[concept[lead]]
    best, rivals = index.ancestry.settle(row[fits[tied]], concept[tied])
    best = fits[tied][best]

    name = name[best]
    return Matches(
        stretches.take(row[best]),
        text.take(best),
        name,
        index.term[name],
        change[best],
        variant[best],
        rivals,
    )


def _shapes(stretches: Stretches, found: Words) -> Shapes:
    shapes = shapes_of(found, stretches.places(), stretches.size)
    # The commas of a list are no part of its items.
    commas = np.where(stretches.gap == WHOLE, 0, COMMA).astype(np.int16)
    return shapes._replace(joints=shapes.joints & ~commas)


def _change(text: Shapes, term: Shapes, rewritten: np.ndarray) -> np.ndarray:
    links = OF | IN | TO | VERB
    moved = (text.order != term.order) | (text.joints & links != term.joints & links)
    tests = [rewritten, text.bases != term.bases, moved, text.spellings != term.spellings]
    return np.select(tests, [REWRITTEN, DERIVED, REORDERED, INFLECTED], LISTED)


def _may_match(text: Shapes, term: Shapes, change: np.ndarray, edges: np.ndarray) -> np.ndarray:
    in_order = text.order == term.order
    # Otherwise a match would run over the end of a clause.
    marks = text.joints & (COMMA | MARK)
    fits = text.telling & (marks & ~term.joints == 0) & (in_order | ((marks == 0) & ~edges))
    # CD4+ CD8- is not CD4- CD8+, nor a shunt from left to right one from right to left.
    fits &= (text.numbers == term.numbers) | (text.numbers == 0)
    fits &= in_order | (change == REWRITTEN) | (text.joints & term.joints & TO == 0)
    # "Set" is not SET, and AID is not AIDS.
    fits &= ~term.are_symbols | (change == REWRITTEN) | (text.capitals & (change == LISTED))
    # One word or symbol says too little to stand for others.
    fits &= (change < REWRITTEN) | ((text.size > 1) & (text.letters > LONGEST_SYMBOL))
    return fits & (text.letters > 1) & ~(text.are_symbols & (change > INFLECTED))
