"""What cleaning does to the diseases table and to its estimate."""

from pathlib import Path

import synestimate as se
from benchmarks.harness import Figures, main


def run(data: Path) -> Figures:
    """Fit the table by default under each way of comparing terms."""
    table = se.read_terminology(data / "terminologies" / "diseases.csv.gz")
    once = se.clean_terms(table)
    figures: Figures = {
        "cleaning twice equals cleaning once": str(se.clean_terms(once).equals(once))
    }
    for clean in ("none", "fold", "biomedical"):
        annotations = se.annotate(table, clean=clean)
        fit = se.fit(annotations, progress=False)
        pairs = fit.summary().loc["pairs"]
        figures[f"{clean}: share of pairs in one source"] = se.inspect(
            annotations
        ).single_source_share
        figures[f"{clean}: classes"] = f"{fit.concept_classes} × {fit.term_classes}"
        for column in ("observed", "estimate", "lower", "upper"):
            figures[f"{clean}: pairs, {column}"] = float(pairs[column])
    return figures


if __name__ == "__main__":
    main(run)
