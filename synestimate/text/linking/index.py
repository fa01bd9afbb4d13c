"""A terminology's terms, and the variants that its own synonyms suggest, as bags of words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_TERM_TOKENS
from synestimate.text.bags import Bags, spread, totals
from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.ancestry import Ancestry
from synestimate.text.linking.rewrites import Names, Parts, general_rules, learn_rules, parts_of
from synestimate.text.linking.variants import Variants, find_variants
from synestimate.text.linking.words import (
    CONJUNCTION,
    HYPHEN,
    OF,
    STOP,
    Shapes,
    Words,
    hyphenated,
    read_words,
    shapes_of,
)
from synestimate.text.ner.tokens import tokenise

_MANY_SYMBOLS, _LEAST_DOUBT = 5000, 0.65


@dataclass(frozen=True, eq=False)
class Index:
    """All that is learnt from a terminology. A name is a term, or one with a hyphen closed up.

    Attributes:
        names: their shapes, by bag.
        term: each name's place among the lexicon's terms.
        inexact: whether each is a broad, narrow or related synonym.
        doubt: from 0 to 1, how apt it is to mean something else, if it is written as a symbol.
        variants: the unlisted bags. Their `term` is a place in `names`.
        vocabulary: the families of the words that terms have, ascending.
        uses: the number of concepts with each of those in a term.
        narrows: how many terms have it, and without it are another term.
        closed: the families that terms have without a hyphen.
        neighbours: the `pairs` of words that follow one another in terms, ascending.
    """

    names: Shapes
    term: np.ndarray
    inexact: np.ndarray
    doubt: np.ndarray
    variants: Variants
    vocabulary: np.ndarray
    uses: np.ndarray
    narrows: np.ndarray
    closed: np.ndarray
    neighbours: np.ndarray
    ancestry: Ancestry

    @cached_property
    def listed(self) -> Bags:
        return Bags(self.names.bag)

    @cached_property
    def unlisted(self) -> Bags:
        return Bags(self.variants.bag)

    @cached_property
    def known(self) -> Bags:
        return Bags(self.vocabulary)

    @cached_property
    def unhyphenated(self) -> Bags:
        return Bags(self.closed)

    @cached_property
    def adjacent(self) -> Bags:
        return Bags(self.neighbours)

    def places(self, families: np.ndarray) -> np.ndarray:
        """In `vocabulary`, of words that it has."""
        return self.vocabulary.searchsorted(families).clip(max=len(self.vocabulary) - 1)


def build_index(lexicon: Lexicon) -> Index:
    tokens = tokenise(lexicon.terms)
    closed = np.unique(read_words(tokens).family)
    found = read_words(tokens, Bags(closed))
    term_of = tokens.text_of[found.first]
    size = np.bincount(term_of, minlength=len(lexicon.terms))
    shapes = shapes_of(found, np.arange(len(found)), size)
    usable = np.flatnonzero(shapes.telling & (size <= MAX_TERM_TOKENS))
    if not len(usable):
        raise InputError("The terminology has no term with a word to look for.")
    places, _ = spread(totals(size)[usable], size[usable])
    names = Names(
        found.family[places], size[usable], shapes.bag[usable], lexicon.concept_of[usable]
    )

    ancestry, parts = Ancestry.of(lexicon), parts_of(names)
    needless = _alternatives(found, places, parts, names) | _implied(found, places, parts, names)
    variants = find_variants(names, parts, learn_rules(names, parts), needless, ancestry)

    after, joined = hyphenated(found, tokens)
    fits = np.isin(term_of[after], usable)
    after, joined = after[fits], joined[fits]
    term = np.append(usable, term_of[after])
    every = Shapes(
        *map(np.append, shapes.take(usable), _closed_up(shapes, found, after, joined, term_of))
    )
    order = np.argsort(every.bag, kind="stable")
    variants = variants._replace(term=np.argsort(order).astype(np.int32)[variants.term])
    vocabulary = np.unique(np.concatenate([names.families, joined[:, 0], general_rules()["new"]]))
    uses, narrows = _word_counts(vocabulary, names)
    return Index(
        every.take(order)._replace(joints=every.joints[order] & ~STOP),
        term[order],
        _inexact(lexicon)[term[order]],
        _doubt(shapes, lexicon)[term[order]],
        variants,
        vocabulary,
        uses,
        narrows,
        closed,
        np.unique(found.pairs(np.flatnonzero(found.joint[1:] & ~HYPHEN == 0))),
        ancestry,
    )


def _alternatives(found: Words, places: np.ndarray, parts: Parts, names: Names) -> np.ndarray:
    """Either word of "Aplasia/Hypoplasia" may go, with the slash, from a longer term."""
    slash = found.are(CONJUNCTION)[places] & (found.letters[places] < len("and"))
    pairs = parts.taken & parts.taken >> 1 > 0
    with_slash = slash[parts.place] | slash[parts.place + pairs]
    return pairs & with_slash & (names.size[parts.term] > 3)


def _implied(found: Words, places: np.ndarray, parts: Parts, names: Names) -> np.ndarray:
    """The site may go from "Odontogenic keratocysts of the jaw", as no others are listed."""
    pairs = pd.DataFrame({"word": names.families, "concept": np.repeat(names.concept, names.size)})
    is_own = totals(pairs.groupby("word")["concept"].transform("nunique").to_numpy() == 1)
    size, start = names.size[parts.term], totals(names.size)[parts.term]
    is_site = (parts.taken == 1 << size - 1) & (found.joint[places[parts.place]] & OF > 0)
    return is_site & (size > 2) & (is_own[parts.place] > is_own[start])


def _closed_up(
    shapes: Shapes, found: Words, after: np.ndarray, joined: np.ndarray, term_of: np.ndarray
) -> Shapes:
    """For each word that follows a hyphen, its term with the two as one."""
    term = term_of[after]
    starts = totals(shapes.size)[term]
    places, owner = spread(starts, shapes.size[term])
    places, owner = places[places != after[owner]], owner[places != after[owner]]
    own = Words(*(getattr(found, name)[places] for name in Words.__dataclass_fields__))
    changed = np.flatnonzero(places == after[owner] - 1)
    own.family[changed], own.base[changed], own.spelling[changed] = joined.T[:3]
    return shapes_of(own, np.arange(len(places)), shapes.size[term] - 1)._replace(
        letters=shapes.letters[term]
    )


def _inexact(lexicon: Lexicon) -> np.ndarray:
    concepts = (lexicon.concepts[place] for place in lexicon.concept_of.tolist())
    pairs = zip(concepts, lexicon.terms, strict=True)
    return np.array([term in lexicon.scopes.get(concept, ()) for concept, term in pairs])


def _doubt(shapes: Shapes, lexicon: Lexicon) -> np.ndarray:
    """A gene goes by its symbols. A disease does not, and a long list has many rare ones."""
    symbol = shapes.are_symbols
    aside = ~np.isin(lexicon.concept_of, lexicon.concept_of[symbol & lexicon.preferred])
    crowding = np.log1p((symbol & aside).sum()) / np.log(_MANY_SYMBOLS)
    return aside * np.float32(np.clip(crowding, _LEAST_DOUBT, 1))


def _word_counts(vocabulary: np.ndarray, names: Names) -> list[np.ndarray]:
    term = np.repeat(np.arange(len(names.size)), names.size)
    word = vocabulary.searchsorted(names.families)
    used = word << 32 | names.concept[term]
    spare = Bags(np.unique(names.bag)).has(names.bag[term] - names.families)
    return [
        np.bincount(np.unique(each) >> 32, minlength=len(vocabulary))
        for each in (used, used[spare])
    ]
