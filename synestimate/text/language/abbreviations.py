"""Abbreviations that a text defines, by the method of Schwartz and Hearst (2003)."""

import re
from collections.abc import Mapping
from typing import NamedTuple

Span = tuple[int, int]

_BRACKETED = re.compile(r"\(([^()]{1,300})\)|\[([^\[\]]{1,300})\]")
_REMARK = re.compile(r"[;,]\s|;")
# All up to the last end of a clause.
_EARLIER = re.compile(r"(?s).*(?:[.!?;:]\s+(?=[A-Z(])|[;\n])")
_LOOK_BACK = 300
_MOST_NESTING = 3


class Abbreviation(NamedTuple):
    """A short form and its long form, each with its (start, end) in the text."""

    short: str
    long: str
    short_span: Span
    long_span: Span


def find_abbreviations(text: str) -> list[Abbreviation]:
    """Each "long form (short form)" and "short form (long form)", with offsets."""
    found = []
    for brackets in _BRACKETED.finditer(text):
        content = _REMARK.split(brackets[1] or brackets[2])[0]
        start = brackets.start() + 1 + len(content) - len(content.lstrip())
        inside = (start, start + len(content.strip()))
        # A bracket that touches its word is notation, as in t(9;22).
        if not text[brackets.start() - 1 : brackets.start()].isspace():
            continue
        pair = None
        if is_short_form(short := content.strip()):
            most = min(len(short) + 5, 2 * len(short))
            pair = _pair(text, inside, _chunks_before(text, brackets.start(), most))
        if not pair:
            last = _chunks_before(text, brackets.start(), 1)
            if sum(map(str.isupper, text[slice(*last)])) > 1:
                pair = _pair(text, last, inside)
        if pair:
            found.append(pair)
    return found


def long_forms_of(text: str) -> dict[str, str]:
    """The first definition of each short form."""
    return {found.short: found.long for found in reversed(find_abbreviations(text))}


def is_short_form(text: str) -> bool:
    return (
        2 <= len(text) <= 10
        and len(text.split()) <= 2
        and text[0].isalnum()
        and any(map(str.isalpha, text))
    )


def abbreviates(short: str, long: str) -> bool:
    """Whether the short form could stand for the whole of the long one."""
    if not is_short_form(short) or len(long) <= 2 * len(short) or short in long:
        return False
    rest = iter(long[1:].lower())
    characters = [character for character in short[1:].lower() if character.isalnum()]
    return short[0].lower() == long[0].lower() and all(each in rest for each in characters)


def _chunks_before(text: str, end: int, most: int) -> Span:
    """The last few runs of characters other than spaces, within the clause."""
    start = max(0, end - _LOOK_BACK)
    clause = text[earlier.end() if (earlier := _EARLIER.match(text, start, end)) else start : end]
    parts = clause.rsplit(None, most)
    own = clause[len(parts[0]) if len(parts) > most else 0 :]
    return end - len(own.lstrip()), end - len(own) + len(own.rstrip())


def _pair(text: str, short_span: Span, window: Span) -> Abbreviation | None:
    short = text[slice(*short_span)]
    start = _long_form_start(short, text, window) if is_short_form(short) else None
    if start is None:
        return None
    long = text[start : window[1]]
    if len(long) <= len(short) or short in long.split() or long.count("(") != long.count(")"):
        return None
    return Abbreviation(short, long, short_span, (start, window[1]))


def _long_form_start(short: str, text: str, window: Span) -> int | None:
    """Find the short form's characters from right to left; the first must begin a word."""
    first, place = window
    characters = [character.lower() for character in short if character.isalnum()]
    while characters:
        place -= 1
        if place < first:
            return None
        begins_word = place == first or not text[place - 1].isalnum()
        if text[place].lower() == characters[-1] and (len(characters) > 1 or begins_word):
            characters.pop()
    return place


def expand(mention: str, long_forms: Mapping[str, str]) -> str:
    """Spell out the short forms in a mention, and drop those that only follow their definition."""
    waiting = dict(long_forms)
    for _ in range(_MOST_NESTING):
        present = sorted((short for short in waiting if short in mention), key=len, reverse=True)
        for short in present:
            long, pattern = waiting.pop(short), re.escape(short)
            mention = re.sub(rf"(?<=\S)\s*[(\[]\s*{pattern}\s*(?:[)\]]|$)", "", mention)
            # "WD disease" must not become "Wilson disease disease".
            echo = rf"(?:\s+{re.escape(long.split()[-1])})?"
            mention = long.join(re.split(rf"(?<![^\W_]){pattern}s?{echo}(?![^\W_])", mention))
    return mention
