"""Merging the smallest sources, as the two-stage model sums over every set of them."""

from dataclasses import replace

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, some
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import why_no_estimate
from synestimate.annotations.reshape import with_smallest_merged
from synestimate.model.coverage_table import MAX_ENTRIES, MAX_SOURCES, entry_count
from synestimate.model.table import Table


def with_few_sources(data: Annotations) -> Annotations:
    """The table with as few sources merged as the limits allow."""
    fewer = merged_to(data, MAX_SOURCES)
    while len(fewer.sources) > 2 and _entries(Table.of(fewer)) > MAX_ENTRIES:
        fewer = merged_to(data, len(fewer.sources) - 1)
    return fewer


def merged_to(data: Annotations, sources: int) -> Annotations:
    """The table with at most so many sources, and a warning if that took a merger."""
    if len(data.sources) <= sources:
        return data
    fewer, merged = with_smallest_merged(data, sources)
    said = Notice(
        "smallest_sources_merged",
        f"The two-stage model sums over every set of sources, so the {len(merged)} smallest were "
        f"merged into one: {some(merged, 10)}.",
    )
    if obstacle := why_no_estimate(fewer):
        raise InputError(f"{said} {obstacle}")
    return replace(fewer, warnings=(*data.warnings, said))


def _entries(table: Table) -> float:
    assert table.multisets is not None
    return entry_count(table.design, table.multisets)
