"""Accuracy of the normalisers on NCBI Disease and BioRED, and look-up speed against Whoosh."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Figures, data_parser, show, timed
from synestimate import text
from synestimate.text.examples import Example, Splits, read_splits
from synestimate.text.language.words import stems
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.asking import accepted, look_up
from synestimate.text.normalisers.base import Match, Normaliser, as_matches
from synestimate.text.normalisers.index import TermIndex
from synestimate.text.normalisers.registry import Kind
from synestimate.text.normalisers.reranking.memory import extend, remember
from synestimate.text.normalisers.reranking.normaliser import Reranker
from synestimate.text.normalisers.reranking.search import trigrams
from synestimate.text.queries import Query

NCBI = tuple(
    f"ncbi_disease/NCBI{name}"
    for name in ("testset_corpus.txt", "trainset_corpus.txt.gz", "developset_corpus.txt")
)
BIORED = ("biored/Test.PubTator", "biored/Train.PubTator.gz", "biored/Dev.PubTator")
MEDIC = "medic/medic_06Jul2012.txt.gz"
TASKS = {
    "ncbi": (MEDIC, NCBI, ()),
    "biored-diseases": ("medic/CTD_diseases_2017.tsv.gz", BIORED, ("DiseaseOrPhenotypicFeature",)),
    "biored-chemicals": ("dictionaries/mesh_chemicals.tsv.gz", BIORED, ("ChemicalEntity",)),
}
DRAWS = 5
NAMED = {
    "CL": "curation/cl.obo.gz",
    "HPO": "corpora/dictionaries/hp.obo.gz",
    "MEDIC": f"corpora/{MEDIC}",
}


class Forgetful(Reranker):
    remembers_mentions = False


class Trigrams(Normaliser):
    """The baseline: the cosine of character trigrams, with training mentions in the dictionary."""

    def train(self, training: Sequence[Example], development: Sequence[Example], seed: int) -> None:
        self.lexicon, _ = extend(self.lexicon, remember([*training, *development], self.lexicon))

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        index = TermIndex(self.lexicon, trigrams)
        found = index.search(index.encode(query.text for query in queries), top)
        return [as_matches(self.lexicon, *each, top) for each in found]


# For each row: the normaliser, and whether it is trained.
ROWS: dict[str, tuple[Kind, bool]] = {
    "boolean": ("boolean", False),
    "variants": ("variants", False),
    "cosine": ("cosine", False),
    "learned": ("learned", True),
    "reranker, untrained": ("reranker", False),
    "reranker, terminology alone": (Forgetful, True),
    "trigrams, with mentions": (Trigrams, True),
    "reranker, with mentions": ("reranker", True),
}


def load(corpora: Path, task: str, split: str) -> tuple[Lexicon, Splits]:
    terminology, files, types = TASKS[task]
    lexicon = text.read_lexicon(corpora / terminology)
    test, training, development = (text.read_corpus(corpora / f, types=types) for f in files)
    if split == "development":
        return lexicon, read_splits(lexicon, development, training, None)
    return lexicon, read_splits(lexicon, test, training, development)


def accuracy(corpora: Path, task: str, split: str, rows: Sequence[str]) -> Figures:
    lexicon, splits = load(corpora, task, split)
    lacking = sum(not each.concepts <= lexicon.place_of.keys() for each in splits.test)
    figures: Figures = {f"{task}: mentions with a concept that the terminology lacks": lacking}
    for name, (kind, trained) in ROWS.items():
        if name not in rows or (kind is Forgetful and task != "ncbi"):
            continue
        examples = (splits.training, splits.development) if trained else ()
        with timed() as elapsed:
            normaliser = text.build_normaliser(kind, lexicon, *examples)
            scores = text.evaluate(normaliser, splits.test, [*splits.training, *splits.development])
        figures[f"{task}: mentions ({', '.join(scores.index)})"] = str(scores.mentions.tolist())
        figures[f"{task}: {name}, accuracy (lenient)"] = " ".join(
            f"{row.accuracy:.1%} ({row.lenient_accuracy:.1%})" for row in scores.itertuples()
        )
        figures[f"{task}: {name}, CPU seconds"] = round(elapsed.cpu, 1)
        if kind is not Trigrams:
            first = first_answers(normaliser, splits.test)
            figures[f"{task}: {name}, calibration error"] = calibration_error(first)
            figures[f"{task}: {name}, answered by default (right among those)"] = (
                f"{first['given'].mean():.1%} ({first['right'][first['given']].mean():.1%})"
            )
    return figures


def first_answers(normaliser: Normaliser, examples: Sequence[Example]) -> pd.DataFrame:
    """A row for each part of each mention: its best guess, and whether the default gives it."""
    found = look_up(normaliser, [example.query for example in examples], 1)
    return pd.DataFrame(
        {
            "mention": place,
            "score": part.matches[0].score,
            "right": part.matches[0].concept in example.concepts,
            "given": bool(accepted(part, normaliser, None)),
        }
        for place, (example, parts) in enumerate(zip(examples, found, strict=True))
        for part in parts
        if part.matches
    )


def calibration_error(first: pd.DataFrame) -> float:
    """The mean gap between score and share right, over ten equal ranges of score."""
    ranges = (first["score"] * 10).clip(upper=9).astype(int)
    return round(np.abs(np.bincount(ranges, first["score"] - first["right"])).sum() / len(first), 3)


def without_concepts(lexicon: Lexicon, share: float, seed: int) -> Lexicon:
    kept = np.random.default_rng(seed).permutation(len(lexicon.concepts)) >= share * len(
        lexicon.concepts
    )
    rows = np.flatnonzero(kept[lexicon.concept_of])
    return Lexicon(
        np.array(lexicon.concepts)[kept].tolist(),
        [lexicon.terms[row] for row in rows],
        (np.cumsum(kept) - 1)[lexicon.concept_of[rows]],
        lexicon.preferred[rows],
    )


def declining(corpora: Path, split: str) -> Figures:
    """A fifth of MEDIC's concepts are removed. A few have most mentions, so draws are pooled."""
    whole, splits = load(corpora, "ncbi", split)
    draws, firsts = [], []
    for seed in range(DRAWS):
        lexicon = without_concepts(whole, 0.2, seed)
        firsts.append(
            first := first_answers(text.build_normaliser("reranker", lexicon), splits.test)
        )
        parts = first.groupby("mention")
        known = [[c in lexicon.place_of for c in each.concepts] for each in splits.test]
        draw = pd.DataFrame({"removed": [not any(k) for k in known], "kept": list(map(all, known))})
        draw["answered"] = parts["given"].any().reindex(draw.index, fill_value=False)
        lost = parts["right"].all() & ~parts["given"].all()
        draws.append(draw.assign(lost=lost.reindex(draw.index, fill_value=False)))

    def each_and_all(measure: Callable[[pd.DataFrame], float]) -> str:
        each = ", ".join(f"{measure(draw):.1%}" for draw in draws)
        return f"{measure(pd.concat(draws, ignore_index=True)):.1%} ({each})"

    return {
        "of removed concepts' mentions, no concept": each_and_all(
            lambda draw: 1 - draw["answered"][draw["removed"]].mean()
        ),
        "of the rest, right as a guess but not given": each_and_all(
            lambda draw: draw["lost"][draw["kept"]].mean()
        ),
        "calibration error with concepts removed": calibration_error(pd.concat(firsts)),
    }


def phenotypes(corpora: Path) -> Figures:
    """GSC+ is in no fit, though some of HPO's synonyms are."""
    lexicon = text.read_lexicon(corpora / "dictionaries/hp.obo.gz")
    examples, _ = text.examples_of(text.read_corpus(corpora / "gsc_plus/dev.pubtator"), lexicon)
    first = first_answers(text.build_normaliser("reranker", lexicon), examples)
    return {
        "GSC+: names asked": len(first),
        "GSC+: reranker, untrained, share right": round(first["right"].mean(), 3),
        "GSC+: reranker, untrained, calibration error": calibration_error(first),
    }


def exact_names(data: Path) -> Figures:
    """How many terms miss every concept that lists them. The slower normalisers get a sample."""
    figures: Figures = {}
    for name, file in NAMED.items():
        lexicon = text.read_lexicon(data / file)
        listed = set(zip(lexicon.terms, lexicon.concept_of.tolist(), strict=True))
        for kind, step in {"cosine": 1, "boolean": 50, "variants": 50, "reranker": 50}.items():
            terms = lexicon.terms[::step]
            found = text.normalize(text.build_normaliser(kind, lexicon), terms)
            pairs = zip(found.mention, found.concept.map(lexicon.place_of), strict=True)
            missed = sum(pair not in listed for pair in pairs)
            figures[f"{name}: {kind}, exact names missed"] = f"{missed} of {len(terms)}"
    return figures


def against_whoosh(corpora: Path, split: str) -> Figures:
    """Both get the same stems and the same distinct mentions, and are timed after indexing."""
    lexicon, splits = load(corpora, "ncbi", split)
    queries = [Query(each) for each in dict.fromkeys(e.query.text for e in splits.test)]
    with timed() as our_indexing:
        cosine = text.build_normaliser("cosine", lexicon)
        lexicon.has_term("")  # The index of whole names is built on first use.
    with timed() as their_indexing:
        whoosh = _whoosh(lexicon)
    with timed() as together:
        cosine.rank(queries, 1)
    with timed() as singly:
        for query in queries:
            cosine.rank([query], 1)
    with timed() as theirs:
        answered = sum(whoosh(query.text, False) is not None for query in queries)
    with timed() as their_boolean:
        for query in queries:
            whoosh(query.text, True)
    return {
        "distinct mentions": len(queries),
        "answered by Whoosh": answered,
        "indexing, CPU seconds: ours": our_indexing.cpu,
        "indexing, CPU seconds: Whoosh": their_indexing.cpu,
        "look-up, CPU seconds: ours": together.cpu,
        "look-up, CPU seconds: ours, one mention a call": singly.cpu,
        "look-up, CPU seconds: Whoosh": theirs.cpu,
        "look-up, CPU seconds: Whoosh, only terms with every stem": their_boolean.cpu,
        "times as fast as Whoosh": theirs.cpu / together.cpu,
        "times as fast as Whoosh, one mention a call": theirs.cpu / singly.cpu,
    }


def _whoosh(lexicon: Lexicon) -> Callable[[str, bool], int | None]:
    """Whoosh's best term for any or all of a mention's stems, by its TF-IDF score, from memory."""
    from whoosh import fields, query, scoring
    from whoosh.filedb.filestore import RamStorage

    index = RamStorage().create_index(fields.Schema(stems=fields.KEYWORD(scorable=True)))
    with index.writer(limitmb=1024) as writer:
        for term in lexicon.terms:
            writer.add_document(stems=" ".join(stems(term)))
    searcher = index.searcher(weighting=scoring.TF_IDF())

    def look_up(mention: str, every_stem: bool) -> int | None:
        join = query.And if every_stem else query.Or
        wanted = join([query.Term("stems", stem) for stem in stems(mention)])
        # With its skipping of blocks switched on, Whoosh 2.7.4 never returns from some OR queries.
        hits = searcher.search(wanted, limit=1, optimize=every_stem)
        return hits.docnum(0) if hits.scored_length() else None

    return look_up


def against_ab3p(corpora: Path) -> Figures:
    """Ab3P's output is automatic too, so this measures agreement and not accuracy."""
    documents = text.read_corpus([corpora / name for name in NCBI]).documents
    ours = {(d.id, a.short, a.long) for d in documents for a in text.find_abbreviations(d.text)}
    with (corpora / "ncbi_disease/abbreviations.tsv").open(newline="", encoding="utf-8") as lines:
        theirs = {tuple(row) for row in csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)}
    return {
        "share of Ab3P's definitions that we find": len(ours & theirs) / len(theirs),
        "share of ours that Ab3P finds": len(ours & theirs) / len(ours),
    }


if __name__ == "__main__":
    parts = [*TASKS, "declining", "gsc", "names", "whoosh", "ab3p"]
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--split", choices=("test", "development"), default="test")
    parser.add_argument("--rows", nargs="+", choices=list(ROWS), default=list(ROWS))
    arguments = parser.parse_args()
    folder = arguments.data / "corpora"
    for part in arguments.only:
        if part in TASKS:
            show(accuracy(folder, part, arguments.split, arguments.rows))
        elif part == "declining":
            show(declining(folder, arguments.split))
        elif part == "gsc":
            show(phenotypes(folder))
        elif part == "names":
            show(exact_names(arguments.data))
        else:
            show(
                against_ab3p(folder) if part == "ab3p" else against_whoosh(folder, arguments.split)
            )
