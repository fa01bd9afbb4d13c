"""The proposals as a ROBOT template."""

import pandas as pd

from synestimate.terminology.identifiers import OBO, contract
from synestimate.text.lexicon import Lexicon

# The column for the terms of each scope.
_COLUMNS = {"exact": "term", "broad": "broad", "narrow": "narrow", "related": "related"}


def robot_template(proposals: pd.DataFrame, lexicon: Lexicon) -> pd.DataFrame:
    """ROBOT reads the second row, and ignores a column in which that is empty."""
    table = proposals.round({"score": 3})
    own = [_identifier(lexicon.own_identifiers.get(each, each)) for each in table["concept"]]
    columns = {"concept": ["ID", *own], "name": ["", *table["name"]]}
    for scope, column in _COLUMNS.items():
        if (chosen := table["scope"] == scope).any() or scope == "exact":
            terms = table["term"].where(chosen, "")
            columns[column] = [f"A oboInOwl:has{scope.title()}Synonym", *terms]
    columns |= {name: ["", *table[name]] for name in ("score", "frequency", "example")}
    # Its parser, opencsv, drops a backslash or lets it escape a quote.
    cells = {
        name: [str(cell).replace("\\", "\\\\") for cell in column]
        for name, column in columns.items()
    }
    return pd.DataFrame(cells, dtype="str")


def _identifier(own: str) -> str:
    """ROBOT takes a prefix for an OBO PURL's, so any other IRI is written out."""
    short = contract(own)
    return short if own == OBO + short.replace(":", "_", 1) else own
