"""Texts and terms as arrays of the words that tell names apart."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from synestimate.text.bags import Bags, number_of, spread, totals
from synestimate.text.language.families import family_of
from synestimate.text.language.names import singular, words
from synestimate.text.language.variants import respell
from synestimate.text.language.words import is_content
from synestimate.text.ner.tokens import Tokens, words_of

# What may stand between two words.
HYPHEN, ARTICLE, OF, IN, TO, VERB, COMMA, MARK, STOP = (1 << bit for bit in range(9))
# What a word may be.
FUNCTION, CONJUNCTION, NUMBER, ORDERED, PLURAL, ADJECTIVE = (1 << bit for bit in range(6))
GERUND, CAPITALS, OPENS, CLOSES = (1 << bit for bit in range(6, 10))

_JOINTS = (
    dict.fromkeys(("the", "his", "her", "their", "its", "both", "an"), ARTICLE)
    | dict.fromkeys(("is", "are", "was", "were"), VERB)
    | {"of": OF, "in": IN, "to": TO, "due": TO, ",": COMMA}
)
_CONJUNCTIONS = ("and", "or", "/", "&")
_QUOTES = "\"“”‘’'"
_ORDERED = ("positive", "negative", "left", "right")
# One family, so that whatever is learnt of one holds for all.
_ABNORMAL = ("anomaly", "malformation", "malformed")
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)", re.IGNORECASE)
_SHORTEST_PART, LONGEST_SYMBOL = 2, 6


class _Word(NamedTuple):
    family: int
    base: int
    spelling: int
    kind: int
    letters: int


@dataclass(frozen=True, eq=False)
class Words:
    """Every word but those, such as "of the", that only join others.

    Attributes:
        family, base, spelling: the number of each word's family, of its American singular, and of
            the word as it is, case aside.
        kind: its bits, from FUNCTION to CLOSES. The last two tell the ends of a token.
        letters: its length.
        first, last: its token; two where a hyphen parts what the terminology writes as one word.
        joint: the bits, from HYPHEN to STOP, of all that stands between it and the word before.
    """

    family: np.ndarray
    base: np.ndarray
    spelling: np.ndarray
    kind: np.ndarray
    letters: np.ndarray
    first: np.ndarray
    last: np.ndarray
    joint: np.ndarray

    def __len__(self) -> int:
        return len(self.family)

    def are(self, kinds: int) -> np.ndarray:
        return self.kind & kinds > 0

    def pairs(self, places: np.ndarray) -> np.ndarray:
        """A number for each of these words and the next, in that order."""
        return self.family[places] + 3 * self.family.take(places + 1, mode="clip")

    @cached_property
    def bags(self) -> np.ndarray:
        """The running total of the families."""
        return totals(self.family)


class Shapes(NamedTuple):
    """What phrases are compared by, a row for each.

    Attributes:
        bag, bases, spellings: the sums of its words' three numbers.
        order: a sum that depends on the order of the families.
        numbers: the same of its numbers, signs and sides alone, or 0 if it has fewer than two.
        size, letters: how many words and letters it has.
        joints: the bits of all that stands between its words.
        telling: whether it has more than numbers and function words.
        capitals: whether it is written as a symbol.
    """

    bag: np.ndarray
    bases: np.ndarray
    spellings: np.ndarray
    order: np.ndarray
    numbers: np.ndarray
    size: np.ndarray
    letters: np.ndarray
    joints: np.ndarray
    telling: np.ndarray
    capitals: np.ndarray

    @property
    def are_symbols(self) -> np.ndarray:
        return self.capitals & (self.letters <= LONGEST_SYMBOL)

    def take(self, rows: np.ndarray) -> "Shapes":
        return Shapes(*(column[rows] for column in self))


def shapes_of(found: Words, places: np.ndarray, size: np.ndarray) -> Shapes:
    """`places` are the words of all the phrases in turn, and `size` is how many each has."""
    ends = totals(size)
    owner = np.repeat(np.arange(len(size)), size)

    def summed(values: np.ndarray) -> np.ndarray:
        return np.diff(totals(values)[ends])

    family, kind = found.family[places], found.kind[places]
    rank = np.arange(len(places)) - ends[owner]
    is_ordered = kind & ORDERED > 0
    seen = totals(is_ordered)
    own_rank = ((seen[1:] - seen[ends[owner]]) * is_ordered).astype(np.uint64)
    joints = np.zeros(len(size), np.int16)
    np.bitwise_or.at(joints, owner[rank > 0], found.joint[places[rank > 0]])
    return Shapes(
        summed(family),
        summed(found.base[places]),
        summed(found.spelling[places]),
        summed(family * (rank + 1).astype(np.uint64)),
        summed(family * own_rank) * (summed(is_ordered) > 1),
        size,
        summed(found.letters[places]),
        joints,
        summed(kind & (FUNCTION | NUMBER) == 0) > 0,
        summed(kind & (CAPITALS | NUMBER) == 0) == 0,
    )


def read_words(tokens: Tokens, closed: Bags | None = None) -> Words:
    """Hyphenated words are joined where that gives one of the `closed` families."""
    read = [_read(form, tokens.read.get(place)) for place, form in enumerate(tokens.forms)]
    sizes = np.array([len(own) for _, own in read], np.int64)
    table = _table(chain.from_iterable(own for _, own in read))
    rows, token = spread(totals(sizes)[tokens.form_of], sizes[tokens.form_of])
    family, base, spelling = (table[:, column][rows] for column in range(3))
    kind, letters = (table[:, column].astype(np.int32)[rows] for column in (3, 4))

    marks = np.array([joint for joint, _ in read], np.int16)[tokens.form_of]
    marks[tokens.bounds[:-1]] |= STOP
    joint = np.zeros(len(token) + 1, np.int16)
    marked = np.flatnonzero(marks)
    np.bitwise_or.at(joint, totals(sizes[tokens.form_of])[marked], marks[marked])
    found = Words(family, base, spelling, kind, letters, token, token.copy(), joint[:-1])

    # "and/or" is one conjunction.
    kept = ~(found.are(CONJUNCTION) & np.roll(found.are(CONJUNCTION), 1) & (found.joint == 0))
    if closed is not None:
        kept[_close_up(found, tokens, closed)] = False
    return Words(*(column[kept] for column in vars(found).values()))


def hyphenated(found: Words, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """The words that follow a hyphen and another word, and the row of the two as one word."""
    whole = (found.kind & (OPENS | CLOSES | NUMBER) == OPENS | CLOSES) & (
        found.letters >= _SHORTEST_PART
    )
    places = 1 + np.flatnonzero((found.joint[1:] == HYPHEN) & whole[1:] & whole[:-1])
    before, after = (tokens.form_of[found.first[each]].tolist() for each in (places - 1, places))
    joined = [
        _as_one(tokens.forms[left], tokens.forms[right])
        for left, right in zip(before, after, strict=True)
    ]
    return places, _table(joined)


@lru_cache(maxsize=2**16)
def _as_one(left: str, right: str) -> _Word:
    return _word("".join(words(left) + words(right)), OPENS | CLOSES)


def _table(rows: Iterable[_Word]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(rows), np.uint64).reshape(-1, len(_Word._fields))


def _close_up(found: Words, tokens: Tokens, closed: Bags) -> np.ndarray:
    """Make pre-auricular one word, in place. Returns the second parts."""
    places, joined = hyphenated(found, tokens)
    known = closed.has(joined[:, 0])
    known[1:] &= ~(known[:-1] & (np.diff(places) == 1))
    places, joined = places[known], joined[known]
    for name, column in zip(_Word._fields, joined.T, strict=True):
        getattr(found, name)[places - 1] = column
    found.last[places - 1] = found.last[places]
    return places


@lru_cache(maxsize=2**17)
def _read(form: str, reading: tuple[str, ...] | None) -> tuple[int, tuple[_Word, ...]]:
    """A token's bits as a joint, or else its words."""
    own, folded = words_of(form) if reading is None else reading, form.lower()
    if not own or form in _QUOTES:
        return HYPHEN, ()
    if folded in _CONJUNCTIONS:
        word = _word("and", FUNCTION | CONJUNCTION | OPENS | CLOSES)
        return 0, (word._replace(letters=len(form)),)
    # WAS is a syndrome, but a title in capitals has OF THE.
    if folded in _JOINTS and not (form.isupper() and _JOINTS[folded] == VERB):
        return _JOINTS[folded], ()
    if not own[0][0].isalnum():
        return MARK, ()
    is_plural_symbol = form.endswith("s") and form[:-1].isupper()
    if ordinal := _ORDINAL.fullmatch(form):
        own = (ordinal[1],)
    elif reading is None and not is_plural_symbol:
        own = tuple(words(form)) or own
    kind = 0 if form[1:].islower() and not is_plural_symbol else CAPITALS * (form != folded)
    kind |= FUNCTION * (form[0].isalnum() and not is_content(form))
    ends = [OPENS * (n == 0) | CLOSES * (n == len(own) - 1) for n in range(len(own))]
    return 0, tuple(_word(word, kind | end) for word, end in zip(own, ends, strict=True))


@lru_cache(maxsize=2**17)
def _word(word: str, kind: int) -> _Word:
    base = singular(word)
    family = family_of("abnormal" if base in _ABNORMAL else base)
    kind |= (NUMBER | ORDERED) * family.isdigit() | ORDERED * (word in _ORDERED)
    kind |= PLURAL * (base != word) | ADJECTIVE * word.endswith(("ic", "ous", "ive", "al", "ar"))
    kind |= GERUND * word.endswith("ing")
    return _Word(number_of(family), number_of(respell(base)), number_of(word), kind, len(word))
