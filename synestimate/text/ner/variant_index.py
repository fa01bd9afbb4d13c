"""Asking whether a phrase is a variant of some term, by the variant-generating matcher."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from synestimate.text.variant_matching import content_words, evaluate_term, parse_phrase
from synestimate.text.variants import DERIVATION, VariantGenerator, variant_keys

# With every word matched, this lets a phrase's words be inflected, or two in three derived.
_LEAST_SCORE = 0.95


def root_of(word: str) -> str:
    return next(key for distance, key in variant_keys(word) if distance == DERIVATION)


class VariantIndex:
    """Terms by the roots of their words, in any order: "renal cysts" finds "Cyst, Renal"."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
        for words in map(content_words, terms):
            self._terms[tuple(sorted(map(root_of, words)))].append(words)
        vocabulary = (word for found in self._terms.values() for words in found for word in words)
        self._generator = VariantGenerator(dict.fromkeys(vocabulary))

    def has_roots(self, roots: tuple[str, ...]) -> bool:
        return roots in self._terms

    def matches(self, forms: Sequence[str], roots: tuple[str, ...]) -> bool:
        """Whether a term with these sorted roots scores well enough against the phrase."""
        phrase = parse_phrase(" ".join(forms), self._generator)
        return any(evaluate_term(phrase, term).score >= _LEAST_SCORE for term in self._terms[roots])
