"""A calibration: a table of known cases, and the steps that it teaches."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate._base.notices import counted
from synestimate.answer.cases import COUNTS, FORMAT, KINDS
from synestimate.answer.files import own_table
from synestimate.answer.step import Basis, Form, Step
from synestimate.terminology.tables import Table

# What is unseen. "apart" is the pairs of the unseen concepts, which no audit reaches.
Part = Literal["concepts", "pairs", "synonyms", "apart"]
Cases: TypeAlias = str | os.PathLike[str] | pd.DataFrame

SHIPPED = Path(__file__).with_name("cases.csv")
FEWEST_CASES = 10


@dataclass(frozen=True, eq=False)
class Calibration:
    """Checked cases, in the columns that `cases_of` gives."""

    cases: pd.DataFrame
    form: Form = field(default_factory=Form)
    _steps: dict[tuple[Part, bool], Step] = field(default_factory=dict, repr=False)

    @cached_property
    def has_text(self) -> bool:
        return bool(self.cases.chao_text.notna().sum() >= FEWEST_CASES)

    @property
    def domains(self) -> int:
        return int(self.cases.domain.nunique())

    @property
    def label(self) -> str:
        return f"{counted(len(self.cases), 'known case')} in {counted(self.domains, 'domain')}"

    def step(self, part: Part, text: bool) -> Step:
        if (part, text) not in self._steps:
            cases = self.cases[self.cases.chao_text.notna()] if text else self.cases
            self._steps[part, text] = Step.learnt(
                basis_of(cases, part, text),
                _unseen(cases, part).to_numpy(float),
                weights_of(cases),
                cases.domain.to_numpy(str),
                self.form,
            )
        return self._steps[part, text]


def weights_of(cases: pd.DataFrame) -> Floats:
    """Domains weigh the same, and in each the plain cases weigh as much as the harder ones."""
    groups = cases.groupby(["domain", cases.kind == "source"])
    return 1 / groups.pairs.transform("size").to_numpy(float)


def basis_of(counts: Mapping[str, Any], part: Part, text: bool) -> Basis:
    """From the fields of `Evidence`, each a number or a column."""
    pairs = counts["chao_text" if text else "chao_pairs"]
    seen = counts["pairs"] - counts.get("outsized_pairs", 0)
    bases = {
        "pairs": (pairs, seen, counts["overlaps"]),
        "synonyms": (np.maximum(pairs - counts["chao_concepts"], 0), seen, counts["overlaps"]),
        "concepts": (counts["chao_concepts"], counts["concepts"], counts["concept_overlaps"]),
        "apart": (counts["chao_apart"], seen, counts["concept_overlaps"]),
    }
    return Basis(*(np.asarray(values, float) for values in (*bases[part], counts["sources"])))


def _unseen(cases: pd.DataFrame, part: Part) -> pd.Series:
    pairs, concepts = cases.true_pairs - cases.pairs, cases.true_concepts - cases.concepts
    return {
        "pairs": pairs,
        "concepts": concepts,
        "synonyms": pairs - concepts,
        "apart": cases.true_apart,
    }[part]


def calibration_of(given: Cases | Calibration | None) -> Calibration | None:
    """From "default", a file or a table of cases. None stands for the model's own posterior."""
    if given is None or isinstance(given, Calibration):
        return given
    if isinstance(given, str) and given == "default":
        return shipped()
    return Calibration(_checked(own_table(given, "calibration")))


@cache
def shipped() -> Calibration:
    return Calibration(pd.read_csv(SHIPPED))


def _checked(table: Table) -> pd.DataFrame:
    if not table.find("format"):
        raise table.missing("format", remedy="`synestimate cases` writes a calibration.")
    words = {name: table.required(name).str.casefold() for name in ("format", "domain", "kind")}
    cases = pd.DataFrame(words | {name: _numbers(table, name) for name in COUNTS})
    faults = {
        "format": (cases.format != FORMAT, f"this version reads only the format {FORMAT}."),
        "kind": (~cases.kind.isin(KINDS), f"expected one of {', '.join(KINDS)}."),
        "sources": (cases.sources < 2, "there must be at least two."),
        "concepts": (
            ~cases.concepts.between(1, cases.pairs),
            "there must be at least one, and no more than pairs.",
        ),
        "true_concepts": (_unseen(cases, "concepts") < 0, "this is less than what is seen."),
        "true_pairs": (
            _unseen(cases, "synonyms") < 0,
            "this is less than what is seen, with a pair for each unseen concept.",
        ),
    }
    for name, (wrong, problem) in faults.items():
        if wrong.any():
            raise table.fault(table.find(name) or name, int(wrong.argmax()), problem)
    if len(cases) < FEWEST_CASES:
        raise InputError(
            f"{table.origin} has {counted(len(cases), 'case')}; a calibration needs {FEWEST_CASES}."
        )
    return cases


def _numbers(table: Table, name: str) -> pd.Series:
    if not (column := table.find(name)):
        raise table.missing(name)
    text = table.text(name)
    # A comma before three digits may mark thousands, so it is no decimal comma.
    numbers = pd.to_numeric(text.str.replace(r",(\d\d?)$", r".\1", regex=True), errors="coerce")
    wrong = ~numbers.between(0, 1e18) & ((text != "") | (name != "chao_text"))
    if wrong.any():
        place = int(wrong.argmax())
        raise table.fault(column, place, f"expected a count, but got {text.iloc[place]!r}.")
    return numbers.astype(float)
