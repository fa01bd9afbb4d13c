"""Telling the forms of input apart, and refusing those that allow no estimate."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, some
from synestimate._base.options import Names, changed, check_names, part, spelt_out
from synestimate.annotations.arrays import array_listings, one_per_row
from synestimate.annotations.compress import Listings, compress
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.covariate_columns import with_lists_named
from synestimate.annotations.covariate_values import with_typed_covariates
from synestimate.annotations.formula import Formula, parse
from synestimate.annotations.identifiers import refuse_index_of_concepts, type_in_table
from synestimate.annotations.items import by_item
from synestimate.annotations.options import InputOptions
from synestimate.annotations.strata_column import StrataColumn
from synestimate.annotations.suspicions import Form, suspicion
from synestimate.annotations.terms import term_listings
from synestimate.annotations.wide import wide_listings
from synestimate.terminology.filters import note_languages
from synestimate.terminology.formats.wide import has_terms, is_wide
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions, reading_options
from synestimate.terminology.reading import (
    Input,
    as_terminology,
    collect_terms,
    is_tabular,
    open_inputs,
)
from synestimate.terminology.tables import COUNT_COLUMNS, Table

_OF_ARRAYS = (
    *("clean", "skip_rules", "encoding", "format", "columns", "sources", "exclude", "merge"),
    *("transpose", "reverse", "as_is"),
)
_WITHOUT_TERMS = (
    *(*_OF_ARRAYS, "sheet", "header_row", "skip_rows", "missing"),
    *("mark_groups", "mark_covariates"),
)
_LOSSES = ("_dropped", "_left_out", "_merged", "filtered", "suppressed")
_MISREADINGS = ("columns_unused", "not_split")
NEED_ITEMS = (
    "Covariates are for a capture table, with a 0/1 column for each list and no concepts. For "
    "concepts that differ by group, use strata."
)
_NETCDF_START = b"\x89HDF\r\n\x1a\n"


@spelt_out
def annotate(
    data: Any, *, keep_rows: bool | Names = True, **options: Unpack[InputOptions]
) -> Annotations:
    """Read, validate and compress the input of an estimate.

    Args:
        data: one or more paths or tables; a 0/1 array of pairs × sources; a list of such arrays,
            one per concept; or `Annotations`, which are returned as they are.
        keep_rows: whether to give `rows`, with each pair's term. For a 0/1 table without terms
            this may name columns, which are then kept as covariates and not read as sources.

    Raises:
        InputError: if the input is malformed, past a size limit, or allows no estimate.
    """
    return _estimable(tabulate(data, options, keep_rows))


def annotate_for(data: Any, covariates: str | None, options: InputOptions) -> Annotations:
    """As `annotate`. Given a formula, its columns are kept and no others are taken for lists."""
    formula = None if covariates is None else parse(covariates)
    if formula is None or isinstance(data, Annotations):
        return annotate(data, **options)
    listings = read_listings(data, options, log := Log(), None, formula.columns, formula)
    if listings.ids is not None:
        raise InputError(NEED_ITEMS)
    return _estimable(compress_as_meant(listings, options, log))


def _estimable(annotations: Annotations) -> Annotations:
    if obstacle := why_no_estimate(annotations):
        raise InputError(" ".join([obstacle, *_clues(annotations)]))
    return annotations


def tabulate(
    data: Any,
    given: InputOptions,
    keep_rows: bool | Names = False,
    *,
    to_look: bool = False,
    log: Log | None = None,
) -> Annotations:
    """As `annotate`, but accepting one source, or sources that never overlap.

    If it is only `to_look` at, a table that seems to mean something else gets a warning.
    """
    covariates = ([] if keep_rows is True else as_names(keep_rows)) if keep_rows else None
    if isinstance(data, Annotations):
        check_names(InputOptions, given)
        _refuse(
            changed(InputOptions, given) + ["keep_rows with names"] * bool(covariates),
            "annotations that are already compressed",
        )
        return data
    log = log or Log()
    listings = read_listings(data, given, log, covariates=covariates)
    return compress_as_meant(listings, given, log, to_look=to_look)


def compress_as_meant(
    listings: Listings, given: InputOptions, log: Log, *, to_look: bool = False
) -> Annotations:
    """Only a user's whole table is doubted, and not the parts that are made of it later."""
    annotations, options = compress(listings, log), reading_options(part(ReadingOptions, given))
    if not to_look and (unaligned := [w for w in log.warnings if w.code == "mostly_unaligned"]):
        skipped = [note for note in log.notes if note.code == "mappings_left_out"]
        raise InputError(" ".join([*skipped, *unaligned]))
    form = listings.form
    if form.columns and options["sources"] is None and not options["exclude"]:
        empty = np.diff(listings.rows.indptr) == 0
        weights = empty if listings.weights is None else listings.weights[empty]
        form = form._replace(unlisted=int(weights.sum()))
    if (doubt := suspicion(annotations, form, options)) is None:
        return annotations
    if not to_look:
        raise InputError(doubt)
    return replace(annotations, warnings=(doubt, *annotations.warnings))


def read_listings(
    data: Any,
    given: InputOptions,
    log: Log,
    strata_column: Names | None = None,
    covariates: list[str] | None = None,
    formula: Formula | None = None,
) -> Listings:
    """The input before compression. The rows of an array keep their order."""
    check_names(InputOptions, given)
    options, source_names = reading_options(part(ReadingOptions, given)), given.get("source_names")
    concepts, counts = given.get("concepts"), given.get("counts")
    if not is_tabular(data):
        if covariates:
            raise InputError(
                f"An array has no column {covariates[0]!r}. Give a DataFrame that has the lists "
                "and the covariates."
            )
        _refuse(
            [name for name in changed(ReadingOptions, options) if name not in _OF_ARRAYS],
            "an array",
        )
        listings = array_listings(data, concepts, counts, source_names, options, log)
        listings = replace(listings, form=Form(columns=True))
    else:
        if saved := saved_files(data):
            raise InputError(
                f"{saved[0]} looks like a saved fit, and a table is needed. Give a fit by itself "
                "to assess, audit, backtest, check, fit or report, or open it with se.load."
            )
        _refuse([] if source_names is None else ["source_names"], "a table")
        if concepts is not None or counts is not None:
            per_row = {"concepts": concepts, "counts": counts}
            if options["transpose"]:
                raise InputError("`concepts` and `counts` cannot go with `transpose` for a table.")
            was_file = not isinstance(data, pd.DataFrame)
            data = _with_columns(data, per_row, options, log)
            if was_file:
                options["skip_rows"], options["columns"] = (), {}
        inputs = open_inputs(data, options, log)
        if formula:
            inputs = [with_lists_named(_of_items(each), formula, options, log) for each in inputs]
        listings = _table_listings(inputs, strata_column, covariates, formula, options, log)
        if isinstance(data, pd.DataFrame):
            if listings.ids is None and "item" not in options["columns"]:
                refuse_index_of_concepts(data)
            listings = replace(listings, id_type=type_in_table(data, options["columns"]))
    if options["clean"] == "biomedical" and listings.labels is None:
        log.warn("not_cleaned", "The input has no terms, so the cleaning rules were not applied.")
    return listings


def why_no_estimate(annotations: Annotations) -> Notice | None:
    if len(annotations.sources) < 2:
        return Notice(
            "one_source",
            f"There is only one source, {annotations.sources[0]}. What is missing is estimated "
            "from how sources overlap, so at least two are needed. If a column names them, give "
            "--column source=NAME.",
        )
    if annotations.patterns.sum(axis=1).max() < 2:
        return Notice(
            "no_overlap",
            f"The sources ({some(annotations.sources)}) never overlap: nothing is listed twice, so "
            "any total fits. If they use different identifiers, align them with --mappings.",
        )
    return None


def _clues(annotations: Annotations) -> list[Notice]:
    """What was lost on the way, which may be why too little is left."""
    notes = [n for n in annotations.notes if n.code.endswith(_LOSSES) or n.code in _MISREADINGS]
    return notes + [w for w in annotations.warnings if w.code != "source_without_overlap"]


def _refuse(options: list[str], form: str) -> None:
    if options:
        raise InputError(f"These options do not apply to {form}: {', '.join(options)}.")


def _with_columns(
    data: Any, per_row: dict[str, Any], options: ReadingOptions, log: Log
) -> pd.DataFrame:
    """Add `concepts=` and `counts=` to a 0/1 table; each is values, or the name of a column."""
    table, *others = (
        [Table(data, "The table")]
        if isinstance(data, pd.DataFrame)
        else open_inputs(data, options, log)
    )
    if others or not isinstance(table, Table):
        raise InputError("`concepts` and `counts` apply to one 0/1 array or table.")
    if table.lists:
        raise InputError("For a file of histories, name the column in `columns` instead.")
    cells = table.cells
    for keyword, values in per_row.items():
        key = keyword.removesuffix("s")
        if isinstance(values, str):
            if values not in cells:
                raise table.missing(values)
            cells = cells.rename(columns={values: key})
        elif values is not None:
            if table.find(key):
                raise InputError(
                    f"{table.origin} has a {key} column already; leave out `{keyword}`."
                )
            cells = cells.assign(**{key: one_per_row(values, len(cells), keyword)})
    return cells


def _of_items(table: Input) -> Table:
    if not isinstance(table, Table) or table.find("concept", "concept_id", "synonyms"):
        raise InputError(NEED_ITEMS)
    return table


def _set_aside(inputs: list[Input], names: list[str]) -> pd.DataFrame:
    """These columns of all the tables, which are left without them."""
    parts = []
    if taken := [
        name for name in names if column_key(name) in ("concept", "pattern", *COUNT_COLUMNS)
    ]:
        raise InputError(f"The column {taken[0]!r} cannot be kept as a covariate; rename it.")
    for place, table in enumerate(inputs):
        if not isinstance(table, Table):
            raise InputError(f"{table.origin} is no plain table, so it has no columns to keep.")
        if missing := [name for name in names if not table.find(column_key(name))]:
            raise table.missing(*missing)
        own = [table.find(column_key(name)) for name in names]
        parts.append(table.cells[own].set_axis(names, axis=1))
        inputs[place] = replace(table, cells=table.cells.drop(columns=own))
    return pd.concat(parts)


def _table_listings(
    inputs: list[Input],
    column: Names | None,
    covariates: list[str] | None,
    formula: Formula | None,
    options: ReadingOptions,
    log: Log,
) -> Listings:
    inputs[:] = by_item(inputs, [*as_names(column or ()), *(covariates or ())], options, log)
    strata = None if column is None else StrataColumn.take(inputs, column, log)
    details = _set_aside(inputs, covariates) if covariates else None
    bare = [
        each for each in inputs if isinstance(each, Table) and is_wide(each) and not has_terms(each)
    ]
    if bare:
        if len(bare) < len(inputs):
            raise InputError(
                f"{bare[0].origin} has no concept and term columns, so its rows cannot be matched "
                "with those of the other files."
            )
        unusable = [name for name in changed(ReadingOptions, options) if name not in _WITHOUT_TERMS]
        _refuse(unusable, "a table without terms")
        listings = wide_listings(bare, options, log)
        listings = replace(listings, details=details, form=Form(columns=True))
        if formula and covariates:
            listings = with_typed_covariates(listings, bare, formula, options, log)
        return strata.label_rows(listings) if strata else listings
    if formula:
        raise InputError(NEED_ITEMS)
    _refuse(["keep_rows with names"] * bool(covariates), "a table with terms")
    form = Form(
        columns=any(isinstance(each, Table) and is_wide(each) for each in inputs),
        files=len(inputs) > 1,
    )
    files = [as_terminology(each, options, log) for each in inputs]
    inputs.clear()
    if strata:
        strata.mark_terms(files)
    terms = collect_terms(files, options, log, needs_sources=True)
    note_languages(terms, options, log)
    terms = terms.filter(["concept", "term", "source", "preferred", "stratum", "licensed"])
    listings = term_listings(terms, log, options, keep_terms=covariates is not None)
    listings = replace(listings, form=form)
    return strata.label_pairs(listings, terms, log) if strata else listings


def saved_files(data: Any) -> list[Path]:
    """Those of the paths in `data` that are NetCDF files."""
    items = data if isinstance(data, list | tuple) else [data]
    paths = (Path(item).expanduser() for item in items if isinstance(item, str | PathLike))
    return list(filter(_is_netcdf, paths))


def _is_netcdf(path: Path) -> bool:
    # What is wrong with an unreadable file is for the reader of tables to say.
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(len(_NETCDF_START)) == _NETCDF_START
    except OSError:
        return False
