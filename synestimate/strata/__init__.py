"""A fit for each stratum of a table, and their pooled total."""

from synestimate.strata.fitting import fit_strata
from synestimate.strata.hierarchy import branches
from synestimate.strata.result import StratifiedFit

__all__ = ["StratifiedFit", "branches", "fit_strata"]
