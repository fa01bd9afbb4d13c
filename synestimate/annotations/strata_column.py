"""Carrying a table's columns of strata past reading, alignment and cleaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.options import Names
from synestimate.annotations.compress import Listings
from synestimate.terminology.entries import Terminology
from synestimate.terminology.formats.plain import roles
from synestimate.terminology.formats.wide import has_terms, is_wide
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.reading import Input
from synestimate.terminology.strings import fold_term, map_distinct, to_arrow, to_series
from synestimate.terminology.tables import COUNT_COLUMNS, Table
from synestimate.terminology.values import Fault

# It stands between the values of several columns in a stratum's name.
JOINT = " / "
_SEVERAL = "Several columns are a list or, after --by, have no space after the comma."
_OF_DATA = ("concept", "term", "source", *COUNT_COLUMNS)


def stratum_names(values: pd.Series, log: Log) -> pd.Series:
    """Text with one spelling for each stratum; empty where there is none."""
    text = to_series(to_arrow(values)).str.strip()
    spellings = {"": ""}
    for name in sorted(text.unique().tolist()):
        first = spellings.setdefault(_key(name), name)
        if first and first != name:
            log.note(
                "stratum_spellings_joined",
                f"Took the strata {first!r} and {name!r} to be the same.",
            )
    return map_distinct(text, lambda name: spellings[_key(name)])


def joined(columns: Sequence[pd.Series]) -> pd.Series:
    """The strata that several columns make together. What lacks any of their values has none."""
    if len(columns) == 1:
        return columns[0]
    parts = [column.str.replace(r"\s*/\s*", "/", regex=True) for column in columns]
    names = parts[0].str.cat([part.to_numpy() for part in parts[1:]], sep=JOINT)
    return names.where(np.all([part != "" for part in parts], axis=0), "")


def _key(name: str) -> str:
    return fold_term(name).rstrip(".")


def one_per_concept(concepts: pd.Series, names: pd.Series, fault: Fault) -> pd.Series:
    """Each concept's stratum, where any of its rows gives one."""
    rows = pd.DataFrame({"concept": concepts.array, "stratum": names.array})
    rows = rows[rows.stratum != ""].drop_duplicates()
    if (again := rows.concept.duplicated()).any():
        position = int(again.idxmax())
        concept = rows.concept[position]
        first, second, *_ = rows.stratum[rows.concept == concept]
        raise fault(
            position,
            f"the concept {concept!r} is in both {first!r} and {second!r}. "
            "Each concept needs one stratum, or it would be counted twice.",
        )
    return rows.set_index("concept").stratum


@dataclass(frozen=True)
class StrataColumn:
    """For each input, the strata of its rows and of its concepts; None where it gives none."""

    name: str
    of_rows: list[pd.Series | None]
    of_concepts: list[pd.Series | None]

    @classmethod
    def take(cls, inputs: list[Input], columns: Names, log: Log) -> "StrataColumn":
        """Remove the columns from `inputs`, so that they are not read as sources."""
        names = as_names(columns)
        taken = cls(JOINT.join(names), [None] * len(inputs), [None] * len(inputs))
        tables = {place: each for place, each in enumerate(inputs) if isinstance(each, Table)}
        for place, table in tables.items():
            found = [table.find(column_key(name)) for name in names]
            if not (own := list(filter(None, found))):
                continue
            if len(own) < len(names):
                raise table.missing(names[found.index(None)])
            if data := [name for name in own if column_key(name) in _OF_DATA]:
                raise InputError(
                    f"The column {data[0]!r} is part of the data, and cannot give strata."
                )
            values = {name: stratum_names(table.cells[name], log) for name in own}
            taken.of_rows[place] = joined(list(values.values()))
            rest = inputs[place] = replace(table, cells=table.cells.drop(columns=own))
            if concept := _concept_column(rest):
                ids = rest.required(column_key(concept))
                each = {
                    k: one_per_concept(ids, v, partial(table.fault, k)) for k, v in values.items()
                }
                known = pd.DataFrame(each).dropna()
                taken.of_concepts[place] = joined([known[name] for name in own])
                if len(own) > 1:
                    taken.of_rows[place] = ids.map(taken.of_concepts[place]).fillna("")
        if not tables:
            raise InputError(
                f"There is no file {names[0]}, and the input is no plain table that could have "
                "such a column. Give the strata as a mapping from concepts, or as an ontology's "
                "branches."
            )
        if all(values is None for values in taken.of_rows):
            raise next(iter(tables.values())).missing(names[0], remedy=_SEVERAL * ("," in names[0]))
        return taken

    def label_rows(self, listings: Listings) -> Listings:
        """For tables without terms, whose rows are stacked in order."""
        if any(names is None for names in self.of_rows):
            raise InputError(f"Tables without terms must all have the column {self.name!r}.")
        return replace(listings, strata=pd.concat(self.of_rows).to_numpy(object))

    def mark_terms(self, files: list[Terminology]) -> None:
        """Do so before alignment, which may rename the concepts."""
        for file, known in zip(files, self.of_concepts, strict=True):
            if known is not None:
                file.terms = file.terms.assign(stratum=file.terms["concept"].map(known))

    def label_pairs(self, listings: Listings, terms: pd.DataFrame, log: Log) -> Listings:
        known = one_per_concept(
            terms["concept"],
            stratum_names(terms["stratum"], log),
            lambda _, problem: InputError(f"Once aligned, in the column {self.name!r}, {problem}"),
        )
        names = np.asarray(known.reindex(listings.ids, fill_value=""), object)
        return replace(listings, strata=names[listings.concept_of])


def _concept_column(table: Table) -> str | None:
    if is_wide(table) and not has_terms(table):
        return table.find("concept", "concept_id")
    return roles(table).get("concept")
