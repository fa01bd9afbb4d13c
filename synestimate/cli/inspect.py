"""`synestimate inspect`."""

import json

from synestimate.cli.flags import Json
from synestimate.cli.inputs import Input


def inspect(
    request: Input,
    as_json: Json = False,
) -> None:
    """Count what each source lists and shares, and flag doubtful sources."""
    from synestimate.annotations import inspection

    found = inspection.inspect(request.data, **request.keywords)
    print(json.dumps(found.to_dict(), indent=2) if as_json else found)
