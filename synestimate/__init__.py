"""Estimate how many concepts and synonyms no terminology lists."""

from importlib import import_module
from typing import Any

# Names are imported on first use, as JAX and pandas take seconds to load.
_EXPORTS = {
    "Annotations": "annotations.compressed",
    "Fit": "inference.result",
    "InputError": "errors",
    "Parameters": "model.parameters",
    "Prior": "model.priors",
    "Scenario": "checks.scenarios",
    "annotate": "annotations",
    "audit_cleaning": "terminology.cleaning.public",
    "calibrate": "checks.calibration",
    "check_fit": "checks.predictive",
    "clean_terms": "terminology.cleaning.public",
    "fit": "inference.fitting",
    "fit_strata": "strata",
    "branches": "strata",
    "write_report": "report.page",
    "LogitPrior": "model.logit",
    "assess": "checks.assessment",
    "sensitivity": "checks.sensitivities",
    "backtest": "checks.backtesting",
    "summarise_backtest": "checks.backtesting",
    "fit_redundancy": "redundancy.fitting",
    "simulate_redundancy": "redundancy.simulator",
    "inspect": "annotations.inspection",
    "load": "saved",
    "load_example": "datasets",
    "plot_checks": "report.plots",
    "plot_coverage": "report.plots",
    "plot_ranks": "report.plots",
    "read_terminology": "terminology.reading",
    "simulate": "model.simulator",
    "simulation_study": "checks.study",
    "summarise_calibration": "checks.calibration",
    "summarise_study": "checks.study",
}

__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
