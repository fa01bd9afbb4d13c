"""A tagger for the concepts of one terminology."""

from synestimate._base.arguments import check_kind
from synestimate._base.progress import Report
from synestimate.text.lexicon import Lexicon
from synestimate.text.ner import Dictionary, Resources, Tagger, train
from synestimate.text.ner.registry import Documents, documents_of

_CLASS = "term"


def harvest_tagger(
    lexicon: Lexicon,
    corpus: Documents = (),
    *,
    seed: int = 0,
    progress: bool | Report | None = None,
) -> Tagger:
    """A tagger with the terminology as its dictionary, and all the corpus's classes as one.

    Without a corpus it is the rule tagger, which finds only variants and abbreviations of terms.
    """
    check_kind(lexicon, Lexicon, "a lexicon from read_lexicon")
    documents = [
        document._replace(mentions=tuple(m._replace(type=_CLASS) for m in document.mentions))
        for document in documents_of(corpus)
    ]
    dictionary = Dictionary("terminology", _CLASS, lexicon.terms)
    resources = Resources([dictionary], [document.text for document in documents])
    method = "crf" if documents else "rules"
    return train(documents, resources, method=method, seed=seed, progress=progress)
