from pathlib import Path

import pytest

from synestimate.text import ner


@pytest.fixture(scope="session")
def example():
    return Path(__file__).parents[2] / "examples" / "ner"


@pytest.fixture(scope="session")
def corpus(example):
    return ner.read_annotated(example / "corpus.txt")


@pytest.fixture(scope="session")
def resources(example):
    kinds = ("gene", "disease")
    return ner.Resources([ner.read_dictionary(kind, example / f"{kind}s.txt") for kind in kinds])


@pytest.fixture(scope="session")
def taggers(corpus, resources):
    return {name: ner.train(corpus, resources, method=name, progress=False) for name in ner.METHODS}
