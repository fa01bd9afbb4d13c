"""From tables and arrays to validated, compressed `Annotations`."""

from synestimate.annotations.compressed import Annotations, Concepts
from synestimate.annotations.forms import annotate

__all__ = ["Annotations", "Concepts", "annotate"]
