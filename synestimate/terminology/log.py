"""The record of what was done to the input, so that nothing is dropped in silence."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted, some
from synestimate.terminology.strings import among

_FEW_FAULTS, _FAULTY_SHARE = 5, 0.01


@dataclass
class Log:
    """Sentences for the user, and the rows dropped from each source.

    Where files are aligned, `lost_entries` counts the entries that lost their last row, by source
    and by the code of the notice, and `accounts` ends up with the fate of every entry.
    """

    notes: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    lost_entries: Counter[tuple[str, str]] | None = None
    accounts: dict[str, dict[str, int]] = field(default_factory=dict)

    def note(self, code: str, text: str) -> None:
        self.notes.append(Notice(code, text))

    def warn(self, code: str, text: str) -> None:
        self.warnings.append(Notice(code, text))

    def absorb(self, other: "Log") -> None:
        self.notes += other.notes
        self.warnings += other.warnings
        self.dropped += other.dropped
        self.lost_entries = other.lost_entries

    def drop(
        self, terms: pd.DataFrame, unwanted: ArrayLike, code: str, reason: str
    ) -> pd.DataFrame:
        """Remove rows from a table of terms, and count them against their sources."""
        unwanted = np.asarray(unwanted, dtype=bool)
        if not unwanted.any():
            return terms
        if "source" in terms:
            self.dropped.update(terms["source"][unwanted].value_counts().to_dict())
        if self.lost_entries is not None and {"concept", "source"} <= set(terms):
            own = "source_id" if "source_id" in terms else "concept"
            touched = among(terms[own], terms[own][unwanted])
            rows = terms[["source", own]].assign(gone=unwanted)[touched]
            gone = rows.groupby(["source", own])["gone"].all().groupby("source").sum()
            self.lost_entries.update({(name, code): int(n) for name, n in gone.items() if n})
        self.note(code, f"Dropped {counted(int(unwanted.sum()), 'row')} {reason}.")
        return terms[~unwanted]

    def skipped(
        self, origin: object, places: Collection[object], reason: str, read: int, unit: str = "line"
    ) -> None:
        """Name a few faults. With more, what was `read` no longer stands for the file."""
        if not places:
            return
        where = f"{unit if len(places) == 1 else unit + 's'} {some(places, 20)}"
        if len(places) > max(_FEW_FAULTS, _FAULTY_SHARE * read):
            raise InputError(
                f"Too much of {origin} cannot be read, at {where}: {reason}. Correct it or, if "
                "the file is in another format, name that with --format."
            )
        self.warn("malformed_skipped", f"{origin}: skipped {where}: {reason}.")
