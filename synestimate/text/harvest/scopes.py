"""Whether a proposed term means just its concept, or something narrower, broader or related."""

from collections.abc import Sequence

from synestimate.text.language.variants import root_of
from synestimate.text.language.words import content_words

# The terminology's own synonyms vouch for these changes to a term.
_KEEP_THE_SENSE = ("listed", "inflected", "reordered", "rewritten")


def scope_among(text: str, reason: str, terms: Sequence[str]) -> str:
    """How a mention, spelt out, stands to the terms of its concept."""
    if reason in _KEEP_THE_SENSE:
        return "exact"
    roots = roots_of(text)
    own, names = set(roots), [set(roots_of(term)) for term in terms]
    if own in names:
        # Diabetic is no name of diabetes.
        return "related" if reason == "derived" and len(own) == 1 else "exact"
    if any(name < own for name in names):
        # A further word qualifies the name, unless it comes last: breast cancer risk.
        return "narrow" if any(roots[-1] in name for name in names) else "related"
    if any(own < name for name in names):
        return "broad"
    one_word_differs = any(own & name and len(own - name) == len(name - own) == 1 for name in names)
    return "exact" if one_word_differs else "related"


def roots_of(text: str) -> list[str]:
    return [root_of(word) for word in content_words(text)]
