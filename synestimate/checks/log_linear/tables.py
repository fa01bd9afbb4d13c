"""A log-linear estimate as tables and words."""

import numpy as np
import pandas as pd

from synestimate._base.arguments import between
from synestimate._base.notices import counted
from synestimate.checks.log_linear.estimate import LogLinearEstimate
from synestimate.classical.log_linear.intervals import weights_of
from synestimate.classical.log_linear.solving import Solution
from synestimate.classical.log_linear.structure import CHAO


def summary(fit: LogLinearEstimate, level: float | None, interval: str) -> pd.DataFrame:
    level = fit.level if level is None else between("level", level, 0, 1)
    kind, seen = fit.interval_kind(interval), fit.data.pair_count
    total = fit.table.seen + fit.best.unseen if kind == "profile" else fit.estimate
    lower, upper = fit.limits(level, kind)
    row = {"observed": seen, "estimate": total, "lower": lower, "upper": upper}
    table = pd.DataFrame(row | {"undocumented": 1 - seen / total}, index=["items"])
    table.attrs["interval"] = interval_label(fit, kind)
    return table


def interval_label(fit: LogLinearEstimate, kind: str) -> str:
    if fit.replicates is not None and kind == "bootstrap":
        choice = ", each choosing its own model" * fit.plan.chooses
        return f"a BCa bootstrap of {len(fit.replicates):,} replicates{choice}"
    if kind == "profile":
        return f"the profile likelihood of {fit.model}"
    return (
        "the models weighted by AIC, allowing for the choice"
        + " and for heterogeneity" * fit.plan.wary
    )


def heading(fit: LogLinearEstimate) -> list[str]:
    plan, among = fit.plan, counted(len(fit.solutions), "model")
    among += " that a search reached" * bool(plan.order)
    if plan.average:
        said = f"The mean of {among}, weighted by {plan.select.upper()}. The best is {fit.model}."
    elif plan.select == "stepwise":
        said = f"Model {fit.model}, by stepwise tests at {plan.threshold:g}."
    elif plan.chooses:
        said = f"Model {fit.model}, which has the lowest {plan.select.upper()} of {among}."
    else:
        said = f"Model {fit.model}."
    bound = " Chao's terms estimate a lower bound." * (fit.best.model.heterogeneity == CHAO)
    interval = f"{100 * fit.level:g}% interval from {interval_label(fit, fit.interval_kind())}"
    return [said + bound, f"Lists: {fit.lists}", interval]


def ranked(fit: LogLinearEstimate) -> list[Solution]:
    """The chosen model, then the others by the criterion; those without an estimate last."""
    penalty = fit.plan.penalty(fit.table)
    return sorted(
        fit.solutions, key=lambda x: (x is not fit.best, not x.exists, round(x.score(penalty), 5))
    )


def models(fit: LogLinearEstimate) -> pd.DataFrame:
    table, solutions = fit.table, ranked(fit)
    unseen, variance, log_likelihood, parameters = np.array(
        [(x.unseen, x.variances[0], x.log_likelihood, x.parameters) for x in solutions]
    ).T
    columns = {
        "estimate": table.seen + unseen,
        "se": np.sqrt(unseen + unseen**2 * variance),
        "deviance": np.maximum(2 * (table.perfect_fit - log_likelihood), 0),
        "df": [2**table.lists - 1 - each.parameters for each in solutions],
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": np.log(table.seen) * parameters - 2 * log_likelihood,
        "weight": weights_of(solutions, fit.plan.penalty(table)),
        "status": [each.status for each in solutions],
    }
    if table.lists > 62:
        columns["df"] = np.full(len(solutions), np.nan)
    return pd.DataFrame(
        columns, pd.Index([fit.lists.write(x.model) for x in solutions], name="model")
    )


def coefficients(fit: LogLinearEstimate) -> pd.DataFrame:
    best = fit.best
    effects = np.where(np.isnan(best.variances) & np.isfinite(best.effects), np.nan, best.effects)
    names = pd.Index([fit.lists.label(column) for column in best.columns], name="term")
    return pd.DataFrame({"estimate": effects, "se": np.sqrt(best.variances)}, names)
