"""Found mentions as tables."""

from collections.abc import Iterator
from itertools import islice

import pandas as pd

from synestimate.text.corpora.passages import Entity, Link, Tagged

Kind = type[Entity] | type[Link]

_ROWS_AT_ONCE = 20_000
_DTYPES = {int: "int64", float: "float64", bool: "bool", str: "str"}


def tables_of(tagged: Tagged, kind: Kind) -> Iterator[pd.DataFrame]:
    """The mentions with their documents' names, in one table or more."""
    columns = {"document": "str"} | {name: _DTYPES[of] for name, of in kind.__annotations__.items()}
    rows = ((passage.id, *each) for passage, found in tagged for each in found)
    batch = list(islice(rows, _ROWS_AT_ONCE))
    while True:
        yield pd.DataFrame(batch, columns=list(columns)).astype(columns)
        if not (batch := list(islice(rows, _ROWS_AT_ONCE))):
            return
