"""Lin's similarity of words, from the contexts that they share in a corpus."""

from synestimate.text.similarity.index import CorpusIndex, index_corpus
from synestimate.text.similarity.scoring import score_pairs

__all__ = ["CorpusIndex", "index_corpus", "score_pairs"]
