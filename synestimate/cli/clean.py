"""`synestimate clean`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate._base.notices import tell
from synestimate.cli.inputs import READING, Request
from synestimate.cli.outputs import TABLE

_KINDS = "a .csv, .tsv or .parquet file"


def clean(
    request: Annotated[Request, READING._replace(without=("clean",))],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help=f"Write the terms to {_KINDS}, not to standard output."),
        TABLE,
    ] = None,
    audit: Annotated[
        Path | None, Option(help=f"Write what each rule did to each term to {_KINDS}."), TABLE
    ] = None,
) -> None:
    """Apply the paper's fourteen cleaning rules, and write the terms that remain."""
    from synestimate.terminology.cleaning.pipeline import Audit, apply_rules
    from synestimate.terminology.export import write_table
    from synestimate.terminology.log import Log
    from synestimate.terminology.options import reading_options
    from synestimate.terminology.reading import read_terms

    request.keywords["clean"] = "biomedical"
    options = reading_options(request.keywords)

    log, record = Log(), Audit(detailed=audit is not None)
    terms = read_terms(request.data, options | {"clean": "none", "skip_rules": ()}, log)
    cleaned = apply_rules(terms, options["skip_rules"], log, record)
    write_table(cleaned, output)
    if audit:
        write_table(record.table(terms), audit)
    tell(log.notes, log.warnings)
    print(f"Kept {len(cleaned):,} of {len(terms):,} terms.", file=sys.stderr)
