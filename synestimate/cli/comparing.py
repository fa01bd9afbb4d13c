"""How `assess` and `backtest` print their tables."""

import json
import textwrap
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def as_rows(table: "pd.DataFrame") -> Any:
    """Plain data, with null for what is missing."""
    return json.loads(table.to_json(orient="index"))


def show(*blocks: "str | pd.DataFrame") -> None:
    from synestimate.results.display import formatted

    print(
        "\n\n".join(
            "\n".join(textwrap.fill(line, 100) for line in block.splitlines())
            if isinstance(block, str)
            else formatted(block).to_string(col_space=9, index_names=False)
            for block in blocks
        )
    )
