"""Small files of every kind that a release saves, and what that release showed of each.

Run this with a release installed, and the folder to write as its argument. It uses documented
names alone, so that it describes the same files under any later layout.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import synestimate as se
from synestimate import text
from synestimate.text import ner

EXAMPLES = Path(__file__).parents[1] / "examples"
MENTIONS = ["heart attack", "breast and ovarian cancer", "tumour of the lung", "sugar diabetes"]
SENTENCES = [
    "Mutations in ATP7B cause Wilson disease. The proband had abdominal swelling and fatigue.",
    "A deletion in SMN1 causes spinal muscular atrophy (SMA). SMA led to muscle weakness.",
]


def plain(value):
    """The same as JSON's types, with tables as their labels and cells."""
    if isinstance(value, pd.Series):
        value = value.to_frame("value")
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("split"))
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return str(value) if isinstance(value, float) and not np.isfinite(value) else value


def fit_views(fit):
    names = ("selection", "solutions", "diagnostics", "modes", "verdict", "elbo", "converged")
    views = {name: getattr(fit, name) for name in names}
    views |= {
        "json": fit.to_dict(),
        "quartiles": fit.summary(0.5),
        "draws": {name: [draws.shape, draws.sum()] for name, draws in fit.totals.items()},
        "parameters": vars(fit.parameters),
        "profiles": fit.profiles(),
        "completeness": fit.completeness(),
        "reading": fit.data.reading,
    }
    if fit.elbo is not None:
        views |= {"mean_field": fit.summary(interval="mean_field"), "means": fit.expectations()}
    if "pairs" in fit.totals:
        views |= {"missing": fit.missing(8), "phi": fit.phi}
    return views


def views_of(path):
    if path.name.startswith("normaliser"):
        return plain(text.normalize(text.load_normaliser(path), MENTIONS, top=2))
    if path.name.startswith("tagger"):
        return plain(ner.load_tagger(path).tag_all(SENTENCES))
    saved = se.load(path)
    if isinstance(saved, se.StratifiedFit):
        fits = {name: fit_views(fit) for name, fit in saved.fits.items()}
        return plain({"json": saved.to_dict(), "strata": saved.by_stratum(), "fits": fits})
    return plain(fit_views(saved))


def studies(folder, progress=False):
    """Each kind of design that a study's folder can hold."""
    running = {"seed": 3, "workers": 1, "folder": folder, "progress": progress}
    quick = se.Scenario(total=200, concept_classes=1, term_classes=1, effort=0.1)
    parameters = se.Parameters([1.0], [[1.0]], [[[0.5, 0.4, 0.3]]], gamma=0.4)
    scenarios = [*quick.grid(sources=[3, 4]), se.Scenario("own", 150, parameters, effort=0.1)]
    return {
        "simulation": se.simulation_study(scenarios, 2, **running),
        "calibration": se.calibrate(2, sources=3, concept_classes=1, **running),
    }


def _fits():
    quick = {"draws": 100, "effort": 0.1, "workers": 1, "progress": False, "seed": 5}
    sized = quick | {"concept_classes": 2, "term_classes": 1}
    table = se.simulate(150, sources=4, unseen=(0.2, 0.3), seed=2).table
    table = table.rename(columns={"source_1": "é/1"})
    variational = se.fit(table, level=0.9, prior={"listing": (1, 2)}, **sized)
    yield "variational", variational
    yield "nuts", variational.nuts(chains=2, draws=50, warmup=100, progress=False)
    yield "per_class", se.fit(table, size_prior="per_class", **sized)
    yield "two_stage", se.fit(table, model="two_stage", **sized)
    many = se.simulate(25, sources=13, unseen=(0.1, 0.2), seed=2).table
    yield "two_stage_merged", se.fit(many, model="two_stage", **sized | {"concept_classes": 1})
    lists = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]]
    capture = quick | {"counts": [120, 90, 75, 40, 31, 25, 12], "term_classes": 2}
    yield "logit", se.fit(lists, prior={"class_spread": 1.0}, **capture)
    yield "one_level", se.fit(lists, method="variational", **capture)
    parts = {name: "ab"[n % 2] for n, name in enumerate(table.concept.unique())}
    lone = pd.DataFrame([["lone", "lone", 1, 0, 0, 0]], columns=table.columns)
    table = pd.concat([table, lone], ignore_index=True)
    yield "strata", se.fit(table, strata=parts | {"lone": "c"}, **sized | {"concept_classes": 1})


def make(folder):
    folder.mkdir(parents=True)
    for name, fit in _fits():
        fit.save(folder / f"{name}.nc")
    lexicon = text.read_lexicon(EXAMPLES / "ablation/terminology.csv")
    training = text.examples_of(text.read_corpus(EXAMPLES / "ablation/train.txt"), lexicon)[0]
    for kind in ("boolean", "variants", "cosine", "learned", "reranker"):
        normaliser = text.build_normaliser(kind, lexicon, training)
        text.save_normaliser(normaliser, folder / f"normaliser_{kind}.npz")
    corpus = ner.read_annotated(EXAMPLES / "ner/corpus.txt")
    files = {"gene": "ner/genes.txt", "disease": "ner/diseases.txt"}
    resources = ner.Resources([ner.read_dictionary(k, EXAMPLES / v) for k, v in files.items()])
    for method in ner.METHODS:
        tagger = ner.train(corpus, resources, method=method, progress=False)
        ner.save_tagger(tagger, folder / f"tagger_{method}.npz")
    views = {path.name: views_of(path) for path in sorted(folder.iterdir())}
    views["study"] = plain(studies(folder / "study"))
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in views.items())
    (folder / "views.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def make_names(folder):
    """Files with the words whose keys have changed since version 1."""
    folder.mkdir()
    genes = ["IL1β", "TNFalpha", "factor VIII", "CD16- monocyte", "Sjögren antigen", "SET", "IL1RI"]
    resources = ner.Resources([ner.Dictionary("genes", "gene", genes)])
    ner.save_tagger(ner.train((), resources, method="dictionary"), folder / "tagger.npz")
    terms = ["type I", "type II", "β chain", "α chain", "SCA1", "DYT1"]
    lexicon = text.read_lexicon(pd.DataFrame({"concept": terms, "term": terms}))
    taught = {"second": "type II", "bee": "β chain", "wobble": "SCA1", "δ": "α chain"}
    training = [text.Example(text.Query(m), frozenset({c})) for m, c in taught.items()]
    normaliser = text.build_normaliser("learned", lexicon, training)
    text.save_normaliser(normaliser, folder / "normaliser.npz")


if __name__ == "__main__":
    make(Path(sys.argv[1]))
    make_names(Path(sys.argv[1]) / "names")
