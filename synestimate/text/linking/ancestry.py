"""Which concepts lie under which, for many pairs at once, and which are in a branch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate.text.bags import spread
from synestimate.text.lexicon import Lexicon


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

    def above(self, concepts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a place in `concepts`, and that concept or one of its ancestors."""
        level = seen = np.arange(len(concepts)) << 32 | concepts
        while len(level):
            place, concept = np.divmod(level, 2**32)
            low, high = self.child.searchsorted(np.array([concept, concept + 1]))
            links, owner = spread(low, high - low)
            # A hierarchy may have a cycle.
            level = np.setdiff1d(place[owner] << 32 | self.parent[links], seen)
            seen = np.append(seen, level)
        return np.divmod(seen, 2**32)

    def is_under(self, concepts: np.ndarray, tops: np.ndarray) -> np.ndarray:
        """Whether each concept is its top, or reaches it."""
        distinct, own = np.unique(concepts, return_inverse=True)
        place, ancestor = self.above(distinct)
        return np.isin(own << 32 | tops, place << 32 | ancestor)

    def settle(self, group: np.ndarray, concept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of the ascending groups: the row that stands for it, and how many others differ.

        That is its first row, or one of an ancestor, which is right either way.
        """
        _, chosen, own = np.unique(group, return_index=True, return_inverse=True)
        rival = np.flatnonzero(concept != concept[chosen[own]])
        broader = rival[self.is_under(concept[chosen[own[rival]]], concept[rival])][::-1]
        chosen[own[broader]] = broader
        rival = rival[~self.is_under(concept[rival], concept[chosen[own[rival]]])]
        others = np.unique(own[rival] << 32 | concept[rival]) >> 32
        return chosen, np.bincount(others, minlength=len(chosen))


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
