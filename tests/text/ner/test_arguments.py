from pathlib import Path

import pytest

from synestimate import InputError
from synestimate.text import ner
from synestimate.text.harvest import harvest, harvest_tagger

GENES = ner.Dictionary("genes", "gene", ["NOD2"])
TAGGER = ner.train((), ner.Resources([GENES]), method="dictionary")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda corpus: ner.train(Path("corpus.txt")), "read_annotated"),
        (lambda corpus: ner.train(corpus, [GENES]), "Resources"),
        (lambda corpus: ner.train(corpus, seed=1.5), "seed"),
        (lambda corpus: ner.Resources(["genes.txt"]), "Dictionary"),
        (lambda corpus: ner.Resources([GENES], corpus.documents), "strings"),
        (lambda corpus: ner.Dictionary("genes", "", ["NOD2"]), "class"),
        (lambda corpus: ner.read_annotated(corpus), "paths"),
        (lambda corpus: ner.save_tagger("model.npz", TAGGER), "a tagger"),
        (lambda corpus: ner.evaluate("model.npz", corpus), "a tagger"),
        (lambda corpus: ner.evaluate(TAGGER, corpus).f1(type="cell"), "cell"),
        (lambda corpus: ner.cross_validate(corpus, folds=2.5), "folds"),
        (lambda corpus: ner.compare(TAGGER, TAGGER), "evaluate"),
        (lambda corpus: list(TAGGER.stream(["NOD2"])), "read_passages"),
        (lambda corpus: ner.write_tagged(TAGGER.tag_all(["NOD2"])), "Tagger.stream"),
        (lambda corpus: harvest(5, TAGGER, None), "Expected texts"),
        (lambda corpus: harvest(["NOD2"], TAGGER, "cosine"), "build_normaliser"),
        (lambda corpus: harvest_tagger("terminology.csv"), "read_lexicon"),
    ],
)
def test_a_wrong_argument_is_told_what_was_expected(corpus, call, message):
    with pytest.raises(InputError, match=message):
        call(corpus)


def test_one_name_needs_no_list(corpus, resources):
    assert ner.train(corpus, resources, method="dictionary", priority="gene").classes[0] == "gene"
    table = ner.compare_methods(
        corpus, resources, "dictionary", folds=2, priority="gene", progress=False
    )
    assert table.index.unique("system").tolist() == ["dictionary"]


def test_terms_may_come_from_a_generator():
    assert ner.Dictionary("genes", "gene", iter(["NOD2", "FLG"])).terms == ["NOD2", "FLG"]
