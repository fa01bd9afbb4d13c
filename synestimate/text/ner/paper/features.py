"""What the paper's two maximum-entropy models see of each token."""

from collections.abc import Sequence

import numpy as np

from synestimate.text.ner.columns import Column, Features, crossed, hashed
from synestimate.text.ner.labels import labels_of, part_flags
from synestimate.text.ner.spelling import spelling_features
from synestimate.text.ner.tokens import Spans, Tokens

_WINDOW = range(-2, 3)


def labeller_features(tokens: Tokens, matches: Spans, dictionaries: int) -> Features:
    """Words in a window and dictionary matches. Endings and shapes stand in for word classes."""
    of_form = spelling_features(tokens)
    forms = {step: tokens.beside(tokens.form_of, step, len(tokens.forms)) for step in _WINDOW}
    words = [Column(of_form["key"], forms[step]) for step in _WINDOW]
    columns = [
        *words,
        crossed(*words[1:3]),
        crossed(*words[2:4]),
        *(Column(of_form[name], forms[0]) for name in ("form", "prefix3", "suffix2", "suffix4")),
        *(
            Column(of_form[name], forms[step])
            for name in ("shape", "suffix3")
            for step in (-1, 0, 1)
        ),
    ]
    flags = part_flags(matches, len(tokens), dictionaries)
    return Features(columns, flags.reshape(len(tokens), -1).astype(np.float32))


def resolver_features(tokens: Tokens, hypotheses: Sequence[Spans]) -> Features:
    """The paper's Table 4: words and each labeller's labels, in a window."""
    words = hashed(tokens.keys)[tokens.form_of]
    labels = [labels_of(spans, tokens.bounds) for spans in hypotheses]
    columns = [
        Column(tokens.beside(each, step, -1)) for each in (words, *labels) for step in _WINDOW
    ]
    return Features(columns, np.zeros((len(tokens), 0), np.float32))
