"""An abbreviation that a text defines means what its long form does, and nothing else."""

from collections import defaultdict

import numpy as np

from synestimate.text.language.abbreviations import is_short_form
from synestimate.text.linking.links import Found, text_between
from synestimate.text.linking.weights import PART_OF_LONG_FORM, WHOLE_LONG_FORM
from synestimate.text.ner.bags import spread
from synestimate.text.ner.tokens import Tokens, numbered


def with_short_forms(found: list[Found], tokens: Tokens) -> list[Found]:
    # BCC and BCCs are one.
    _, names = numbered([f[:-1] if f[-1] == "s" and f[:-1].isupper() else f for f in tokens.forms])
    name_of = tokens.text_of * len(names) + names[tokens.form_of]
    ending = defaultdict(list)
    for each in found:
        if not each.nested:
            ending[each.last].append(each)

    long_forms: dict[int, tuple[int, int]] = {}
    short, firsts, lasts = tokens.long_forms.T
    for name, first, last in zip(
        *(c.tolist() for c in (name_of[short], firsts, lasts)), strict=True
    ):
        long_forms.setdefault(name, (first, last))
    opens = np.array([form == "(" for form in tokens.forms])[tokens.form_of]
    ends = np.array([last for last in ending if last + 3 < len(tokens)], np.int64)
    for last in ends[opens[ends + 1]].tolist():
        first = min(each.first for each in ending[last])
        if int(name_of[last + 2]) not in long_forms and _has_initials(tokens, first, last):
            long_forms[int(name_of[last + 2])] = (first, last)

    defined = np.fromiter(long_forms, np.int64, len(long_forms))
    uses = np.flatnonzero(np.isin(name_of, defined))
    meanings = {name: _meanings(ending, tokens, *ends) for name, ends in long_forms.items()}
    is_use = set(uses.tolist())
    kept = [each for each in found if each.first != each.last or each.first not in is_use]
    first, last = (
        np.array([each[:2] for each in kept if each.score >= 0.5], np.int64).reshape(-1, 2).T
    )
    inside = np.isin(uses, spread(first, last - first + 1)[0])
    return kept + [
        Found(use, use, *meaning[2:-1], nested)
        for use, name, nested in zip(
            uses.tolist(), name_of[uses].tolist(), inside.tolist(), strict=True
        )
        for meaning in meanings[name]
    ]


def _meanings(ending: dict[int, list[Found]], tokens: Tokens, first: int, last: int) -> list[Found]:
    """The links of the long form. One of its last words alone may be a broader concept."""
    links = ending.get(last, [])
    whole = min((each.first for each in links), default=0) <= first
    return [
        each._replace(
            score=each.score * (WHOLE_LONG_FORM if whole else PART_OF_LONG_FORM),
            reason="abbreviation",
            looked_up=(whole and each.looked_up)
            or " ".join(text_between(tokens, min(first, each.first), last).split()),
        )
        for each in links
    ]


def _has_initials(tokens: Tokens, first: int, last: int) -> bool:
    """Whether a bracket holds the mention's initials in another order: myotonic dystrophy (DM)."""
    short, closing = (tokens.forms[form] for form in tokens.form_of[last + 2 : last + 4])
    if closing not in (")", ";", ",") or not (is_short_form(short) and short.isupper()):
        return False
    long = [tokens.forms[form].upper() for form in tokens.form_of[first : last + 1]]
    letters = [letter for letter in short if letter.isalpha()]
    return any(word[0] == short[0] for word in long) and set(letters) <= set("".join(long))
