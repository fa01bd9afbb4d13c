"""Which prior a fit takes, from what the caller gave."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

from synestimate._base.errors import InputError
from synestimate.model.logit import LogitPrior
from synestimate.model.priors import Prior

PriorT = TypeVar("PriorT", Prior, LogitPrior)


def as_prior(value: Any) -> Prior:
    if isinstance(value, LogitPrior):
        raise InputError("The logit prior is for NUTS on a table without concepts.")
    return _prior(Prior, value, "")


def model_prior(value: Any, has_concepts: bool, method: str) -> Prior | LogitPrior:
    """NUTS on a table without concepts has the logit prior, unless a Beta prior is asked for."""
    beta = isinstance(value, Prior) or (isinstance(value, Mapping) and "listing" in value)
    if beta or has_concepts or method == "variational":
        return as_prior(value)
    return _prior(LogitPrior, value, " For Beta priors on the chances of listing, set listing.")


def _prior(kind: type[PriorT], value: Any, advice: str) -> PriorT:
    if value is None or isinstance(value, kind):
        return value or kind()
    known = [field.name for field in fields(kind)]
    if not isinstance(value, Mapping) or not set(value) <= set(known):
        raise InputError(
            f"prior must be a {kind.__name__}, or a dict with keys among {known}, not {value!r}."
            + advice
        )
    return kind(**value)
