"""What `log_linear` returns."""

import json
from functools import cached_property
from typing import Any

import pandas as pd

from synestimate._base.arguments import whole
from synestimate._base.notices import Notice, for_json
from synestimate._base.workers import one_thread
from synestimate.checks.log_linear import cautions, tables
from synestimate.checks.log_linear.estimate import LogLinearEstimate
from synestimate.classical.residuals import residual_table
from synestimate.results.display import Section, html_of, text_of

_SHOWN_MODELS, _SHOWN_VALUES = 5, 100_000
_DECIMALS = {"deviance": 1, "aic": 1, "bic": 1, "weight": 2}


class LogLinearFit(LogLinearEstimate):
    """The total by a log-linear model, or by a choice or an average of several."""

    def summary(self, level: float | None = None, interval: str = "default") -> pd.DataFrame:
        """The row `items`: observed, estimate, lower, upper, and undocumented (a share).

        Args:
            interval: "profile" for the named or chosen model by itself, "models" to allow for the
                choice, or "bootstrap". The default is the last of these that applies.
        """
        return tables.summary(self, level, interval)

    @cached_property
    def models(self) -> pd.DataFrame:
        """A row for each model, best first: estimate, se, deviance, df, aic, bic, weight, status.

        `status` is "exists", or says why there is no estimate.
        """
        return tables.models(self)

    def top(self, count: int = 10) -> pd.DataFrame:
        """The best of `models`, each with the lower and upper limit of its profile likelihood."""
        best = [each for each in tables.ranked(self)[: whole("count", count)] if each.exists]
        table = self.models.head(len(best)).drop(columns="status")
        lower, upper = zip(*(self.profile(each, self.level) for each in best), strict=True)
        table.insert(1, "lower", list(lower))
        table.insert(2, "upper", list(upper))
        return table

    @property
    def coefficients(self) -> pd.DataFrame:
        """The effects of `model` and their standard errors, with each list coded 0 or 1."""
        return tables.coefficients(self)

    def residuals(self, level: float | None = None) -> pd.DataFrame:
        """Of `model`, by pattern; see `se.residuals`."""
        return residual_table(self.data, self.best.expected, self.level if level is None else level)

    @property
    def notes(self) -> list[Notice]:
        """What was done to the input, and about lists that never meet."""
        return [*self.data.notes, *cautions.notes_of(self)]

    @cached_property
    def warnings(self) -> list[Notice]:
        """Reasons to doubt the estimate."""
        with one_thread():
            return [*self.data.warnings, *cautions.warnings_of(self)]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. A limit or an effect that is not finite is None."""
        summary = self.summary()
        return {
            "totals": _rows(summary),
            "model": {
                "name": self.model,
                "select": self.plan.select if self.plan.chooses else None,
                "average": self.plan.average,
            },
            "level": self.level,
            "interval": summary.attrs["interval"],
            "profile": _rows(self.summary(interval="profile"))["items"],
            "sources": list(self.data.sources),
            "coefficients": _rows(self.coefficients),
            "models": _rows(self.models),
            **for_json(self.warnings, self.notes),
        }

    def __repr__(self) -> str:
        return text_of(self._sections())

    def _repr_html_(self) -> str:
        return html_of(self._sections())

    def _sections(self) -> list[Section]:
        # The profile of a large model takes seconds.
        size = len(self.table.cells(self.best.model.alike).counts) * len(self.best.columns)
        shown = self.top(_SHOWN_MODELS if size < _SHOWN_VALUES else 1)
        said = "The best models, each" if len(shown) > 1 else "The model"
        lines = [f"{said} with its own profile interval:"]
        if lacking := sum(not each.exists for each in self.solutions):
            lines.insert(0, f"{lacking:,} of the models have no estimate.")
        for name, digits in _DECIMALS.items():
            shown[name] = shown[name].map(f"{{:,.{digits}f}}".format)
        if not self.plan.chooses:
            lines, shown = ["The model's fit:"], shown[["se", "deviance", "df", "aic", "bic"]]
        return [
            Section(tables.heading(self), self.summary()),
            Section(lines, shown.drop(columns=["se"] * self.plan.chooses).rename_axis(None)),
            *(Section([f"Note: {note}"]) for note in cautions.notes_of(self)),
            *(Section([f"Warning: {warning}"]) for warning in self.warnings),
        ]


def _rows(table: pd.DataFrame) -> Any:
    return json.loads(table.to_json(orient="index"))
