"""Word vectors and clusters, from the contexts that words have in unlabelled text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csr_array

from synestimate.text.language import names
from synestimate.text.ner.tokens import (
    TOKEN_OR_LINE_END,
    key_of,
    numbered,
    places_of,
)

_DIGITS = re.compile(r"\d+")
_DIMENSIONS, _SPARE_DIMENSIONS, _POWER_STEPS = 64, 16, 3
_CLUSTERS, _CLUSTER_STEPS, _WORDS_TO_CLUSTER = (40, 160, 640), 10, 25_000
_MOST_WORDS, _MOST_CONTEXTS, _FEWEST_USES = 80_000, 10_000, 3
_STEPS = (-2, -1, 1, 2)
_SMOOTHING = 0.75


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Unit vectors, and clusters from coarse to fine. Row 0 is for unknown words, and is zero."""

    words: list[str]
    vectors: np.ndarray
    clusters: np.ndarray

    @cached_property
    def _place_of(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def places(self, forms: Sequence[str]) -> np.ndarray:
        return places_of(map(spelling, forms), self._place_of)


def spelling(form: str) -> str:
    if not form.isascii() and form[0].isalnum():
        form = "".join(names.words(form)) or form
    if form.isalpha():
        return form.lower()
    return _DIGITS.sub("0", form.lower()) if form.isalnum() else key_of(form)


def learn_vectors(texts: Iterable[str], seed: int = 0) -> WordVectors:
    """Factorise the positive mutual information of words and their neighbours at each distance."""
    words, stream = _word_stream(texts)
    vectors = np.zeros((len(words), _DIMENSIONS), np.float16)
    clusters = np.zeros((len(words), len(_CLUSTERS)), np.int16)
    rng = np.random.default_rng(seed)
    if len(words) > 1:
        found = _unit(_factorise(_association(stream, len(words)), rng)[1:])
        vectors[1:, : found.shape[1]] = found
        clusters[1:] = np.column_stack([1 + _cluster(found, count, rng) for count in _CLUSTERS])
    return WordVectors(words, vectors, clusters)


def _word_stream(texts: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The common words, the commonest first, and the texts as places among them."""
    places: dict[str, int] = {}
    parts = [np.zeros(0, np.int32)]
    for text in texts:
        forms, form_of = numbered(TOKEN_OR_LINE_END.findall(f"{text}\n\n"))
        known = [places.setdefault(spelling(form), len(places)) for form in forms]
        parts.append(np.array(known, np.int32)[form_of])
    stream = np.concatenate(parts)
    uses = np.bincount(stream)
    common = np.argsort(-uses, kind="stable")[: min(_MOST_WORDS, (uses >= _FEWEST_USES).sum())]
    rank = np.zeros(len(uses), np.int32)
    rank[common] = 1 + np.arange(len(common))
    spellings = list(places)
    return ["", *(spellings[place] for place in common.tolist())], rank[stream]


def _association(stream: np.ndarray, size: int) -> csr_array:
    width = min(size, _MOST_CONTEXTS)
    counts = csr_array((size, width * len(_STEPS)), dtype=np.float32)
    for block, step in enumerate(_STEPS):
        contexts = np.roll(stream, -step)
        kept = (stream > 0) & (contexts > 0) & (contexts < width)
        cells = (stream[kept], contexts[kept] + block * width)
        counts += coo_array((np.ones(len(cells[0]), np.float32), cells), counts.shape).tocsr()
    by_word, by_context = counts.sum(axis=1), counts.sum(axis=0) ** _SMOOTHING
    expected = np.repeat(by_word, np.diff(counts.indptr)) * by_context[counts.indices]
    counts.data = np.maximum(np.log(counts.data * by_context.sum() / expected), 0)
    counts.eliminate_zeros()
    # Otherwise the few words with very many contexts would set every direction.
    lengths = np.sqrt(counts.power(2).sum(axis=1))
    counts.data /= np.repeat(np.sqrt(lengths), np.diff(counts.indptr))
    return counts


def _factorise(matrix: csr_array, rng: np.random.Generator) -> np.ndarray:
    """Left singular vectors times the roots of their values, by a randomised range finder."""
    basis = rng.standard_normal((matrix.shape[1], _DIMENSIONS + _SPARE_DIMENSIONS), np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis)).Q
    left, values, _ = np.linalg.svd(matrix @ basis, full_matrices=False)
    return (left * np.sqrt(values))[:, :_DIMENSIONS]


def _cluster(vectors: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Spherical k-means, with centres learnt from the commonest words."""
    common = vectors[:_WORDS_TO_CLUSTER]
    centres = common[rng.permutation(len(common))[:count]]
    for _ in range(_CLUSTER_STEPS):
        cells = ((common @ centres.T).argmax(axis=1), np.arange(len(common)))
        members = csr_array((np.ones(len(common), np.float32), cells), (len(centres), len(common)))
        centres = _unit(members @ common)
    return (vectors @ centres.T).argmax(axis=1)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
