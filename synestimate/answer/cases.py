"""Known cases: some sources' pairs are the whole population, which the others must estimate."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from synestimate.annotations.compressed import Annotations
from synestimate.answer.evidence import Evidence
from synestimate.answer.pairs import Pairs

FORMAT = "synestimate-cases-1"
FEWEST_PAIRS, FEWEST_OVERLAPS = 150, 20
COUNTS = [
    *("sources", "pairs", "concepts", "overlaps", "concept_overlaps"),
    *("chao_concepts", "chao_apart", "chao_pairs", "chao_text"),
    *("true_pairs", "true_concepts", "true_apart"),
]
KINDS = ("source", "fewer", "union")
_FEWER = (2, 3, 4)
_UNIONS_PER_SOURCE = 3

# A kind of case, the sources that make the population, and those that estimate it.
Design = tuple[str, tuple[int, ...], tuple[int, ...]]


def cases_of(data: Annotations, table: str, domain: str) -> pd.DataFrame:
    """A row for each known case of one table."""
    rows = [
        {"format": FORMAT, "domain": domain, "table": table, "kind": kind}
        | {"population": " + ".join(data.sources[k] for k in members)}
        | counts_of(population, seen)
        for (kind, members, _), population, seen in known_cases(data)
    ]
    return pd.DataFrame(rows, columns=["format", "domain", "table", "kind", "population", *COUNTS])


def known_cases(data: Annotations, *kinds: str) -> Iterator[tuple[Design, Pairs, Pairs]]:
    """Each design that is large enough, with its whole population and what is seen of it."""
    pairs = Pairs.of(data)
    for design in _designs(data):
        kind, members, others = design
        if kind not in (kinds or KINDS):
            continue
        population = pairs.take(pairs.listed_by(list(members)))
        seen = population.seen_by(list(others))
        overlaps = seen.count @ (seen.times > 1)
        if population.count.sum() >= FEWEST_PAIRS and overlaps >= FEWEST_OVERLAPS:
            yield design, population, seen


def counts_of(population: Pairs, seen: Pairs) -> dict[str, Any]:
    evidence = {name: value for name, value in asdict(Evidence.of(seen)).items() if name in COUNTS}
    return {name: value and round(value, 1) for name, value in evidence.items()} | {
        "true_pairs": int(population.count.sum()),
        "true_concepts": int(np.count_nonzero(population.sizes)),
        "true_apart": int(population.sizes[seen.sizes == 0].sum()),
    }


def _designs(data: Annotations) -> list[Design]:
    """Each source against all others; then harder cases, which are nearer to real use.

    Those keep only a few of the others, or take several sources together as the population.
    """
    sources, rng = np.argsort(-data.source_sizes, kind="stable"), np.random.default_rng(0)

    def some(among: Any, count: int) -> tuple[int, ...]:
        return tuple(sorted(rng.choice(among, count, replace=False).tolist()))

    def rest(members: Any) -> list[int]:
        return [k for k in sources.tolist() if k not in members]

    designs: list[Design] = []
    if len(sources) < 3:
        return designs
    designs += [("source", (k,), tuple(rest([k]))) for k in sources.tolist()]
    for k in sources.tolist():
        designs += [("fewer", (k,), some(rest([k]), n)) for n in _FEWER if n < len(sources) - 1]
    for _ in range(_UNIONS_PER_SOURCE * len(sources) * (len(sources) > 3)):
        members = some(sources, int(rng.integers(2, len(sources) - 1)))
        designs.append(("union", members, tuple(rest(members))))
    return list(dict.fromkeys(designs))
