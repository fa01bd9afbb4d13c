"""From the user's files and tables to one table of terms."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_ROWS, check_limit
from synestimate._base.options import spelt_out
from synestimate._base.paths import Location, identity, told_apart
from synestimate.terminology.accounts import settle_accounts
from synestimate.terminology.alignment import align, is_aligned
from synestimate.terminology.attribution import note_citations, split_sources
from synestimate.terminology.cleaning.pipeline import apply_rules
from synestimate.terminology.entries import Terminology
from synestimate.terminology.filters import (
    filter_prefixes,
    filter_terms,
    note_languages,
    note_loose_scopes,
)
from synestimate.terminology.formats.detect import (
    RDF_SUFFIXES,
    detect_format,
    file_reader,
    table_reader,
    unknown_format,
)
from synestimate.terminology.formats.mark import read_mark
from synestimate.terminology.formats.plain import read_plain, rename_columns
from synestimate.terminology.formats.sssom import read_mapping_set, read_sssom
from synestimate.terminology.formats.umls import read_umls
from synestimate.terminology.formats.umls_parts import whole_files
from synestimate.terminology.formats.wide import has_terms, is_wide, lengthen
from synestimate.terminology.header import column_key
from synestimate.terminology.histories import as_histories
from synestimate.terminology.labels import without_joining_terms
from synestimate.terminology.licences import (
    has_licensed_columns,
    marked_by_identifiers,
    marked_by_source,
)
from synestimate.terminology.links import Links, ontology_as_mappings
from synestimate.terminology.log import Log
from synestimate.terminology.meaning import as_meant, as_stated
from synestimate.terminology.options import ReadingOptions, reading_options
from synestimate.terminology.sources import SourceChoice, choose_sources
from synestimate.terminology.tables import Table, as_table, read_table
from synestimate.terminology.twins import without_double_counting

Input = Terminology | Table
_COLUMNS = (
    *("concept", "term", "source", "preferred"),
    *("scope", "language", "term_type", "original", "stratum", "licensed"),
    *("source_id", "iri", "route"),
)


@spelt_out
def read_terminology(
    path: Location | Sequence[Location], **options: Unpack[ReadingOptions]
) -> pd.DataFrame:
    """Read one or more terminology files, and align them.

    Returns a row for each term, with the columns concept, term, source and preferred and, where
    known, scope, language, term_type, licensed, and the entry's own source_id, iri and route.
    What was done to the input is in `attrs["notes"]`, and what became of each source's entries in
    `attrs["alignment"]`; what needs attention is raised as a warning.
    """
    chosen, log = reading_options(options), Log()
    terms = read_terms(path, chosen, log)
    note_languages(terms, chosen, log)
    for warning in log.warnings:
        warnings.warn(warning, stacklevel=2)
    terms.attrs = {"notes": log.notes, "warnings": log.warnings, "alignment": log.accounts}
    return terms


def read_terms(data: Any, options: ReadingOptions, log: Log) -> pd.DataFrame:
    if not is_tabular(data):
        raise InputError(f"Expected one or more paths or tables, but got {type(data).__name__}.")
    files = [as_terminology(each, options, log) for each in open_inputs(data, options, log)]
    terms = collect_terms(files, options, log)
    if "preferred" not in terms:
        terms.insert(3, "preferred", False)
    return terms.reset_index(drop=True)


def is_tabular(data: Any) -> bool:
    """Whether this is one or more paths or tables, rather than arrays."""
    items = _as_list(data)
    return bool(items) and all(isinstance(item, str | PathLike | pd.DataFrame) for item in items)


def open_inputs(data: Any, options: ReadingOptions, log: Log) -> list[Input]:
    """Read each file. A plain table is left as it is, as it may have a 0/1 column per source."""
    items = _as_list(data)
    locations = [item for item in items if not isinstance(item, pd.DataFrame)]
    files = iter(whole_files(_files(locations, options)))
    if is_aligned(len(items), options):
        log.lost_entries = Counter()
    opened: list[Input] = []
    for number, item in enumerate(items, 1):
        if isinstance(item, pd.DataFrame):
            _refuse_mark_options(options, "a DataFrame")
            opened.append(
                as_table(item, log, "The table" if len(items) == 1 else f"Table {number}")
            )
        elif file := next(files):
            opened.append(_open(file, options, log))
    tables = [each for each in opened if isinstance(each, Table)]
    for name in options["columns"].values():
        if not any(table.find(column_key(name)) for table in tables):
            raise tables[0].missing(name) if tables else InputError("--column needs a plain table.")
    return [_recognised(each, options, log) if isinstance(each, Table) else each for each in opened]


def as_terminology(opened: Input, options: ReadingOptions, log: Log) -> Terminology:
    if isinstance(opened, Terminology):
        return opened
    if has_terms(opened) and is_wide(opened):
        opened = lengthen(opened, SourceChoice.of(options), log)
    return read_plain(opened, log)


def collect_terms(
    files: list[Terminology],
    options: ReadingOptions,
    log: Log,
    *,
    needs_sources: bool = False,
    keep_joining: bool = False,
    also: Sequence[str] = (),
) -> pd.DataFrame:
    """Split, align, choose, filter and clean. Empties `files`, to free their memory early.

    An estimate `needs_sources`; a dictionary would `keep_joining` terms, which no count may hold.
    `also` names further columns to keep, such as `cited`.
    """
    if needs_sources and len(files) == 1 and options["split_sources"] is None:
        note_citations(files[0], log)
    type_labels = {kind: label for file in files for kind, label in file.type_labels.items()}
    terms = _aligned(files, options, log)
    terms = terms.filter(dict.fromkeys([*_COLUMNS, *also, "joining", "names_concept"]))
    files.clear()
    terms = marked_by_source(terms, options["licensed"])
    terms = choose_sources(terms, SourceChoice.of(options), log)
    terms = filter_terms(terms, options, log, type_labels)
    note_loose_scopes(terms, options, log)
    if "joining" in terms and not keep_joining:
        terms = without_joining_terms(terms, log)
    if options["clean"] == "biomedical":
        terms = apply_rules(terms, options["skip_rules"], log)
    if log.lost_entries is not None and "route" in terms:
        if needs_sources and options["unaligned"] is None and options["align"] != "labels":
            terms = without_double_counting(terms, log)
        terms = settle_accounts(terms, log, mapped=bool(options["mappings"]))
    return terms.filter([*_COLUMNS, *also])


def _aligned(files: list[Terminology], options: ReadingOptions, log: Log) -> pd.DataFrame:
    check_limit(sum(len(file.terms) for file in files), MAX_ROWS, "rows in all the files")
    for file in files:
        _check_content(file, log)
    if options["split_sources"]:
        files = [split_sources(f, log, required=len(files) == 1) for f in files]
    files = [marked_by_identifiers(filter_prefixes(f, options["prefixes"], log)) for f in files]
    return align(files, read_mappings(options, log), options, log)


def _check_content(file: Terminology, log: Log) -> None:
    terms = file.terms
    if terms.empty:
        raise InputError(" ".join([f"{file.origin} yields no terms.", *log.notes, *log.warnings]))
    if file.by_headword:
        return
    concepts, names = terms["concept"].head(1000), terms["term"].head(1000)
    # Looking at the first neighbouring rows settles nearly every table without hashing it.
    has_synonyms = (
        ("preferred" in terms and not terms["preferred"].all())
        or np.any(
            (concepts.array[1:] == concepts.array[:-1]) & (names.array[1:] != names.array[:-1])
        )
        or not terms.drop_duplicates(["concept", "term"])["concept"].is_unique
    )
    if not has_synonyms:
        log.warn(
            "no_synonyms",
            f"NO SYNONYMS in {file.origin}: it yields names only. "
            "If it should have synonyms, check its format and its columns.",
        )


def _as_list(data: Any) -> list[Any]:
    if (histories := as_histories(data)) is not None:
        return [histories]
    return list(data) if isinstance(data, list | tuple) else [data]


def _files(locations: Sequence[Location], options: ReadingOptions) -> list[File]:
    files = [File(Path(location).expanduser(), options["encoding"]) for location in locations]
    paths = [file.path for file in files]
    uses = Counter(map(identity, paths))
    if repeated := [path for path in paths if uses[identity(path)] > 1]:
        raise InputError(f"{repeated[0].name} is given more than once.")
    # Files of one name would otherwise be taken for one source.
    names = told_apart(paths, [file.stem for file in files])
    alike = Counter(file.stem.casefold() for file in files)
    folders = [path.resolve().parent for path in paths]
    of_rdf = [f for f, file in zip(folders, files, strict=True) if file.suffix in RDF_SUFFIXES]
    numbers = {folder: number for number, folder in enumerate(dict.fromkeys(of_rdf))}
    return [
        replace(f, label=name if alike[f.stem.casefold()] > 1 else None, folder=numbers.get(at, 0))
        for f, name, at in zip(files, names, folders, strict=True)
    ]


def _open(file: File, options: ReadingOptions, log: Log) -> Input:
    format = options["format"] or detect_format(file, options["columns"].values())
    if format is None and options["header_row"] is None:
        raise unknown_format(file)
    if format == "umls":
        return read_umls(file, options, log)
    if format == "mark":
        return read_mark(file, options, log)
    _refuse_mark_options(options, file)
    reader = file_reader(file, format)
    return reader(file, log) if reader else read_table(file, log, options)


def _refuse_mark_options(options: ReadingOptions, given: object) -> None:
    if options["mark_groups"] or options["mark_covariates"]:
        raise InputError(f"--mark-groups and --mark-covariates are for MARK's files: not {given}.")


def _recognised(table: Table, options: ReadingOptions, log: Log) -> Input:
    file = table.file
    licensed, table = has_licensed_columns(table), rename_columns(table, options["columns"])
    table = as_stated(table, options, log)
    if licensed and not table.find("licensed") and not is_wide(table):
        table = replace(table, cells=table.cells.assign(licensed=True))
    reader = table_reader(table, options["format"])
    if reader is read_sssom:
        return read_sssom(table, log, options, file)
    return reader(table, log) if reader else as_meant(table, options, log)


def read_mappings(options: ReadingOptions, log: Log) -> list[Links]:
    mappings = []
    for file in _files(_as_list(options["mappings"]), options):
        # The options for reading describe the terminologies, so no refusal may offer them here.
        if detect_format(file) in ("table", None):
            opened: Input = read_table(file, log)
        else:
            opened = _open(file, reading_options({}), Log())
        if isinstance(opened, Table):
            mappings.append(read_mapping_set(opened, file, options, log))
        else:
            mappings.append(ontology_as_mappings(opened, options["predicates"], log))
    return mappings
