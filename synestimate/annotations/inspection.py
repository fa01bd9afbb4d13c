"""A look at the input before any model is fitted."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from synestimate._base.notices import Notice, for_json, lines_of
from synestimate._base.options import spelt_out
from synestimate.annotations.forms import tabulate, why_no_estimate
from synestimate.annotations.options import InputOptions
from synestimate.annotations.overlap import shared_counts
from synestimate.terminology.accounts import accounts_table
from synestimate.terminology.log import Log

_WIDEST_OVERLAP_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """What the sources list, and how they overlap.

    Attributes:
        concepts: the seen concepts; None for an ordinary capture table.
        pairs: the seen pairs, or items.
        single_source_share: the share of pairs that only one source lists.
        sources: per source, rows `read`, `merged`, `dropped` and `kept` (its pairs), its
            `concepts`, the pairs `only_here`, and the `closest` source with the share `shared`.
        overlap: the pairs that each two sources both list; the diagonal holds their sizes.
        notes: what was done to the input.
        warnings: what puts an estimate in doubt, or rules one out.
        alignment: per source, its `entries`, and how many joined by each route, stand alone or
            were dropped for each reason; None if nothing was aligned.
    """

    concepts: int | None
    pairs: int
    single_source_share: float
    sources: pd.DataFrame
    overlap: pd.DataFrame
    notes: tuple[Notice, ...]
    warnings: tuple[Notice, ...]
    alignment: pd.DataFrame | None = None

    def __repr__(self) -> str:
        seen = "items" if self.concepts is None else f"pairs of {self.concepts:,} concepts"
        overlap = f"Listed by both:\n{counts_text(self.overlap)}"
        if len(self.overlap) > _WIDEST_OVERLAP_SHOWN:
            overlap = "The overlap table is too wide to show; see `.overlap`, or use --json."
        parts = [
            f"{self.pairs:,} {seen}; {self.single_source_share:.1%} are in one source only.",
            counts_text(self.sources.assign(shared=self.sources["shared"].map("{:.0%}".format))),
            overlap,
            "\n".join(lines_of(self.notes, self.warnings)),
        ]
        return "\n\n".join(filter(None, parts))

    def to_dict(self) -> dict[str, Any]:
        tables = {name: getattr(self, name).to_dict("index") for name in ("sources", "overlap")}
        tables["alignment"] = None if self.alignment is None else self.alignment.to_dict("index")
        return vars(self) | tables | for_json(self.warnings, self.notes)


@spelt_out
def inspect(data: Any, **options: Unpack[InputOptions]) -> Inspection:
    """Count what each source lists and shares. Takes the same input and keywords as `annotate`."""
    annotations = tabulate(data, options, to_look=True, log=(log := Log()))
    patterns, counts = annotations.patterns, annotations.pattern_counts
    names = pd.Index(annotations.sources, name="source")
    shared = shared_counts(patterns, counts)
    others = shared - np.diag(shared.diagonal())
    single = patterns.sum(axis=1) == 1
    columns = {
        "only_here": counts[single] @ patterns[single],
        "closest": np.where(others.any(axis=1), names[others.argmax(axis=1)], ""),
        "shared": others.max(axis=1) / shared.diagonal(),
    }
    if annotations.concepts is not None:
        columns = {"concepts": annotations.concepts.count_by_source(patterns)} | columns
    table = pd.DataFrame(columns, names)
    everyone = annotations.reading.index
    table = pd.concat(
        [table[c].reindex(everyone, fill_value="" if c == "closest" else 0) for c in table], axis=1
    )
    obstacle = why_no_estimate(annotations)
    return Inspection(
        concepts=None if annotations.concepts is None else len(annotations.concepts.ids),
        pairs=annotations.pair_count,
        single_source_share=float(counts[single].sum() / counts.sum()),
        sources=annotations.reading.join(table),
        overlap=pd.DataFrame(shared, names, list(names)),
        notes=annotations.notes,
        warnings=(*annotations.warnings, *([obstacle] if obstacle else [])),
        alignment=accounts_table(log.accounts),
    )


def counts_text(table: pd.DataFrame) -> str:
    """A table of counts by source, for a terminal."""
    cells = table.map(lambda cell: cell if isinstance(cell, str) else f"{cell:,}")
    return cells.rename_axis(index=None, columns=table.index.name).to_string()
