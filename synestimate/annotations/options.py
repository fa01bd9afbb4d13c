"""Every choice about how the input of an estimate is read."""

from collections.abc import Sequence
from typing import Annotated, Any

from synestimate._base.options import Option
from synestimate.terminology.options import ReadingOptions


class InputOptions(ReadingOptions, total=False):
    """The keywords of `annotate`, which everything that estimates takes."""

    concepts: Annotated[Any, Option(None, "The concept of each row of a 0/1 array or table.")]
    counts: Annotated[Any, Option(None, "How many pairs each such row stands for.")]
    source_names: Annotated[Sequence[str] | None, Option(None, "The names of an array's columns.")]
