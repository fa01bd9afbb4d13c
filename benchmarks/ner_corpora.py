"""The default tagger, with its default settings, on the test sets of other corpora."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import ner_data
from benchmarks.harness import Figures, main, timed
from synestimate.text import ner
from synestimate.text.corpora.documents import Corpus


def as_one_class(corpus: Corpus) -> Corpus:
    return Corpus(
        [
            document._replace(mentions=tuple(m._replace(type="one") for m in document.mentions))
            for document in corpus.documents
        ]
    )


def run(data: Path) -> Figures:
    """Learn from each corpus's training and development sets, and score on its test set."""
    folder = data / "corpora"
    biored, ncbi = (
        {role: ner.read_annotated(folder / file) for role, file in files.items()}
        for files in (ner_data.BIORED, ner_data.NCBI)
    )
    with TemporaryDirectory() as scratch:
        anatem = ner_data.anatem(folder, Path(scratch))
    corpora = {
        "BioRED": biored,
        "NCBI Disease, one class": {role: as_one_class(part) for role, part in ncbi.items()},
        "AnatEM": anatem,
    }
    resources = ner_data.resources(folder)
    with timed() as indexing:
        _ = resources.gazetteer, resources.vectors
    figures: Figures = {"CPU seconds to index the dictionaries": round(indexing.cpu)}
    for name, parts in corpora.items():
        training = parts["training"].documents + parts["development"].documents
        with timed() as learning:
            tagger = ner.train(training, resources, progress=False)
        evaluation = ner.evaluate(tagger, parts["test"], training)
        print(f"\n{name}\n{evaluation}", flush=True)
        figures[f"{name}: exact F1"] = round(100 * evaluation.f1("exact"), 1)
        figures[f"{name}: CPU seconds to train"] = round(learning.cpu)
    return figures


if __name__ == "__main__":
    main(run)
