"""Replacing each short form that a text defines by the tokens of its long form."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from synestimate.text.ner.labels import longest_first
from synestimate.text.ner.tokens import Spans, Tokens


class Expansion(NamedTuple):
    """The new tokens. Those of old token i run from `edges[i]` to `edges[i + 1]`."""

    tokens: Tokens
    edges: np.ndarray

    def forwards(self, spans: Spans) -> Spans:
        return spans._replace(first=self.edges[spans.first], last=self.edges[spans.last + 1] - 1)

    def backwards(self, spans: Spans) -> Spans:
        """A mention that ends inside a long form names something else than the short form."""
        spans = spans.take(np.isin(spans.last + 1, self.edges))
        first, last = (np.searchsorted(self.edges, end, "right") - 1 for end in spans[:2])
        return longest_first(spans._replace(first=first, last=last))


def expand_short_forms(tokens: Tokens) -> Expansion:
    short, long_first, long_last = tokens.long_forms.T
    sources, lengths = np.arange(len(tokens)), np.ones(len(tokens), np.int64)
    sources[short], lengths[short] = long_first, long_last - long_first + 1
    edges = np.concatenate([[0], lengths.cumsum()])
    old = np.repeat(np.arange(len(tokens)), lengths)
    expanded = replace(
        tokens,
        form_of=tokens.form_of[sources[old] + np.arange(len(old)) - edges[old]],
        starts=tokens.starts[old],
        ends=tokens.ends[old],
        bounds=edges[tokens.bounds],
    )
    return Expansion(expanded, edges)
