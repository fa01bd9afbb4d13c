"""A fit's answer: calibrated for a table with concepts, and otherwise the model's posterior."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.reshape import concepts_as_items
from synestimate.answer.audit import Audit, audited
from synestimate.answer.calibration import Calibration, Cases, calibration_of, shipped
from synestimate.answer.cautions import CODES, cautions_of_answer
from synestimate.answer.ranges import AUDITED, Unseen, calibrated, completed
from synestimate.answer.sheet import read_audit
from synestimate.results.estimate import Estimate
from synestimate.results.floor import floors


def checked(
    data: Annotations, calibration: Cases | Calibration | None, audit: Any = None
) -> tuple[Calibration | None, Audit | None]:
    """Both as read. This needs no fit, so a fault in either shows before the wait for one."""
    if audit is not None and calibration is None:
        raise InputError("An audit needs a calibration, for the concepts that no source lists.")
    cases = calibration_of(calibration)
    if data.concepts is None and cases not in (None, shipped()):
        raise InputError("This table has no concepts, so no calibration applies to it.")
    return cases, None if audit is None else read_audit(audit, data)


@dataclass(frozen=True, eq=False)
class Answer:
    """A fit with its calibration and audit. Without `unseen`, the answer is the model's."""

    fit: Estimate
    unseen: Unseen | None
    audit: Audit | None = None

    @classmethod
    def of(
        cls, fit: Estimate, calibration: Cases | Calibration | None = "default", audit: Any = None
    ) -> "Answer":
        return cls.on(fit, *checked(fit.whole, calibration, audit))

    @classmethod
    def on(cls, fit: Estimate, calibration: Calibration | None, audit: Audit | None) -> "Answer":
        return cls(
            fit, Unseen(fit.evidence, calibration) if fit.evidence and calibration else None, audit
        )

    @property
    def calibrated(self) -> bool:
        return self.unseen is not None

    def table(self, level: float | None = None) -> pd.DataFrame:
        fit = self.fit
        level = fit.level if level is None else arguments.between("level", level, 0, 1)
        if self.unseen is None:
            observed = pd.Series(fit.table.observed)
            table = fit.quantiles({name: fit.totals[name] for name in observed.index}, level)
            table = table.astype(float).assign(observed=observed)
        elif self.audit is None:
            table = calibrated(self.unseen, level)
        else:
            table = audited(self.unseen, self.audit, level)
        table = completed(table, self._floors)
        table.attrs = {"level": level, "basis": self.basis, "warnings": self.warnings}
        return table

    @cached_property
    def _floors(self) -> dict[str, float]:
        found = floors(self.fit.data, self.fit.totals, self.fit.per_class, self.unseen)
        if self.audit is None:
            return found
        # What the curator found is sure.
        seen, new = self.fit.table.observed, self.audit.new_terms
        sure = {name: max(found[name], seen[name] + new) for name in ("pairs", "synonyms")}
        return found | sure | {AUDITED: seen["pairs"] + new}

    @property
    def basis(self) -> str:
        """Where the ranges come from."""
        if self.unseen is None:
            return "the model's posterior"
        cases = f"the errors in {self.unseen.calibration.label}"
        cases += "" if self.unseen.uses_text else ", without the terms' text"
        if self.audit is None:
            return cases
        return f"an audit of {counted(self.audit.looked_at, 'concept')}, and from {cases}"

    @property
    def warnings(self) -> list[Notice]:
        """Those that concern the answer alone."""
        if self.unseen is None:
            return []
        of_audit = self.audit.warnings if self.audit else ()
        return [*cautions_of_answer(self.unseen, self.fit.data), *of_audit]

    @property
    def warnings_of_fit(self) -> list[Notice]:
        """The fit's own, less any about the answer, which may have had another calibration."""
        # Version 0.1.0 warned of what a calibrated range now allows for.
        dropped = (*CODES, "size_prior_matters", *["mostly_unseen"] * self.calibrated)
        return [each for each in self.fit.warnings if each.code not in dropped]

    @property
    def all_warnings(self) -> list[Notice]:
        return [*self.warnings_of_fit, *self.warnings]

    def completeness(self, of: str | None, level: float | None = None) -> pd.DataFrame:
        data = self.fit.whole
        choices = ("items",) if data.concepts is None else ("pairs", "concepts")
        total = arguments.one_of("of", of or choices[0], *choices)
        sizes = (concepts_as_items(data) if total == "concepts" else data).source_sizes
        listed = pd.Series(sizes, pd.Index(data.sources, name="source"))
        row = self.table(level).loc[total]
        totals = {"estimate": row.estimate, "lower": row.upper, "upper": row.lower}
        return pd.DataFrame({"listed": listed} | {name: listed / n for name, n in totals.items()})
