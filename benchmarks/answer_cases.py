"""The real tables behind the shipped calibration, and how a range is scored on their cases."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd

from synestimate.annotations.compressed import Annotations
from synestimate.answer.calibration import Calibration
from synestimate.answer.deriving import read_cleaned, tables_in
from synestimate.answer.evidence import Evidence

BIOMEDICAL = ("anatomy", "diseases", "drugs")
# Any other table is a domain of its own.
DOMAINS = {"italian": "english", "portuguese": "english", "proglangs": "mime"}
LEVELS = (0.8, 0.95)


def real_tables(data: Path) -> dict[str, Annotations]:
    folder = data / "terminologies"
    paths = [*(folder / f"{name}.csv.gz" for name in (*BIOMEDICAL, "english")), folder / "more"]
    return {name: read_cleaned(path, name in BIOMEDICAL) for name, path in tables_in(paths).items()}


def domain_of(table: str) -> str:
    return DOMAINS.get(table, table)


def without_each_domain(cases: pd.DataFrame) -> dict[str, Calibration]:
    return {name: Calibration(cases[cases.domain != name]) for name in cases.domain.unique()}


def evidence_in(case: pd.Series) -> Evidence:
    return Evidence(**{f.name: case[f.name] for f in fields(Evidence) if f.name in case})


def factor(estimate: pd.Series, truth: pd.Series) -> pd.Series:
    return np.exp(np.log(estimate / truth).abs())


def interval_score(lower: pd.Series, upper: pd.Series, truth: pd.Series, level: float) -> pd.Series:
    """Of the log total (Gneiting and Raftery 2007)."""
    miss = np.maximum(np.log(lower / truth), 0) + np.maximum(np.log(truth / upper), 0)
    return np.log(upper / lower) + 2 / (1 - level) * miss


def scores(found: pd.DataFrame) -> pd.Series:
    """From the columns truth, estimate and, for any level, `lower 0.8` and `upper 0.8`."""
    errors = factor(found.estimate, found.truth)
    row = {"cases": len(found), "median": errors.median(), "90th": errors.quantile(0.9)}
    for level in (level for level in LEVELS if f"lower {level}" in found):
        lower, upper = found[f"lower {level}"], found[f"upper {level}"]
        row[f"{level:.0%} covers"] = found.truth.between(lower, upper).mean()
        row[f"{level:.0%} width"] = (upper / lower).median()
        row[f"{level:.0%} score"] = interval_score(lower, upper, found.truth, level).mean()
    return pd.Series(row)


def limits_of(tables: dict[float, pd.DataFrame], total: str) -> dict[str, float]:
    """A row for `scores`, from the answer at each level."""
    ends = {
        f"{end} {level}": table.at[total, end]
        for level, table in tables.items()
        for end in ("lower", "upper")
    }
    return {"estimate": next(iter(tables.values())).at[total, "estimate"]} | ends


def print_table(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string(na_rep='')}", flush=True)
