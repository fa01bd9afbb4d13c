"""A covariate's cells as numbers or as categories."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate.annotations.compress import Listings
from synestimate.annotations.formula import LARGEST, SEEN_BEFORE, Formula
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.placeholders import PLACEHOLDERS
from synestimate.terminology.strings import fold_term
from synestimate.terminology.table_options import doubts
from synestimate.terminology.tables import Table
from synestimate.terminology.values import Fault

# A word such as "none" or "unknown" names a category as well as any other does.
_NO_CATEGORY = {each for each in PLACEHOLDERS if not each.replace(" ", "").isalpha()}
_NO_CATEGORY |= {"NA", "NaN", "nan", "NULL"}
_CODES = (-9, -99, -999, -9999, 99, 999, 9999)
_FAR = 3
_MISSING = (
    "Leaving the item out would lower the total, so fill the cell in; a category such as "
    "'unknown' is allowed."
)


def typed(cells: pd.Series, categorical: bool, doubting: bool, fault: Fault, log: Log) -> pd.Series:
    """Floats if most cells are numbers. Unless `doubting`, NA and -999 are values like others."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    text = pd.Series(["" if pd.isna(x) is True else str(x).strip() for x in distinct], dtype="str")

    def refuse(wrong: pd.Series, problem: str) -> None:
        if wrong.any():
            position = int(wrong.to_numpy()[codes].argmax())
            raise fault(position, problem.format(repr(text[codes[position]][:60])))

    refuse(text == "", f"the covariate is missing. {_MISSING}")
    spelt = text.str.replace(",", ".").str.replace("−", "-")
    is_number = pd.to_numeric(spelt, errors="coerce").notna()
    numeric = is_number.sum() > (~is_number & ~text.isin(PLACEHOLDERS)).sum()
    stated = categorical or isinstance(cells.dtype, pd.CategoricalDtype)
    as_is = " If it is a real value, give --as-is placeholders."
    if stated or not numeric:
        refuse(text.isin(_NO_CATEGORY) & doubting, f"{{}} seems to mean missing. {_MISSING}{as_is}")
        return _categories(
            cells, codes, text, spelt.astype(float) if is_number.all() else None, log
        )
    refuse(text.isin(PLACEHOLDERS), f"{{}} is a missing value. {_MISSING}")
    advice = f"If the column holds categories, write C({cells.name}) in the formula."
    advice = advice.replace("{", "{{").replace("}", "}}")
    refuse(~is_number, f"expected a number, found {{}}. {advice}")
    commas = text.str.contains(",")
    if text[commas].str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all() or text.str.contains(r"\.").any():
        refuse(commas, "the comma in {} may mark thousands or decimals; write it without one.")
    numbers = spelt.astype(float)
    refuse(~(numbers.abs() < LARGEST), "expected a finite number, found {}.")
    coded = numbers.isin(_CODES)
    if doubting and len(real := numbers[~coded]) > 1:
        far = (numbers.abs() > _FAR * real.abs().max()) | ((numbers < 0) & (real.min() >= 0))
        # A long tail can reach 99.
        far &= (numbers != 99) | (real % 1 == 0).all()
        refuse(coded & far, f"{{}} seems to be a code for missing. {_MISSING}{as_is}")
    return pd.Series(numbers.to_numpy()[codes], cells.index)


def _categories(
    cells: pd.Series, codes: np.ndarray, text: pd.Series, numbers: pd.Series | None, log: Log
) -> pd.Series:
    """In a categorical column's own order; or else by number, or by name."""
    keys = text.map(fold_term).str.rstrip(".") if numbers is None else numbers
    names = (
        text.groupby(keys).transform("min") if numbers is None else numbers.map("{:.15g}".format)
    )
    if numbers is None:
        for one, other in sorted(set(zip(names, text, strict=True))):
            if one != other:
                said = f"In {cells.name!r}, took {one!r} and {other!r} to be the same."
                log.note("category_spellings_joined", said)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        keys = cells.cat.codes.groupby(codes).first()
    levels = names[keys.sort_values(kind="stable").index].unique()
    return pd.Series(pd.Categorical(names.to_numpy()[codes], levels), cells.index)


def with_typed_covariates(
    listings: Listings, tables: list[Table], formula: Formula, options: ReadingOptions, log: Log
) -> Listings:
    """Only the seen items need values, so the others' are left empty."""
    assert listings.details is not None
    details, doubting = listings.details.reset_index(drop=True), doubts(options, "placeholders")
    counted = np.ones(len(details), bool) if listings.weights is None else listings.weights > 0
    listed = (lists := np.diff(listings.rows.indptr)) > 0
    seen, starts = np.flatnonzero(counted & listed), np.cumsum([0, *(len(t.cells) for t in tables)])

    def fault(name: str, position: int, problem: str) -> InputError:
        place = int(np.searchsorted(starts, seen[position], "right")) - 1
        return tables[place].fault(name, seen[position] - starts[place], problem)

    for name in formula.columns if len(seen) else ():
        flags = pd.to_numeric(details[name], errors="coerce")
        marks = flags[counted & ~listed] == int(not options["reverse"])
        if len(marks) and marks.all() and flags.isin([0, 1]).all() and doubts(options, "flags"):
            raise InputError(
                f"The column {name!r} seems to be a list, as it marks every row that no other list "
                "has. A list cannot be a covariate, so leave it out of the formula. If it is no "
                "list, give --as-is flags."
            )
        if (flags.to_numpy(float)[seen] == lists[seen]).all():
            raise InputError(
                f"The column {name!r} is the number of lists that have each item, which a "
                f"covariate must not depend on. For a behavioural response, use {SEEN_BEFORE}."
            )
        categorical = name in formula.categorical
        details[name] = typed(details[name][seen], categorical, doubting, partial(fault, name), log)
    return replace(listings, details=details)
