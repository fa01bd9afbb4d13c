"""Capture histories, such as 01101, as a 0/1 column for each occasion."""

from dataclasses import replace
from math import comb, prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_PATTERN_CELLS, MAX_SOURCES, check_limit
from synestimate._base.notices import counted, some
from synestimate.terminology.formats.plain import roles
from synestimate.terminology.header import HISTORY_COLUMNS, column_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.table_options import doubts
from synestimate.terminology.tables import COUNT_COLUMNS, Table
from synestimate.terminology.values import as_counts, looks_like_flags

_FLOAT_DIGITS = 15
# The share of recaptures that losses on capture may cost. The total is too high by about as much.
_MOST_LOST = 0.1
_TALLY_NAMES, _UNLIKELY = ("n", "num", "number", "animals", "total"), 0.05


def as_histories(data: Any) -> pd.DataFrame | None:
    """A list, array or Series of histories as a table; None for anything else."""
    is_flat = isinstance(data, np.ndarray | pd.Series) and data.ndim == 1
    first = next(iter(data), None) if is_flat or isinstance(data, list | tuple) else None
    if not isinstance(first, str) or len(first) < 2 or first.strip("01"):
        return None
    return pd.DataFrame({"ch": data})


def with_occasions(table: Table, options: ReadingOptions, log: Log) -> Table:
    """A table that has histories gets the lists occasion1, occasion2 and so on, and no others."""
    name = table.find(*HISTORY_COLUMNS)
    if name is None or not ("history" in options["columns"] or _holds_histories(table, name)):
        return table
    flags, rest = _flags(table, name, log), table.cells.drop(columns=name)
    occasions = [f"occasion{number + 1}" for number in range(flags.shape[1])]
    # Histories are often pasted together from such columns.
    for place, own in enumerate(map(table.find, occasions)):
        if own and (table.text(column_key(own)) != flags[:, place].astype(str)).any():
            raise InputError(
                f"{table.origin}: {own!r} would name an occasion of {name!r}, but a column has "
                "that name and other values. Rename it."
            )
        rest = rest.drop(columns=own or [])
    if count := table.find(*COUNT_COLUMNS):
        rest[count] = _with_losses(table, count, flags, options, log)
    elif doubts(options, "tallies"):
        _refuse_tallies(table, rest, flags)
    others = [each for each in rest if each != count]
    log.note(
        "histories_read",
        f"{table.origin}: read {name!r} as histories over {counted(len(occasions), 'occasion')}."
        + f" These columns are not lists: {some(others, 10)}." * bool(others),
    )
    cells = pd.concat([pd.DataFrame(flags, rest.index, occasions), rest], axis=1)
    return replace(table, cells=cells, lists=tuple(occasions))


def _holds_histories(table: Table, name: str) -> bool:
    """A list may be called CH too, and so may a terminology's column or a covariate."""
    text = table.text(column_key(name))
    if text.isin(["0", "1"]).mean() > 0.5 and (text == "0").any():
        return False
    if text.str.fullmatch("[01]+").mean() > 0.5:
        return bool(text.str.len().max() > 1)
    others = [each for each in table.cells if each not in (name, table.find(*COUNT_COLUMNS))]
    has_lists = sum(looks_like_flags(table.cells[each]) for each in others) > 1
    named = {"term", "synonyms", "source"}.intersection(roles(table))
    return not (has_lists or named or looks_like_flags(table.cells[name]))


def _refuse_tallies(table: Table, rest: pd.DataFrame, flags: NDArray[np.int8]) -> None:
    """Without a column of frequencies each row is one animal, and some would share a history."""
    numbers = [name for name in rest if _could_count(rest[name])]
    named = [name for name in numbers if column_key(name) in _TALLY_NAMES]
    if named or (numbers and _chance_of_no_repeat(flags) < _UNLIKELY):
        name = (named or numbers)[0]
        raise InputError(
            f"{table.origin}: {name!r} seems to count the animals of each history. If so, give "
            f"--column count={name}, with one column for all groups. If each row is one animal, "
            "give --as-is tallies."
        )


def _could_count(column: pd.Series) -> bool:
    values = pd.to_numeric(column, errors="coerce")
    return bool(((values >= 0) & (values % 1 == 0)).all() and values.max() > 1)


def _chance_of_no_repeat(flags: NDArray[np.int8]) -> float:
    """At most, given how often each animal was caught; or 1 if some history does repeat."""
    if len(set(map(bytes, flags))) < len(flags):
        return 1.0
    kinds = [
        (comb(flags.shape[1], k), n) for k, n in enumerate(np.bincount(flags.sum(axis=1))) if n
    ]
    return prod(1 - earlier / ways for ways, rows in kinds for earlier in range(rows))


def _flags(table: Table, name: str, log: Log) -> NDArray[np.int8]:
    text = table.required(column_key(name))
    if (wrong := ~text.str.fullmatch("[01]+").to_numpy(bool)).any():
        place = int(wrong.argmax())
        raise table.fault(name, place, _why_not_history(text.iloc[place]))
    lengths = text.str.len().to_numpy()
    if table.cells[name].dtype.kind == "f" and lengths.max() > _FLOAT_DIGITS:
        problem = "as a floating-point number this history has lost digits. Keep it as text."
        raise table.fault(name, int(lengths.argmax()), problem)
    check_limit(width := int(lengths.max()), MAX_SOURCES, "occasions")
    check_limit(width * len(text), MAX_PATTERN_CELLS, "histories times occasions")
    if lengths.min() < width:
        # Only histories that were stored as numbers are short for a known reason.
        if text.str.match("0.").any():
            usual = int(np.bincount(lengths).argmax())
            place = int((lengths != usual).argmax())
            problem = f"{text.iloc[place]!r} has {lengths[place]} occasions, and most have {usual}."
            raise table.fault(name, place, problem)
        log.note(
            "leading_zeros_restored",
            f"{table.origin}: no history starts with 0, as happens when they are stored as "
            f"numbers, so the shorter ones were filled up with leading zeros to {width} occasions.",
        )
    digits = np.frombuffer("".join(text.str.zfill(width)).encode(), np.int8)
    return (digits - ord("0")).reshape(-1, width)


def _why_not_history(cell: str) -> str:
    if "e+" in cell.lower():
        return f"{cell!r} is a history that was rounded as a number. Save the column as text."
    if not cell.strip("01."):
        return (
            f"{cell[:60]!r} has a dot, for an occasion on which nobody looked. Every item must "
            "have had every occasion: cut that one from all histories, or fit such rows apart."
        )
    return (
        f"expected a history of 0 and 1, found {cell[:60]!r}. States, repeated captures and dead "
        "recoveries are not read: write 1 for any capture."
    )


def _with_losses(
    table: Table, name: str, flags: NDArray[np.int8], options: ReadingOptions, log: Log
) -> Any:
    """The frequencies without their sign, which marks animals that were not released again."""
    text = table.text(column_key(name))
    lost = text.str.match(r"-\d").to_numpy(bool)
    if not lost.any():
        return table.cells[name].array
    unsigned = text.mask(lost, text.str[1:])
    counts = as_counts(unsigned, lambda place, problem: table.fault(name, place, problem))
    share = _share_of_recaptures_lost(flags, counts, lost)
    said = (
        f"{table.origin}: negative frequencies mark {counted(int(counts[lost].sum()), 'animal')} "
        "as lost on capture. They count as seen"
    )
    if not share:
        log.note("losses_on_capture", f"{said}.")
        return unsigned.array
    said += (
        f", and as missed on later occasions, which costs about {max(share, 0.001):.1%} of the "
        "recaptures and makes the total too high."
    )
    remedy = "For an exact result, leave out those rows and add their number to the total"
    if share > _MOST_LOST and doubts(options, "losses"):
        raise InputError(f"{said} {remedy}; or give --as-is losses.")
    log.warn("losses_on_capture", f"{said} {remedy}.")
    return unsigned.array


def _share_of_recaptures_lost(flags: NDArray, counts: NDArray, lost: NDArray[np.bool_]) -> float:
    """Had the lost animals been caught again as often as the others."""
    marked = flags.cumsum(axis=1) > flags
    gone = lost[:, None] & marked & (flags[:, ::-1].cumsum(axis=1)[:, ::-1] == 0)
    recaptures = counts @ (marked & (flags == 1))
    missing = float(counts @ gone @ (recaptures / np.maximum(counts @ (marked & ~gone), 1)))
    return missing / (missing + recaptures.sum()) if missing else 0.0
