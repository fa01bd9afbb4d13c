"""The estimators against known answers: twenty held-out sources."""

from pathlib import Path

import pandas as pd

import synestimate as se
from benchmarks.answer_cases import factor
from benchmarks.harness import Figures, main
from synestimate.checks.estimators import MODELS

CASES = {
    "diseases": None,
    "english": None,
    "anatomy": ["EMAPA", "MA", "NeuroNames", "ZFA"],
    "drugs": ["ChEBI", "DrugBank", "MeSH", "Wikipedia"],
}


def standard_cases(data: Path) -> pd.DataFrame:
    tables = {
        name: se.backtest(
            data / "terminologies" / f"{name}.csv.gz",
            clean="fold" if name == "english" else "biomedical",
            hold_out=sources,
            progress=False,
        )
        for name, sources in CASES.items()
    }
    return pd.concat(tables, names=["table"])


def run(data: Path) -> Figures:
    """The whole backtest, and two baselines. `answer` scores the consensus on domains left out."""
    cases = standard_cases(data)
    shown = ["observed", *MODELS, "chao", "log_linear"]
    print(cases[["truth"]].join(cases[shown].div(cases.truth, axis=0)).round(2).to_string())
    for total in ("pairs", "concepts"):
        summary = se.summarise_backtest(cases, total).drop(["at_least", "consensus"])
        print(f"\n{total}\n{summary.round(2).to_string()}", flush=True)
    baselines = {"2.2 × observed": 2.2 * cases.observed, "1.2 × Chao": 1.2 * cases.chao}
    factors = {name: factor(each, cases.truth) for name, each in baselines.items()}
    return {
        name: f"median factor {f.median():.2f}, worst {f.max():.2f}" for name, f in factors.items()
    }


if __name__ == "__main__":
    main(run)
