"""Estimate how many concepts and synonyms no terminology lists."""

from importlib.metadata import version as _version

import lazy_loader as _lazy

__version__ = _version(__name__)
# The stub beside this file lists the names. JAX and pandas take seconds to load.
__getattr__, __dir__, __all__ = _lazy.attach_stub(__name__, __file__)
