"""Choosing among the labellers' rival spans: by a priority list, or by learning to rank."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from synestimate.text.ner.features import Codebook, Column, hashed, mixed
from synestimate.text.ner.labels import covered, without_overlaps
from synestimate.text.ner.learning import design
from synestimate.text.ner.tagger import State
from synestimate.text.ner.tokens import Spans, Tokens

_COST = 0.05
_LONGEST_DISTINGUISHED = 5


def _conflicts(spans: Spans) -> np.ndarray:
    """For spans in order of their first token, a number that overlapping ones share."""
    reach = np.maximum.accumulate(np.concatenate([[-1], spans.last]))[:-1]
    return np.cumsum(spans.first > reach) - 1


def resolve_by_priority(hypotheses: Sequence[Spans]) -> Spans:
    """Keep all that is proposed. Spans that share a token merge, under the foremost class."""
    spans = Spans.joined(hypotheses)
    spans = spans.take(np.argsort(spans.first))
    starts = np.unique(_conflicts(spans), return_index=True)[1]
    last, kind = np.maximum.reduceat(spans.last, starts), np.minimum.reduceat(spans.kind, starts)
    return Spans(spans.first[starts], last, kind, np.ones(len(starts)))


class Candidates(NamedTuple):
    """The distinct proposals, the conflict that each is part of, and their features."""

    spans: Spans
    conflict: np.ndarray
    columns: list[Column]


class Ranker(NamedTuple):
    """A linear support vector machine that scores proposals."""

    codebook: Codebook
    weights: np.ndarray

    def resolve(self, tokens: Tokens, hypotheses: Sequence[Spans]) -> Spans:
        """A proposal without a rival stands. Of rivals, the best that do not overlap are kept."""
        spans, _, columns = _candidates_of(tokens, hypotheses)
        scores = self.weights[self.codebook.rows(columns)].sum(axis=1)
        return without_overlaps(spans, np.argsort(-scores, kind="stable"))

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(Codebook(**state["codebook"]), state["weights"])


def _candidates_of(tokens: Tokens, hypotheses: Sequence[Spans]) -> Candidates:
    proposed = [set(spans.rows()) for spans in hypotheses]
    rows = sorted(set().union(*proposed))
    spans = Spans.of(rows)
    conflict, lengths = _conflicts(spans), spans.last - spans.first
    by_labeller = [np.array([row in own for row in rows], np.int64) for own in proposed]
    longest, classes = np.zeros((2, len(rows)), np.int64)
    np.maximum.at(longest, conflict, lengths)
    np.bitwise_or.at(classes, conflict, 1 << spans.kind)
    words = hashed(tokens.keys)[tokens.form_of]
    general = [*by_labeller, np.sum(by_labeller, axis=0), lengths == longest[conflict]]
    by_class = [
        *general,
        np.minimum(lengths, _LONGEST_DISTINGUISHED),
        classes[conflict],
        words[spans.first],
        words[spans.last],
        tokens.beside(words, -1, 0)[spans.first],
        tokens.beside(words, 1, 0)[spans.last],
    ]
    values = [*map(mixed, general), *(mixed(each, spans.kind) for each in by_class)]
    return Candidates(spans, conflict, list(map(Column, values)))


def ranks_of(spans: Spans, truth: Spans, size: int) -> list[tuple[int, int]]:
    """The paper's three heuristics, as keys of which the higher is the better.

    First come the candidates that are annotated, then those that overlap an annotation of their
    class, and then the rest. In the first two groups, a match further left is better.
    """
    kind_at, annotated = np.full(size, -1), set(truth.rows())
    places, owner = covered(truth)
    kind_at[places] = truth.kind[owner]
    ranks = []
    for first, last, kind in spans.rows():
        shared = first + np.flatnonzero(kind_at[first : last + 1] == kind)
        tier = 2 if (first, last, kind) in annotated else int(len(shared) > 0)
        ranks.append((tier, -int(shared[0]) if tier else 0))
    return ranks


def fit_ranker(tokens: Tokens, hypotheses: Sequence[Spans], truth: Spans) -> Ranker:
    spans, conflict, columns = _candidates_of(tokens, hypotheses)
    codebook, ranks = Codebook.of(columns), ranks_of(spans, truth, len(tokens))
    groups = np.split(np.arange(len(conflict)), np.flatnonzero(np.diff(conflict)) + 1)
    pairs = [(a, b) for group in groups for a, b in permutations(group, 2) if ranks[a] > ranks[b]]
    better, worse = np.array(pairs, np.int64).reshape(-1, 2).T
    features = design(codebook.rows(columns), len(codebook.values) + 1)
    return Ranker(codebook, fit_svm(features[better] - features[worse], _COST))


def fit_svm(differences: csr_array, cost: float) -> np.ndarray:
    """Minimise ½‖w‖² + cost × Σ max(0, 1 − w·d)² over the rows d."""

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        slack = np.maximum(1 - differences @ weights, 0)
        gradient = weights - 2 * cost * (differences.T @ slack)
        return weights @ weights / 2 + cost * slack @ slack, gradient

    return minimize(objective, np.zeros(differences.shape[1]), jac=True, method="L-BFGS-B").x
