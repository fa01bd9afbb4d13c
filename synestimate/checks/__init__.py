"""Checks of a fit and of the method: predictive checks, simulation studies, calibration."""
