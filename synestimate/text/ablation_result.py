"""The result of an ablation, as tables, text and plain data."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from synestimate._base.notices import Notice, for_json
from synestimate.redundancy.result import RedundancyFit
from synestimate.text.corpora.documents import Problem

_REDUNDANCY = ("with_spare", "spare_synonyms", "spare_share")
_LEGEND = """\
needing: unique mentions recalled with all synonyms and missed with none.
gamma: the share of those that rest on one synonym, with its 95% interval; the rest are with_spare.
spare_synonyms: their redundant synonyms; spare_share: the same, of their concepts' synonyms."""


@dataclass(frozen=True, eq=False, repr=False)
class Ablation:
    """What `ablate` returns.

    Attributes:
        scores: by normaliser, synonyms (with, without) and group (all, unique mentions).
        curve: a row for each normaliser and experiment, those with none and all included: kept,
            recall, unique_recall, and how many mentions `needing` synonyms are still_recalled.
        fits: the redundancy model of each normaliser for which some mention needs synonyms.
        problems: every line of the corpora with bad offsets or identifiers.
        notes, warnings: what was done to the input, and what needs attention.
    """

    scores: pd.DataFrame
    curve: pd.DataFrame
    fits: dict[str, RedundancyFit]
    problems: list[Problem]
    notes: list[Notice]
    warnings: list[Notice]

    @property
    def redundancy(self) -> pd.DataFrame:
        """A row for each normaliser; its entry in `fits` has an interval for every column."""
        rows = {}
        for name, fit in self.fits.items():
            summary = fit.summary()
            gamma = summary.loc["gamma", ["estimate", "lower", "upper"]]
            rows[name] = [fit.data.mentions, *gamma, *summary["estimate"].reindex(_REDUNDANCY)]
        columns = ["needing", "gamma", "lower", "upper", *_REDUNDANCY]
        return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("normaliser")

    def to_dict(self) -> dict[str, Any]:
        """Plain data, for JSON."""
        return {
            "scores": records(self.scores.reset_index()),
            "curve": records(self.curve),
            "redundancy": {name: fit.to_dict() for name, fit in self.fits.items()},
            "problems": [problem._asdict() for problem in self.problems],
            **for_json(self.warnings, self.notes),
        }

    def __repr__(self) -> str:
        blocks = []
        for group, rows in self.scores.groupby("group", sort=False):
            table = rows.droplevel("group")[["precision", "recall", "f1", "accuracy"]]
            title = f"{str(group).capitalize()} mentions ({rows['mentions'].iloc[0]:,})"
            blocks.append(f"{title}\n{_as_text(table)}")
        if self.fits:
            table = self.redundancy.round({"spare_synonyms": 0}).astype({"spare_synonyms": int})
            blocks.append(f"Redundancy\n{_as_text(table)}\n\n{_LEGEND}")
        if self.warnings:
            blocks.append("\n".join(f"Warning: {warning}" for warning in self.warnings))
        return "\n\n".join(blocks)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as plain data, with None for what is missing."""
    return json.loads(table.to_json(orient="records"))


def _as_text(table: pd.DataFrame) -> str:
    return table.reset_index().to_string(index=False, float_format="{:.3f}".format)
