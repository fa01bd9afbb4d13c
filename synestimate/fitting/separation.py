"""Covariates that single out items of which none was listed twice."""

import numpy as np
import pandas as pd
from scipy.linalg import null_space
from scipy.optimize import linprog

from synestimate._base.errors import InputError
from synestimate._base.notices import counted, some
from synestimate.model.design import Design

_NOUGHT = 1e-6


class NoEstimate(InputError):
    """The formula is sound, but these items cannot give its effects or a total."""


def refuse_separation(design: Design) -> None:
    """Their chances could fall to zero at no cost to the likelihood, so only the prior has a say.

    That is so if some change of the effects lowers the logits of items on one list, raises none of
    theirs, lowers none of those on every list, and leaves all others as they are.
    """
    lists, basis = design.listed.sum(axis=1), design.basis[0].mean(axis=1).T
    logits = np.column_stack([np.ones(len(basis)), basis])[design.profile_of]
    once, always = lists == 1, lists == design.lists
    fixed = np.linalg.qr(np.vstack([logits[~once & ~always], 0 * logits[:1]]), mode="r")
    change = logits @ null_space(fixed, 1e-9)
    if not change.size or not once.any():
        return
    signed = np.vstack([change[once], -change[always]])
    best = linprog(change[once].sum(axis=0), signed, np.zeros(len(signed)), bounds=(-1, 1))
    if not best.success or not (lost := change @ best.x < -_NOUGHT).any():
        return
    items = counted(int(design.counts[lost].sum()), "seen item")
    raise NoEstimate(
        f"The covariates single out {items}{_described(design, design.profile_of[lost])} of which "
        "none is on two lists, so any number of such items may be unseen. Merge their level with "
        "another, or use fewer terms."
    )


def _described(design: Design, chosen: np.ndarray) -> str:
    """By the covariates in which they do not span the whole table."""
    parts = []
    for name, everyone in design.profiles.items():
        own = everyone.iloc[chosen]
        if isinstance(own.dtype, pd.CategoricalDtype):
            parts += [f"{name} {some(sorted(set(own)))}"] * (own.nunique() < everyone.nunique())
        elif own.min() > everyone.min() or own.max() < everyone.max():
            parts.append(f"{name} {own.min():g}" + f" to {own.max():g}" * (own.nunique() > 1))
    return f" ({'; '.join(parts)})" if parts else ""
