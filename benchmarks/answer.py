"""The answer against known totals. No real case is scored by a calibration that saw its domain."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import synestimate as se
from benchmarks import answer_forms
from benchmarks.answer_cases import (
    LEVELS,
    domain_of,
    evidence_in,
    limits_of,
    print_table,
    real_tables,
    scores,
    without_each_domain,
)
from benchmarks.harness import data_parser, show, timed
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.reshape import concepts_as_items, without_source
from synestimate.answer.calibration import Calibration, shipped
from synestimate.answer.cases import cases_of
from synestimate.answer.evidence import Evidence, evidence_of
from synestimate.answer.pairs import Pairs
from synestimate.answer.ranges import Unseen, calibrated
from synestimate.results.floor import CALIBRATED_LEVEL, chao_limit

Tables = dict[str, Annotations]
RECIPES: dict[str, dict] = {
    "independent": {},
    "layered": {"rates": "layered"},
    "separated": {"rates": "separated", "sources": 6},
    "two-stage": {"model": "two_stage"},
    "three sources": {"sources": 3},
}
REPLICATES, SUBSETS, RESAMPLES = 20, 20, 500
TIMED = ("more/mime", "more/birds", "more/journals", "anatomy", "drugs", "diseases")


def answered(cases: pd.DataFrame, calibrations: dict[str, Calibration]) -> dict[str, pd.DataFrame]:
    """For each total, a row for `scores` for each case."""
    cases = cases.assign(true_synonyms=cases.true_pairs - cases.true_concepts)
    rows: dict[str, list] = {"pairs": [], "concepts": [], "synonyms": []}
    for _, case in cases.iterrows():
        unseen = Unseen(evidence_in(case), calibrations[case.domain])
        tables = {level: calibrated(unseen, level) for level in (*LEVELS, CALIBRATED_LEVEL)}
        for total, found in rows.items():
            found.append(limits_of(tables, total) | {"truth": case[f"true_{total}"]})
    # A source may have no synonyms at all, and a factor needs a positive count.
    return {
        total: pd.DataFrame(found, cases.index) + (total == "synonyms")
        for total, found in rows.items()
    }


def nested(cases: pd.DataFrame, chao: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each domain's plain cases, by the form that does best without that domain."""
    parts = []
    for name, rival in answer_forms.chosen(cases, chao).items():
        show(
            {f"best of {len(answer_forms.RIVALS)} forms without {name or 'no domain'}": str(rival)}
        )
        own = answer_forms.as_seen_by(rival, cases, chao)
        calibration = Calibration(own[own.domain != name], rival.form)
        if name:
            held = own[(own.domain == name) & (own.kind == "source")]
            parts.append(answered(held, {name: calibration}))
    return {total: pd.concat([part[total] for part in parts]).sort_index() for total in parts[0]}


def over_resampled_domains(found: pd.DataFrame, domains: pd.Series) -> pd.DataFrame:
    groups, rng = [part for _, part in found.groupby(domains)], np.random.default_rng(0)
    picks = rng.integers(len(groups), size=(RESAMPLES, len(groups)))
    resampled = [scores(pd.concat([groups[k] for k in pick], ignore_index=True)) for pick in picks]
    return pd.DataFrame(resampled).quantile([0.05, 0.95])


def floors(tables: Tables, cases: pd.DataFrame, found: dict[str, pd.DataFrame]) -> None:
    """A fit can only lower the floor, so only the cases whose floor fails without one get a fit."""
    held = [
        without_source(tables[name], tables[name].sources.index(source), within=True)
        for name, source in zip(cases.table, cases.population, strict=True)
    ]
    for total, parts in {"pairs": held, "concepts": map(concepts_as_items, held)}.items():
        bounds = [np.floor(part.pair_count + chao_limit(part)) for part in parts]
        floor = np.minimum(bounds, found[total][f"lower {CALIBRATED_LEVEL}"])
        truth = found[total].truth
        for place in np.flatnonzero(floor > truth):
            fit = se.fit(held[place], workers=1, progress=False)
            floor.iloc[place] = min(floor.iloc[place], fit.answer(calibration=None).at_least[total])
        for place in floor.index[floor > truth]:
            name = f"{cases.table[place]}: {cases.population[place]}"
            show({f"floor / truth of {total}, {name}": floor[place] / truth[place]})
        closed = ((floor - cases[total]) / (truth - cases[total])).median()
        line = f"holds in {(floor <= truth).sum()} of {len(truth)}; closes at most {closed:.1%}"
        show({f"floor on {total}": line})


def known(tables: Tables) -> None:
    parts = [cases_of(data, name, domain_of(name)) for name, data in tables.items()]
    cases = pd.concat(parts, ignore_index=True)
    pd.testing.assert_frame_equal(cases, shipped().cases, check_dtype=False, rtol=1e-4, atol=0.11)
    plain, others = cases.kind == "source", without_each_domain(cases)
    chao = answer_forms.chao_by_covariates(tables, cases)
    chosen, fixed = nested(cases, chao), answered(cases, others)
    textless = answered(cases[plain].assign(chao_text=None), others)
    baselines = {
        "pairs": {"seen": 0, "Chao": chao["none"], "Chao with covariates": chao.text},
        "concepts": {"seen": 0, "Chao": cases.chao_concepts},
    }
    for total in fixed:
        rows = {
            name: fixed[total][["truth"]].assign(estimate=cases[total] + more)[plain]
            for name, more in baselines.get(total, {}).items()
        }
        rows |= {
            "the form chosen without the domain": chosen[total],
            "the shipped form": fixed[total][plain],
            "that, without the text": textless[total],
            "that, on the harder cases": fixed[total][~plain],
        }
        print_table(total, pd.DataFrame({name: scores(row) for name, row in rows.items()}).T)
    print_table("pairs by domain", chosen["pairs"].groupby(cases.domain).apply(scores))
    print_table("pairs, domains resampled", over_resampled_domains(chosen["pairs"], cases.domain))
    shipped_form = {total: rows[plain] for total, rows in fixed.items()}
    for name, found in {"chosen without the domain": chosen, "shipped": shipped_form}.items():
        print(f"\nThe floor, with the form {name}")
        floors(tables, cases[plain], found)


def halves(tables: Tables) -> None:
    """From half of the sources, against what all of them list."""
    others, rng, rows = without_each_domain(shipped().cases), np.random.default_rng(0), []
    for name, data in tables.items():
        count, pairs = len(data.sources), Pairs.of(data)
        subsets = list(combinations(range(count), count // 2))
        for subset in rng.permutation(subsets)[:SUBSETS]:
            evidence = Evidence.of(pairs.seen_by(subset))
            # Such a table is refused.
            if evidence.overlaps:
                row = calibrated(Unseen(evidence, others[domain_of(name)]), 0.95).loc["pairs"]
                reached = row[["estimate", "upper"]] >= data.pair_count
                rows.append({"table": name} | reached.to_dict())
    found = pd.DataFrame(rows).set_index("table")
    shares = pd.concat([found.groupby("table").mean(), found.mean().to_frame("all").T])
    print_table(f"From half of the sources, the share of {len(found)} subsets that reach", shares)


def whole(tables: Tables) -> None:
    """The share undocumented, as a user gets it."""
    rows = {}
    for name, data in tables.items():
        unseen = Unseen(Evidence.of(Pairs.of(data)), shipped())
        totals = limits_of({level: calibrated(unseen, level) for level in LEVELS}, "pairs")
        rows[name] = {"seen": data.pair_count, **(1 - data.pair_count / pd.Series(totals))}
    print_table("Whole tables: the share of pairs undocumented", pd.DataFrame(rows).T)


def simulated() -> None:
    rows = []
    for unseen in (0.02, 0.1, 0.5):
        for seed, recipe in enumerate([*RECIPES.values()] * REPLICATES):
            drawn = se.simulate(unseen=unseen, seed=seed, **recipe)
            evidence, truth = Evidence.of(Pairs.of(se.annotate(drawn.table))), drawn.truth["pairs"]
            for text, given in {True: evidence, False: replace(evidence, chao_text=None)}.items():
                row = calibrated(Unseen(given, shipped()), 0.95).loc["pairs"]
                about = {"unseen": unseen, "text": text, "ratio": row.estimate / truth}
                rows.append(about | {"covered": row.lower <= truth <= row.upper})
    groups = pd.DataFrame(rows).groupby(["unseen", "text"])
    summary = groups.ratio.describe()[["count", "min", "50%", "max"]]
    print_table("Simulated: estimate / truth", summary.assign(covered=groups.covered.mean()))


def cost(data: Path) -> None:
    """In CPU seconds on one core. Each answer learns its calibration afresh, as a command does."""
    for name in TIMED:
        with timed() as whole_fit:
            fit = se.fit(data / "terminologies" / f"{name}.csv.gz", workers=1, progress=False)
        shipped.cache_clear()
        with timed() as own:
            repr(replace(fit, evidence=evidence_of(fit.whole)))
        rest = whole_fit.cpu - own.cpu
        show({f"{name}: answer, rest, share": f"{own.cpu:.2f}  {rest:.1f}  {own.cpu / rest:.1%}"})


OF_TABLES: dict[str, Callable[[Tables], None]] = {"known": known, "halves": halves, "whole": whole}

if __name__ == "__main__":
    parser, names = data_parser(__doc__), [*OF_TABLES, "simulated", "cost"]
    parser.add_argument("--only", choices=names, nargs="+", default=names)
    arguments = parser.parse_args()
    if wanted := [part for name, part in OF_TABLES.items() if name in arguments.only]:
        tables = real_tables(arguments.data)
        for part in wanted:
            part(tables)
    if "simulated" in arguments.only:
        simulated()
    if "cost" in arguments.only:
        cost(arguments.data)
