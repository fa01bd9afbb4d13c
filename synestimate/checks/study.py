"""Simulation studies: bias, coverage, width, and the recovery of H and L."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.progress import Report
from synestimate.checks.replication import Folder, replicate
from synestimate.checks.scenarios import Scenario, standard_scenarios, true_size
from synestimate.checks.study_folder import Rows
from synestimate.fitting.fit import fit_table


def simulation_study(
    scenarios: str | Scenario | Sequence[Scenario] = "coverage",
    replicates: int = 100,
    *,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    folder: Folder = None,
    progress: bool | Report | None = None,
) -> pd.DataFrame:
    """A row for each scenario, replicate, kind of interval and total.

    A table that cannot be fitted, say for want of any overlap, has its reason under `refused`.

    Args:
        scenarios: your own, or "coverage", "recovery" or "misspecified".
        workers: local processes; by default one for each core. Results do not depend on it.
        cluster: the address of a Dask scheduler, to use instead.
        folder: where each finished replicate is kept, so that an interrupted study resumes.
    """
    if isinstance(scenarios, str):
        scenarios = standard_scenarios(scenarios)
    designs = [scenarios] if isinstance(scenarios, Scenario) else list(scenarios)
    if not designs or len({scenario.name for scenario in designs}) < len(designs):
        raise InputError("A study needs at least one scenario, and a different name for each.")
    for scenario in designs:
        scenario.simulate(np.random.default_rng(0))
    return replicate(
        _one_table,
        "Scenario",
        designs,
        replicates,
        seed=seed,
        workers=workers,
        cluster=cluster,
        folder=folder,
        progress=progress,
    )


def _one_table(scenario: Scenario, rng: np.random.Generator) -> Rows:
    simulation = scenario.simulate(rng)
    classes, terms = true_size(simulation.parameters)
    options = scenario.fitting(simulation.parameters)
    about = {
        "scenario": scenario.name,
        "true_concept_classes": classes,
        "true_term_classes": terms,
        "classes_chosen": not all(
            isinstance(options[name], int) for name in ("concept_classes", "term_classes")
        ),
    }
    if "level" in scenario.fit:
        about["level"] = options["level"]
    try:
        data = simulation.data
    except InputError as error:
        return [about | {"refused": str(error)}]
    result = fit_table(
        data, options | {"seed": int(rng.integers(2**32)), "workers": 1, "progress": False}
    )
    summaries = {"default": result.summary()}
    if result.variational:
        summaries["mean_field"] = result.summary(interval="mean_field")
    else:
        about["classes_chosen"] = False
    if scenario.nuts and result.method != "nuts":
        summaries["nuts"] = result.nuts(draws=500, workers=1, progress=False).summary()
    about |= {"concept_classes": result.concept_classes, "term_classes": result.term_classes}
    return [
        about
        | {"interval": interval, "total": total, "truth": simulation.truth[total]}
        | {name: row[name] for name in ("observed", "estimate", "lower", "upper")}
        | {"covered": row["lower"] <= simulation.truth[total] <= row["upper"], "refused": ""}
        for interval, summary in summaries.items()
        for total, row in summary.to_dict("index").items()
    ]


def summarise_study(results: pd.DataFrame) -> pd.DataFrame:
    """A row for each scenario, kind of interval and total.

    `bias` and `width` are medians, as shares of the truth. `coverage_error` is the Monte Carlo
    standard error of `coverage`. `recovered` is the share of fits that chose the true H and
    L, where they had to choose. Where any scenario sets its `level`, that is a column too.
    """
    refused = results[results.refused != ""].groupby("scenario").size()
    fitted = results[results.refused == ""]
    if fitted.empty:
        raise InputError(f"No table could be fitted. {results.refused.iloc[0]}")
    truth = fitted.truth.clip(lower=1)
    fitted = fitted.assign(
        covered=fitted.covered.astype(bool),
        error=(fitted.estimate - fitted.truth) / truth,
        span=(fitted.upper - fitted.lower) / truth,
        right=(
            (fitted.concept_classes == fitted.true_concept_classes)
            & (fitted.term_classes == fitted.true_term_classes)
        )
        .astype(float)
        .where(fitted.classes_chosen),
    )
    table = fitted.groupby(["scenario", "interval", "total"], sort=False, as_index=False).agg(
        replicates=("covered", "size"),
        bias=("error", "median"),
        width=("span", "median"),
        coverage=("covered", "mean"),
        coverage_error=("covered", "sem"),
        recovered=("right", "mean"),
    )
    lost = refused.index.difference(table.scenario)
    table = pd.concat([table, pd.DataFrame({"scenario": lost, "replicates": 0})], ignore_index=True)
    if "level" in results:
        table["level"] = table.scenario.map(results.groupby("scenario").level.first()).fillna(0.95)
    return table.assign(refused=refused.reindex(table.scenario, fill_value=0).to_numpy())
