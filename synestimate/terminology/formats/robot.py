"""Writing synonyms as a ROBOT template."""

import re
from collections.abc import Sequence

import pandas as pd

from synestimate.terminology.export import FORMULA
from synestimate.terminology.identifiers import OBO, contract
from synestimate.terminology.options import SCOPES

# What a row may say of its synonym, as annotations of that axiom.
_ABOUT = {
    "xrefs": ">A oboInOwl:hasDbXref SPLIT=|",
    "types": ">AI oboInOwl:hasSynonymType SPLIT=|",
    "comment": ">A rdfs:comment",
}


def robot_template(rows: pd.DataFrame, before: Sequence[str], after: Sequence[str]) -> pd.DataFrame:
    """From concept, term and scope and, where known, language, xrefs, types and comment.

    ROBOT reads the second row. That is empty in the columns `before` and `after` the synonyms,
    which are only for people.
    """
    languages = rows.get("language", pd.Series("", rows.index))
    columns = {"concept": ["ID", *rows["concept"]]} | {name: ["", *rows[name]] for name in before}
    kinds = {("exact", ""), *zip(rows["scope"], languages, strict=True)}
    for scope, language in sorted(kinds, key=lambda kind: (SCOPES.index(kind[0]), kind[1])):
        chosen = (rows["scope"] == scope) & (languages == language)
        name = "@".join(filter(None, ["term" if scope == "exact" else scope, language]))
        annotation = f"oboInOwl:has{scope.title()}Synonym"
        meaning = f"AL {annotation}@{language}" if language else f"A {annotation}"
        columns[name] = [meaning, *rows["term"].where(chosen, "")]
        for about, meaning in _ABOUT.items():
            if about in rows and (rows[about][chosen] != "").any():
                columns[f"{name} {about}"] = [meaning, *rows[about].where(chosen, "")]
    columns |= {name: ["", *rows[name]] for name in after}
    return pd.DataFrame(
        {name: list(map(_cell, each)) for name, each in columns.items()}, dtype="str"
    )


def short_if_obo(identifier: str) -> str:
    """Tools take a prefix for an OBO PURL's, so any other IRI is written out."""
    short = contract(identifier)
    return short if identifier == OBO + short.replace(":", "_", 1) else identifier


def _cell(value: object) -> str:
    """ROBOT's parser, opencsv, drops a lone backslash.

    So one keeps a spreadsheet from running a cell, where an apostrophe would join the synonym.
    """
    text = str(value).replace("\\", "\\\\")
    return f"\\{text}" if re.match(FORMULA, text) else text
