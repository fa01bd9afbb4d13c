"""Estimate how many concepts and synonyms no terminology lists."""

from importlib import import_module
from typing import Any

# Names are imported on first use, as JAX and pandas take seconds to load.
_EXPORTS = {
    "Annotations": "annotations.compressed",
    "Fit": "inference.result",
    "InputError": "_base.errors",
    "LogitPrior": "model.logit",
    "Notice": "_base.notices",
    "Parameters": "model.parameters",
    "Prior": "model.priors",
    "Scenario": "checks.scenarios",
    "StratifiedFit": "strata",
    "annotate": "annotations",
    "assess": "checks.assessment",
    "audit_cleaning": "terminology.cleaning.public",
    "backtest": "checks.backtesting",
    "branches": "strata",
    "calibrate": "checks.calibration",
    "check_fit": "checks.predictive",
    "clean_terms": "terminology.cleaning.public",
    "fit": "inference.fitting",
    "fit_redundancy": "redundancy.fitting",
    "fit_strata": "strata",
    "inspect": "annotations.inspection",
    "load": "saved",
    "load_example": "datasets",
    "plot_accumulation": "report.source_plots",
    "plot_assessment": "report.trust_plots",
    "plot_backtest": "report.trust_plots",
    "plot_checks": "report.plots",
    "plot_completeness": "report.source_plots",
    "plot_coverage": "report.plots",
    "plot_overlaps": "report.source_plots",
    "plot_profiles": "report.model_plots",
    "plot_ranks": "report.plots",
    "plot_search": "report.model_plots",
    "read_terminology": "terminology.reading",
    "sensitivity": "checks.sensitivities",
    "simulate": "model.simulator",
    "simulate_redundancy": "redundancy.simulator",
    "simulation_study": "checks.study",
    "summarise_backtest": "checks.backtesting",
    "summarise_calibration": "checks.calibration",
    "summarise_study": "checks.study",
    "write_report": "report.page",
}

__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
