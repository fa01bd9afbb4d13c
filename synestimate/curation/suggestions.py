"""The list for a curator: what the siblings and a harvest have and I lack, the likeliest first."""

from typing import Any

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import counted, some
from synestimate.answer.files import each_table
from synestimate.curation.holdings import PAIR, Holdings, as_written, has_pair
from synestimate.curation.names import MyNames, another_holder, with_keys
from synestimate.curation.review import scopes_in, scores_in
from synestimate.terminology.export import unescape_formulas
from synestimate.terminology.identifiers import standardise
from synestimate.terminology.log import Log
from synestimate.terminology.strings import map_distinct

HARVEST = "harvest"
COLUMNS = [
    *("concept", "label", "term", "score", "scope", "term_type", "language"),
    *("siblings", "identifiers", "variant", "clash", "doubt", "reason"),
]


def read_harvest(given: Any, holdings: Holdings, log: Log) -> pd.DataFrame:
    """Proposals for my classes, which go by my identifier or that of an entry joined to one."""
    links, classes = holdings.links, holdings.classes.index.tolist()
    known = dict(zip(links["source_id"].tolist(), links["concept"].tolist(), strict=True))
    known = {standardise(k): own for k, own in (known | {each: each for each in classes}).items()}
    parts = []
    for table in each_table(getattr(given, "proposals", given), "harvest"):
        named = unescape_formulas(table.required("concept"))
        scores = scores_in(table, table.required("score"))
        rows = pd.DataFrame(
            {
                "concept": map_distinct(named, lambda each: known.get(standardise(each))),
                "term": unescape_formulas(table.required("term")),
                "scope": scopes_in(table).replace("", "related"),
                "score": scores,
            }
        )
        if len(strangers := named[rows["concept"].isna()].unique()):
            said = f"{table.origin} has terms for {counted(len(strangers), 'concept')} that "
            said += f"{holdings.mine} lacks: {some(strangers)}."
            if rows["concept"].isna().all():
                raise InputError(f"{said} Harvest with your own file as the terminology.")
            log.warn("harvest_left_out", f"{said} Those rows were left out.")
        parts.append(rows.dropna(subset="concept"))
    if not parts:
        return pd.DataFrame(columns=["concept", "term", "scope", "score", "key"], dtype="str")
    rows = pd.concat(parts).sort_values("score", ascending=False, kind="stable")
    return as_written(rows).drop_duplicates(PAIR)


def with_harvest(
    lacking: pd.DataFrame, found: pd.DataFrame, names: MyNames, share: float
) -> pd.DataFrame:
    """A harvest's score is the chance that a term is right. I list only a `share` of such terms."""
    if found.empty:
        return lacking
    found = found[~has_pair(found, as_written(names.rows))]
    found = found.assign(score=found["score"] * share)
    keys = as_written(lacking)[PAIR]
    also = keys.merge(found, how="left", on=PAIR)["score"].set_axis(lacking.index)
    lacking = lacking.assign(
        score=1 - (1 - lacking["score"]) * (1 - also.fillna(0)),
        siblings=lacking["siblings"].mask(also.notna(), lacking["siblings"] + f"|{HARVEST}"),
    )
    new = with_keys(found[~has_pair(found, keys)].reset_index(drop=True))
    texts = dict.fromkeys(("language", "term_type", "identifiers"), "")
    new = new.assign(siblings=HARVEST, is_name=False, licensed=False, **texts)
    return pd.concat([lacking, new.assign(clash=names.other_class(new))], ignore_index=True)


def ranked(rows: pd.DataFrame, rivals: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """A term that is among `rivals` for another class is a clash too: both cannot be added."""
    rows = rows.assign(rival=another_holder(rows, rivals), label=rows["concept"].map(labels))
    fields, names = ["siblings", "is_name", "variant", "clash", "rival", "doubt"], labels.to_dict()
    reasons = [_reason(row, names) for row in rows[fields].astype(object).itertuples()]
    rows = rows.assign(
        reason=pd.Series(reasons, rows.index, "str"),
        clash=rows["clash"].mask(rows["clash"] == "", rows["rival"]),
    )
    return rows[COLUMNS].astype({"label": "str"}).reset_index(drop=True)


def unquestioned(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[(rows[["clash", "doubt"]] == "").all(axis=1)]


def _reason(row: Any, labels: dict[str, str]) -> str:
    sources, parts = [each for each in row.siblings.split("|") if each != HARVEST], []
    if sources:
        kind = "The name" if row.is_name and len(sources) == 1 else "Listed"
        parts.append(f"{kind} in {some(sources)}")
    if HARVEST in row.siblings.split("|"):
        parts.append("found in text" if sources else "Found in text")
    if row.variant:
        parts.append(f"differs from a term of mine only in {row.variant}")
    if other := row.clash or row.rival:
        shown = f"{labels[other]} ({other})" if labels.get(other) else other
        parts.append(f"{'already names' if row.clash else 'also suggested for'} {shown}")
    if row.doubt:
        parts.append(row.doubt)
    return "; ".join(parts) + "."
