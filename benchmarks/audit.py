"""Audits of the known cases by a perfect auditor, who finds every term that the source has."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.answer_cases import (
    LEVELS,
    domain_of,
    limits_of,
    print_table,
    real_tables,
    scores,
    without_each_domain,
)
from benchmarks.harness import Figures, main
from synestimate.answer.audit import Audit, audited
from synestimate.answer.calibration import Calibration, shipped
from synestimate.answer.cases import known_cases
from synestimate.answer.evidence import Evidence
from synestimate.answer.pairs import Pairs
from synestimate.answer.planning import Plan
from synestimate.answer.ranges import AUDITED, Unseen
from synestimate.answer.sampling import Frame

SIZES, REPEATS = (10, 30, 50, 100), 20


def audits(population: Pairs, seen: Pairs, calibration: Calibration) -> list[dict]:
    unseen, frame = Unseen(Evidence.of(seen), calibration), Frame.of(seen)
    lacking = population.sizes - seen.sizes
    truths = {AUDITED: population.sizes @ (seen.sizes > 0), "pairs": population.sizes.sum()}
    rows = []
    for size in SIZES:
        about = {"size": size, "planned": Plan(unseen, frame, 0.95).width(size)}
        about["hard"] = seen.sizes.sum() <= truths[AUDITED] * 2 / 3
        for seed in range(REPEATS):
            drawn = frame.order(seed)[:size]
            audit = Audit(frame, drawn, lacking[drawn])
            tables = {level: audited(unseen, audit, level) for level in LEVELS}
            rows += [
                about | {"total": total, "truth": truth} | limits_of(tables, total)
                for total, truth in truths.items()
            ]
    return rows


def run(data: Path) -> Figures:
    """Each case is audited at several seeds. The rest is calibrated without its domain."""
    others = without_each_domain(shipped().cases)
    cases = [
        pd.DataFrame(audits(population, seen, others[domain_of(name)]))
        for name, table in real_tables(data).items()
        for _, population, seen in known_cases(table, "source")
    ]
    found = pd.concat(cases, keys=range(len(cases)), names=["case"]).reset_index("case")
    found = found.reset_index(drop=True)
    print_table(f"{len(cases)} cases", found.groupby(["total", "size"]).apply(scores))
    own = found[found.total == AUDITED]
    print_table("With a third or more unseen", own[own.hard].groupby("size").apply(scores))
    own = own.assign(
        covered=own.truth.between(own["lower 0.95"], own["upper 0.95"]),
        width=own["upper 0.95"] / own["lower 0.95"],
    )
    figures: Figures = {}
    for size, part in own.groupby("size"):
        each = part.groupby("case")
        ratios = np.log(each.width.median()) / np.log(each.planned.first())
        figures[f"{size} concepts: the worst case's coverage"] = each.covered.mean().min()
        figures[f"{size} concepts: log width / planned; 10%, 50%, 90%"] = "  ".join(
            f"{ratio:.2f}" for ratio in ratios.quantile([0.1, 0.5, 0.9])
        )
    return figures


if __name__ == "__main__":
    main(run)
