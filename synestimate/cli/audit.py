"""`synestimate audit`."""

import sys
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate._base.errors import InputError
from synestimate.cli.inputs import Input
from synestimate.cli.outputs import TABLE

_CONCEPTS, _LEVEL = 50, 0.95
_OTHER_SIZES = (30, 50, 100, 200, 400)
_DIRECTIONS = (
    "Work from the top down, and stop where you like. Under `found`, give the terms of the concept "
    "that are not `listed`, with | between them, or none. Then give the sheet to --audit of "
    "`synestimate fit` or `report`, with the same table or its saved fit. "
    "An audit counts what a search as careful as yours would find, and only for concepts that are "
    "seen; the rest of the total keeps its calibrated range."
)
_TERMS_LACKING = (
    "This input lacks some or all of the terms, so `listed` is incomplete, and a listed term that "
    "you enter would count as new. Draw the sheet from the table with its terms, if you have it."
)


def audit(
    request: Input,
    size: Annotated[
        int | None, Option("--size", "-n", help="The concepts to draw.  [default: 50]", metavar="N")
    ] = None,
    width: Annotated[
        float | None,
        Option(help="Draw enough for a 95% range with this upper / lower.", metavar="X"),
    ] = None,
    seed: Annotated[int | None, Option(help="Fixes the draw.  [default: 0]", metavar="N")] = None,
    extend: Annotated[
        Path | None, Option(help="Keep this sheet's rows and findings.", metavar="SHEET")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the sheet to this CSV or TSV."), TABLE
    ] = None,
) -> None:
    """Draw concepts for a curator to search, whose findings narrow the answer.

    FILE may be a fit saved by `fit --save`.
    """
    if size is not None and width is not None:
        raise InputError("Give either --size or --width, not both.")
    from synestimate.answer.planning import Plan
    from synestimate.answer.sheet import audit_sheet, check_not_filled, shows_every_term
    from synestimate.results.fit import Fit
    from synestimate.terminology.export import write_table

    if output:
        check_not_filled(output)
    given = request.read_or_load(auditing=True)
    data, evidence = (given.whole, given.evidence) if isinstance(given, Fit) else (given, None)
    plan = Plan.of(data, evidence, _LEVEL)
    if size is None:
        size = _CONCEPTS if width is None else plan.concepts_needed(width)
    sheet = audit_sheet(data, size, seed, extend)
    others = (n for n in _OTHER_SIZES if n != len(sheet) and n < plan.unseen.evidence.concepts)
    widths = ", ".join(f"{plan.width(n):.2f} with {n}" for n in others)
    expected = (
        f"With these {len(sheet):,} concepts, expect a {_LEVEL:.0%} range for the pairs of the "
        f"seen concepts whose upper end is about {plan.width(len(sheet)):.2f} times its lower"
        f"{f' ({widths})' if widths else ''}."
    )
    said = [expected, _DIRECTIONS, *[_TERMS_LACKING] * (not shows_every_term(data))]
    print(*(textwrap.fill(each, 100) for each in said), sep="\n", file=sys.stderr)
    write_table(sheet, output)
