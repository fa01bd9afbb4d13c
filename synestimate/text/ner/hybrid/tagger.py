"""The whole pipeline: spell out short forms, run the labellers, and resolve their conflicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.progress import Report
from synestimate.text.ner.features import Features
from synestimate.text.ner.gazetteer import Gazetteer
from synestimate.text.ner.hybrid.maxent import (
    MaxEnt,
    fit_maxent,
    labeller_features,
    resolver_features,
)
from synestimate.text.ner.hybrid.resolvers import Ranker, fit_ranker, resolve_by_priority
from synestimate.text.ner.hybrid.rules import Rules, make_rules
from synestimate.text.ner.labels import Annotated, count_labels, labels_of, longest_first, spans_of
from synestimate.text.ner.resources import Resources, kinds_of
from synestimate.text.ner.tagger import State, Tagger
from synestimate.text.ner.tokens import Spans, Tokens

_INNER_FOLDS = 4


class Expansion(NamedTuple):
    """Tokens with short forms spelt out. Old token i became `edges[i]` up to `edges[i + 1]`."""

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


@dataclass(frozen=True, eq=False, repr=False)
class HybridTagger(Tagger):
    """`classes` are in order of priority, which decides if there is no resolver and no ranker."""

    classes: list[str]
    gazetteer: Gazetteer
    kinds: np.ndarray
    rules: Rules
    labeller: MaxEnt | None = None
    resolver: MaxEnt | None = None
    ranker: Ranker | None = None

    def find(self, tokens: Tokens) -> Spans:
        expansion = expand_short_forms(tokens)
        tokens, matches = expansion.tokens, self.gazetteer.find(expansion.tokens)
        hypotheses = self.untrained_hypotheses(tokens, matches)
        if self.labeller:
            features = labeller_features(tokens, matches, self.gazetteer.size)
            hypotheses.append(self.labeller.label(features, tokens.bounds))
        if self.resolver:
            found = self.resolver.label(resolver_features(tokens, hypotheses), tokens.bounds)
        elif self.ranker:
            found = self.ranker.resolve(tokens, hypotheses)
        else:
            found = resolve_by_priority(hypotheses)
        return expansion.backwards(found)

    def untrained_hypotheses(self, tokens: Tokens, matches: Spans) -> list[Spans]:
        """What the rules propose, and then each class's dictionaries."""
        classed = matches._replace(kind=self.kinds[matches.kind])
        present = np.unique(self.kinds[self.kinds >= 0])
        by_class = [longest_first(classed.take(classed.kind == kind)) for kind in present]
        return [self.rules.label(tokens, matches, self.classes), *by_class]

    def state(self) -> State:
        return super().state() | {"rules": self.rules.state()}

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(
            state["classes"],
            Gazetteer(**state["gazetteer"]),
            state["kinds"],
            Rules.restore(state["rules"]),
            state["labeller"] and MaxEnt.restore(state["labeller"]),
            state["resolver"] and MaxEnt.restore(state["resolver"]),
            state["ranker"] and Ranker.restore(state["ranker"]),
        )


def untrained_hybrid(resources: Resources, classes: list[str]) -> HybridTagger:
    kinds, rules = kinds_of(resources, classes), make_rules(resources, classes)
    return HybridTagger(classes, resources.gazetteer, kinds, rules)


def train_hybrid(
    annotated: Annotated, resources: Resources, resolver: str, seed: int, report: Report
) -> HybridTagger:
    """`resolver` is priority, maxent or svm."""
    tagger = untrained_hybrid(resources, annotated.classes)
    expansion = expand_short_forms(annotated.tokens)
    tokens, truth = expansion.tokens, expansion.forwards(annotated.spans)
    labels, count = labels_of(truth, tokens.bounds), count_labels(len(tagger.classes))
    matches = tagger.gazetteer.find(tokens)
    features = labeller_features(tokens, matches, tagger.gazetteer.size)
    report("Training the maximum-entropy labeller")
    tagger = replace(tagger, labeller=fit_maxent(features, labels, count, tokens.bounds, seed))
    if resolver == "priority":
        return tagger
    report("Training the resolver")
    hypotheses = tagger.untrained_hypotheses(tokens, matches)
    hypotheses.append(out_of_fold(tokens, features, labels, count, seed))
    return _with_resolver(tagger, resolver, tokens, hypotheses, labels, seed)


def out_of_fold(
    tokens: Tokens, features: Features, labels: np.ndarray, count: int, seed: int
) -> Spans:
    """Each sentence labelled by a model that did not learn it.

    On its own training sentences the labeller is nearly always right, and a resolver would learn
    to heed nothing else.
    """
    sentences = len(tokens.bounds) - 1
    if sentences < _INNER_FOLDS:
        raise InputError(f"A resolver needs at least {_INNER_FOLDS} sentences to learn from.")
    fold_of = np.arange(sentences) * _INNER_FOLDS // sentences
    parts = []
    for fold in range(_INNER_FOLDS):
        rest = np.flatnonzero(fold_of != fold)
        spans = fit_maxent(features, labels, count, tokens.bounds, seed, rest).label(
            features, tokens.bounds
        )
        parts.append(spans.take(fold_of[tokens.sentence_of[spans.first]] == fold))
    return Spans.joined(parts)


def _with_resolver(
    tagger: HybridTagger,
    resolver: str,
    tokens: Tokens,
    hypotheses: Sequence[Spans],
    labels: np.ndarray,
    seed: int,
) -> HybridTagger:
    if resolver == "svm":
        return replace(tagger, ranker=fit_ranker(tokens, hypotheses, spans_of(labels)))
    features, count = resolver_features(tokens, hypotheses), count_labels(len(tagger.classes))
    return replace(tagger, resolver=fit_maxent(features, labels, count, tokens.bounds, seed))
