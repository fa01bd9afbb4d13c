"""Lin's similarity of words, from the contexts that they share in a corpus.

`tokens` reads the corpus and `index` counts its contexts; `lin` has the equations of Blair et al.
(2014, §1.4), and `scoring` applies them to a table of pairs.
"""

from synestimate.text.similarity.index import CorpusIndex, index_corpus
from synestimate.text.similarity.scoring import score_pairs

__all__ = ["CorpusIndex", "index_corpus", "score_pairs"]
