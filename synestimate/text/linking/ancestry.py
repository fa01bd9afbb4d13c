"""Which concepts lie under which, for many pairs at once, and which are in a branch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate.text.lexicon import Lexicon
from synestimate.text.ner.bags import spread


class Ancestry(NamedTuple):
    """The is-a links as places among the concepts, by `child`."""

    child: np.ndarray
    parent: np.ndarray

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Ancestry":
        hierarchy = lexicon.hierarchy
        others = (each for each in hierarchy.names if each not in lexicon.place_of)
        place_of = {each: n for n, each in enumerate([*lexicon.concepts, *others])}
        links = sorted(
            (place_of[child], place_of[parent])
            for parent, children in hierarchy.children.items()
            for child in children
        )
        return cls(*np.array(links, np.int64).reshape(-1, 2).T)

    def is_under(self, concepts: np.ndarray, tops: np.ndarray) -> np.ndarray:
        """Whether each concept is its top, or reaches it."""
        found = np.zeros(len(concepts), bool)
        level = seen = np.arange(len(concepts)) << 32 | concepts
        while len(level):
            pair, concept = np.divmod(level, 2**32)
            found[pair[concept == tops[pair]]] = True
            low, high = self.child.searchsorted(np.array([concept, concept + 1]))
            links, owner = spread(low, (high - low) * ~found[pair])
            # A hierarchy may have a cycle.
            level = np.setdiff1d(pair[owner] << 32 | self.parent[links], seen)
            seen = np.append(seen, level)
        return found


def in_branches(lexicon: Lexicon, branches: Sequence[str]) -> np.ndarray:
    """Whether each concept is at or under one of these. With none, all are."""
    if not branches:
        return np.ones(len(lexicon.concepts), bool)
    hierarchy = lexicon.hierarchy
    if not hierarchy.children:
        raise InputError(
            f"{hierarchy.origin} has no is-a links, so it has no branch {some(branches)}. Leave "
            "out --branch, or give the ontology as OBO, OBO Graph JSON, OWL, SKOS or CTD's table."
        )
    tops = hierarchy.find([lexicon.resolve(each) or each for each in branches])
    under = set[str]().union(*map(hierarchy.under, tops))
    wanted = np.array([concept in under for concept in lexicon.concepts])
    if not wanted.any():
        raise InputError(f"The options for reading left no concept under {some(branches)}.")
    return wanted
