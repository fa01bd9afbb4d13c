"""What the default tagger sees of each token. Its network adds the context."""

from typing import NamedTuple

import numpy as np

from synestimate.text.ner.columns import Column, Features
from synestimate.text.ner.gazetteer import Gazetteer
from synestimate.text.ner.labels import END, SINGLE, part_flags
from synestimate.text.ner.spelling import spelling_features
from synestimate.text.ner.tokens import Tokens
from synestimate.text.ner.vectors import WordVectors

_CLUSTERS = ("coarse", "middle", "fine")
_OF_LONG_FORM = ("key", "suffix3", "middle")
_VECTOR_SCALE, _COUNT_SCALE = 3.0, 0.15


class Description(NamedTuple):
    """Features by form where possible, as a text has far fewer forms than tokens.

    Attributes:
        own: categorical features of each form, and last of the void.
        lent: those that a form lends to a short form whose long form it ends.
        measures: forms × measures.
        form_of, lender_of: for each token, its form and its lender or the void.
        flags: tokens × the dictionary matches of the token and of its lender.
    """

    own: list[np.ndarray]
    lent: list[np.ndarray]
    measures: np.ndarray
    form_of: np.ndarray
    lender_of: np.ndarray
    flags: np.ndarray

    def by_token(self) -> Features:
        columns = [
            *(Column(values, self.form_of) for values in self.own),
            *(Column(values, self.lender_of) for values in self.lent),
        ]
        return Features(columns, np.hstack([self.measures[self.form_of], self.flags]))


def describe(tokens: Tokens, gazetteer: Gazetteer, vectors: WordVectors) -> Description:
    """Spelling, clusters, vectors and dictionaries."""
    void = len(tokens.forms)
    in_vectors = np.append(vectors.places(tokens.forms), 0)
    in_gazetteer = gazetteer.places(tokens)
    counts = gazetteer.counts[np.append(in_gazetteer, 0)]
    own = spelling_features(tokens)
    own |= zip(_CLUSTERS, vectors.clusters[in_vectors].T, strict=True)
    own["dictionaries"] = (counts[:, :, 0] > 1) @ (1 << np.arange(gazetteer.size))
    measures = [
        _VECTOR_SCALE * vectors.vectors[in_vectors].astype(np.float32),
        _COUNT_SCALE * counts.reshape(void + 1, -1).astype(np.float32),
    ]

    short, _, long_end = tokens.long_forms.T
    lender_of = np.full(len(tokens), void)
    lender_of[short] = tokens.form_of[long_end]
    flags = part_flags(gazetteer.find(tokens, in_gazetteer), len(tokens), gazetteer.size)
    lent_flags = np.zeros(flags.shape[:2], flags.dtype)
    lent_flags[short] = flags[long_end, :, END - 1] | flags[long_end, :, SINGLE - 1]
    return Description(
        list(own.values()),
        [own[name] for name in _OF_LONG_FORM],
        np.hstack(measures),
        tokens.form_of,
        lender_of,
        np.hstack([flags.reshape(len(tokens), -1), lent_flags]),
    )
