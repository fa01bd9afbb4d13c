"""`gaps`: from a curator's files to the scorecard and the suggestions."""

from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.notices import counted, some
from synestimate._base.options import part, spelt_out, with_defaults
from synestimate._base.paths import Location, paths_in
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import saved_files
from synestimate.annotations.options import InputOptions
from synestimate.answer.sheet import read_audit
from synestimate.curation import mappings, releases, selection, suggestions
from synestimate.curation.candidates import candidates
from synestimate.curation.copies import independent_listings, is_copy
from synestimate.curation.estimating import note_doubts, table_of
from synestimate.curation.holdings import Holdings, as_written, has_pair
from synestimate.curation.inputs import open_all, with_release
from synestimate.curation.names import MyNames
from synestimate.curation.options import CuratingOptions
from synestimate.curation.result import Gaps
from synestimate.curation.review import decided, read_marked
from synestimate.curation.scorecard import (
    ALL,
    Branches,
    branches_of,
    counts_by_class,
    scorecard,
    summed,
    tally,
)
from synestimate.curation.suspects import suspects
from synestimate.terminology.log import Log

_AS_IT_STOOD: CuratingOptions = {"reviewed": (), "audit": None, "harvest": ()}


@spelt_out
def gaps(data: Any, mine: Location | None = None, **options: Unpack[CuratingOptions]) -> Gaps:
    """What one source lacks of its siblings' terms and of all terms, and what to add first.

    Args:
        data: anything with concepts that `fit` takes, or a fit.
        mine: the name of my source, the prefix of its identifiers, or the path of its file. By
            default it is the first file, if that has one source.
    """
    chosen, log = with_defaults(CuratingOptions, options), Log()
    arguments.between("level", chosen["level"], 0, 1)
    if not 0 <= chosen["min_score"] <= 1:
        raise InputError(f"--min-score must be from 0 to 1, but is {chosen['min_score']}.")
    inputs = open_all(_table_in(data), mine, part(InputOptions, options), log)
    holdings = Holdings.of(inputs, chosen["my_prefixes"], log, chosen["terms"] == "all")
    mappings.check_aligned(holdings, log)
    earlier = _earlier(holdings, chosen, log) if _is_given(chosen["against"]) else None
    result = _analyse(holdings, chosen, branches_of(holdings, chosen["branches"]), log)
    given = (
        data,
        *(options.get(k) for k in ("mappings", "harvest", "reviewed", "against", "audit")),
    )
    result = replace(result, inputs=paths_in(*given))
    if earlier is None:
        return result
    release = releases.compare(holdings, *earlier)
    if len(lost := release.changes[release.changes["change"] == "lost"]):
        named = some((lost["term"].map(repr) + " of " + lost["concept"]).tolist(), 3)
        log.note("terms_lost", f"Lost {counted(len(lost), 'term')} since that release: {named}.")
    changed = summed(release.counts(holdings.classes.index), result.branches)
    rows = result.suggestions
    dropped = has_pair(as_written(rows), as_written(lost))
    rows = rows.assign(
        reason=rows["reason"].mask(dropped, rows["reason"] + " The earlier release had it.")
    )
    card = result.scorecard.join(changed)
    return replace(result, scorecard=card, suggestions=rows, release=release)


def _table_in(data: Any) -> Any:
    if saved_files(data):
        from synestimate.api import fit_or_data  # A fit's modules take long to import.

        data = fit_or_data(data)
    table = data if isinstance(data, pd.DataFrame) else getattr(data, "whole", data)
    if isinstance(table, Annotations) and any(n.code == "alignment_counts" for n in table.notes):
        raise InputError(
            "This was made by joining several files, and does not keep their own identifiers. "
            "Give the files themselves."
        )
    return table


def _is_given(files: Any) -> bool:
    return not isinstance(files, list | tuple) or bool(files)


def _earlier(
    holdings: Holdings, options: CuratingOptions, log: Log
) -> tuple[Holdings, pd.DataFrame, pd.Series]:
    inputs = with_release(holdings.inputs, holdings.mine, options["against"], reading := Log())
    log.warnings += reading.warnings
    old = Holdings.of(inputs, options["my_prefixes"], Log(), holdings.shows_licensed)
    result = _analyse(old, options | _AS_IT_STOOD, {}, Log())
    return old, result.suggestions, result.scorecard.loc[ALL]


def _analyse(holdings: Holdings, options: CuratingOptions, branches: Branches, log: Log) -> Gaps:
    marked = read_marked(options["reviewed"], holdings, log)
    decisions = decided(marked)
    harvested = suggestions.read_harvest(options["harvest"], holdings, log)
    copies = is_copy(holdings)
    table = table_of(independent_listings(holdings, copies, log), holdings)
    audit = None if options["audit"] is None else read_audit(options["audit"], table)
    if audit:
        log.warnings += audit.warnings
    else:
        note_doubts(table, holdings, log)

    counts, names = counts_by_class(holdings, copies), MyNames(holdings)
    share = (counts["shared"].sum() + 1) / (counts["sibling_terms"].sum() + 2)
    lacking = suggestions.with_harvest(
        candidates(holdings, names, decisions), harvested, names, share
    )
    lacking = lacking.assign(variant=names.variant(lacking))
    doubtful = suspects(holdings, lacking, log)
    accepted = selection.accepted(decisions, holdings, names, log)
    lacking = selection.with_doubts(lacking, doubtful, holdings)
    rows = selection.still_open(lacking, decisions, holdings, names, options, log)
    rows = suggestions.ranked(rows, pd.concat([rows, accepted]), holdings.labels)
    if clashes := int((rows["clash"] != "").sum()):
        amount = counted(clashes, "suggestion names", "suggestions name")
        log.note("clashes", f"{amount} another class too. Such are exported only once accepted.")
    counts = counts.join(tally(counts.index, {"suggestions": rows}))
    return Gaps(
        mine=holdings.mine,
        siblings=holdings.siblings,
        scorecard=scorecard(counts, branches, table, audit, options["level"]),
        suggestions=rows,
        suspect_mappings=doubtful,
        accepted=accepted.drop(columns=["key", "decision", "spelling", "order"])
        if _is_given(options["reviewed"])
        else None,
        decisions=marked,
        branches=branches,
        table=table,
        level=options["level"],
        audited=audit.looked_at if audit else 0,
        notes=log.notes,
        warnings=log.warnings,
        holdings=holdings,
    )
