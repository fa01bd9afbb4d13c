"""Nested cross-validation of the default tagger: each fold's settings come from inner folds.

The ten outer folds of Phenominer make five blocks. A block's inner folds are the other four blocks,
and each is tagged by a model that learnt neither it nor the block. So ten models serve all five.
"""

from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import pandas as pd

from benchmarks import ner_data
from benchmarks.harness import Figures, main
from synestimate._base.progress import reporter
from synestimate.text import ner
from synestimate.text.corpora.classes import by_priority, classes_of
from synestimate.text.ner.crf.network import Settings
from synestimate.text.ner.crf.tagger import CrfTagger, train_crf
from synestimate.text.ner.experiments import contiguous_folds
from synestimate.text.ner.labels import annotate

Documents = list[ner.Document]

BLOCKS, FOLDS = 5, 10
# Units, passes and feature dropout. More units would cost too much speed.
TRAININGS = ((32, 30, 0.6), (32, 30, 0.3), (32, 15, 0.6), (48, 30, 0.6))
# The least score, and the weight of a long form.
DECODINGS = tuple(product((0.3, 0.4, 0.5, 0.6), (0.0, 2.0, 4.0)))
TARGETS = {
    "partial": ("partial", "(all)"),
    "exact": ("exact", "(all)"),
    "phenotype": ("partial", "bf"),
}


def trained(documents: Documents, resources: ner.Resources, settings: Settings) -> CrfTagger:
    annotated = annotate(documents, by_priority(classes_of(documents)))
    return train_crf(annotated, resources, settings, 0, reporter(False))


def pooled_f1(parts: list[ner.Evaluation]) -> dict[str, float]:
    f1 = ner.Evaluation(pd.concat([part.mentions for part in parts])).scores()["f1"]["all"]
    return {name: 100 * f1[key] for name, key in TARGETS.items()}


def inner_scores(documents: Documents, resources: ner.Resources) -> pd.DataFrame:
    """A row of F1 for each block and each candidate."""
    blocks, rows = [test for _, test in contiguous_folds(documents, BLOCKS)], {}
    for training in TRAININGS:
        models = {}
        for pair in combinations(range(BLOCKS), 2):
            rest = [each for b, block in enumerate(blocks) if b not in pair for each in block]
            models[pair] = trained(rest, resources, Settings(*training))
        for decoding, outer in product(DECODINGS, range(BLOCKS)):
            settings = Settings(*training, *decoding)
            rows[outer, *settings] = pooled_f1(
                [
                    ner.evaluate(replace(model, settings=settings), blocks[sum(pair) - outer])
                    for pair, model in models.items()
                    if outer in pair
                ]
            )
    return pd.DataFrame.from_dict(rows, "index").rename_axis(["block", *Settings._fields])


def run(data: Path) -> Figures:
    """The default tagger on Phenominer, with settings chosen on inner folds."""
    documents = ner_data.phenominer(data / "corpora").documents
    resources = ner_data.resources(data / "corpora")
    inner = inner_scores(documents, resources)
    print(inner.groupby(list(Settings._fields)).mean().round(1).to_string(), flush=True)
    chosen = [Settings(*inner.loc[block].mean(axis=1).idxmax()) for block in range(BLOCKS)]
    parts = [
        ner.evaluate(trained(training, resources, chosen[fold * BLOCKS // FOLDS]), test)
        for fold, (training, test) in enumerate(contiguous_folds(documents, FOLDS))
    ]
    figures: Figures = {f"block {b}": str([*map(float, each)]) for b, each in enumerate(chosen)}
    return figures | {f"outer F1, {name}": round(f1, 1) for name, f1 in pooled_f1(parts).items()}


if __name__ == "__main__":
    main(run)
