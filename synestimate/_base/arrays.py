"""Names for kinds of array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
# Of NumPy or of JAX, in code that runs on both.
Array = Any
