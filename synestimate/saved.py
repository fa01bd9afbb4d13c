"""`load`: whatever `fit` saved."""

import os

from synestimate.inference import storage
from synestimate.inference.result import Fit
from synestimate.strata import StratifiedFit, holds_strata, load_strata


def load(path: str | os.PathLike[str]) -> Fit | StratifiedFit:
    """Read a file that a result's `save` wrote. It holds only data, so loading runs no code."""
    return load_strata(path) if holds_strata(path) else storage.load(path)
