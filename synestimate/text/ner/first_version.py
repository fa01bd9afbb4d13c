"""Bringing a tagger's file of version 1, whose keys were whole tokens, to today's words.

Its weights stay as they are: they hang on the keys of tokens, which are the same except where
another spelling of a name now shares them.
"""

from dataclasses import replace

import numpy as np

from synestimate.text.language.names import NUMERALS
from synestimate.text.ner.gazetteer import Gazetteer, build_gazetteer
from synestimate.text.ner.tagger import State
from synestimate.text.ner.tokens import key_of, places_of
from synestimate.text.ner.vectors import spelling


def upgraded(state: State) -> State:
    state = state | {"gazetteer": _gazetteer(Gazetteer(**state["gazetteer"]))}
    if "rules" in state:
        state["rules"]["modifiers"] = [key_of(_token(key)) for key in state["rules"]["modifiers"]]
    if "vectors" in state:
        words = state["vectors"]["words"]
        known, spelt = set(words), [word and spelling(word) for word in words]
        state["vectors"]["words"] = [
            old if new in known else new for old, new in zip(words, spelt, strict=True)
        ]
    return state


def _token(key: str) -> str:
    """Version 1 took the i of VIII and of IL1RI for a plural."""
    token = key.removesuffix("us") + "i"
    return token if key.endswith("us") and (token in NUMERALS or not key.isalpha()) else key


def _gazetteer(old: Gazetteer) -> State:
    """The terms are read back from the trie, and indexed again."""
    tokens, prefixes = list(map(_token, old.words)), [""]
    parents, last_words = np.divmod(old.edges, len(tokens))
    for parent, word in zip(parents.tolist(), last_words.tolist(), strict=True):
        prefixes.append(f"{prefixes[parent]} {tokens[word]}")
    new = build_gazetteer(
        [
            [prefixes[node] for node in np.flatnonzero(old.listed >> bit & 1)]
            + [tokens[word].upper() for word in np.flatnonzero(old.symbols >> bit & 1)]
            for bit in range(old.size)
        ]
    )
    # The weights were learnt with these counts, which include the terms that the trie merged.
    counts = np.zeros_like(new.counts)
    places = places_of(map(key_of, tokens[1:]), {word: n for n, word in enumerate(new.words)})
    np.maximum.at(counts, places[places > 0], old.counts[1:][places > 0])
    upgraded = replace(new, counts=counts, has_readings=False)
    return {name: getattr(upgraded, name) for name in Gazetteer.__dataclass_fields__}
