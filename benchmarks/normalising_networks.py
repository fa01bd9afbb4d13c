"""Fit the networks of the normalisers and the harvest. No abstract of NCBI Disease is used."""

import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import data_parser
from benchmarks.harvest import hide
from benchmarks.normalising import BIORED, NCBI, TASKS
from synestimate import text
from synestimate.text.corpora.documents import Corpus, Document
from synestimate.text.examples import Example
from synestimate.text.harvest.judging import second_opinion
from synestimate.text.harvest.mentions import mentions_in
from synestimate.text.language.words import is_content
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.learned import LearnedRanking
from synestimate.text.normalisers.network import (
    NONE,
    SHIPPED,
    Case,
    Network,
    fit_network,
    shipped_network,
)
from synestimate.text.normalisers.reranking.normaliser import Reranker, cases_of
from synestimate.text.normalisers.reranking.search import bases
from synestimate.text.normalisers.similarity import RIVALS, BySimilarity
from synestimate.text.normalisers.untrained import Boolean, Cosine, VariantGeneration
from synestimate.text.queries import Query

Question = tuple[Query, int, float]

ONTOLOGIES = {
    "HPO": "corpora/dictionaries/hp.obo.gz",
    "MP": "corpora/dictionaries/mp.2014-02.obo.gz",
    "MEDIC": "corpora/medic/CTD_diseases_2017.tsv.gz",
    "CL": "curation/cl.obo.gz",
}
DISEASES, _ = ANNOTATED = ("biored-diseases", "biored-chemicals")
# The first two are about training. The last would favour big concepts over a listed name's own.
NOT_SHIPPED = ("taught", "listed", "breadth")
HIDDEN, LISTED, STRAYS, OTHER_WEIGHT = 400, 60, 400, 0.5


def biored(corpora: Path, types: Sequence[str] = ()) -> Corpus:
    """All three parts, less the few abstracts that NCBI Disease has too."""
    shared = {each.id for each in text.read_corpus([corpora / name for name in NCBI]).documents}
    corpus = text.read_corpus([corpora / name for name in BIORED], types=types)
    return Corpus([each for each in corpus.documents if each.id not in shared])


def annotated(examples: Sequence[Example], lexicon: Lexicon, weight: float) -> list[Question]:
    """A mention stands for its repeats, and one in four is asked without its document."""
    uses = defaultdict(list)
    for query, concepts in examples:
        place = lexicon.place_of.get(min(concepts), NONE) if len(concepts) == 1 else NONE
        uses[query.text.lower(), place].append(query)
    asked = []
    for number, ((_, place), queries) in enumerate(uses.items()):
        query = Query(queries[0].text) if number % 4 == 1 else queries[0]
        asked.append((query, place, weight * len(queries) ** 0.75))
    return asked


def strays(documents: Sequence[Document], lexicon: Lexicon, count: int) -> list[Question]:
    """Runs of one to three words that touch no annotated mention, and are no listed name."""
    random, asked = np.random.default_rng(0), list[Question]()
    while len(asked) < count:
        document = documents[random.integers(len(documents))]
        tokens = list(re.finditer(r"[A-Za-z][\w-]+", document.text))
        first = random.integers(len(tokens))
        run = tokens[first : first + random.integers(1, 4)]
        start, end = run[0].start(), run[-1].end()
        touches = any(a < end and start < b for each in document.mentions for a, b in each.spans)
        phrase = document.text[start:end]
        if touches or not (is_content(run[0][0]) and is_content(run[-1][0])):
            continue
        # Was and pits are no names, though WAS and PIT are.
        if all(lexicon.terms[place].isupper() for place in lexicon.same_names(phrase)):
            asked.append((Query(phrase, "", document.text * (len(asked) % 2)), NONE, OTHER_WEIGHT))
    return asked


def near_misses(documents: Sequence[Document], lexicon: Lexicon, count: int) -> list[Question]:
    """Common words that touch no annotated mention, and are all or half of some name."""
    halves = {base for term in lexicon.terms if len(own := bases(term)) <= 2 for base in own}
    uses = Counter(
        (token[0], any(a < token.end() and token.start() < b for a, b in spans))
        for document in documents
        for spans in [[span for mention in document.mentions for span in mention.spans]]
        for token in re.finditer(r"\b[a-z]{2,}\b", document.text)
    )
    near = [
        word
        for (word, inside), times in uses.most_common()
        if not inside
        and times > uses[word, True] / 2
        and halves.issuperset(bases(word))
        and all(lexicon.terms[place].isupper() for place in lexicon.same_names(word))
    ]
    return [(Query(word), NONE, OTHER_WEIGHT) for word in near[:count]]


def hidden_synonyms(whole: Lexicon) -> tuple[Lexicon, list[Question]]:
    """Some exact synonyms are taken out and asked for, and a few that stay."""
    exact = [
        place
        for place in np.random.default_rng(0).permutation(np.flatnonzero(~whole.preferred))
        if whole.terms[place] not in whole.scopes.get(whole.concepts[whole.concept_of[place]], ())
    ]
    asked = [
        (Query(whole.terms[place]), int(whole.concept_of[place]), OTHER_WEIGHT)
        for place in exact[: HIDDEN + LISTED]
    ]
    # Its inversions and plurals go with it, or it would be found through them.
    bags = [frozenset(bases(term)) for term in whole.terms]
    hidden = {bags[place] for place in exact[:HIDDEN]}
    return whole.keep(np.array([bag not in hidden for bag in bags])), asked


def questions(data: Path, name: str) -> tuple[Lexicon, list[Question]]:
    corpora = data / "corpora"
    if name in ONTOLOGIES:
        return hidden_synonyms(text.read_lexicon(data / ONTOLOGIES[name]))
    terminology, _, types = TASKS[name]
    corpus = biored(corpora, types)
    if name == DISEASES:
        lexicon, weight = text.read_lexicon(corpora / terminology), 1.0
    else:
        lexicon, weight = descriptors(corpora / terminology), OTHER_WEIGHT
    asked = annotated(text.examples_of(corpus, lexicon)[0], lexicon, weight)
    for find in (strays, near_misses):
        asked += find(corpus.documents, lexicon, round(STRAYS * weight))
    return lexicon, asked


def descriptors(path: Path) -> Lexicon:
    """MeSH without its supplementary records, whose mentions then have no concept."""
    rows = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, quoting=csv.QUOTE_NONE)
    terms = (rows["name"] + "|" + rows["synonyms"]).str.strip("|").str.split("|")
    table = pd.DataFrame({"concept": rows["id"], "term": terms})[rows["id"].str.startswith("D")]
    return text.read_lexicon(table.explode("term", ignore_index=True))


def similarity_cases(normaliser: BySimilarity, asked: Sequence[Question]) -> Iterator[Case]:
    ranked = normaliser.rank([query for query, _, _ in asked], RIVALS)
    for (query, concept, weight), matches in zip(asked, ranked, strict=True):
        places = [normaliser.lexicon.place_of[match.concept] for match in matches]
        if matches:
            right = places.index(concept) if concept in places else NONE
            yield Case(normaliser.features(query, matches), right, weight)


def fit_normalisers(data: Path) -> dict[str, Network]:
    cases: dict[str, list[Case]] = defaultdict(list)
    for name in (*ANNOTATED, *ONTOLOGIES):
        lexicon, asked = questions(data, name)
        cases["reranker"] += cases_of(Reranker(lexicon).describer, asked)
        if name in ANNOTATED:
            for kind in (Boolean, Cosine, VariantGeneration):
                cases[kind.network_name] += similarity_cases(kind(lexicon), asked)
            # Most mentions in use have been seen in training, and so have most of these.
            taught = [q for n, q in enumerate(asked) if q[1] != NONE and (n % 2 or q[2] > 3)]
            learned = LearnedRanking(lexicon)
            learned.train(
                [Example(q, frozenset({lexicon.concepts[c]})) for q, c, _ in taught], (), 0
            )
            cases["learned"] += similarity_cases(learned, asked)
    general = cases.pop("reranker")
    # Many terminologies have no hierarchy, so every other case is shown without its own.
    for case in general[::2]:
        flat = {name: 0 * each for name, each in case.features.items() if "hierarchy" in name}
        case.features.update(flat)
    inputs = [name for name in general[0].features if not name.startswith(NOT_SHIPPED)]
    return {"reranker": fit_network(general, inputs, 0, hidden=6, penalty=25, iterations=80)} | {
        kind: fit_network(own, list(own[0].features), 0, hidden=0, members=1, penalty=1)
        for kind, own in cases.items()
    }


def fit_harvest(data: Path) -> dict[str, Network]:
    """BioRED's diseases are harvested in parts, with some of MEDIC's synonyms hidden."""
    terminology, _, types = TASKS[DISEASES]
    whole = text.read_lexicon(data / "corpora" / terminology)
    documents = biored(data / "corpora", types).documents
    truth = {
        (document.id, *each.spans[0]): set(map(whole.resolve, each.identifiers))
        for document in documents
        for each in document.mentions
    }
    linker = text.build_linker(whole.keep(~hide(whole, 0)), progress=False)
    normaliser, cases = Reranker(linker.lexicon), []
    for start in range(0, len(documents), 100):
        some = documents[start : start + 100]
        linked = text.stream_links(linker, some, min_score=0, nested=False, progress=False)
        found, _, _ = mentions_in(linked, linker.lexicon)
        found, features = second_opinion(found, linker, normaliser)
        uses = Counter(found["key"])
        for place, row in enumerate(found.itertuples()):
            right = truth.get((row.document, row.start, row.end)) == {row.concept}
            own = {name: each[place : place + 1] for name, each in features.items()}
            cases.append(Case(own, 0 if right else NONE, 1 / uses[row.key]))
    return {"harvest": fit_network(cases, list(features), 0, hidden=0, members=1, penalty=20)}


def as_json(network: Network) -> dict[str, list]:
    return {
        name: (values if name == "inputs" else values.round(5)).tolist()
        for name, values in network._asdict().items()
    }


if __name__ == "__main__":
    parts = {"normalisers": fit_normalisers, "harvest": fit_harvest}
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    arguments = parser.parse_args()
    for part in arguments.only:
        fitted = {name: as_json(each) for name, each in parts[part](arguments.data).items()}
        networks = json.loads(SHIPPED.read_text()) | fitted
        lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in networks.items())
        Path(str(SHIPPED)).write_text("{\n" + ",\n".join(lines) + "\n}\n")
        shipped_network.cache_clear()
