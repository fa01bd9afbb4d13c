"""A fit as text, as HTML for a notebook, and as plain data for JSON."""

import textwrap
from dataclasses import asdict
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from synestimate._base.notices import for_json
from synestimate.model.logit import LogitPrior
from synestimate.model.priors import Prior
from synestimate.model.totals import main_total

if TYPE_CHECKING:
    from synestimate.inference.result import Fit

_FORMATS = {"undocumented": "{:.1%}", "r_hat": "{:.3f}", "log_density": "{:,.1f}"}
_FORMATS |= dict.fromkeys(["ratio", "median_factor", "worst_factor"], "{:.2f}")


def interval_label(fit: "Fit", interval: str) -> str:
    if interval == "mean_field":
        return "the paper's mean-field posterior, which is far too narrow"
    if fit.method == "nuts":
        chains, draws = fit.sample_stats["lp"].shape
        return f"NUTS, {chains} chains of {draws:,} draws"
    count = int((fit.solutions.weight[~fit.solutions.relaxed] > 0.001).sum())
    pool = f"{count} variational solution{'s' * (count > 1)}"
    return f"the posterior's curvature at {pool}, stretched to allow for the prior"


def _heading(fit: "Fit", interval: str) -> list[str]:
    sources, terms = len(fit.data.sources), fit.term_classes
    if fit.size_prior is None:
        size = f"{terms} class{'es' * (terms > 1)} of items"
    else:
        gamma = "one γ" if fit.size_prior == "shared" else "a γ per class"
        size = f"{fit.concept_classes} × {terms} concept and term classes, {gamma}"
        size = f"two-stage model, {size}" if fit.structure.two_stage else size
    basis = "hierarchical logit prior" if fit.elbo is None else f"ELBO {fit.elbo:,.1f}"
    return [
        f"{sources} sources; {size}; {basis}",
        f"{100 * fit.level:g}% intervals from {interval_label(fit, interval)}",
    ]


def formatted(table: pd.DataFrame) -> pd.DataFrame:
    """Numbers as people read them."""
    return table.assign(
        **{
            name: column.map(_FORMATS.get(name, "{:,.0f}").format).where(column.notna(), "–")
            for name, column in table.select_dtypes("number").items()
        }
    )


def _sections(fit: "Fit", interval: str) -> list[tuple[str, pd.DataFrame | None]]:
    sections: list[tuple[str, pd.DataFrame | None]] = [("", fit.summary(interval=interval))]
    if fit.modes is not None and len(fit.modes) > 1:
        sections.append((f"The chains disagree; {main_total(fit.table)} in each mode:", fit.modes))
    if fit.diagnostics is not None:
        divergences = int(fit.sample_stats["diverging"].sum())
        sections.append((f"Diagnostics ({divergences:,} divergences):", fit.diagnostics))
    if fit.verdict is not None:
        sections.append((fit.verdict["text"], None))
    return sections + [(f"Warning: {warning}", None) for warning in fit.warnings]


def as_text(fit: "Fit", interval: str = "default") -> str:
    blocks = ["\n".join(_heading(fit, interval))]
    for sentence, table in _sections(fit, interval):
        lines = textwrap.wrap(sentence, 100)
        lines += [] if table is None else [formatted(table).to_string(col_space=10)]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def as_html(fit: "Fit") -> str:
    parts = [f"<p>{'<br>'.join(map(escape, _heading(fit, 'default')))}</p>"]
    for sentence, table in _sections(fit, "default"):
        parts += [f"<p>{escape(sentence)}</p>"] if sentence else []
        parts += [] if table is None else [formatted(table).to_html(escape=True)]
    return f"<div>{''.join(parts)}</div>"


def as_dict(fit: "Fit", interval: str) -> dict[str, Any]:
    result = {
        "totals": fit.summary(interval=interval).to_dict("index"),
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
        **for_json(fit.warnings, fit.data.notes),
    }
    if fit.size_prior is not None:
        draws = fit.totals if interval == "default" else fit.mean_field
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
    return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(prior).items()}


def _without_nan(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
