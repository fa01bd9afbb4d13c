"""Real tables that come with the package. NOTICE.md, beside them, credits their makers."""

from pathlib import Path

import pandas as pd

from synestimate._base.errors import InputError

EXAMPLES = ("diseases",)


def load_example(name: str = "diseases") -> pd.DataFrame:
    """A table with the columns concept, term, source and preferred.

    `diseases` holds the names and synonyms that the Disease Ontology, EFO, HPO and MeSH give to
    the diseases of Mondo.
    """
    if name not in EXAMPLES:
        raise InputError(f"There is no example named {name!r}. Choose from: {', '.join(EXAMPLES)}.")
    return pd.read_csv(
        Path(__file__).with_name(f"{name}.csv.gz"),
        dtype={"concept": "str", "term": "str", "source": "str", "preferred": "bool"},
        keep_default_na=False,
    )
