"""What a reader is told of each estimator."""

import re
from typing import NamedTuple

from synestimate._base.notices import Notice


class Description(NamedTuple):
    label: str
    assumption: str


_DESCRIPTIONS = {
    "observed": ("Count of the seen", "Nothing is missing."),
    "at_least": ("At least", "A cautious floor."),
    "mixture": (
        "Mixture",
        "Entries fall into classes, and within a class the sources list them independently.",
    ),
    "mixture_per_class": (
        "Mixture by size",
        "As the mixture, but some classes of concept have fewer terms than others.",
    ),
    "two_stage": (
        "Two-stage",
        "A source first covers a concept or not, and then lists some of its terms.",
    ),
    "two_stage_per_class": (
        "Two-stage by size",
        "As two-stage, but some classes of concept have fewer terms than others.",
    ),
    "logit": ("Logit", "Some items are easier than others for every source to find."),
    "chao": ("Chao", "The unseen are no harder to find than the rarest of the seen."),
    "jackknife": ("Jackknife", "The trend in what one or two sources alone list goes on."),
    "independence": ("Independence", "All entries are equally easy to find, by unrelated sources."),
    "log_linear": ("Log-linear", "Two sources may favour, or avoid, the same entries."),
    "consensus": ("Best estimate", "The consensus of the estimators."),
}


def describe(estimator: str) -> Description:
    return Description(*_DESCRIPTIONS.get(estimator, (estimator, "")))


def with_labels(warning: Notice) -> Notice:
    """The estimators that a warning names, as the page calls them."""
    text = str(warning)
    for name in warning.subjects:
        text = re.sub(rf"\b{name}\b", describe(name).label, text, count=1)
    return Notice(warning.code, text)
