"""A regression in a fit's file. It is all numbers, so that loading never reads the formula."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from synestimate.model.design import Design
from synestimate.model.regression import Regression
from synestimate.results.stored_table import Arrays

_ARRAYS = ("profile_of", "listed", "counts", "basis", "to_effects")


def stored_regression(model: Regression) -> tuple[Arrays, dict[str, Any]]:
    design, levels = model.design, {}
    arrays = {f"design_{name}": getattr(design, name) for name in _ARRAYS}
    for place, (name, values) in enumerate(design.profiles.items()):
        numeric = values.dtype.kind == "f"
        arrays[f"covariate_{place}"] = (values if numeric else values.cat.codes).to_numpy()
        levels[name] = None if numeric else values.cat.categories.tolist()
    record = {name: getattr(design, name) for name in ("formula", "effects", "list_effects")}
    record |= {"levels": levels, "heterogeneity": model.heterogeneity, "classes": model.classes}
    return arrays, record


def rows_of(design: Design) -> pd.DataFrame:
    """The table's `rows`, so that it can be fitted again. The design's are in order of pattern."""
    pattern = np.append(0, np.diff(design.listed, axis=0).any(axis=1).cumsum())
    covariates = design.profiles.iloc[design.profile_of].reset_index(drop=True)
    return covariates.assign(pattern=pattern, count=design.counts)


def restored_regression(arrays: Arrays, record: Mapping[str, Any]) -> Regression:
    columns = {}
    for place, (name, levels) in enumerate(record["levels"].items()):
        values = arrays[f"covariate_{place}"]
        columns[name] = values if levels is None else pd.Categorical.from_codes(values, levels)
    design = Design(
        formula=record["formula"],
        profiles=pd.DataFrame(columns, range(arrays["design_profile_of"].max() + 1)),
        effects=tuple(record["effects"]),
        list_effects=record["list_effects"],
        **{name: arrays[f"design_{name}"] for name in _ARRAYS},
    )
    return Regression(design, record["heterogeneity"], record["classes"])
