"""A terminology as it would be with some suggestions accepted."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import counted, some
from synestimate.answer.files import each_table
from synestimate.curation.review import marked_rows, scopes_in, scores_in
from synestimate.terminology.export import unescape_formulas
from synestimate.terminology.identifiers import standardise
from synestimate.terminology.log import Log
from synestimate.terminology.strings import fold_term
from synestimate.terminology.tables import Table
from synestimate.text.harvest.proposals import own_identifiers
from synestimate.text.lexicon import Lexicon

_COLUMNS = ["concept", "term", "scope", "score"]


def read_accepted(given: Any, lexicon: Lexicon, log: Log) -> pd.DataFrame:
    """The new terms: the lexicon's concept, term, scope, and the score, which review makes 1."""
    rows = getattr(given, "suggestions", getattr(given, "proposals", given))
    own = own_identifiers(lexicon)
    known = {standardise(name): name for name in own.values()} | {n: n for n in own.values()}
    concept_of = {name: concept for concept, name in own.items()}
    parts = [pd.DataFrame(columns=_COLUMNS)]
    for table in each_table(rows, "list of suggestions"):
        part = _reviewed(table, known, log) if table.text("decision").any() else _all(table, log)
        found = [
            concept_of.get(known.get(standardise(each), each)) or lexicon.resolve(each)
            for each in part["concept"]
        ]
        if strangers := sorted({c for c, to in zip(part["concept"], found, strict=True) if not to}):
            said = f"{table.origin} has terms for {counted(len(strangers), 'concept')} that the "
            said += f"terminology lacks: {some(strangers)}."
            if not any(found):
                raise InputError(f"{said} Give the terminology for which they were suggested.")
            log.warn("suggestions_left_out", f"{said} Those rows were left out.")
        parts.append(part.assign(concept=found).dropna(subset="concept")[_COLUMNS])
    return _new(pd.concat(parts), lexicon, log)


def _reviewed(table: Table, known: dict[str, str], log: Log) -> pd.DataFrame:
    rows = marked_rows(table, known)
    rows = rows[rows["decision"] == "accept"]
    said = f"{table.origin} is reviewed, and accepts {len(rows):,} of {len(table.cells):,} rows."
    log.note("suggestions_accepted", said)
    return rows.assign(score=1.0)


def _all(table: Table, log: Log) -> pd.DataFrame:
    rows = {name: unescape_formulas(table.required(name)) for name in ("concept", "term")}
    scores = scores_in(table, table.text("score").replace("", "1"))
    said = f"{table.origin} has no decisions, so all its {len(scores):,} rows count as accepted."
    log.note("suggestions_accepted", said)
    return pd.DataFrame(rows).assign(scope=scopes_in(table), score=scores)


def _new(rows: pd.DataFrame, lexicon: Lexicon, log: Log) -> pd.DataFrame:
    concepts = (lexicon.concepts[place] for place in lexicon.concept_of.tolist())
    had = set(zip(concepts, map(fold_term, lexicon.terms), strict=True))
    rows = rows.astype({"score": float}).sort_values("score", ascending=False, kind="stable")
    pairs = pd.Series(list(zip(rows["concept"], map(fold_term, rows["term"]), strict=True)))
    old = (pairs.duplicated() | pairs.isin(had)).to_numpy()
    if old.any():
        amount = counted(int(old.sum()), "suggestion")
        log.note("suggestions_listed", f"Left out {amount}, as repeated or already listed.")
    rows = rows[~old].reset_index(drop=True)
    return rows.assign(scope=rows["scope"].replace("", "exact"))


def with_terms(lexicon: Lexicon, rows: pd.DataFrame) -> Lexicon:
    scopes = {concept: dict(own) for concept, own in lexicon.scopes.items()}
    for concept, term, scope in rows[["concept", "term", "scope"]].to_numpy().tolist():
        if scope != "exact":
            scopes.setdefault(concept, {})[term] = scope
    places = np.array([lexicon.place_of[each] for each in rows["concept"]], int)
    return replace(
        lexicon,
        terms=[*lexicon.terms, *rows["term"]],
        concept_of=np.concatenate([lexicon.concept_of, places]),
        preferred=np.pad(lexicon.preferred, (0, len(rows))),
        scopes=scopes,
        _whole=None,
        _counts={},
    )
