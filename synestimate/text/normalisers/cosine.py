"""The cosine between TF-IDF vectors of stems."""

from collections.abc import Sequence

from synestimate.text.language.words import stems
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import Match, Normaliser, as_matches
from synestimate.text.normalisers.index import TermIndex
from synestimate.text.queries import Query


class Cosine(Normaliser):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self.index = TermIndex(lexicon, stems)

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        vectors = self.index.encode(query.text for query in queries)
        return [as_matches(self.lexicon, *found, top) for found in self.index.search(vectors, top)]
