"""The record of what was done to the input, so that nothing is dropped in silence."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


@dataclass
class Log:
    """Sentences for the user, and the rows dropped from each source."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)

    def drop(self, terms: pd.DataFrame, unwanted: ArrayLike, reason: str) -> pd.DataFrame:
        """Remove rows from a table of terms, and count them against their sources."""
        unwanted = np.asarray(unwanted, dtype=bool)
        if not unwanted.any():
            return terms
        if "source" in terms:
            self.dropped.update(terms["source"][unwanted].value_counts().to_dict())
        self.notes.append(f"Dropped {counted(int(unwanted.sum()), 'row')} {reason}.")
        return terms[~unwanted]

    def skipped(self, origin: object, lines: Collection[int], reason: str) -> None:
        if lines:
            where = f"{'line' if len(lines) == 1 else 'lines'} {some(lines, 20)}"
            self.warnings.append(f"{origin}: skipped {where}: {reason}.")


def counted(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def some(items: Collection[object], most: int = 5) -> str:
    """The first few items, for a message."""
    shown = ", ".join(str(item) for item in islice(items, most))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
