"""Training the default tagger, and tagging with it."""

from dataclasses import dataclass
from typing import Self

from synestimate._base.progress import Report
from synestimate.text.ner.annotated import Annotated
from synestimate.text.ner.columns import Codebook
from synestimate.text.ner.crf.decoding import decode
from synestimate.text.ner.crf.features import describe
from synestimate.text.ner.crf.network import fit_network, network_scores
from synestimate.text.ner.crf.settings import Settings
from synestimate.text.ner.gazetteer import Gazetteer
from synestimate.text.ner.labels import count_labels, labels_of
from synestimate.text.ner.learning import Examples, Weights
from synestimate.text.ner.resources import Resources
from synestimate.text.ner.tagger import State, Tagger
from synestimate.text.ner.tokens import Spans, Tokens
from synestimate.text.ner.vectors import WordVectors


@dataclass(frozen=True, eq=False, repr=False)
class CrfTagger(Tagger):
    classes: list[str]
    gazetteer: Gazetteer
    vectors: WordVectors
    codebook: Codebook
    weights: Weights
    settings: Settings

    def find(self, tokens: Tokens) -> Spans:
        description = describe(tokens, self.gazetteer, self.vectors)
        scores = network_scores(self.weights, self.codebook, description, tokens.bounds)
        return decode(scores, self.weights["transitions"], tokens, self.settings)

    @classmethod
    def restore(cls, state: State) -> Self:
        codebook, weights = Codebook(**state["codebook"]), state["weights"]
        codebook.check(weights["table"])
        gazetteer, vectors = Gazetteer(**state["gazetteer"]), WordVectors(**state["vectors"])
        settings = Settings(**state["settings"])
        return cls(state["classes"], gazetteer, vectors, codebook, weights, settings)


def train_crf(
    annotated: Annotated, resources: Resources, settings: Settings, seed: int, report: Report
) -> CrfTagger:
    tokens, spans, classes = annotated
    report("Indexing the dictionaries, and learning word vectors")
    gazetteer, vectors = resources.gazetteer, resources.vectors
    columns, measures = describe(tokens, gazetteer, vectors).by_token()
    codebook, labels = Codebook.of(columns), labels_of(spans, tokens.bounds)
    examples = Examples(codebook.rows(columns), measures, labels, tokens.bounds)
    weights = fit_network(examples, count_labels(len(classes)), settings, seed, report)
    return CrfTagger(classes, gazetteer, vectors, codebook, weights, settings)
