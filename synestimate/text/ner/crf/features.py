"""What the default tagger sees of each token. Its network adds the context."""

from typing import NamedTuple

import numpy as np

from synestimate.text.ner.features import Column, Features, spelling_features
from synestimate.text.ner.gazetteer import Gazetteer
from synestimate.text.ner.labels import END, SINGLE, part_flags
from synestimate.text.ner.tokens import Tokens
from synestimate.text.ner.vectors import WordVectors

_CLUSTERS = ("coarse", "middle", "fine")
_OF_LONG_FORM = ("key", "suffix3", "middle")
_VECTOR_SCALE, _COUNT_SCALE = 3.0, 0.15


class Description(NamedTuple):
    """Features by form where possible, as a text has far fewer forms than tokens.

    The last entry by form is blank, and stands for no token.

    Attributes:
        own: categorical features of each form.
        of_long_form: those that a short form takes from the last word of its long form.
        measures: forms × measures.
        form_of: each token's form.
        long_end_of: for a short form, the form that ends its long form; for others, the blank.
        flags: tokens × the dictionary matches of the token and of its long form.
    """

    own: list[np.ndarray]
    of_long_form: list[np.ndarray]
    measures: np.ndarray
    form_of: np.ndarray
    long_end_of: np.ndarray
    flags: np.ndarray

    def by_token(self) -> Features:
        columns = [
            *(Column(values, self.form_of) for values in self.own),
            *(Column(values, self.long_end_of) for values in self.of_long_form),
        ]
        return Features(columns, np.hstack([self.measures[self.form_of], self.flags]))


def describe(tokens: Tokens, gazetteer: Gazetteer, vectors: WordVectors) -> Description:
    """Spelling, clusters, vectors and dictionaries."""
    blank = len(tokens.forms)
    in_vectors = np.append(vectors.places(tokens.forms), 0)
    in_gazetteer = gazetteer.places(tokens)
    counts = gazetteer.counts[np.append(in_gazetteer, 0)]
    own = spelling_features(tokens)
    own |= zip(_CLUSTERS, vectors.clusters[in_vectors].T, strict=True)
    own["dictionaries"] = (counts[:, :, 0] > 1) @ (1 << np.arange(gazetteer.size))
    measures = [
        _VECTOR_SCALE * vectors.vectors[in_vectors].astype(np.float32),
        _COUNT_SCALE * counts.reshape(blank + 1, -1).astype(np.float32),
    ]

    short, _, long_end = tokens.long_forms.T
    long_end_of = np.full(len(tokens), blank)
    long_end_of[short] = tokens.form_of[long_end]
    flags = part_flags(gazetteer.find(tokens, in_gazetteer), len(tokens), gazetteer.size)
    long_form_flags = np.zeros(flags.shape[:2], flags.dtype)
    long_form_flags[short] = flags[long_end, :, END - 1] | flags[long_end, :, SINGLE - 1]
    return Description(
        list(own.values()),
        [own[name] for name in _OF_LONG_FORM],
        np.hstack(measures),
        tokens.form_of,
        long_end_of,
        np.hstack([flags.reshape(len(tokens), -1), long_form_flags]),
    )
