"""The tokens and sentences of several texts, as arrays.

Every punctuation mark is a token and white space is none, so the spacing of a corpus that sets its
mentions apart is no feature. It only tells a minus from a hyphen, for the dictionaries.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from synestimate.text.language.abbreviations import find_abbreviations
from synestimate.text.language.names import UNSEEN, readings, token_key

TOKEN_PATTERN = rf"[^\W_]+(?:[{UNSEEN}]+[^\W_]*)*|['’][sS]\b|\S"
_TOKEN = re.compile(f"({TOKEN_PATTERN})")
TOKEN_OR_LINE_END = re.compile(rf"{TOKEN_PATTERN}|\n")
_BETWEEN_TEXTS = "\n\n"
_PLAIN_MARKS = {"’s": "'s", "’": "'"} | dict.fromkeys("‐‑–−⁻", "-")
# Other marks must be in a term to be in its match, or it would run over the end of a clause.
_SILENT = re.compile(f"[-'_{UNSEEN}]|'s")
# Longer sentences are tagged in parts.
_LONGEST_SENTENCE_TOKENS = 250

# Where a sentence may end, and the words whose stop does not end one.
_GAP = re.compile(r"""[.!?\r\n](?:(?<=[.!?])["'”’)\]]{0,3}\s+|(?<=[\r\n])\s*)""")
_SHORTENED = re.compile(
    r"(?<![^\W_])(?:[Aa]pprox|ca|cf|[Dd]rs?|e\.g|[Ee]q|[Ff]igs?|i\.e|i\.[mpv]|Mrs?|Ms|[Nn]os?"
    r"|Prof|[Rr]efs?|s\.c|spp?|St|subsp|var|vs|al)\Z"
)
_LONGEST_SHORTENED = 7
_LOWER_CASE_WORD = re.compile(r"[a-z]+(?![^\W_])")


class Spans(NamedTuple):
    """Runs of tokens from `first` to `last`, both included, each with a class and a score."""

    first: np.ndarray
    last: np.ndarray
    kind: np.ndarray
    score: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[tuple[int, int, int]]) -> "Spans":
        first, last, kind = np.array(rows, np.int64).reshape(-1, 3).T
        return cls(first, last, kind, np.ones(len(first)))

    @classmethod
    def joined(cls, several: "Sequence[Spans]") -> "Spans":
        return cls(*map(np.concatenate, zip(cls.of([]), *several, strict=True)))

    def take(self, chosen: np.ndarray) -> "Spans":
        return Spans(*(column[chosen] for column in self))

    def rows(self) -> list[tuple[int, int, int]]:
        return list(zip(self.first.tolist(), self.last.tolist(), self.kind.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Tokens:
    """Tokens of texts that were joined into one.

    Attributes:
        texts, text_starts: each text, and its offset in the whole.
        forms: the distinct tokens, as written. One that its neighbours give a reading comes again.
        read: the words of each such form, by its place.
        form_of, starts, ends: each token's place in `forms`, and its offsets in the whole.
        bounds: the first token of each sentence, and then the number of tokens.
    """

    texts: Sequence[str]
    text_starts: np.ndarray
    forms: list[str]
    read: dict[int, tuple[str, ...]]
    form_of: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    bounds: np.ndarray

    def __len__(self) -> int:
        return len(self.form_of)

    @cached_property
    def keys(self) -> list[str]:
        """Each form as one word, whatever its neighbours."""
        return list(map(key_of, self.forms))

    @cached_property
    def words(self) -> list[tuple[str, ...]]:
        """The words by which each form matches a term."""
        found = list(map(words_of, self.forms))
        for place, read in self.read.items():
            found[place] = read
        return found

    @cached_property
    def text_of(self) -> np.ndarray:
        return np.searchsorted(self.text_starts, self.starts, "right") - 1

    @cached_property
    def sentence_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def covering(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and last token that each stretch of characters touches."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends) - 1

    def beside(self, values: np.ndarray, step: int, outside: int) -> np.ndarray:
        """For each token, the value `step` tokens on, if that is in the same sentence."""
        places = np.arange(len(self)) + step
        inside = (places >= self.bounds[self.sentence_of]) & (
            places < self.bounds[self.sentence_of + 1]
        )
        return np.where(inside, values.take(places, mode="clip"), outside)

    @cached_property
    def long_forms(self) -> np.ndarray:
        """Rows of (a short form's token, the first and last token of its long form).

        Only short forms of one token count, and the first definition in their text holds.
        """
        found = [
            [start + offset for offset in (*each.short_span, *each.long_span)]
            for start, text in zip(self.text_starts.tolist(), self.texts, strict=True)
            for each in find_abbreviations(text)
        ]
        offsets = np.array(found, np.int64).reshape(-1, 4).T
        short, short_end = self.covering(*offsets[:2])
        definitions = np.column_stack([short, *self.covering(*offsets[2:])])[short == short_end]
        names = self.text_of * len(self.forms) + self.form_of
        defined, firsts = np.unique(names[definitions[:, 0]], return_index=True)
        uses = np.flatnonzero(np.isin(names, defined))
        return np.column_stack(
            [uses, definitions[firsts[np.searchsorted(defined, names[uses])], 1:]]
        )


def tokenise(texts: Sequence[str]) -> Tokens:
    whole = _BETWEEN_TEXTS.join(texts)
    parts = _TOKEN.split(whole)
    edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    starts, ends = edges[:-1:2].copy(), edges[1::2].copy()
    forms, form_of = numbered(parts[1::2])
    text_starts = np.cumsum([0, *(len(text) + len(_BETWEEN_TEXTS) for text in texts)])[:-1]
    firsts = np.searchsorted(starts, [0, *sentence_starts(whole), len(whole)])
    read = _add_readings(whole, forms, form_of, starts)
    bounds = _bounded(np.unique(firsts))
    return Tokens(texts, text_starts, forms, read, form_of, starts, ends, bounds)


def _add_readings(
    text: str, forms: list[str], form_of: np.ndarray, starts: np.ndarray
) -> dict[int, tuple[str, ...]]:
    """Give the tokens of each reading forms of their own. Its words go to the last of them."""
    places: dict[tuple[str, tuple[str, ...]], int] = {}
    for start, end, read in readings(text):
        first, stop = starts.searchsorted([start, end]).tolist()
        for token in range(first, stop):
            form, words = forms[form_of[token]], tuple(read.split()) if token == stop - 1 else ()
            if words != words_of(form):
                form_of[token] = places.setdefault((form, words), len(forms) + len(places))
    forms += [form for form, _ in places]
    return {place: words for (_, words), place in places.items()}


def _bounded(bounds: np.ndarray) -> np.ndarray:
    cuts = [
        np.arange(bounds[place], bounds[place + 1], _LONGEST_SENTENCE_TOKENS)
        for place in np.flatnonzero(np.diff(bounds) > _LONGEST_SENTENCE_TOKENS)
    ]
    return np.unique(np.concatenate([bounds, *cuts]))


def sentence_starts(text: str) -> list[int]:
    """The offsets at which a sentence follows another."""
    return [gap.end() for gap in _GAP.finditer(text) if _parts_sentences(text, gap)]


def _parts_sentences(text: str, gap: re.Match[str]) -> bool:
    breaks = gap[0].count("\n") or gap[0].count("\r")
    if breaks > 1:
        return True
    stop = gap.start()
    if _LOWER_CASE_WORD.match(text, gap.end()):
        # "E. coli" and a wrapped line go on; a line that ends with a stop does not.
        return bool(breaks) and text[stop] in ".!?" and not text[stop - 2 : stop - 1].isspace()
    return text[stop] != "." or not _SHORTENED.search(text, max(0, stop - _LONGEST_SHORTENED), stop)


def numbered(items: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The distinct items in order of appearance, and each item's place among them."""
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return list(places), np.fromiter(map(places.__getitem__, items), np.int64, len(items))


def places_of(items: Iterable[str], place_of: Mapping[str, int]) -> np.ndarray:
    """Each item's place, or 0 if it has none."""
    return np.fromiter(map(place_of.get, items, repeat(0)), np.int64)


def key_of(form: str) -> str:
    """A token as one word. A mark is its own."""
    return "".join(token_key(form)) if form[0].isalnum() else _plain_mark(form)


def words_of(form: str) -> tuple[str, ...]:
    """A token's part of a term: none for a hyphen, and several for IL1β."""
    if not form[0].isalnum() and _SILENT.fullmatch(_plain_mark(form)):
        return ()
    return token_key(form) or (_plain_mark(form),)


def _plain_mark(form: str) -> str:
    return _PLAIN_MARKS.get(folded := form.casefold(), folded)
