"""Finding mentions of diseases, phenotypes, genes or any other class in text."""

from synestimate.text.corpora.documents import Document, Mention
from synestimate.text.corpora.passages import Entity, Passage
from synestimate.text.corpora.reading import read_annotated
from synestimate.text.corpora.streaming import read_passages, write_tagged
from synestimate.text.ner.dictionaries import Dictionary, read_dictionary
from synestimate.text.ner.evaluation.experiments import compare_methods, cross_validate, evaluate
from synestimate.text.ner.evaluation.judging import Evaluation
from synestimate.text.ner.evaluation.significance import compare
from synestimate.text.ner.resources import Resources
from synestimate.text.ner.storage import load_tagger, save_tagger
from synestimate.text.ner.tagger import Tagger
from synestimate.text.ner.training import METHODS, train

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
