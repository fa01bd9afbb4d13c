"""Finding many sequences of words at once in a text, with words as numbers and a trie as an array.

Node 0 is the root, and also stands for "no such node". Word 0 is in no sequence, so it ends every
match. All starting places advance together, a word at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Trie:
    """The prefixes of some sequences, each a node.

    Attributes:
        edges: node × width + word, ascending. Edge i leads to node i + 1.
        width: more than the highest word of any sequence.
    """

    edges: np.ndarray
    width: int

    def __len__(self) -> int:
        """The number of nodes, with the root."""
        return len(self.edges) + 1

    @cached_property
    def first_nodes(self) -> np.ndarray:
        """Each word's node as a prefix by itself. A table, as every word of a text needs it."""
        first_words = self.edges[: np.searchsorted(self.edges, self.width)]
        nodes = np.zeros(self.width, np.int64)
        nodes[first_words] = 1 + np.arange(len(first_words))
        return nodes

    def walk(
        self, words: np.ndarray, starts: np.ndarray, longest: int
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each length: those `starts` at which that many words are a prefix, and its node."""
        if not len(self.edges):
            return
        words = np.append(np.where(words < self.width, words, 0), 0)
        nodes = self.first_nodes[words[starts]]
        for length in range(1, longest + 1):
            alive = np.flatnonzero(nodes)
            if not len(alive):
                return
            starts, nodes = starts[alive], nodes[alive]
            yield length, starts, nodes
            nodes = self._step(nodes, words[starts + length])

    def _step(self, nodes: np.ndarray, words: np.ndarray) -> np.ndarray:
        wanted = nodes * self.width + words
        # Sorted keys stay near one another in a trie that is larger than the processor's cache.
        order, places = np.argsort(wanted), np.empty_like(wanted)
        places[order] = np.searchsorted(self.edges, wanted[order])
        return np.where(self.edges.take(places, mode="clip") == wanted, places + 1, 0)


def build_trie(
    words: np.ndarray, starts: np.ndarray, lengths: np.ndarray, width: int
) -> tuple[Trie, np.ndarray]:
    """The trie of the sequences `words[start : start + length]`, and the node where each ends."""
    nodes, levels = np.zeros(len(starts), np.int64), [np.zeros(0, np.int64)]
    for depth in range(lengths.max(initial=0)):
        alive = np.flatnonzero(lengths > depth)
        wanted = nodes[alive] * width + words[starts[alive] + depth]
        level, places = np.unique(wanted, return_inverse=True)
        nodes[alive] = 1 + sum(map(len, levels)) + places
        levels.append(level)
    return Trie(np.concatenate(levels), width), nodes
