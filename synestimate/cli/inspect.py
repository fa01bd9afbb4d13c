"""`synestimate inspect`."""

import json
from typing import Annotated

from typer import Option

from synestimate.cli.inputs import Request, with_request


@with_request
def inspect(
    request: Request,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Count what each source lists and shares, and flag doubtful sources."""
    from synestimate.annotations import inspection

    found = inspection.inspect(request.data, **request.keywords)
    print(json.dumps(found.to_dict(), indent=2) if as_json else found)
