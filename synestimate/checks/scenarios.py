"""What a simulation study simulates, and how it fits each table."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

import numpy as np

from synestimate._base.errors import InputError
from synestimate.model.parameters import Parameters
from synestimate.model.simulator import Simulation, simulate


@dataclass(frozen=True)
class Scenario:
    """The arguments of `simulate`, and then:

    A table from the two-stage model is fitted with that model.

    Attributes:
        choose_classes: let the fit choose H and L; otherwise it is told the true ones.
        nuts: run NUTS as well, where the fit is variational.
        method: the fit's. A table without concepts, which `parameters` without γ give, is fitted
            by default under the logit prior; choosing its classes then means taking six.
        effort: the fit's.
    """

    name: str = "base"
    total: int = 3000
    parameters: Parameters | None = None
    sources: int = 5
    concept_classes: int = 2
    term_classes: int = 2
    unseen: tuple[float, float] = (0.25, 0.6)
    rates: str = "independent"
    model: str = "mixture"
    copying: float = 0.0
    size_shape: float = 1.0
    heterogeneity: float = 0.0
    choose_classes: bool = False
    nuts: bool = False
    effort: float = 1.0
    method: Literal["auto", "variational", "nuts"] = "auto"

    def simulate(self, rng: np.random.Generator) -> Simulation:
        fitting = ("name", "choose_classes", "nuts", "effort", "method")
        return simulate(**{k: v for k, v in vars(self).items() if k not in fitting}, seed=rng)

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
            label = [f"{key}={value}" for key, value in changes.items() if len(values[key]) > 1]
            name = ", ".join([self.name] * (self.name != "base" or not label) + label)
            scenarios.append(replace(replace(self, name=name), **changes))
        return scenarios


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
