"""Reading the Human Phenotype Ontology, side by side with pronto."""

import warnings
from pathlib import Path

import pronto

from benchmarks.harness import Figures, main, timed
from synestimate.terminology.reading import read_terminology

REPEATS = 3


def run(data: Path) -> Figures:
    """Time both readers in turn, and compare the names and synonyms that they find."""
    path = data / "corpora" / "dictionaries" / "hp.obo.gz"
    ours, theirs = [], []
    for _ in range(REPEATS):
        with timed() as elapsed:
            terms = read_terminology(path)
        ours.append(elapsed.wall)
        with timed() as elapsed, warnings.catch_warnings(action="ignore"):
            ontology = pronto.Ontology(str(path), import_depth=0, encoding="utf-8")
        theirs.append(elapsed.wall)
    expected = {
        (term.id, text)
        for term in ontology.terms()
        if not term.obsolete
        for text in (term.name, *(synonym.description for synonym in term.synonyms))
    }
    found = set(zip(terms["concept"], terms["term"], strict=True))
    return {
        "hp.obo.gz: seconds": min(ours),
        "hp.obo.gz: seconds with pronto": min(theirs),
        "hp.obo.gz: times as fast as pronto": min(theirs) / min(ours),
        "hp.obo.gz: distinct pairs": len(found),
        "hp.obo.gz: pairs that only one of the readers finds": len(found ^ expected),
    }


if __name__ == "__main__":
    main(run)
