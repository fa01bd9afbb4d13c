"""`synestimate strata`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from synestimate.cli.comparing import (
    ConceptClasses,
    Effort,
    Json,
    Level,
    Progress,
    TermClasses,
    Workers,
    model_keywords,
)
from synestimate.cli.fit import PriorSettings
from synestimate.cli.inputs import Request, with_request
from synestimate.errors import InputError
from synestimate.files import check_writable


@with_request
def strata(
    request: Request,
    by: Annotated[str | None, Option(help="The column of strata.", metavar="COLUMN")] = None,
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
    concept_classes: ConceptClasses = "auto",
    term_classes: TermClasses = "auto",
    size_prior: Annotated[str, Option(help="As for fit.")] = "shared",
    model: Annotated[str, Option(help="As for fit.")] = "mixture",
    method: Annotated[str, Option(help="As for fit.")] = "auto",
    prior: PriorSettings = None,
    level: Level = 0.95,
    seed: int = 0,
    effort: Effort = 1.0,
    workers: Workers = None,
    save: Annotated[Path | None, Option(help="Write the result to this NetCDF file.")] = None,
    as_json: Json = False,
    progress: Progress = True,
) -> None:
    """Estimate each stratum by itself, and pool the totals."""
    if sum(choice is not None for choice in (by, groups, branches)) != 1:
        raise InputError("Give one of --by COLUMN, --groups FILE and --branches ONTOLOGY.")
    if branches is None and (root or several != "apart"):
        raise InputError("--root and --several go with --branches.")
    if save:
        check_writable(save)
    from synestimate.annotations.inspection import counts_text
    from synestimate.strata import fitting, hierarchy, splitting

    chosen: Any = groups or by
    if branches:
        encoding = request.keywords["encoding"]
        chosen = hierarchy.branches(branches, root, several=several, encoding=encoding)
    whole, tables = splitting.split(request.data, chosen, merge_below, request.keywords)
    print(counts_text(whole.reading), file=sys.stderr)
    settings = model_keywords(concept_classes, term_classes, prior)
    settings |= {"size_prior": size_prior.replace("-", "_"), "model": model.replace("-", "_")}
    settings |= {"method": method, "level": level}
    settings |= {"seed": seed, "effort": effort, "workers": workers, "progress": progress}
    result = fitting.fit_each(whole, tables, **settings)
    if save:
        result.save(save)
    print(json.dumps(result.to_dict()) if as_json else result)
