"""How often a clean table is refused for its patterns of listing, and how often a faulty one is."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import synestimate as se
from benchmarks.harness import Figures, main

SEED, CLEAN, FAULTY = 1, 1500, 200
_CAUSES = {
    "flags": "seems to be no list",
    "filtered": "seems filtered",
    "reversed": "seems reversed",
    "copies": "given twice",
    "transposed": "seems transposed",
}
_COVARIATES = (
    "distance",
    "eth",
    "Region",
    "Gender",
    "Age",
    "length",
    "fat",
    "sex",
    "age",
    "weight",
)
_MOST_SUBSETS = 300


def cause(data: object, **options: object) -> str | None:
    """Why a table is refused; "other" if it allows no estimate anyway."""
    try:
        se.annotate(data, keep_rows=False, **options)
    except se.InputError as error:
        return next((name for name, words in _CAUSES.items() if words in str(error)), "other")
    return None


def population(rng: np.random.Generator, kind: str, items: int, lists: int) -> np.ndarray:
    """Items × lists, with the rows that no list finds."""
    mean = {"sparse": -3.5, "nearly complete": 2.5}.get(kind, -1.0)
    logits = rng.normal(mean, 1, lists) + rng.normal(0, rng.uniform(0, 2), (items, 1))
    if kind == "classes":
        logits = rng.normal(-1, 1.5, (3, lists))[rng.integers(3, size=items)]
    found = rng.random((items, lists)) < expit(logits)
    if kind == "dependent":
        # Being on the list before raises or lowers the odds: referral, or shyness of traps.
        for k, effect in enumerate(rng.normal(0, 1.5, lists - 1), 1):
            found[:, k] = rng.random(items) < expit(logits[:, k] + effect * found[:, k - 1])
    return found


def seen(found: np.ndarray) -> np.ndarray:
    return found[found.any(axis=1)]


def clean_tables(rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    for _ in range(CLEAN):
        lists = int(rng.choice([2, 3, 3, 4, 5, 6, 10, 20, 30]))
        items = int(np.exp(rng.uniform(np.log(10), np.log(10_000))))
        for kind in ("ordinary", "sparse", "nearly complete", "classes", "dependent"):
            yield kind, seen(population(rng, kind, items, lists))
        yield "with rows of zeros", population(rng, "ordinary", items, lists)


def _flagged(found: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    table = seen(found)
    return np.column_stack([table, rng.random(len(table)) < rng.uniform(0.2, 0.8)])


_FAULTS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "flags": _flagged,
    "filtered": lambda found, _: found[found.sum(axis=1) > 1],
    "reversed": lambda found, _: ~seen(found),
    "copies": lambda found, _: seen(found)[:, [*range(found.shape[1]), 0]],
    "transposed": lambda found, _: seen(found).T,
}


def real_tables(data: Path) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    """Each capture table, and each terminology as 0/1 columns, with subsets of its lists."""
    tables = [
        pd.read_csv(path).drop(columns=list(_COVARIATES), errors="ignore")
        for path in sorted((data / "capture").rglob("*.csv"))
    ]
    for path in sorted((data / "terminologies").rglob("*.csv.gz")):
        if "addon" not in path.name:
            terms = se.annotate(path, keep_rows=False)
            table = pd.DataFrame(terms.patterns.astype(int), columns=list(terms.sources))
            tables.append(table.assign(count=terms.pattern_counts))
    rng = np.random.default_rng(SEED)
    for table in tables:
        lists = list(table.columns[:-1])
        if 2 ** len(lists) <= _MOST_SUBSETS:
            subsets = [s for size in range(2, len(lists)) for s in combinations(lists, size)]
        else:
            sizes = rng.integers(2, len(lists), _MOST_SUBSETS)
            subsets = [rng.choice(lists, size, replace=False) for size in sizes]
        yield from ((table, list(subset)) for subset in (lists, *subsets))


def run(data: Path) -> Figures:
    """Read simulated and real clean tables, and simulated ones with each fault, as bare arrays."""
    rng, figures = np.random.default_rng(SEED), Figures()
    tallies: dict[str, Counter] = {}
    for kind, table in clean_tables(rng):
        tallies.setdefault(kind, Counter())[cause(table)] += 1
    for _ in range(CLEAN // 4):
        rates = str(rng.choice(["independent", "layered", "separated"]))
        size, sources = int(rng.choice([20, 100, 1000])), int(rng.integers(3, 9))
        drawn = se.simulate(size, sources=sources, rates=rates, unseen=(0.02, 0.8), seed=rng)
        tallies.setdefault("simulate", Counter())[cause(drawn.listed, concepts=drawn.concepts)] += 1
    for table, lists in real_tables(data):
        names = list(table.columns[:-1])
        found = cause(
            table[names].to_numpy(), counts=table["count"], source_names=names, sources=lists
        )
        tallies.setdefault("real, and subsets", Counter())[found] += 1
    for kind, tally in tallies.items():
        refused = ", ".join(f"{name} {tally[name]}" for name in _CAUSES if tally[name]) or "none"
        figures[f"clean, {kind}: refused of {tally.total() - tally['other']:,}"] = refused
    for name, spoil in _FAULTS.items():
        for items in (50, 100, 300, 1000):
            widths = rng.integers(*((8, 21) if name == "transposed" else (3, 7)), FAULTY)
            causes = [cause(spoil(population(rng, "ordinary", items, k), rng)) for k in widths]
            figures[f"{name}, population of {items}: share refused"] = float(
                np.mean([found is not None for found in causes])
            )
    return figures


if __name__ == "__main__":
    main(run)
