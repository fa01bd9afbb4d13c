"""Opening a curator's files, and telling which source is theirs."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_ROWS, check_limit
from synestimate._base.notices import some
from synestimate._base.options import part
from synestimate._base.paths import identity, path_of
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import saved_files, tabulate
from synestimate.annotations.options import InputOptions
from synestimate.terminology.entries import Terminology
from synestimate.terminology.formats.wide import has_terms, is_wide
from synestimate.terminology.identifiers import prefix_of, standard_prefix
from synestimate.terminology.links import CROSS_SPECIES, EXACT, XREF
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions, reading_options
from synestimate.terminology.reading import as_terminology, is_tabular, open_inputs
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.strings import fold_term, where
from synestimate.terminology.tables import Table


@dataclass(frozen=True, eq=False)
class Inputs:
    """The files as read. Without `has_text`, their terms are only numbers for the pairs."""

    files: tuple[Terminology, ...]
    options: ReadingOptions
    mine: str | None
    has_text: bool = True


def open_all(data: Any, mine: Any, given: InputOptions, log: Log) -> Inputs:
    options = reading_options(part(ReadingOptions, given))
    is_per_row = any(given.get(key) is not None for key in ("concepts", "counts", "source_names"))
    if is_tabular(data) and not is_per_row and not saved_files(data):
        opened = open_inputs(data, options, reading := Log())
        if not any(isinstance(e, Table) and is_wide(e) and not has_terms(e) for e in opened):
            log.absorb(reading)
            files = tuple(as_terminology(each, options, log) for each in opened)
            # A sibling is often of another species, and known to me only by cross-references.
            options["predicates"] = options["predicates"] or (*EXACT, CROSS_SPECIES, XREF)
            return Inputs(files, options, _named(mine, data, files))
    table = tabulate(data, given, keep_rows=True, to_look=True)
    log.notes += table.notes
    file, has_text = _as_terminology(table)
    return Inputs((file,), reading_options({"clean": "none"}), _named(mine, (), [file]), has_text)


def _named(mine: Any, data: Any, files: Any) -> str | None:
    """By default, and for the path of one of the files, it is that file's only source."""
    items = list(data) if isinstance(data, list | tuple) else [data]
    place = 0 if mine is None else None
    if mine is not None and not isinstance(mine, str | os.PathLike):
        raise InputError(f"`mine` is the name of a source, but got {type(mine).__name__}.")
    if mine is not None and os.path.isfile(mine) and len(items) == len(files):
        paths = [isinstance(e, str | os.PathLike) and identity(path_of(e)) for e in items]
        place = paths.index(own) if (own := identity(path_of(mine))) in paths else None
    sources = [] if place is None else files[place].terms["source"].unique().tolist()
    return sources[0] if len(sources) == 1 else mine and os.fspath(mine)


def choose_mine(terms: pd.DataFrame, name: str | None) -> str:
    """A source goes by its name in any case, or by the prefix of its identifiers."""
    sources = sorted(terms["source"].unique().tolist())
    listed = f"The sources are {some(sources, 30)}."
    if name is None:
        raise InputError(f"Say which source is yours, as in --mine {sources[0]}. {listed}")
    found = [each for each in sources if fold_term(each) == fold_term(name)] or [
        source
        for source, ids in terms.groupby("source")["source_id"]
        if usual_prefix(ids) == standard_prefix(name)
    ]
    if len(found) != 1:
        raise InputError(f"There is no source named {name!r}. {listed}")
    return found[0]


def usual_prefix(identifiers: pd.Series) -> str:
    counts = pd.Series(map(prefix_of, identifiers.unique().tolist())).value_counts()
    return min(counts.index[counts == counts.max()])


def with_release(inputs: Inputs, mine: str, release: Any, log: Log) -> Inputs:
    """The same siblings, and an earlier release in the place of mine."""
    choice, options = SourceChoice(mine, merge=inputs.options["merge"]), inputs.options
    if not inputs.has_text or options["split_sources"]:
        raise InputError("--against needs my terms in a file or a table, without --split-sources.")
    if not is_tabular(release):
        raise InputError(f"`against` takes a file or a table, but got {type(release).__name__}.")
    if isinstance(release, pd.DataFrame) and "source" not in release:
        release = release.assign(source=mine)
    files = []
    for opened in open_inputs(release, options, log):
        file = as_terminology(opened, options, log)
        terms = file.terms
        if terms["source"].nunique() > 1:
            terms = terms[~where(terms["source"], choice.rules_out)]
        if terms.empty:
            raise InputError(f"{file.origin} has no terms of {mine}.")
        files.append(replace(file, terms=terms.assign(source=mine)))
    for file in inputs.files:
        if (others := where(file.terms["source"], choice.rules_out)).any():
            files.append(replace(file, terms=file.terms[others]))
    merge = {name: each for name, each in options["merge"].items() if name != mine}
    return Inputs(tuple(files), options | {"merge": merge}, mine)


def _as_terminology(data: Annotations) -> tuple[Terminology, bool]:
    if data.concepts is None:
        raise InputError(
            "This table has no concepts, so no source lacks synonyms. For the share of the items "
            "that each list has, use `synestimate fit`."
        )
    check_limit(int(data.source_sizes.sum()), MAX_ROWS, "rows")
    concept, pattern, count = data.pair_rows()
    rows = np.repeat(np.arange(len(count)), count)
    has_text = data.terms is not None and bool((data.terms != "").all())
    text = data.terms.to_numpy()[rows] if data.terms is not None and has_text else None
    pair, source = np.nonzero(data.patterns[pattern[rows]])
    terms = pd.DataFrame(
        {
            "concept": data.concepts.ids[concept[rows][pair]],
            "term": pair if text is None else text[pair],
            "source": np.array(data.sources, object)[source],
        }
    ).astype("str")
    licensed = terms["source"].isin(data.licensed)
    return Terminology("The table", terms.assign(licensed=licensed)), has_text
