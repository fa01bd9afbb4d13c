"""`synestimate strata`."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from synestimate._base.errors import InputError
from synestimate._base.outputs import postponing_failure
from synestimate.annotations.options import InputOptions
from synestimate.cli.answering import CalibrationFile, read_calibration
from synestimate.cli.flags import Json, TermsKept
from synestimate.cli.inputs import FITTING, Input
from synestimate.cli.outputs import FIT
from synestimate.cli.studies import Cluster
from synestimate.fitting.options import FittingOptions, refuse_covariates


def strata(
    request: Input,
    options: Annotated[FittingOptions, FITTING],
    by: Annotated[
        list[str] | None, Option(help="The column of strata, or several.", metavar="COLUMN,...")
    ] = None,
    groups: Annotated[
        Path | None, Option(help="A table of concepts and their strata.", metavar="FILE")
    ] = None,
    branches: Annotated[
        Path | None, Option(help="Use this ontology's is-a branches.", metavar="ONTOLOGY")
    ] = None,
    root: Annotated[
        list[str] | None,
        Option(help="The identifier or name of a branch's top; may be repeated.", metavar="CLASS"),
    ] = None,
    several: Annotated[
        str, Option(help="A concept in several branches is set apart, or goes to the first.")
    ] = "apart",
    merge_below: Annotated[
        int, Option(help="Join the strata with fewer seen pairs than this.", metavar="N")
    ] = 0,
    pool: Annotated[
        bool | None,
        Option(help="Let the strata borrow strength. By default they do if they are thin."),
    ] = None,
    cluster: Cluster = None,
    audit: Annotated[Path | None, Option(hidden=True)] = None,
    calibration: CalibrationFile = "default",
    save: Annotated[Path | None, Option(help="Write the result to this NetCDF file."), FIT] = None,
    terms: TermsKept = "open",
    as_json: Json = False,
) -> None:
    """Estimate the totals of each stratum, and of them all."""
    if sum(choice is not None for choice in (by, groups, branches)) != 1:
        raise InputError("Give one of --by COLUMN, --groups FILE and --branches ONTOLOGY.")
    if branches is None and (root or several != "apart"):
        raise InputError("--root and --several go with --branches.")
    refuse_covariates(options)
    from synestimate.annotations.inspection import counts_text
    from synestimate.results.answers import checked
    from synestimate.results.display import text_of
    from synestimate.strata import display, fitting, hierarchy, splitting
    from synestimate.strata.answers import NO_AUDIT, PooledAnswer

    if audit:
        raise InputError(NO_AUDIT)
    # A comma before a space is part of a column's name.
    columns = tuple(name for names in by or () for name in re.split(r",(?=\S)", names))
    chosen: Any = groups or (columns[0] if len(columns) == 1 else columns)
    if branches:
        encoding = request.encoding
        chosen = hierarchy.branches(branches, root, several=several, encoding=encoding)
    whole, tables = splitting.split(
        request.data, chosen, merge_below, InputOptions(**request.keywords)
    )
    print(counts_text(whole.reading), file=sys.stderr)
    cases, _ = checked(whole, read_calibration(calibration))
    result = fitting.fit_split(whole, tables, columns, options, pool, cluster)
    if save:
        with postponing_failure():
            result.save(save, terms=terms)
    answer = PooledAnswer.of(result, cases)
    print(json.dumps(display.as_dict(answer)) if as_json else text_of(display.sections(answer)))
