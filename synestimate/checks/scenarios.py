"""What a simulation study simulates, and how it fits each table."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from typing import Any, Literal

import numpy as np

from synestimate._base.arguments import check_kind
from synestimate._base.errors import InputError
from synestimate.fitting.options import FittingOptions, fitting_options
from synestimate.model.parameters import Parameters
from synestimate.model.simulator import DRAWING, Simulation, simulate

_FIT_KEYS = ("concept_classes", "term_classes", "size_prior", "model", "prior", "level", "draws")
_HOW_TO_FIT = ("name", "choose_classes", "nuts", "effort", "method", "fit")


@dataclass(frozen=True)
class Scenario:
    """How tables arise, in the arguments of `simulate`; and then how they are fitted.

    Attributes:
        choose_classes: let the fit choose H and L; otherwise it is told the true ones.
        nuts: run NUTS as well, where the fit is variational.
        method: the fit's. A table without concepts, which `parameters` without γ give, is fitted
            by default under the logit prior; choosing its classes then means taking six.
        effort: the fit's.
        fit: keywords of `fit`: concept_classes, term_classes, size_prior, model, prior, level and
            draws. Of the first four, those left out are the true ones.
    """

    name: str = "base"
    total: int = 3000
    parameters: Parameters | None = None
    sources: int | None = None
    concept_classes: int | None = None
    term_classes: int | None = None
    unseen: tuple[float, float] | None = None
    rates: str | None = None
    model: str | None = None
    copying: float = 0.0
    size_shape: float = 1.0
    heterogeneity: float = 0.0
    choose_classes: bool = False
    nuts: bool = False
    effort: float = 1.0
    method: Literal["auto", "variational", "nuts"] = "auto"
    fit: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        check_kind(self.fit, Mapping, "a dict of `fit`'s keywords as the scenario's fit")
        if unknown := set(self.fit).difference(_FIT_KEYS):
            raise InputError(
                f"A scenario's fit takes {', '.join(_FIT_KEYS)}, and not {min(unknown)!r}."
            )
        if self.choose_classes and {"concept_classes", "term_classes"} <= set(self.fit):
            raise InputError("choose_classes conflicts with a fit that sets both classes.")
        self.fitting(None)
        if self.parameters is not None:
            simulate(1, self.parameters, **{name: getattr(self, name) for name in DRAWING})

    def simulate(self, rng: np.random.Generator) -> Simulation:
        return simulate(**{k: v for k, v in vars(self).items() if k not in _HOW_TO_FIT}, seed=rng)

    def fitting(self, truth: Parameters | None) -> FittingOptions:
        """The keywords with which to fit a table that arose from these parameters."""
        options: dict[str, Any] = {"method": self.method, "effort": self.effort}
        if truth is not None:
            several = truth.gamma is not None and len(truth.gamma) > 1
            options["size_prior"] = "per_class" if several else "shared"
            options["model"] = "mixture" if truth.coverage is None else "two_stage"
            if not self.choose_classes:
                options["concept_classes"], options["term_classes"] = true_size(truth)
        return fitting_options(options | dict(self.fit))

    def settings(self) -> dict[str, Any]:
        """What a study's folder knows it by. Defaults are spelt out, and an empty `fit` is not."""
        given = asdict(self)
        filled = {name: value for name, value in DRAWING.items() if given[name] is None}
        return {name: value for name, value in (given | filled).items() if name != "fit" or value}

    def grid(self, **listed: object) -> list["Scenario"]:
        """A scenario for each combination of the listed values, named for those that vary."""
        if unknown := set(listed) - set(vars(self)):
            raise InputError(f"A scenario has no {', '.join(sorted(unknown))}.")
        values: dict[str, Any] = {
            k: v if isinstance(v, list | range | np.ndarray) or _several(k, v) else [v]
            for k, v in listed.items()
        }
        scenarios = []
        for combination in product(*values.values()):
            changes = dict(zip(values, combination, strict=True))
            label = [
                f"{k}={_shown(v, values[k])}" for k, v in changes.items() if len(values[k]) > 1
            ]
            name = ", ".join([self.name] * (self.name != "base" or not label) + label)
            changes.setdefault("name", name)
            scenarios.append(replace(self, **changes))
        return scenarios


def true_size(truth: Parameters) -> tuple[int, int]:
    """Without concepts, every class is a term class."""
    classes, terms, _ = truth.listing.shape
    return (1, classes * terms) if truth.gamma is None else (classes, terms)


def _shown(value: Any, among: Any) -> Any:
    """Parameters are too long for a name, so they are numbered."""
    if isinstance(value, Parameters):
        return [each is value for each in among].index(True) + 1
    return value


def _several(name: str, value: Any) -> bool:
    """A tuple lists values, unless it is one range of unseen shares."""
    return isinstance(value, tuple) and (name != "unseen" or isinstance(value[0], tuple))


def standard_scenarios(study: str) -> list[Scenario]:
    """The scenarios of "coverage", "recovery" or "misspecified"."""
    chosen = Scenario(choose_classes=True)
    separated = replace(chosen, sources=9, rates="separated", unseen=(0.05, 0.15))
    studies = {
        "coverage": [Scenario()],
        "recovery": separated.grid(concept_classes=[1, 2, 3, 4], term_classes=[1, 2, 3]),
        "misspecified": [
            replace(chosen, name="as the model assumes"),
            *chosen.grid(copying=[0.3, 0.9]),
            *chosen.grid(size_shape=[0.3, 5.0]),
            *chosen.grid(heterogeneity=[0.75, 1.5]),
        ],
    }
    if study not in studies:
        raise InputError(f"The study must be one of {', '.join(studies)}, not {study!r}.")
    return studies[study]
