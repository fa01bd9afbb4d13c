"""Whether Lin's similarity tells synonyms from random pairs, and what an index costs."""

import gzip
import itertools
import multiprocessing
import resource
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from benchmarks.harness import Figures, main, timed
from synestimate.text.similarity import CorpusIndex, index_corpus, score_pairs

CORPUS = "corpora/wikipedia/enwiki_sample.txt.gz"
THESAURI = "terminologies/english.csv.gz"
_NEIGHBOURS = 25


def held_out(words: pd.Series) -> pd.Series:
    """Defaults were chosen on pairs that have no word of this half."""
    return words.map(lambda word: zlib.crc32(word.encode()) % 2 == 1)


def labelled_pairs(
    index: CorpusIndex, listings: pd.DataFrame, least: int = 50, most: float = np.inf
) -> pd.DataFrame:
    """Pairs that two thesauri list, and for each a control with the same headword.

    The control's synonym is a thesaurus word next to the real one in frequency, which no
    thesaurus lists with that headword in either direction.
    """
    sources = listings.groupby(["concept", "term"]).source.nunique()
    words = pd.Index(sorted({*listings.concept, *listings.term}))
    words = words[words.str.fullmatch("[a-z]+")]
    counts = pd.Series([index.count(word) for word in words], words)
    rng = np.random.default_rng(0)
    counts = counts[counts >= least].sample(frac=1, random_state=rng).sort_values(kind="stable")
    rank, ranked = dict(zip(counts.index, itertools.count())), list(counts.index)
    listed, count, rows = set(sources.index), counts.to_dict(), []
    for head, term in sources.index[sources >= 2]:
        if head in rank and term in rank and min(count[head], count[term]) < most:
            near = ranked[max(rank[term] - _NEIGHBOURS, 0) : rank[term] + _NEIGHBOURS + 1]
            free = [w for w in near if w != head and not {(head, w), (w, head)} & listed]
            rows += [(head, term, True), (head, free[rng.integers(len(free))], False)]
    return pd.DataFrame(rows, columns=["headword", "synonym", "listed"])


def auc(values: pd.Series, listed: pd.Series) -> float:
    true, false = values[listed].dropna(), values[~listed].dropna()
    return mannwhitneyu(true, false).statistic / len(true) / len(false)


def _cost(path: Path) -> tuple[int, float, float]:
    with timed() as elapsed:
        index = index_corpus(path, progress=False)
    return index.words, elapsed.cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _scaling(corpus: Path) -> Figures:
    """Each size runs in a new process, which has its own peak of memory."""
    figures: Figures = {}
    with gzip.open(corpus, "rb") as stream:
        lines = sum(1 for _ in stream)
    context, costs = multiprocessing.get_context("spawn"), []
    with TemporaryDirectory() as folder:
        for parts in (4, 2, 1):
            path = Path(folder) / "part.txt"
            with gzip.open(corpus, "rb") as stream, path.open("wb") as part:
                part.writelines(itertools.islice(stream, lines // parts))
            with ProcessPoolExecutor(1, context) as pool:
                words, seconds, peak = pool.submit(_cost, path).result()
            figures[f"index of {words:,} words: CPU seconds"] = seconds
            figures[f"index of {words:,} words: peak MB of the process"] = peak
            costs.append(seconds / words)
    return figures | {"time per word, whole corpus over a quarter": costs[-1] / costs[0]}


def run(data: Path) -> Figures:
    """The AUC on Wikipedia against six thesauri, and the time and memory of indexing."""
    figures = _scaling(data / CORPUS)
    index = index_corpus(data / CORPUS, progress=False)
    listings = pd.read_csv(data / THESAURI, dtype=str, keep_default_na=False)
    for name, limits in {"50 or more": (50,), "10 to 49": (10, 50), "1 to 9": (1, 10)}.items():
        pairs = labelled_pairs(index, listings, *limits)
        pairs = pairs[held_out(pairs.headword)]
        with timed() as elapsed:
            scored = score_pairs(index, pairs, progress=False)
        label = f"rarer word seen {name} times"
        figures |= {
            f"{label}: listed pairs": scored.listed.sum(),
            f"{label}: without a score": scored.score.isna().sum(),
            f"{label}: AUC of score": auc(scored.score, scored.listed),
            f"{label}: AUC of similarity": auc(scored.similarity, scored.listed),
            f"{label}: AUC of frequency": auc(scored.synonym_count.astype(float), scored.listed),
            f"{label}: median score, listed": scored.score[scored.listed].median(),
            f"{label}: median score, random": scored.score[~scored.listed].median(),
            f"{label}: CPU seconds": elapsed.cpu,
        }
    return figures


if __name__ == "__main__":
    main(run)
