"""Bringing the state in a normaliser's older files to today's.

In version 1 tokens were whole words. Only the learned token matrix is keyed by tokens; the rest is
indexed afresh on loading. Up to version 2 a network did not name its inputs.
"""

import numpy as np

from synestimate.text.language.names import words
from synestimate.text.language.words import stem, stems
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import State

_GRADED = [
    *("listed_characters", "listed_overlap", "taught_characters", "taught_overlap"),
    *("name_closeness", "name_overlap", "closeness", "taught_tokens", "overlap_in_context"),
    *("overlap_needed", "spread", "profile", "taught_same", "taught_written"),
]
_OF_WORDS = [
    *("mention", "term", "mention_literally", "term_literally", "mention_needed", "term_needed"),
    *("term_in_context", "mention_missed", "term_missed"),
    *("mention_label_missed", "term_label_missed"),
]
RANKING_INPUTS = [
    *_GRADED,
    *(f"{name}_behind" for name in _GRADED),
    *(f"closest_{name}" for name in _OF_WORDS),
    *("listed_same", "same_name", "listed_written", "shared_breadth", "shared_closeness"),
    *("other_term_in_context", "name_in_context", "profile_by_context", "profile_in_context"),
    *("mean_closeness", "breadth", "taught_mentions", "taught_at_all", "words", "best_closeness"),
]


def with_inputs(state: State) -> State:
    return {**state, "inputs": np.array(RANKING_INPUTS), "intercept": np.zeros(1)}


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
