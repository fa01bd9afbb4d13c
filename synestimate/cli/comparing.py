"""What `assess` and `backtest` share: their options for fitting, and how they print."""

import json
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from synestimate.cli.fit import classes, prior_fields

if TYPE_CHECKING:
    import pandas as pd

ConceptClasses = Annotated[str, Option(help="H, or auto.", metavar="N")]
TermClasses = Annotated[str, Option(help="L, or auto.", metavar="N")]
Level = Annotated[float, Option(help="The probability that an interval holds.")]
Effort = Annotated[float, Option(help="Scales the searches, and the limits on work.")]
Workers = Annotated[int | None, Option(help="Cores to use; by default all.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Progress = Annotated[bool, Option(help="Show progress on standard error.")]


def model_keywords(concepts: str, terms: str, prior: list[str] | None) -> dict[str, Any]:
    sizes = {"concept_classes": classes(concepts), "term_classes": classes(terms)}
    return sizes | {"prior": prior_fields(prior)}


def as_rows(table: "pd.DataFrame") -> Any:
    """Plain data, with null for what is missing."""
    return json.loads(table.to_json(orient="index"))


def show(*blocks: "str | pd.DataFrame") -> None:
    from synestimate.inference.display import formatted

    print(
        "\n\n".join(
            textwrap.fill(block, 100)
            if isinstance(block, str)
            else formatted(block).to_string(col_space=9, index_names=False)
            for block in blocks
        )
    )
