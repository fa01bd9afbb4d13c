"""The corpora of the linker's benchmarks, and how links are scored against them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.ner_data import BIORED, NCBI
from synestimate import text
from synestimate.text.corpora.documents import Corpus, Document
from synestimate.text.lexicon import Lexicon

HPO, PHENOTYPES = "dictionaries/hp.obo.gz", "HP:0000118"
MEDIC, CTD = "medic/medic_06Jul2012.txt.gz", "medic/CTD_diseases_2017.tsv.gz"
GSC = "gsc_plus/dev.pubtator"

Annotation = tuple[int, int, str]


def ncbi(corpora: Path, role: str) -> Corpus:
    return text.read_corpus(corpora / NCBI[role])


def biored(corpora: Path, role: str) -> Corpus:
    return text.read_corpus(corpora / BIORED[role], types=["DiseaseOrPhenotypicFeature"])


def annotations(documents: Sequence[Document], lexicon: Lexicon) -> dict[str, list[Annotation]]:
    """A mention with several concepts counts once for each."""
    return {
        document.id: [
            (mention.spans[0][0], mention.spans[-1][1], lexicon.resolve(each) or each)
            for mention in document.mentions
            for each in mention.identifiers
        ]
        for document in documents
    }


class Scores(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall)

    def __str__(self) -> str:
        return f"{self.f1:.3f} (precision {self.precision:.3f}, recall {self.recall:.3f})"


def _met(links: pd.DataFrame, gold: dict[str, list[Annotation]]) -> list[set[tuple[str, int]]]:
    """For each link, the annotations of its concept that it overlaps, by document and place."""
    return [
        {(id, n) for n, g in enumerate(gold[id]) if g[2] == concept and g[0] < end and start < g[1]}
        for id, start, end, concept in links[["document", "start", "end", "concept"]].to_numpy()
    ]


def are_right(links: pd.DataFrame, gold: dict[str, list[Annotation]]) -> np.ndarray:
    return np.array([bool(each) for each in _met(links, gold)])


def mention_scores(links: pd.DataFrame, gold: dict[str, list[Annotation]]) -> Scores:
    """As scores on GSC+ are published: overlap is enough, for precision and for recall."""
    found = set[tuple[str, int]]().union(*_met(links, gold))
    return Scores(are_right(links, gold).mean(), len(found) / sum(map(len, gold.values())))


def document_scores(links: pd.DataFrame, gold: dict[str, list[Annotation]]) -> Scores:
    """Of the pairs of a document and a concept, as DNorm and TaggerOne were scored."""
    found = set(zip(links["document"], links["concept"], strict=True))
    wanted = {(id, concept) for id, own in gold.items() for *_, concept in own}
    return Scores(len(found & wanted) / len(found), len(found & wanted) / len(wanted))
