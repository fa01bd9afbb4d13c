"""What `gaps` returns, and the files that it writes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from synestimate._base.outputs import check_ending, guarded
from synestimate._base.paths import Location, path_of
from synestimate._base.writing import write_bytes
from synestimate.answer.sheet import audit_sheet
from synestimate.curation import exports, mappings, review, summary
from synestimate.curation.found import Found
from synestimate.curation.options import KGCL_ENDINGS, ROBOT_ENDINGS, SSSOM_ENDINGS
from synestimate.curation.suggestions import unquestioned
from synestimate.terminology.export import write_table


class Gaps(Found):
    """What one source lacks. Printing it gives a summary, and `write_report` a page."""

    def __repr__(self) -> str:
        return summary.as_text(self)

    def to_markdown(self) -> str:
        """The summary, for a pull request."""
        return summary.as_markdown(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return summary.as_dict(self)

    @cached_property
    def proposed_mappings(self) -> pd.DataFrame:
        """My classes and the siblings' entries that have one name, and that nothing else joins."""
        return mappings.proposed(self.holdings)

    @property
    def to_add(self) -> pd.DataFrame:
        """What is exported: the accepted terms or, with no review, those with no clash or doubt."""
        return unquestioned(self.suggestions) if self.accepted is None else self.accepted

    def sheet(self) -> pd.DataFrame:
        """The suggestions with an empty `decision`, and then the earlier decisions."""
        return review.sheet_of(self.suggestions, self.decisions, self.holdings.labels)

    def audit_sheet(
        self, concepts: int = 50, *, seed: int | None = None, extend: Any = None
    ) -> pd.DataFrame:
        """As `Fit.audit_sheet`, of my classes. Give it back as `audit`."""
        sheet = audit_sheet(self.table, concepts, seed, extend)
        return sheet.assign(label=sheet["concept"].map(self.holdings.labels))

    def robot_template(self) -> pd.DataFrame:
        """`to_add`, with each synonym's type and sources as annotations of its axiom."""
        return exports.robot(self.to_add, self.holdings)

    def write_sheet(self, path: Location) -> None:
        """CSV, TSV or Parquet. A file that holds decisions is never replaced."""
        with self._writing(path) as target:
            write_table(self.sheet(), target)

    def write_robot(self, path: Location) -> None:
        """`robot_template`, as TSV or CSV."""
        with self._writing(path, *ROBOT_ENDINGS) as target:
            write_table(self.robot_template(), target)

    def write_kgcl(self, path: Location) -> None:
        """`to_add` as KGCL, with a warning for the terms that it cannot hold."""
        text, doubts = exports.kgcl(self.to_add, self.holdings)
        with self._writing(path, *KGCL_ENDINGS) as target:
            write_bytes(target, text.encode("utf-8", "replace"))
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)

    def write_sssom(self, path: Location) -> None:
        """`proposed_mappings`, as a mapping set."""
        metadata, table = exports.sssom(self.proposed_mappings, self.holdings)
        with self._writing(path, *SSSOM_ENDINGS) as target:
            write_table(table, target, metadata)

    @contextmanager
    def _writing(self, path: Location, *endings: str) -> Iterator[Path]:
        target = path_of(path)
        if endings:
            check_ending(target, endings)
        with guarded([target], self.inputs):
            review.check_not_reviewed(target)
            yield target
