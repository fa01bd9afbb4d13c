"""My classes, under my own identifiers, and all that any source calls them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.notices import counted, some
from synestimate._base.options import Names
from synestimate.curation.inputs import Inputs, choose_mine, usual_prefix
from synestimate.terminology.cleaning.pipeline import apply_rules
from synestimate.terminology.entries import Terminology
from synestimate.terminology.filters import filter_terms, note_languages
from synestimate.terminology.identifiers import prefix_of, standard_prefix
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.reading import collect_terms
from synestimate.terminology.strings import among, fold, to_arrow, to_series, where

PAIR = ["concept", "key"]
_TEXTS = ("scope", "language", "term_type", "cited", "iri", "route")
_FLAGS = ("preferred", "licensed", "joining")
# Filters come after alignment here, as a clash with a term that they drop is a clash still.
_UNFILTERED: ReadingOptions = {
    "scopes": (),
    "languages": (),
    "term_types": (),
    "exclude_term_types": (),
    "clean": "fold",
    "unaligned": "keep",
}


@dataclass(frozen=True, eq=False)
class Holdings:
    """What the sources hold.

    Attributes:
        mine: the name of my source.
        file: the file that has it.
        aligned: every row of every source, before any filter. Its `concept` is the joined one.
        classes: the naming `term` and the IRI of each of my classes, by its identifier.
        terms: the rows that are about those classes. `concept` is my identifier, `term` is as its
            source writes it, and `key` is the form in which it is compared.
    """

    inputs: Inputs
    mine: str
    file: Terminology
    aligned: pd.DataFrame
    classes: pd.DataFrame
    terms: pd.DataFrame
    shows_licensed: bool

    @classmethod
    def of(cls, inputs: Inputs, my_prefixes: Names, log: Log, shows_licensed: bool = False) -> Self:
        options = inputs.options
        aligned = aligned_terms(inputs, log)
        mine = choose_mine(aligned, inputs.mine)
        rows = aligned[aligned["source"] == mine]
        file = max(inputs.files, key=lambda each: (each.terms["source"] == mine).sum())
        own = _without_imports(rows, file, my_prefixes, log)
        owners = own[["concept", "source_id"]].drop_duplicates().set_axis(["joined", "own"], axis=1)
        theirs = aligned[aligned["source"] != mine].merge(
            owners, left_on="concept", right_on="joined"
        )
        theirs = theirs.assign(concept=theirs["own"]).drop(columns=["joined", "own"])
        terms = pd.concat([own.assign(concept=own["source_id"]), theirs], ignore_index=True)
        terms = _compared(filter_terms(terms, options, log, _type_labels(inputs)), options, log)
        note_languages(terms, options, log)
        return cls(inputs, mine, file, aligned, _classes(own, terms), terms, shows_licensed)

    def may_show(self, rows: pd.DataFrame) -> pd.Series:
        """Whether the text of each may be written out."""
        return (~rows["licensed"] | self.shows_licensed) & self.inputs.has_text

    @cached_property
    def labels(self) -> pd.Series:
        return self.classes["term"].where(self.may_show(self.classes), "")

    @cached_property
    def type_labels(self) -> dict[str, str]:
        return _type_labels(self.inputs)

    @cached_property
    def siblings(self) -> list[str]:
        return sorted(set(self.aligned["source"].unique().tolist()) - {self.mine})

    @cached_property
    def my_file_terms(self) -> pd.DataFrame:
        """All that my file calls anything, its imports and what the filters drop included."""
        rows = self.aligned[self.aligned["source"] == self.mine]
        return rows.assign(concept=rows["source_id"])

    @cached_property
    def own(self) -> pd.DataFrame:
        return self.terms[self.terms["source"] == self.mine]

    @cached_property
    def theirs(self) -> pd.DataFrame:
        return self.terms[self.terms["source"] != self.mine]

    @cached_property
    def links(self) -> pd.DataFrame:
        """Each entry of a sibling that is joined to a class of mine."""
        return links_in(self.aligned, self.mine, self.classes.index)


def aligned_terms(inputs: Inputs, log: Log) -> pd.DataFrame:
    """With every column that any format has."""
    files, options = list(inputs.files), inputs.options | _UNFILTERED
    terms = collect_terms(files, options, log, keep_joining=True, also=("joining", "cited"))
    terms = terms.reset_index(drop=True)
    own = terms.get("source_id", terms["concept"]).fillna(terms["concept"])
    blank = pd.Series(index=terms.index, dtype="str")
    filled = {name: terms.get(name, blank).fillna("") for name in _TEXTS}
    if inputs.options["split_sources"]:
        filled["cited"] = blank.fillna("")
    return terms.assign(source_id=own, **filled, **{f: terms.get(f, False) for f in _FLAGS})


def links_in(aligned: pd.DataFrame, mine: str, classes: pd.Index) -> pd.DataFrame:
    """Columns concept (mine), source, source_id and route."""
    entries = aligned[["concept", "source", "source_id", "route"]].drop_duplicates(
        ["concept", "source", "source_id"]
    )
    is_mine = entries["source"] == mine
    own = entries[is_mine & entries["source_id"].isin(classes)]
    joined = entries[~is_mine].merge(
        own[["concept", "source_id"]], on="concept", suffixes=("", "_")
    )
    return joined.assign(concept=joined.pop("source_id_"))


def has_pair(rows: pd.DataFrame, others: pd.DataFrame, columns: list[str] = PAIR) -> np.ndarray:
    """Which rows agree with one of the others in two columns."""

    def joined(table: pd.DataFrame) -> pd.Series:
        return table[columns[0]].astype("str") + "\t" + table[columns[1]].astype("str")

    return among(joined(rows), joined(others))


def folded(terms: pd.Series) -> pd.Series:
    return to_series(fold(to_arrow(terms)), terms.index)


def as_written(rows: pd.DataFrame) -> pd.DataFrame:
    """With the folded term for a key, whatever cleaning has made of it."""
    return rows.assign(key=folded(rows["term"]))


def _type_labels(inputs: Inputs) -> dict[str, str]:
    return {kind: label for file in inputs.files for kind, label in file.type_labels.items()}


def _without_imports(rows: pd.DataFrame, file: Terminology, named: Names, log: Log) -> pd.DataFrame:
    """An ontology's own prefix is the one in its file's name, or else the commonest."""
    found = sorted(set(map(prefix_of, rows["source_id"].unique().tolist())))
    wanted = {standard_prefix(name.rstrip(":")) for name in as_names(named)} | set(as_names(named))
    if wanted and wanted.isdisjoint(found):
        raise InputError(f"No class of mine has such a prefix. Its prefixes are {some(found, 20)}.")
    if not wanted:
        if not file.parents or "iri" not in file.terms:
            return rows
        start = standard_prefix(file.prefix.replace("-", ".").partition(".")[0])
        wanted = {start if start in found else usual_prefix(rows["source_id"])}
    own = where(rows["source_id"], lambda each: prefix_of(each) in wanted)
    if others := [each or "no prefix" for each in found if each not in wanted]:
        amount = counted(rows["source_id"][~own].nunique(), "class", "classes")
        log.note(
            "imports_left_out",
            f"{file.origin}: took {amount} under {some(others)} for imports, and not for mine; "
            "--my-prefixes names my own.",
        )
    return rows[own]


def _compared(terms: pd.DataFrame, options: ReadingOptions, log: Log) -> pd.DataFrame:
    keys = terms["term"]
    if options["clean"] == "biomedical":
        terms = apply_rules(terms.replace({"language": {"": None}}), options["skip_rules"], log)
        keys = terms["term"]
        terms = terms.assign(term=terms["original"], language=terms["language"].fillna(""))
    keys = keys if options["clean"] == "none" else folded(keys)
    return terms.assign(key=keys).reset_index(drop=True)


def _classes(own: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    """Where I mark no name, the label is the term of mine that most sources list."""
    listed = as_written(terms).groupby(PAIR, as_index=False).size()
    rows = own.assign(
        concept=own["source_id"],
        key=folded(own["term"]),
        english=own["language"].str[:2].isin(["", "en"]),
        spelt_out=~own["term"].str.isupper(),
    ).merge(listed, how="left", on=PAIR)
    merits = ["preferred", "english", "spelt_out", "size"]
    rows = rows.sort_values(["concept", *merits, "term"], ascending=[True, *[False] * 4, True])
    classes = rows.drop_duplicates("concept").set_index("concept")
    iris = classes["iri"].mask(classes.index.str.contains("://"), classes.index.to_series())
    return classes[["term", "licensed"]].assign(iri=iris)
