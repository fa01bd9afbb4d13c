"""Whether a terminology has a term, case, punctuation and plurals aside."""

from collections import defaultdict

from synestimate.text.language.variants import singular
from synestimate.text.language.words import written_words
from synestimate.text.lexicon import Lexicon


def term_key(text: str) -> str:
    return " ".join(map(_singular, written_words(text)))


def _singular(word: str) -> str:
    is_plural_symbol = len(word) > 2 and word.endswith("s") and word[:-1].isupper()
    return word[:-1].casefold() if is_plural_symbol else singular(word.casefold())


class Listing:
    def __init__(self, lexicon: Lexicon) -> None:
        self._entries: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for term, place in zip(lexicon.terms, lexicon.concept_of.tolist(), strict=True):
            self._entries[term_key(term)].append((lexicon.concepts[place], term))

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def spelling(self, text: str, concept: str) -> str | None:
        """The concept's own term of which this is a variant, if it has one."""
        terms = [term for own, term in self._entries.get(term_key(text), ()) if own == concept]
        return min(terms, key=lambda term: term.casefold() != text.casefold(), default=None)
