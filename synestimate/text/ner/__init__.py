"""Finding mentions of diseases, phenotypes, genes or any other class in text.

`registry` trains and saves a `tagger` of three kinds (`crf`, `hybrid`, `gazetteer`) from a corpus
and `resources`; `experiments` and `scores` evaluate it. The other modules are the kinds' parts.
"""

from synestimate.text.corpora.documents import Document, Mention
from synestimate.text.corpora.passages import Entity, Passage
from synestimate.text.corpora.reading import read_annotated
from synestimate.text.corpora.streaming import read_passages
from synestimate.text.corpora.writing import write_tagged
from synestimate.text.ner.experiments import compare_methods, cross_validate, evaluate
from synestimate.text.ner.registry import METHODS, load_tagger, save_tagger, train
from synestimate.text.ner.resources import Dictionary, Resources, read_dictionary
from synestimate.text.ner.scores import Evaluation, compare
from synestimate.text.ner.tagger import Tagger

__all__ = [
    "METHODS",
    "Dictionary",
    "Document",
    "Entity",
    "Evaluation",
    "Mention",
    "Passage",
    "Resources",
    "Tagger",
    "compare",
    "compare_methods",
    "cross_validate",
    "evaluate",
    "load_tagger",
    "read_annotated",
    "read_dictionary",
    "read_passages",
    "save_tagger",
    "train",
    "write_tagged",
]
