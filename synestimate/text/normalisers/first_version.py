"""Bringing a normaliser's file of version 1, whose tokens were whole words, to today's words.

Only the learned token matrix is keyed by tokens. The rest is indexed afresh on loading.
"""

import numpy as np

from synestimate.text.language.names import words
from synestimate.text.language.words import stem, stems
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import State


def upgraded(state: State, lexicon: Lexicon) -> State:
    """The weights of ii go to 2. Those of sca1, now two tokens, go to the rarer: sca."""
    vocabulary, counts = lexicon.counts(stems)
    uses = np.bincount(counts.indices, minlength=len(vocabulary))

    def renamed(old: str) -> str:
        # Stemming a stem may shorten it further.
        if (found := words(old)) in ([old], []):
            return old
        return min(
            map(stem, found), key=lambda new: uses[vocabulary[new]] if new in vocabulary else 0
        )

    mention_tokens, rows = np.unique(
        np.array([renamed(old) for old in state["mention_tokens"].tolist()], str),
        return_inverse=True,
    )
    term_tokens = np.array([renamed(old) for old in state["term_tokens"].tolist()], str)
    kept = np.array([token in vocabulary for token in term_tokens.tolist()], bool)[state["columns"]]
    return {
        **state,
        "mention_tokens": mention_tokens,
        "term_tokens": term_tokens,
        "rows": rows[state["rows"]][kept],
        "columns": state["columns"][kept],
        "weights": state["weights"][kept],
    }
