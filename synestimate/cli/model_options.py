"""The options that set a model and its fitting, shared by the commands that fit one."""

from typing import Annotated, Any

from typer import Option

from synestimate._base.errors import InputError

ConceptClasses = Annotated[str, Option(help="H, or auto.", metavar="N")]
TermClasses = Annotated[str, Option(help="L, or auto.", metavar="N")]
SizePrior = Annotated[str, Option(help="shared (one γ) or per_class.")]
Model = Annotated[str, Option(help="mixture or two_stage.")]
PriorSettings = Annotated[
    list[str] | None,
    Option(
        help="Such as listing=1,4, class_spread=1 or total=0,1; may be repeated.",
        metavar="NAME=VALUE",
    ),
]
Method = Annotated[str, Option(help="auto, variational or nuts.")]
Nuts = Annotated[bool, Option("--nuts", help="The same as --method nuts.")]
Level = Annotated[float | None, Option(help="The probability that an interval holds; 0.95.")]
Seed = Annotated[int | None, Option(help="Fixes the result; 0.")]
Effort = Annotated[float, Option(help="Scales the search, and the limits on work.")]
Draws = Annotated[int | None, Option(help="Draws behind the intervals.")]
Workers = Annotated[int | None, Option(help="Cores to use; by default all.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Progress = Annotated[bool, Option(help="Show progress on standard error.")]


def fit_keywords(*, nuts: bool = False, **options: Any) -> dict[str, Any]:
    """These options as `fit`'s keywords. One that is None is left out, for a saved fit to set."""
    keywords = {name: value for name, value in options.items() if value is not None}
    for name, value in keywords.items():
        if name == "prior":
            keywords[name] = prior_fields(value)
        elif name in ("model", "size_prior"):
            keywords[name] = value.replace("-", "_")
        elif name.endswith("_classes") and value.isdecimal():
            keywords[name] = int(value)
    if nuts and keywords["method"] not in ("auto", "nuts"):
        raise InputError(f"--nuts contradicts --method {keywords['method']}.")
    return keywords | {"method": "nuts"} if nuts else keywords


def prior_fields(settings: list[str] | None) -> dict[str, Any]:
    return dict(map(_prior_setting, settings or []))


def _prior_setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        numbers = [float(part) for part in value.split(",")]
    except ValueError:
        raise InputError(
            f"Expected --prior NAME=NUMBER or NAME=NUMBER,NUMBER, not {text!r}."
        ) from None
    return name.strip().replace("-", "_"), numbers[0] if len(numbers) == 1 else tuple(numbers)
