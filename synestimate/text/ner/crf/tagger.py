"""Training the default tagger, and tagging with it."""

from dataclasses import dataclass
from typing import Self

from synestimate.progress import Report
from synestimate.text.ner.annotated import Annotated
from synestimate.text.ner.columns import Codebook
from synestimate.text.ner.crf.decoding import decode
from synestimate.text.ner.crf.features import describe
from synestimate.text.ner.crf.network import fit_network, network_scores
from synestimate.text.ner.gazetteer import Gazetteer
from synestimate.text.ner.labels import count_labels, labels_of
from synestimate.text.ner.learning import Examples, Weights
from synestimate.text.ner.packing import pack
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

    def find(self, tokens: Tokens) -> Spans:
        columns, measures = describe(tokens, self.gazetteer, self.vectors)
        packing = pack(tokens.bounds)
        scores = network_scores(self.weights, self.codebook.rows(columns), measures, packing)
        return decode(scores, self.weights["transitions"], tokens, packing)

    @classmethod
    def restore(cls, state: State) -> Self:
        codebook, weights = Codebook(**state["codebook"]), state["weights"]
        codebook.check(weights["table"])
        gazetteer, vectors = Gazetteer(**state["gazetteer"]), WordVectors(**state["vectors"])
        return cls(state["classes"], gazetteer, vectors, codebook, weights)


def train_crf(annotated: Annotated, resources: Resources, seed: int, report: Report) -> CrfTagger:
    tokens, spans, classes = annotated
    report("Indexing the dictionaries, and learning word vectors")
    columns, measures = describe(tokens, resources.gazetteer, resources.vectors)
    codebook, labels = Codebook.of(columns), labels_of(spans, tokens.bounds)
    examples = Examples(codebook.rows(columns), measures, labels, tokens.bounds)
    weights = fit_network(examples, count_labels(len(classes)), seed, report)
    return CrfTagger(classes, resources.gazetteer, resources.vectors, codebook, weights)
