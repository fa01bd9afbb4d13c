"""A fit's answer and summary: as tables, text, HTML for a notebook, and plain data for JSON."""

import textwrap
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synestimate._base.intervals import quantiles
from synestimate._base.notices import for_json
from synestimate.model.priors import LogitPrior, Prior
from synestimate.model.totals import Totals
from synestimate.results import covariates
from synestimate.results.answers import Answer
from synestimate.results.estimate import Estimate
from synestimate.results.headline import headline

_FORMATS = {"undocumented": "{:.1%}", "r_hat": "{:.3f}", "log_density": "{:,.1f}"}
_FORMATS |= dict.fromkeys(["undocumented_lower", "undocumented_upper"], "{:.1%}")
_FORMATS |= dict.fromkeys(["ratio", "median_factor", "worst_factor"], "{:.2f}")
IF_RIGHT = "If the model is right, which on real terminologies it seldom is:"
_AUDIT_HINT = "; an audit narrows them"
_CAPTURE_TABLE = [
    "A capture table: no concepts were given, so each row counts as an item of its own.",
    "If rows are terms of concepts, add a column `concept`, or call se.fit(matrix, concepts).",
]


class Section(NamedTuple):
    """Lines of text, and the table below them."""

    lines: list[str]
    table: pd.DataFrame | None = None


def summary(fit: Estimate, level: float | None, interval: str) -> pd.DataFrame:
    draws, level = fit.draws_for(interval), fit.level if level is None else level
    observed, label = pd.Series(fit.table.observed), interval_label(fit, interval)
    return summary_table(observed, draws, fit.at_least, level, label)


def interval_label(fit: Estimate, interval: str) -> str:
    if interval == "mean_field":
        return "the paper's mean-field posterior, which is far too narrow"
    if fit.method == "nuts":
        chains, draws = fit.sample_stats["lp"].shape
        return f"NUTS, {chains} chains of {draws:,} draws"
    count = int((fit.solutions.weight[~fit.solutions.relaxed] > 0.001).sum())
    pool = f"{count} variational solution{'s' * (count > 1)}"
    return f"the posterior's curvature at {pool}, stretched to allow for the prior"


def _heading(fit: Estimate, interval: str) -> list[str]:
    basis = "hierarchical logit prior" if fit.elbo is None else f"ELBO {fit.elbo:,.1f}"
    pooled, weight = [], 1 if fit.sampled else fit.solutions_of_size.weight.sum()
    if interval == "default" and round(weight, 2) < 1:
        sizes = fit.solutions.groupby(["concept_classes", "term_classes"]).weight.sum()
        pooled = [
            f"Those classes have the highest ELBO, and {weight:.0%} of the weight in these totals, "
            "which pool several sizes. The most is on {} × {}.".format(*sizes.idxmax())
        ]
    model = (fit.regression or fit.likelihood).describe()
    return [
        *_CAPTURE_TABLE * (fit.data.concepts is None and not fit.regression),
        *(note for note in fit.data.notes if note.code == "not_lists"),
        f"{len(fit.data.sources)} sources; {model}{'' if fit.regression else f'; {basis}'}",
        f"{100 * fit.level:g}% intervals from {interval_label(fit, interval)}",
        *pooled,
    ]


def formatted(table: pd.DataFrame) -> pd.DataFrame:
    """Numbers as people read them."""
    return table.assign(
        **{
            name: column.map(_FORMATS.get(name, "{:,.0f}").format).where(column.notna(), "–")
            for name, column in table.select_dtypes("number").items()
        }
    )


def shown(answer: pd.DataFrame) -> pd.DataFrame:
    """The answer's table, narrow enough to print."""
    return answer.drop(columns=["undocumented_lower", "undocumented_upper"])


def _sections(answer: Answer, interval: str) -> list[Section]:
    fit, sections = answer.fit, [Section(headline(answer.table))]
    heading, posterior = _heading(fit, interval), summary(fit, None, interval)
    if answer.calibrated:
        basis = f"{100 * fit.level:g}% ranges from {answer.basis}"
        sections.append(Section([basis + _AUDIT_HINT * (not answer.audit)], shown(answer.table())))
        sections.append(Section([IF_RIGHT, *heading], posterior.drop(columns="at_least")))
    else:
        sections.append(Section(heading, posterior.assign(at_least=answer.table().at_least)))
    if fit.regression:
        groups = covariates.each_category(fit).items()
        sections += [Section([f"By {name}:"], table.rename_axis(None)) for name, table in groups]
        effects = covariates.effects(fit).rename_axis(None).map("{:.3g}".format)
        sections.append(Section(["Effects on the logit of the chance of being listed:"], effects))
    if fit.modes is not None and len(fit.modes) > 1:
        sections.append(
            Section([f"The chains disagree; {fit.table.main_total} in each mode:"], fit.modes)
        )
    if fit.diagnostics is not None:
        divergences = int(fit.sample_stats["diverging"].sum())
        sections.append(Section([f"Diagnostics ({divergences:,} divergences):"], fit.diagnostics))
    if fit.verdict is not None:
        sections.append(Section([fit.verdict["text"]]))
    return sections + [Section([f"Warning: {warning}"]) for warning in answer.all_warnings]


def text_of(sections: Iterable[Section]) -> str:
    blocks = []
    for lines, table in sections:
        parts = [textwrap.fill(line, 100) for line in lines]
        parts += [] if table is None else [formatted(table).to_string(col_space=10)]
        blocks.append("\n".join(parts))
    return "\n\n".join(blocks)


def html_of(sections: Iterable[Section]) -> str:
    parts = []
    for lines, table in sections:
        parts.append(f"<p>{'<br>'.join(map(escape, lines))}</p>")
        parts += [] if table is None else [formatted(table).to_html(escape=True)]
    return f"<div>{''.join(parts)}</div>"


def as_text(answer: Answer, interval: str = "default") -> str:
    return text_of(_sections(answer, interval))


def as_html(answer: Answer) -> str:
    return html_of(_sections(answer, "default"))


def as_dict(answer: Answer, interval: str) -> dict[str, Any]:
    fit, table = answer.fit, answer.table()
    result = {
        "answer": table.to_dict("index"),
        "answer_basis": answer.basis,
        "totals": summary(fit, None, interval).assign(at_least=table.at_least).to_dict("index"),
        "model": {
            "name": fit.model,
            "concept_classes": fit.concept_classes,
            "term_classes": fit.term_classes,
            "size_prior": fit.size_prior,
        },
        "prior": prior_record(fit.prior),
        "method": fit.method,
        "level": fit.level,
        "interval": interval_label(fit, interval),
        "elbo": fit.elbo,
        "converged": fit.converged,
        "sources": list(fit.data.sources),
        **for_json(answer.all_warnings, fit.data.notes),
    }
    if fit.regression:
        result["covariates"] = covariates.as_record(fit)
    if "phi" in (draws := fit.draws_for(interval)):
        result["phi"] = fit.quantiles({"phi": draws["phi"]}).loc["phi"].to_dict()
    if fit.diagnostics is not None and fit.modes is not None:
        result["nuts"] = {
            "diagnostics": fit.diagnostics.to_dict("index"),
            "divergences": int(fit.sample_stats["diverging"].sum()),
            "modes": fit.modes.to_dict("records"),
            "verdict": fit.verdict,
        }
    return _without_nan(result)


def prior_record(prior: Prior | LogitPrior) -> dict[str, Any]:
    """The keys that `fit` takes as `prior`; a Beta prior is the one with `listing`."""
    return {k: list(v) if isinstance(v, tuple) else v for k, v in prior.record().items()}


def _without_nan(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value


def summary_table(
    observed: pd.Series, draws: Totals, floors: Mapping[str, float], level: float, label: str
) -> pd.DataFrame:
    """A row for each total that is `observed`. `label` says how the intervals were made."""
    table = quantiles({name: draws[name] for name in observed.index}, level)
    table.insert(0, "observed", observed)
    table["undocumented"] = (1 - observed / table.estimate).fillna(0.0)
    table["at_least"] = pd.Series(floors)
    table.attrs["interval"] = label
    return table
