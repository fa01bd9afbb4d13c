"""Fit the linker's weights and ceilings, and print them for `text/linking/weights.py`.

They are learnt from the training sets of NCBI Disease and BioRED, in two ways. MEDIC's matches,
with all its synonyms and with 40%, are judged by the corpora's annotations. A sample of HPO's
matches, each distinct phrase once, is judged by `linking_labels.tsv`, which is model-labelled.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.harness import data_parser
from benchmarks.linking_data import CTD, HPO, PHENOTYPES, annotations, biored, ncbi
from synestimate import text
from synestimate.text.corpora.documents import Document
from synestimate.text.linking.linker import Linker
from synestimate.text.linking.matching import weigh
from synestimate.text.ner.tokens import tokenise

KEYS = ["document", "start", "end", "concept"]
LABELS = Path(__file__).with_name("linking_labels.tsv")
ROUNDS, KEPT_SYNONYMS = 3, 0.4
# The two ways of judging then have about equal say on the matches that are not listed.
LABEL_WEIGHT = 4.0

Fitted = tuple[dict[str, float], tuple[float, float]]


def candidates(
    linker: Linker, documents: Sequence[Document], weights: Mapping[str, float]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every match, and its evidence. Those that are `outermost` would be reported as such."""
    tokens, lexicon = tokenise([each.text for each in documents]), linker.lexicon
    words, matches, columns, chosen = weigh(tokens, linker.index, lexicon, linker.wanted, weights)
    first, last = words.first[matches.stretches.start], words.last[matches.stretches.end - 1]
    owner = tokens.text_of[first]
    is_short_form = (first == last) & np.isin(first, tokens.long_forms[:, 0])
    places = {
        "document": np.array([each.id for each in documents])[owner],
        "start": tokens.starts[first] - tokens.text_starts[owner],
        "end": tokens.ends[last] - tokens.text_starts[owner],
        "concept": np.array(lexicon.concepts)[lexicon.concept_of[matches.term]],
        "name": matches.term * 8 + matches.change,
        "outermost": np.isin(np.arange(len(first)), chosen.rows[~chosen.nested]) & ~is_short_form,
    }
    evidence = pd.DataFrame(columns).astype(float)
    return pd.DataFrame(places), evidence.assign(ceiling=np.where(matches.as_listed, 0, 1))


def annotated(
    linker: Linker, documents: Sequence[Document], weights: Mapping[str, float]
) -> pd.DataFrame:
    places, evidence = candidates(linker, documents, weights)
    places, gold = places[places["outermost"]], annotations(documents, linker.lexicon)
    right = [
        any(own == concept and low < end and start < high for low, high, own in gold[id])
        for id, start, end, concept in places[KEYS].to_numpy()
    ]
    # A frequent name must not decide the weights by itself.
    weight = places.groupby("name")["name"].transform("size") ** -0.35
    return evidence.loc[places.index].assign(right=right, weight=weight)


def labelled(linker: Linker, documents: Sequence[Document]) -> pd.DataFrame:
    places, evidence = candidates(linker, documents, {"always": 0.0})
    labels = pd.read_csv(LABELS, sep="\t", dtype={"document": str})
    rows = places.reset_index().merge(labels, on=KEYS).drop_duplicates(KEYS).set_index("index")
    return evidence.loc[rows.index].assign(right=rows["right"], weight=LABEL_WEIGHT, ceiling=2)


def fit(rows: pd.DataFrame) -> Fitted:
    """Logistic regression under a ceiling, with a standard normal prior on each weight.

    The ceiling is fitted for names as listed (0), and for others (1). The labels (2) have none.
    """
    right, weight, kind = (rows[name].to_numpy() for name in ("right", "weight", "ceiling"))
    evidence = rows.drop(columns=["right", "weight", "ceiling"])
    x = evidence.to_numpy()

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, ceilings = parameters[:-2], np.append(parameters[-2:], 0.99)
        sound = expit(x @ weights).clip(1e-12)
        p = ceilings[kind] * sound
        value = -weight @ np.log(np.where(right, p, 1 - p)) + weights @ weights / 2
        slope = weight * (p - right) / (1 - p)
        of_ceilings = np.bincount(kind, slope) / ceilings
        return value, np.append(x.T @ (slope * (1 - sound)) + weights, of_ceilings[:2])

    start = np.append(np.zeros(x.shape[1]), [0.9, 0.9])
    bounds = [(None, None)] * x.shape[1] + [(0.5, 0.99)] * 2
    *weights, listed, other = minimize(loss, start, jac=True, bounds=bounds).x.round(2).tolist()
    return dict(zip(evidence.columns, weights, strict=True)), (listed, other)


def fit_weights(diseases: Sequence[Linker], hpo: Linker, documents: Sequence[Document]) -> Fitted:
    """Which matches are outermost depends on the weights, so they are fitted a few times."""
    weights, known = {"always": 1.5, "rewritten": -2.5}, labelled(hpo, documents)
    for _ in range(ROUNDS):
        rows = pd.concat([known, *(annotated(each, documents, weights) for each in diseases)])
        weights, ceilings = fit(rows.astype({"right": bool}))
    return weights, ceilings


def run(corpora: Path) -> Fitted:
    whole = text.read_lexicon(corpora / CTD)
    thinned = whole.keep(np.random.default_rng(0).random(len(whole.terms)) < KEPT_SYNONYMS)
    documents = [*ncbi(corpora, "training").documents, *biored(corpora, "training").documents]
    return fit_weights(
        [text.build_linker(each) for each in (whole, thinned)],
        text.build_linker(corpora / HPO, branch=PHENOTYPES),
        list({each.id: each for each in documents}.values()),
    )


if __name__ == "__main__":
    print(json.dumps(run(data_parser(__doc__).parse_args().data / "corpora"), indent=4))
