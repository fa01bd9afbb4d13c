"""The results of removing synonyms at random, checked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.arguments import whole
from synestimate._base.errors import InputError
from synestimate._base.limits import (
    MAX_EXPERIMENTS,
    MAX_OUTCOMES,
    MAX_REDUNDANCY_MENTIONS,
    check_limit,
)


@dataclass(frozen=True, eq=False)
class Experiments:
    """Experiment j kept the share `kept[j]` of synonyms, and recalled `recalled[j]` mentions."""

    kept: np.ndarray
    recalled: np.ndarray
    mentions: int
    outcomes: np.ndarray | None = None
    """Experiments × mentions, where it is known which ones were recalled."""

    def by_level(self) -> pd.DataFrame:
        """The repeats, and the sum of their counts, for each ρ other than 0 and 1."""
        counts = pd.Series(self.recalled).groupby(self.kept)
        table = pd.DataFrame({"repeats": counts.size(), "recalled": counts.sum()})
        return table[(table.index > 0) & (table.index < 1)].rename_axis("kept")


def as_experiments(kept: Any, recalled: Any, mentions: Any, outcomes: Any) -> Experiments:
    shares = as_shares(kept)
    check_limit(len(shares), MAX_EXPERIMENTS, "experiments")
    if (recalled is None) == (outcomes is None):
        raise InputError("Give either recalled and mentions, or outcomes.")
    if outcomes is None:
        mentions = whole("mentions", mentions, 1, MAX_REDUNDANCY_MENTIONS)
        counts = _numbers("recalled", recalled, 1, "a list of counts")
        valid = (counts >= 0) & (counts <= mentions) & (counts == np.floor(counts))
        _require("recalled", counts, valid, f"a whole number from 0 to mentions ({mentions:,})")
    else:
        outcomes = _as_outcomes(outcomes, mentions)
        counts, mentions = outcomes.sum(axis=1), outcomes.shape[1]
    if len(counts) != len(shares):
        other = "recalled has" if outcomes is None else "the rows of outcomes number"
        raise InputError(
            f"kept has {len(shares):,} values, and {other} {len(counts):,}. "
            "Each needs one for every experiment."
        )
    _check_ends(shares, counts, mentions)
    return Experiments(shares, counts.astype(np.int64), mentions, outcomes)


def as_shares(kept: Any) -> np.ndarray:
    shares = _numbers("kept", [kept] if np.isscalar(kept) else kept, 1, "a list of fractions")
    _require("kept", shares, (shares >= 0) & (shares <= 1), "a fraction from 0 to 1")
    return shares


def _as_outcomes(outcomes: Any, mentions: Any) -> np.ndarray:
    cells = _numbers("outcomes", outcomes, 2, "a 0/1 array of experiments × mentions")
    _require("outcomes", cells, (cells == 0) | (cells == 1), "0 or 1")
    if mentions is not None and whole("mentions", mentions) != cells.shape[1]:
        raise InputError(f"mentions is {mentions:,}, but outcomes has {cells.shape[1]:,} columns.")
    return cells.astype(bool)


def _numbers(name: str, values: Any, axes: int, form: str) -> np.ndarray:
    check_limit(int(np.prod(getattr(values, "shape", 0))), MAX_OUTCOMES, f"values in {name}")
    try:
        array = np.array(values.toarray() if hasattr(values, "toarray") else values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be {form}: {error}") from None
    if array.ndim != axes or not array.size:
        raise InputError(f"{name} must be {form}, but has the shape {array.shape}.")
    return array


def _require(name: str, values: np.ndarray, valid: np.ndarray, what: str) -> None:
    if not valid.all():
        place = np.unravel_index(valid.argmin(), valid.shape)
        where = ", ".join(
            f"{axis} {i + 1}" for axis, i in zip(("row", "column"), place, strict=False)
        )
        raise InputError(f"{name}, {where}: {values[place]:g} is not {what}.")


def _check_ends(kept: np.ndarray, recalled: np.ndarray, mentions: int) -> None:
    """Keeping nothing and keeping everything define the mentions, and say nothing else."""
    ends = (kept == 0) | (kept == 1)
    if (wrong := ends & (recalled != kept * mentions)).any():
        row = int(wrong.argmax())
        raise InputError(
            f"Row {row + 1}: {recalled[row]:,.0f} of {mentions:,} mentions are recalled with kept "
            f"= {kept[row]:g}. Count only the mentions that need synonyms: those recalled with "
            "all of them, and missed with none."
        )
    if ends.all():
        raise InputError("kept needs a fraction between 0 and 1; those two say nothing of spares.")
