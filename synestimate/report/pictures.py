"""Plots as images that a page carries within itself."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure

from synestimate.report.drawing import WIDTH

_PHONE_WIDTH = 3.7
# The browser sets the text, in any script. A fixed salt makes the same report the same bytes.
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "synestimate"}


class Picture(NamedTuple):
    """Data addresses of one plot, drawn twice: shrunk to a phone, its text would be unreadable."""

    wide: str
    narrow: str


def picture(plot: Callable[..., Figure], *arguments: Any) -> Picture:
    with rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        return Picture(*(_address(plot(*arguments, width=w)) for w in (WIDTH, _PHONE_WIDTH)))


def _address(figure: Figure) -> str:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawn.getvalue()).decode()}"
