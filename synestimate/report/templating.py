"""Filling a template, whose one script is all that the page may run."""

import base64
import hashlib
import math
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from synestimate._base.notices import some
from synestimate._base.rounding import percent, rounded


def fill(
    template: str, own_scripts: Sequence[str], filters: dict[str, Any], /, **values: Any
) -> str:
    """`own_scripts` say what the page's list holds; see `list.js`."""
    names = ("elements", "search", "sorting", "download", *own_scripts, "list")
    parts = (files(__package__) / "templates" / "scripts" / f"{name}.js" for name in names)
    script = "\n".join(['"use strict";', *(part.read_text("utf-8") for part in parts)])
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= filters | {
        "count": "{:,.0f}".format,
        "percent": percent,
        "rounded": rounded,
        "rounded_down": partial(rounded, towards=math.floor),
        "some": some,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template(template).render(
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("synestimate"),
        **values,
    )
