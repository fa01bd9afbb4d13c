"""The estimators against known answers: twenty held-out sources, and simulated tables."""

from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import synestimate as se
from benchmarks.harness import Figures, main
from synestimate.checks.estimators import MODELS

CASES = {
    "diseases": None,
    "english": None,
    "anatomy": ["EMAPA", "MA", "NeuroNames", "ZFA"],
    "drugs": ["ChEBI", "DrugBank", "MeSH", "Wikipedia"],
}
RECIPES = {
    "independent": {},
    "layered": {"rates": "layered"},
    "separated": {"rates": "separated", "sources": 6},
    "two-stage": {"model": "two_stage"},
}
REPLICATES = 10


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


def factors(estimates: pd.DataFrame, truth: pd.Series) -> pd.DataFrame:
    ratios = estimates.div(truth, axis=0)
    return np.maximum(ratios, 1 / ratios)


def rival_rules(cases: pd.DataFrame) -> pd.DataFrame:
    """The consensus, and other rules of its kind that use only the estimates."""
    models = cases[list(MODELS)]
    floored = np.log(models.clip(lower=cases.chao, axis=0))
    six = cases[[*MODELS, "jackknife", "log_linear"]].clip(lower=cases.chao, axis=0)
    return pd.DataFrame(
        {
            "consensus": cases.consensus,
            "mean of models": np.exp(floored.mean(axis=1)),
            "median of models": np.exp(floored.median(axis=1)),
            "mean with log-linear": np.exp(np.log(six.drop(columns="jackknife")).mean(axis=1)),
            "median of six": np.exp(np.log(six).median(axis=1)),
        }
    )


def leaving_a_table_out(cases: pd.DataFrame) -> Figures:
    """Each table is scored by the rule, or multiplier, with the best median on the other three."""
    multipliers = np.arange(10, 31) / 10
    choices = {
        "rule": rival_rules(cases),
        "multiple of observed": pd.DataFrame({x: x * cases.observed for x in multipliers}),
        "multiple of Chao": pd.DataFrame({x: x * cases.chao for x in multipliers}),
    }
    figures: Figures = {}
    for kind, estimates in choices.items():
        scores = factors(estimates, cases.truth)
        picks = {table: scores.drop(table).median().idxmin() for table in CASES}
        held = pd.concat([scores.loc[table][pick] for table, pick in picks.items()])
        figures[f"a {kind} chosen without the table"] = f"{spread(held)}; {picks}"
    return figures


def spread(factor: pd.Series) -> str:
    return f"median factor {factor.median():.2f}, worst {factor.max():.2f}"


def floor_figures(name: str, floor: pd.Series, cases: pd.DataFrame) -> Figures:
    closed = (floor - cases.observed) / (cases.truth - cases.observed)
    held = int((floor <= cases.truth).sum())
    return {name: f"held in {held} of {len(cases)}; closes {closed.median():.1%} in the median"}


def simulated_case(recipe: str, unseen: float, seed: int) -> dict[str, float | str]:
    drawn = se.simulate(unseen=unseen, seed=seed, **RECIPES[recipe])  # type: ignore[arg-type]
    fit = se.fit(drawn.data, workers=1, progress=False)
    table = se.assess(fit, workers=1, progress=False)
    about = {"recipe": recipe, "unseen": unseen, "truth": drawn.truth["pairs"]}
    floors = {"at_least": table.attrs["at_least"], "default": fit.summary().at_least["pairs"]}
    return about | floors | {"observed": drawn.data.pair_count} | table.loc["consensus"].to_dict()


def simulated() -> Figures:
    calls = [
        delayed(simulated_case)(recipe, unseen, seed)
        for unseen in (0.1, 0.5)
        for recipe in RECIPES
        for seed in range(REPLICATES)
    ]
    cases = pd.DataFrame(Parallel(-1)(calls))
    cases["error"] = (cases.estimate / cases.truth - 1).abs()
    figures: Figures = {}
    for unseen, part in cases.groupby("unseen"):
        each = part.groupby("recipe").error.median().round(3).to_dict()
        figures[f"simulated, {unseen:.0%} unseen: median error"] = (
            f"{part.error.median():.3f} {each}"
        )
    figures["simulated: consensus covered"] = cases.truth.between(cases.lower, cases.upper).mean()
    figures |= floor_figures("simulated: at_least", cases.at_least, cases)
    return figures | floor_figures("simulated: the default fit's at_least", cases.default, cases)


def run(data: Path) -> Figures:
    """The whole backtest, its baselines, and the consensus on simulated tables."""
    cases = standard_cases(data)
    shown = ["observed", "at_least", *MODELS, "chao", "log_linear", "consensus", "lower", "upper"]
    print(cases[["truth"]].join(cases[shown].div(cases.truth, axis=0)).round(2).to_string())
    for total in ("pairs", "concepts"):
        print(f"\n{total}\n{se.summarise_backtest(cases, total).round(2).to_string()}", flush=True)
    baselines = pd.DataFrame(
        {"2.2 × observed": 2.2 * cases.observed, "1.2 × Chao": 1.2 * cases.chao}
    )
    scores = factors(baselines.join(rival_rules(cases)), cases.truth)
    figures: Figures = {str(name): spread(factor) for name, factor in scores.items()}
    figures |= {
        f"consensus without {table}": spread(scores.consensus.drop(table)) for table in CASES
    }
    figures |= floor_figures("at_least", cases.at_least, cases)
    return figures | leaving_a_table_out(cases) | simulated()


if __name__ == "__main__":
    main(run)
