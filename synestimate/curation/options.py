"""Every choice about what `gaps` reports."""

from typing import Annotated, Any, Literal, TypedDict

from synestimate._base.options import Names, Option
from synestimate.annotations.options import InputOptions

ROBOT_ENDINGS, KGCL_ENDINGS, SSSOM_ENDINGS = (".tsv", ".csv"), (".kgcl", ".txt"), (".tsv",)


class OwnOptions(TypedDict, total=False):
    """Those that no other function has."""

    my_prefixes: Annotated[
        Names, Option((), "The prefixes of my own classes, if my file imports others.", "names")
    ]
    branches: Annotated[
        Names, Option((), "The class at the top of each branch, by identifier or name.", "texts")
    ]
    variants: Annotated[
        bool, Option(False, "Also suggest variants of the terms that I have.", "switch")
    ]
    min_score: Annotated[float, Option(0.0, "Leave out suggestions that score less.", "number")]
    harvest: Annotated[Any, Option((), "Proposals from `harvest`, to join the list.", "paths")]
    reviewed: Annotated[
        Any, Option((), "A sheet with decisions. Of several, the last prevails.", "paths")
    ]
    against: Annotated[Any, Option((), "An earlier release of mine, to compare with.", "paths")]
    audit: Annotated[Any, Option(None, "An audit sheet of my classes, filled in.", "path")]
    level: Annotated[float, Option(0.95, "The probability of the estimate's range.", "number")]
    terms: Annotated[
        Literal["open", "all"],
        Option("open", "With all, also show the terms of licensed sources.", "text"),
    ]


class CuratingOptions(InputOptions, OwnOptions, total=False):
    """The keywords of `gaps`."""
