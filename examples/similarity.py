"""Score pairs of words, with the bundled names of diseases as a small corpus."""

import synestimate as se
from synestimate.text import index_corpus, score_pairs

pairs = [
    ("tumor", "neoplasm"),
    ("tumor", "deficiency"),
    ("renal", "kidney"),
    ("renal", "ocular"),
    ("renal", "recessive"),
    ("deafness", "hearing loss"),
    ("deafness", "earlessness"),
]
names = se.load_example("diseases").term.unique()
index = index_corpus(texts=names, phrases=[synonym for _, synonym in pairs])
print(index, score_pairs(index, pairs).round(3).to_string(index=False), sep="\n\n")
