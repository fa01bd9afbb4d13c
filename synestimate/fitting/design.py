"""From a formula and a table's rows to a `Design`, or to the reason why they allow no estimate."""

from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_COVARIATE_CELLS, MAX_DESIGN_CELLS, MAX_EFFECTS, check_limit
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.covariate_values import typed
from synestimate.annotations.formula import LIST, SEEN_BEFORE, Formula
from synestimate.fitting.separation import NoEstimate, refuse_separation
from synestimate.model.design import Design, categories_of, groups_of, shown
from synestimate.terminology.log import Log

_COLLINEAR = 1e-7
_ROUND = "Round the covariates that are numbers, so that more rows are alike."


def design_of(data: Annotations, formula: Formula) -> Design:
    values, pattern_of, weights = _covariates(data, formula)
    profile_of, profiles = groups_of(values)
    keys, row_of = np.unique(pattern_of * len(profiles) + profile_of, return_inverse=True)
    check_limit(len(keys) * len(data.sources), MAX_COVARIATE_CELLS, "rows times lists", _ROUND)
    counts = np.bincount(row_of, weights).astype(np.int64)
    pattern_of, profile_of = np.divmod(keys, len(profiles))
    seen = np.bincount(profile_of, counts).astype(float)
    columns, names, term_of = _columns(formula, profiles, seen, data.sources)
    if {LIST, SEEN_BEFORE}.intersection(formula.trees):
        cells = len(keys) * len(data.sources) * len(names)
        check_limit(cells, MAX_DESIGN_CELLS, "cells of effects", _ROUND)
    # Where each list has its own intercept, that takes up the list's mean of any column.
    across = (-1,) if formula.list_effects else (-2, -1)

    def mean(of: Floats, weights: Floats) -> Any:
        return np.average(of, -1, weights, keepdims=True).mean(across, keepdims=True)

    even = _evened(profiles, seen)
    centred = columns - mean(columns, even).mean(axis=0)
    to_effects = _whitening(centred * np.sqrt(even), np.abs(columns).max((0, 2, 3)), names)
    # A term's columns share its prior variance, so that one with many levels is not given more.
    to_effects /= np.sqrt(np.bincount(term_of)[term_of])
    basis = np.einsum("spkg,pq->sqkg", columns - mean(columns[0], seen), to_effects, order="C")
    listed = data.patterns[pattern_of]
    design = Design(
        formula.text,
        profiles,
        profile_of,
        listed,
        counts,
        basis,
        to_effects,
        names,
        formula.list_effects,
    )
    refuse_separation(design)
    return design


def _covariates(data: Annotations, formula: Formula) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Each row's covariates, pattern and count."""
    if data.rows is None and not formula.columns:
        places = np.arange(len(data.patterns))
        return pd.DataFrame(index=places), places, data.pattern_counts
    rows = pd.DataFrame() if data.rows is None else data.rows
    kept = rows.columns.difference(["pattern", "count"])
    if missing := [name for name in formula.columns if name not in kept]:
        raise InputError(
            f"This table was read without the covariate {missing[0]!r}. Give the table itself, or "
            "name the column in annotate's keep_rows."
        )
    values = rows[formula.columns].copy()
    for name in values:

        def fault(position: int, problem: str, name: str = name) -> InputError:
            return InputError(f"Row {position} of `rows`, column {name!r}: {problem}")

        values[name] = typed(values[name], name in formula.categorical, False, fault, Log())
        if values[name].nunique() == 1:
            raise NoEstimate(
                f"The covariate {name!r} is {shown(values[name].iloc[0])} for every seen item, "
                "so its effect cannot be estimated. Leave it out of the formula."
            )
    return values, rows["pattern"].to_numpy(np.int64), rows["count"].to_numpy(np.int64)


def _evened(profiles: pd.DataFrame, seen: Floats) -> Floats:
    """Weights under which groups are equally large, as a rare one's effect is no likelier large."""
    group_of, groups = groups_of(profiles[categories_of(profiles)])
    return seen / np.bincount(group_of, seen)[group_of] / len(groups)


def _columns(
    formula: Formula, profiles: pd.DataFrame, seen: Floats, lists: tuple[str, ...]
) -> tuple[Floats, tuple[str, ...], np.ndarray]:
    """(states, P, T or 1, profiles) the formula's columns; their names; and each one's term."""
    from formulaic import Formula as Terms
    from formulaic.parser.types import Factor, Term

    used = {name for term in formula.terms for name in term}
    shape = (1 + (SEEN_BEFORE in used), len(lists) if LIST in used else 1, len(profiles))
    state, place, profile = np.indices(shape).reshape(3, -1)

    def spread(factor: Any) -> Any:
        if isinstance(factor, dict):
            return {key: spread(column) for key, column in factor.items()}
        return factor.iloc[profile].reset_index(drop=True)

    factors = formula.factors(profiles, seen)
    widths = {name: _width(factor) for name, factor in factors.items()} | {LIST: len(lists)}
    most = sum(
        np.prod([widths.get(name, 1) for name in term], dtype=float) for term in formula.terms
    )
    check_limit(int(most), MAX_EFFECTS, "effects in the formula", "Merge levels, or drop terms.")
    check_limit(int(most + shape[1]) * len(profile), MAX_DESIGN_CELLS, "cells of effects", _ROUND)
    context = spread(factors) | {SEEN_BEFORE: pd.Series(state, dtype=float)}
    context[LIST] = pd.Series(pd.Categorical.from_codes(place, lists))
    implied = [(LIST,)] * (formula.list_effects and LIST in used)
    own = [
        Term([Factor(name, eval_method="lookup") for name in term])
        for term in (*implied, *formula.terms)
    ]
    matrix: Any = Terms([Term([Factor("1", eval_method="literal")]), *own]).get_model_matrix(
        pd.DataFrame(index=range(len(profile))), context, output="numpy", na_action="ignore"
    )
    spans = [matrix.model_spec.term_indices[term] for term in own[len(implied) :]]
    kept = [column for span in spans for column in span]
    columns = np.asarray(matrix, float)[:, kept].reshape(*shape, len(kept))
    names = tuple(matrix.model_spec.column_names[column].replace("[T.", "[") for column in kept)
    return np.moveaxis(columns, -1, 1), names, np.arange(len(spans)).repeat(list(map(len, spans)))


def _width(factor: Any) -> int:
    if isinstance(factor, dict):
        return len(factor)
    return 1 if factor.dtype.kind == "f" else factor.nunique()


def _whitening(weighted: Floats, sizes: Floats, names: tuple[str, ...]) -> Floats:
    """(P, P) whose product with the columns has unit variance, each free of those before it."""
    states, effects, lists, profiles = weighted.shape
    flat = np.moveaxis(weighted, 1, -1).reshape(states * lists * profiles, effects)
    root: Any = np.linalg.qr(np.vstack([flat, np.zeros((effects, effects))]), mode="r")
    root *= np.where(root.diagonal() < 0, -1, 1)[:, None] / np.sqrt(states * lists)
    spreads = np.linalg.norm(root, axis=0)
    for place, name in enumerate(names):
        if spreads[place] <= 1e-12 * sizes[place]:
            raise NoEstimate(
                f"{name} is the same for every seen item, so its effect cannot be estimated. Leave "
                "its term out of the formula, or merge levels so that each combination is seen."
            )
        if root[place, place] < _COLLINEAR * spreads[place]:
            parts = np.linalg.solve(root[:place, :place], root[:place, place]) * spreads[:place]
            others = [names[k] for k in np.flatnonzero(np.abs(parts) > 1e-4 * spreads[place])]
            raise NoEstimate(
                f"Among the seen items {name} follows from {', '.join(others)}, so their effects "
                "cannot be told apart. Leave one out of the formula, or merge levels so that each "
                "combination is seen."
            )
    return np.linalg.inv(root)
