"""Running the rules over a table, a block of concepts at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from synestimate._base.arguments import as_names, check_choice
from synestimate._base.errors import InputError
from synestimate._base.notices import counted, some
from synestimate._base.options import Names
from synestimate.terminology.cleaning.rewrite import REWRITES, collapse, tidy
from synestimate.terminology.cleaning.suppress import BY_COLUMN, BY_TEXT
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ROLES
from synestimate.terminology.rules import RULES, SUPPRESSION_RULES
from synestimate.terminology.strings import encode, to_arrow, to_mask, to_series, where
from synestimate.terminology.tables import Table

_BLOCK_ROWS = 250_000


@dataclass
class Audit:
    """How many rows each rule touched and, if `detailed`, which and how."""

    detailed: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    steps: list[pd.DataFrame] = field(default_factory=list)

    def record(self, rule: str, rows: NDArray, before: pa.Array, after: pa.Array | None) -> None:
        self.counts[rule] += len(rows)
        if self.detailed and len(rows):
            result = pa.nulls(len(rows), before.type) if after is None else after
            step = {
                "row": rows,
                "rule": rule,
                "before": to_series(before),
                "after": to_series(result),
            }
            self.steps.append(pd.DataFrame(step))

    def table(self, terms: pd.DataFrame) -> pd.DataFrame:
        """A row for each thing that a rule did to one of `terms`, in order."""
        empty = pd.DataFrame(
            {"row": np.empty(0, int)}
            | dict.fromkeys(("rule", "before", "after"), pd.array([], "str"))
        )
        steps = pd.concat([empty, *self.steps]).sort_values("row", kind="stable", ignore_index=True)
        touched = terms.iloc[steps.pop("row")].reset_index(drop=True)
        audit = touched[[name for name in ("concept", "source") if name in touched]].assign(
            original=touched.get("original", touched["term"]).fillna(touched["term"]),
            rule=steps["rule"],
            action=np.where(steps["rule"].isin(SUPPRESSION_RULES), "removed", "rewritten"),
        )
        return audit.assign(before=steps["before"], after=steps["after"])


def apply_rules(
    terms: pd.DataFrame, skip: Names, log: Log, audit: Audit | None = None
) -> pd.DataFrame:
    """The rows that no rule removes, with `term` rewritten and its old spelling in `original`."""
    audit = audit or Audit()
    rules = [rule for rule in RULES if rule not in as_names(skip)]
    concept_of, concepts = encode(to_arrow(terms["concept"]))
    rows, texts = [np.empty(0, np.intp)], []
    for block in _blocks(concept_of):
        survivors, text = _clean_block(terms, block, concept_of, rules, audit)
        rows.append(survivors)
        texts.append(text)
    kept = np.concatenate(rows)
    cleaned = pa.chunked_array(texts, pa.large_string())
    if np.any(kept[1:] < kept[:-1]):
        cleaned = cleaned.take(np.argsort(kept))
    removed = np.ones(len(terms), bool)
    removed[kept] = False

    terms = log.drop(terms, removed, "suppressed", "under the suppression rules")
    emptied = np.bincount(concept_of[kept], minlength=len(concepts)) == 0
    if lost := concepts.filter(emptied).to_pylist():
        log.note(
            "concepts_suppressed",
            f"Cleaning removed every term of {counted(len(lost), 'concept')}: {some(lost)}. "
            "To keep them, name the rule in --skip-rules.",
        )
    if touched := [f"{rule} {audit.counts[rule]:,}" for rule in rules if audit.counts[rule]]:
        log.note("cleaning_counts", f"Times that each cleaning rule applied: {', '.join(touched)}.")
    original = terms["original"].fillna(terms["term"]) if "original" in terms else terms["term"]
    return terms.assign(term=to_series(cleaned, terms.index), original=original)


def _blocks(concept_of: NDArray) -> Iterator[NDArray[np.intp]]:
    """Row numbers in blocks that each hold whole concepts, to bound the memory in use."""
    block_of = (np.bincount(concept_of).cumsum() // _BLOCK_ROWS)[concept_of]
    order = np.argsort(block_of, kind="stable")
    yield from filter(len, np.split(order, np.bincount(block_of).cumsum()[:-1]))


def _clean_block(
    terms: pd.DataFrame, rows: NDArray[np.intp], concept_of: NDArray, rules: list[str], audit: Audit
) -> tuple[NDArray[np.intp], pa.Array]:
    # Arrow joins all of a column's chunks to take from it, so narrow it first.
    block = terms.iloc[rows[0] : rows[-1] + 1].iloc[rows - rows[0]]
    text = to_arrow(block["term"])
    keep = np.ones(len(rows), bool)
    for rule, (column, test) in BY_COLUMN.items():
        if rule in rules and column in block:
            hit = where(block[column], test) & keep
            audit.record(rule, rows[hit], text.filter(hit), None)
            keep &= ~hit
    places, text = _settle(np.flatnonzero(keep), tidy(text.filter(keep)), rows, rules, audit)
    if "collapse" in rules and len(places):
        preferred = np.zeros(len(rows), bool)
        if "preferred" in block:
            preferred = block["preferred"].isin([True, "1", "True", "true"]).to_numpy()
        collapsed = collapse(concept_of[rows[places]], text, preferred[places])
        changed = to_mask(pc.not_equal(collapsed, text))
        audit.record(
            "collapse", rows[places][changed], text.filter(changed), collapsed.filter(changed)
        )
        text = collapsed
    return rows[places], text


def _settle(
    places: NDArray[np.intp], text: pa.Array, rows: NDArray[np.intp], rules: list[str], audit: Audit
) -> tuple[NDArray[np.intp], pa.Array]:
    """Suppress and rewrite until nothing changes, so that cleaning twice equals cleaning once."""
    settled_places, settled_text = [], []
    while len(places):
        for rule, test in BY_TEXT.items():
            if rule in rules and (hit := to_mask(test(text))).any():
                audit.record(rule, rows[places[hit]], text.filter(hit), None)
                places, text = places[~hit], text.filter(~hit)
        moving = np.zeros(len(places), bool)
        for rule in REWRITES:
            if rule in rules:
                text, changed = _exhaust(rule, text, rows[places], audit)
                moving |= changed
        settled_places.append(places[~moving])
        settled_text.append(text.filter(~moving))
        places, text = places[moving], text.filter(moving)
    places = np.concatenate([places, *settled_places])
    order = np.argsort(places)
    return places[order], pa.concat_arrays([text, *settled_text]).take(order)


def _exhaust(
    rule: str, text: pa.Array, rows: NDArray[np.intp], audit: Audit
) -> tuple[pa.Array, NDArray[np.bool_]]:
    """Apply a rule until it has no more to do, as a later one may erase its clues."""
    new, changed = _step(rule, text)
    latest, active = new, np.ones(len(new), bool)
    while len(latest):
        latest, again = _step(rule, latest)
        active[np.flatnonzero(active)] = again
        new = pc.replace_with_mask(new, pa.array(active), latest)
    audit.record(rule, rows[changed], text.filter(changed), new)
    return pc.replace_with_mask(text, pa.array(changed), new), changed


def _step(rule: str, text: pa.Array) -> tuple[pa.Array, NDArray[np.bool_]]:
    """The new forms of the terms that a rule changes, and which those are. None is emptied."""
    new = REWRITES[rule](text)
    changed = to_mask(pc.not_equal(new, text))
    new = tidy(new.filter(changed))
    real = to_mask(pc.and_(pc.not_equal(new, text.filter(changed)), pc.not_equal(new, "")))
    changed[np.flatnonzero(changed)] = real
    return new.filter(real), changed


def clean_terms(table: pd.DataFrame, *, skip_rules: Names = ()) -> pd.DataFrame:
    """Apply the fourteen rules of Blair et al. (2014) to a table with concept and term columns.

    Returns the rows that no rule removes, with the same columns and `original`, the old spelling.
    `attrs["notes"]` counts what was removed, and the concepts that lost every term.
    """
    terms, log = _checked(table, skip_rules), Log()
    cleaned = apply_rules(terms, skip_rules, log)
    cleaned = cleaned.rename(columns=dict(zip(terms.columns, table.columns, strict=True)))
    cleaned.attrs["notes"] = [*table.attrs.get("notes", ()), *log.notes]
    return cleaned


def audit_cleaning(table: pd.DataFrame, *, skip_rules: Names = ()) -> pd.DataFrame:
    """What `clean_terms` does: a row for each time that a rule rewrites or removes a term."""
    terms, audit = _checked(table, skip_rules), Audit(detailed=True)
    apply_rules(terms, skip_rules, Log(), audit)
    return audit.table(terms)


def _checked(table: pd.DataFrame, skip_rules: Names) -> pd.DataFrame:
    check_choice("A rule", as_names(skip_rules), RULES)
    if not isinstance(table, pd.DataFrame):
        raise InputError("Expected a table, such as `read_terminology` returns.")
    known = (*ROLES, "original")
    terms = table.rename(columns=lambda name: key if (key := column_key(name)) in known else name)
    if missing := [key for key in ("concept", "term") if key not in terms]:
        raise Table(table, "The table").missing(*missing)
    return terms
