"""Hide 30% of MEDIC's synonyms, and harvest them from NCBI Disease abstracts."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Figures, data_parser, show, timed
from benchmarks.ner_data import DICTIONARIES, NCBI
from benchmarks.normalising import calibration_error
from synestimate import text
from synestimate.text.corpora.documents import Document
from synestimate.text.harvest import Harvest, harvest
from synestimate.text.language.names import name_key
from synestimate.text.lexicon import Lexicon

HIDDEN_SHARE, TOPS = 0.3, (50, 100)


def hide(lexicon: Lexicon, seed: int) -> np.ndarray:
    synonyms = np.random.default_rng(seed).permutation(np.flatnonzero(~lexicon.preferred))
    return np.isin(np.arange(len(lexicon.terms)), synonyms[: round(HIDDEN_SHARE * len(synonyms))])


def right_among_top(found: Harvest, documents: Sequence[Document], lexicon: Lexicon) -> Figures:
    """A proposal is judged at the mention that it gives as its example: its span and concept."""
    mentions = {document.id: document.mentions for document in documents}
    right = [
        any(
            mention.spans[0] == (row.start, row.end)
            and {lexicon.resolve(each) for each in mention.identifiers} == {row.concept}
            for mention in mentions[row.document]
        )
        for row in found.proposals.itertuples()
    ]
    short = (found.proposals["term"] != found.proposals["looked_up"]).tolist()
    scored = pd.DataFrame({"score": found.proposals["score"].to_numpy(), "right": right})
    return {
        **{f"right among the top {n}": f"{sum(right[:n])} of {len(right[:n])}" for n in TOPS},
        "abbreviations among the top 10, 30 and 50": str([sum(short[:n]) for n in (10, 30, 50)]),
        "mean score, and share right": f"{scored['score'].mean():.2f}, {np.mean(right):.2f}",
        "calibration error": calibration_error(scored),
        "calibration error by chance alone": error_by_chance(scored),
    }


def error_by_chance(scored: pd.DataFrame) -> float:
    """The median calibration error of so few scores, were they true probabilities."""
    draws = np.random.default_rng(0).random((201, len(scored))) < scored["score"].to_numpy()
    return float(np.median([calibration_error(scored.assign(right=each)) for each in draws]))


def recovered(
    found: Harvest, documents: Sequence[Document], whole: Lexicon, hidden: np.ndarray
) -> Figures:
    """A hidden synonym comes back if it is proposed for a concept that it was hidden from."""
    listed, concepts = set(map(name_key, whole.keep(~hidden).terms)), defaultdict(set)
    for place in np.flatnonzero(hidden):
        if (key := name_key(whole.terms[place])) not in listed:
            concepts[key].add(whole.concepts[whole.concept_of[place]])
    keyed = " | ".join(f" {name_key(document.text)} " for document in documents)
    vocabulary = set(keyed.split())
    occurring = {
        key for key in concepts if vocabulary.issuperset(key.split()) and f" {key} " in keyed
    }
    annotated = concepts.keys() & {name_key(m.text) for d in documents for m in d.mentions}
    pairs: pd.DataFrame = found.proposals[["term", "concept"]]
    back = {
        name_key(t) for t, concept in pairs.to_numpy() if concept in concepts.get(name_key(t), ())
    }
    return {
        f"hidden synonyms {name} that come back": f"{len(back & keys)} of {len(keys)} "
        f"({len(back & keys) / len(keys):.1%})"
        for name, keys in (("anywhere in the text", occurring), ("annotated", annotated))
    }


def run(corpora: Path, split: str, seed: int, trained: bool) -> Figures:
    whole = text.read_lexicon(corpora / DICTIONARIES["MEDIC"][2])
    hidden = hide(whole, seed)
    lexicon = whole.keep(~hidden)
    roles = ("training", "development") if split == "test" else ("training",)
    training = text.read_corpus([corpora / NCBI[role] for role in roles])
    documents = text.read_corpus(corpora / NCBI[split]).documents
    figures: Figures = {}
    for name in ("untrained", "trained")[: 1 + trained]:
        with timed() as elapsed:
            corpus = training if name == "trained" else None
            linker = text.build_linker(lexicon, training=corpus, progress=False)
            found = harvest(documents, linker, workers=1, progress=False)
        own = {"proposals": len(found.proposals), "CPU seconds": round(elapsed.cpu, 1)}
        results = right_among_top(found, documents, whole) | recovered(
            found, documents, whole, hidden
        )
        figures |= {f"{name}: {label}": value for label, value in (own | results).items()}
    return figures


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--split", choices=("test", "development"), default="test")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="which synonyms to hide")
    parser.add_argument("--untrained", action="store_true", help="skip the training")
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        show(
            {"seed": seed}
            | run(arguments.data / "corpora", arguments.split, seed, not arguments.untrained)
        )
