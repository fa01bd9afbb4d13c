"""What the default tagger sees of each token. Its network adds the context."""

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


def describe(tokens: Tokens, gazetteer: Gazetteer, vectors: WordVectors) -> Features:
    """Spelling, clusters, vectors and dictionaries; for a short form, also its long form's end."""
    void = len(tokens.forms)
    in_vectors = np.append(vectors.places(tokens.forms), 0)
    counts = gazetteer.counts[np.append(gazetteer.places(tokens), 0)]
    of_form = spelling_features(tokens)
    of_form |= zip(_CLUSTERS, vectors.clusters[in_vectors].T, strict=True)
    of_form["dictionaries"] = (counts[:, :, 0] > 1) @ (1 << np.arange(gazetteer.size))

    short, _, long_end = tokens.long_forms.T
    long_form = np.full(len(tokens), void)
    long_form[short] = tokens.form_of[long_end]
    columns = [
        *(Column(values, tokens.form_of) for values in of_form.values()),
        *(Column(of_form[name], long_form) for name in _OF_LONG_FORM),
    ]

    flags = part_flags(gazetteer.find(tokens), len(tokens), gazetteer.size)
    long_form_flags = np.zeros(flags.shape[:2], flags.dtype)
    long_form_flags[short] = flags[long_end, :, END - 1] | flags[long_end, :, SINGLE - 1]
    by_form = [
        _VECTOR_SCALE * vectors.vectors[in_vectors].astype(np.float32),
        _COUNT_SCALE * counts.reshape(void + 1, -1).astype(np.float32),
    ]
    measures = [np.hstack(by_form)[tokens.form_of], flags.reshape(len(tokens), -1), long_form_flags]
    return Features(columns, np.hstack(measures))
