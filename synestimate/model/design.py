"""A capture table's covariates, as the numbers that a regression needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synestimate._base.arrays import Array, Floats, Integers

_FEWEST_ROWS = 64


class Rows(NamedTuple):
    """What the likelihood reads, with the rows last.

    Attributes:
        listed: (T, rows) 0 or 1.
        first: (P, T or 1, rows) the basis, for an item that no earlier list has.
        actual: (P, T, rows) the basis, given the row's own history; None if that has no effect.
    """

    listed: Array
    counts: Array
    first: Array
    actual: Array | None

    def padded(self) -> "Rows":
        """With rows that count for nothing, so that like tables share compiled code."""
        rows = len(self.counts)
        extra = -rows % max(_FEWEST_ROWS, 1 << max(rows.bit_length() - 3, 0))
        taken = np.minimum(np.arange(rows + extra), rows - 1)
        longer = Rows(*(each if each is None else each[..., taken].copy() for each in self))
        return longer._replace(counts=np.pad(self.counts, (0, extra)))


@dataclass(frozen=True, eq=False)
class Design:
    """A profile is a distinct set of covariates; a row is a distinct pattern and profile.

    Attributes:
        formula: as it was given. It is only ever shown.
        profiles: the covariates of each.
        profile_of: (rows,) each row's profile.
        listed: (rows, T) each row's pattern.
        counts: (rows,) its items.
        basis: (1 or 2, P, T or 1, profiles) the formula's columns, centred and made orthogonal:
            before an item's first listing and, with a behavioural response, after it.
        to_effects: (P, P) from coefficients of that basis to those of the columns themselves.
        effects: the names of those columns.
        list_effects: whether each list has an intercept of its own.
    """

    formula: str
    profiles: pd.DataFrame
    profile_of: Integers
    listed: NDArray[np.bool_]
    counts: Integers
    basis: Floats
    to_effects: Floats
    effects: tuple[str, ...]
    list_effects: bool

    @property
    def lists(self) -> int:
        return self.listed.shape[1]

    @cached_property
    def seen(self) -> Integers:
        """The items of each profile."""
        return np.bincount(self.profile_of, self.counts).astype(np.int64)

    @property
    def categories(self) -> list[str]:
        return categories_of(self.profiles)

    @cached_property
    def rows(self) -> Rows:
        first, *later = self.basis[..., self.profile_of]
        listed = self.listed.T
        actual = np.where(listed.cumsum(axis=0) > listed, later[0], first) if later else None
        return Rows(listed.astype(float), self.counts.astype(float), first, actual)


def categories_of(profiles: pd.DataFrame) -> list[str]:
    """The covariates that make groups: categories, and numbers with two values."""
    return [name for name, x in profiles.items() if x.dtype.kind != "f" or x.nunique() <= 2]


def groups_of(labels: pd.DataFrame) -> tuple[Integers, pd.DataFrame]:
    """Each row's place among the distinct rows, and those in order."""
    if labels.columns.empty:
        return np.zeros(len(labels), np.int64), labels.iloc[:1].reset_index(drop=True)
    place = labels.groupby(list(labels), observed=True).ngroup().to_numpy(np.int64)
    return place, labels.iloc[np.unique(place, return_index=True)[1]].reset_index(drop=True)


def shown(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def label_of(profile: pd.Series) -> str:
    """Such as "sex=f, weight=12"."""
    return ", ".join(f"{name}={shown(value)}" for name, value in profile.items())
