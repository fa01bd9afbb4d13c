"""One pass over a corpus, which keeps the contexts of every word and of chosen phrases."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_OCCURRENCES, MAX_PHRASE_TOKENS, check_limit
from synestimate._base.paths import Location, path_of
from synestimate._base.progress import Report, reporter
from synestimate.text.corpora.files import is_empty
from synestimate.text.similarity.tokens import (
    LINE_END,
    file_lines,
    is_word,
    pieces,
    spelling,
    tokenise,
)
from synestimate.text.trie import Trie, build_trie

_PIECES_PER_REPORT = 10


@dataclass(frozen=True, eq=False, repr=False)
class CorpusIndex:
    """The contexts of the words of a corpus, as `index_corpus` returns them."""

    rows: Mapping[str, int]
    """The row of each token and phrase, by its folded spelling."""
    counts: np.ndarray
    """How often each row occurs."""
    is_word: np.ndarray
    """False for the rows of phrases and punctuation."""
    contexts: sparse.csr_array
    """Rows × contexts, true where the row was seen in the context."""
    information: np.ndarray
    """−log P(context), in nats."""

    @property
    def words(self) -> int:
        """The length of the corpus, punctuation aside."""
        return int(self.counts[self.is_word].sum())

    def count(self, term: str) -> int | None:
        """How often a term occurs; None for punctuation, or a phrase that was not looked for."""
        key = spelling(term)
        if is_word(key) or (" " in key and key in self.rows):
            return int(self.counts[self.rows[key]]) if key in self.rows else 0
        return None

    def commonest(self, number: int) -> np.ndarray:
        """True for the rows of that many words, and of any as frequent as the last of them."""
        return self.is_word & (self.counts >= np.sort(self.counts[self.is_word])[-number:][0])

    def __repr__(self) -> str:
        return (
            f"CorpusIndex({self.words:,} words, {self.is_word.sum():,} distinct, "
            f"in {len(self.information):,} contexts)"
        )


def index_corpus(
    paths: Location | Iterable[Location] = (),
    *,
    texts: Iterable[str] = (),
    phrases: Iterable[str] = (),
    encoding: str = "utf-8",
    progress: bool | Report | None = None,
) -> CorpusIndex:
    """Count the contexts of every word in files of plain text, or in `texts` from memory.

    A context is the token before a word and the token after it, in either order, and never crosses
    a line end. Terms of several tokens can be scored only if they are among `phrases`.
    """
    named = _strings("paths", paths, os.PathLike)
    files = [File(path, encoding) for path in map(path_of, named) if not is_empty(path)]
    lines = itertools.chain(
        *map(file_lines, files), (text + LINE_END for text in _strings("texts", texts))
    )
    rows: defaultdict[str, int] = defaultdict(itertools.count(1).__next__, {LINE_END: 0})
    wanted = _index_phrases(_strings("phrases", phrases), rows)
    summed = _total(_tallies(pieces(lines), rows, wanted, reporter(progress)))
    if not (words := summed.context_counts.sum()):
        raise InputError("The corpus has no words.")
    summed.has.resize(len(rows), len(summed.keys))
    counts = np.pad(summed.row_counts, (0, len(rows) - len(summed.row_counts)))
    # A context that only phrases have counts as seen once, so phrases change no word's score.
    information = np.log(words / np.maximum(summed.context_counts, 1))
    return CorpusIndex(dict(rows), counts, _are_words(rows) & (counts > 0), summed.has, information)


def _are_words(keys: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(is_word, keys), bool)


def _strings(name: str, values: Any, also: type = str) -> Iterator[Any]:
    several = isinstance(values, Iterable) and not isinstance(values, (str, bytes, also))
    for row, value in enumerate(values if several else [values], 1):
        if not isinstance(value, (str, also)):
            raise InputError(f"{name}, row {row}: expected text, not {type(value).__name__}.")
        yield value


class _Phrases(NamedTuple):
    """A trie of phrases, the row that each node spells or −1, and the most tokens of any."""

    trie: Trie
    rows: np.ndarray
    longest: int

    def find(self, tokens: np.ndarray, starts: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """For each length: the rows of the phrases found, their starts, and their ends."""
        for length, places, nodes in self.trie.walk(tokens, starts, self.longest):
            whole = self.rows[nodes] >= 0
            yield self.rows[nodes[whole]], places[whole], places[whole] + length


def _index_phrases(phrases: Iterable[str], rows: defaultdict[str, int]) -> _Phrases:
    """Each phrase of several tokens gets a row, as do its tokens."""
    spelt = {}
    for phrase in phrases:
        parts = spelling(phrase).split()
        check_limit(len(parts), MAX_PHRASE_TOKENS, f"tokens in the phrase {phrase[:40]!r}…")
        if len(parts) > 1:
            spelt[tuple(rows[part] for part in parts)] = rows[" ".join(parts)]
    tokens = np.fromiter(itertools.chain.from_iterable(spelt), np.int64)
    lengths = np.fromiter(map(len, spelt), np.int64)
    trie, ends = build_trie(tokens, lengths.cumsum() - lengths, lengths, len(rows))
    row_of_node = np.full(len(trie), -1, np.int32)
    row_of_node[ends] = list(spelt.values())
    return _Phrases(trie, row_of_node, int(lengths.max(initial=1)))


class _Tally(NamedTuple):
    """Which contexts each row has, and how often each occurs, in some part of the corpus."""

    keys: np.ndarray
    """The contexts in order: the numbers of two tokens in one integer, the smaller first."""
    context_counts: np.ndarray
    """How often each stands around a single word."""
    has: sparse.csr_array
    """Rows × contexts, true where the word or phrase was seen in that context."""
    row_counts: np.ndarray


def _tallies(
    texts: Iterable[str], rows: defaultdict[str, int], phrases: _Phrases, report: Report
) -> Iterator[_Tally]:
    """The last tokens of a piece wait for the next, which holds the rest of their contexts."""
    reach, seen = phrases.longest, 0
    waiting, row_is_word = np.array([rows[LINE_END]], np.int32), np.zeros(0, bool)
    for number, text in enumerate(itertools.chain(texts, [LINE_END * reach]), 1):
        tokens = np.append(waiting, np.fromiter(map(rows.__getitem__, tokenise(text)), np.int32))
        newest = itertools.islice(reversed(rows), len(rows) - len(row_is_word))
        row_is_word = np.append(row_is_word, _are_words(newest)[::-1])
        places = np.arange(1, len(tokens) - reach)
        waiting = tokens[len(places) :]
        words = places[row_is_word[tokens[places]]]
        found = [(tokens[words], words, words + 1), *phrases.find(tokens, places)]
        row, start, after = map(np.concatenate, zip(*found, strict=True))
        seen += len(row)
        check_limit(seen, MAX_OCCURRENCES, "words and phrases in the corpus")
        yield _tally(row, tokens[start - 1], tokens[after], row_is_word[row])
        if number % _PIECES_PER_REPORT == 0:
            report(f"Indexed {seen:,} words and phrases")


def _tally(rows: np.ndarray, before: np.ndarray, after: np.ndarray, single: np.ndarray) -> _Tally:
    """From one entry for each occurrence; `single` is false for those of phrases."""
    packed = np.minimum(before, after).astype(np.int64) << 32 | np.maximum(before, after)
    keys, columns = np.unique(packed, return_inverse=True)
    row_counts = np.bincount(rows, minlength=1)
    entries = np.ones(len(rows), bool), (rows, columns.astype(np.int32))
    has = sparse.csr_array(entries, shape=(len(row_counts), len(keys)))
    return _Tally(keys, np.bincount(columns[single], minlength=len(keys)), has, row_counts)


def _total(tallies: Iterable[_Tally]) -> _Tally:
    """Only tallies of like size are merged, so that no entry is copied more than a few times."""
    stack: list[_Tally] = []
    for tally in tallies:
        stack.append(tally)
        while len(stack) > 1 and stack[-2].has.nnz <= 2 * stack[-1].has.nnz:
            stack.append(_merged(stack.pop(), stack.pop()))
    return reduce(_merged, reversed(stack))


def _merged(one: _Tally, other: _Tally) -> _Tally:
    # A stable sort merges two sorted runs in one pass.
    keys = np.sort(np.concatenate([one.keys, other.keys]), kind="stable")
    keys = keys[np.diff(keys, prepend=-1) > 0]
    shape = max(len(one.row_counts), len(other.row_counts)), len(keys)
    context_counts, row_counts = np.zeros(shape[1], np.int64), np.zeros(shape[0], np.int64)
    matrices = []
    for part in (one, other):
        columns = np.searchsorted(keys, part.keys).astype(np.int32)
        context_counts[columns] += part.context_counts
        row_counts[: len(part.row_counts)] += part.row_counts
        starts = np.pad(part.has.indptr, (0, shape[0] - len(part.row_counts)), "edge")
        matrices.append(sparse.csr_array((part.has.data, columns[part.has.indices], starts), shape))
    return _Tally(keys, context_counts, matrices[0] + matrices[1], row_counts)
