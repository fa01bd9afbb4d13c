"""Resolving the labellers' conflicts by a priority list."""

from collections.abc import Sequence

import numpy as np

from synestimate.text.ner.tokens import Spans


def conflicts(spans: Spans) -> np.ndarray:
    """For spans in order of their first token, a number that overlapping ones share."""
    reach = np.maximum.accumulate(np.concatenate([[-1], spans.last]))[:-1]
    return np.cumsum(spans.first > reach) - 1


def resolve_by_priority(hypotheses: Sequence[Spans]) -> Spans:
    """Keep all that is proposed. Spans that share a token merge, under the foremost class."""
    spans = Spans.joined(hypotheses)
    spans = spans.take(np.argsort(spans.first))
    starts = np.unique(conflicts(spans), return_index=True)[1]
    last, kind = np.maximum.reduceat(spans.last, starts), np.minimum.reduceat(spans.kind, starts)
    return Spans(spans.first[starts], last, kind, np.ones(len(starts)))
