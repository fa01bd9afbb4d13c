"""Tables 6, 7, 8 and 10 of Collier et al. (2013), rebuilt on ten contiguous folds of Phenominer."""

from pathlib import Path

import pandas as pd

from benchmarks import ner_data
from benchmarks.harness import Figures, main, timed
from synestimate.text import ner

CLASSES = {
    "bf": "Phenotype",
    "organism": "Organism",
    "anatomy": "Anatomy",
    "ggp": "Gene",
    "ched": "Chemical",
    "disease": "Disease",
    "(all)": "All",
}


def show(title: str, scores: pd.DataFrame, mentions: str, matching: str, column: str) -> None:
    table = scores[column].xs((mentions, matching), level=["mentions", "matching"]).unstack()
    table = table.loc[scores.index.unique("system"), list(CLASSES)].rename(columns=CLASSES)
    shown = table.round(3) if column == "p" else (100 * table).round(1)
    print(f"\n{title}: {column}, {matching}, {mentions} mentions\n{shown.to_string()}", flush=True)


def run(data: Path) -> Figures:
    """The paper's pipeline, without each resource and with each resolver, beside the default."""
    corpus, resources = ner_data.phenominer(data / "corpora"), ner_data.resources(data / "corpora")
    with timed() as elapsed:
        methods = ["svm", "priority", "maxent", "crf", "rules", "dictionary"]
        scores = ner.compare_methods(corpus, resources, methods, progress=False)
        for column in ("precision", "recall", "f1", "p"):
            show("Table 8", scores, "all", "partial", column)
        show("Table 8", scores, "all", "exact", "f1")
        show("Table 10", scores, "unseen", "partial", "f1")
        annotated = scores["annotated"]["svm"].xs("partial", level="matching").unstack(0)
        print(f"\nShare unseen\n{(annotated.unseen / annotated['all']).round(3).to_string()}")

        scores = ner.compare_methods(
            corpus, resources, ["priority"], leave_out=True, progress=False
        )
        for column in ("f1", "p"):
            show("Table 6", scores, "all", "partial", column)
            show("Table 7", scores, "all", "exact", column)
    return {"CPU seconds": round(elapsed.cpu)}


if __name__ == "__main__":
    main(run)
