"""Whether a sentence denies a mention, by cues before and after it, in the manner of NegEx."""

import re
from collections.abc import Sequence

# A sentence without one of these words denies nothing.
CUES = frozenset(
    {"no", "not", "t", "without", "neither", "nor", "never", "none", "non", "negative", "free"}
    | {"absence", "absent", "lack", "lacks", "lacked", "lacking", "excluded", "ruled"}
    | {"denies", "denied", "deny", "denying"}
)
_BEFORE = re.compile(
    r"\b(?:no(?! (?:\.|\d|longer|doubt|(?:\w+ )?(?:differences?|changes?|increase|effects?"
    r"|associations?|correlations?|relation\w*|improvement)\b))"
    r"|without(?! (?:increas|decreas|affect|alter|chang|reduc|us)ing)"
    r"|neither|nor|den(?:y|ies|ied|ying)|negative for|free (?:of|from)|ruled out"
    r"|absence of|lack(?:s|ed|ing)?(?: of)?"
    r"|(?:not|\w+n ' t|never)(?: \w+ly)?(?: (?:have|has|had|show\w*|develop\w*|exhibit\w*|reveal\w*"
    r"|display\w*|report\w*|experienc\w*|demonstrat\w*|present(?:ed)? with|suffer\w* from))"
    r"|none(?: of(?: \w+){1,3})? (?:had|has|have|showed|developed))\b"
)
_JUST_BEFORE = re.compile(r"\b(?:not|non -|non)\Z")
# These end what a cue denies.
_NEW_CLAUSE = re.compile(
    r"\b(?:but|however|although|though|yet|except|apart|aside|whereas|while|which|who|whose|that"
    r"|because"
    r"|despite|than|in|with|for|among|between|after|during|to|by|from|is|are|was|were|has|have|had"
    r"|presents?|presented|shows?|showed|develops?|developed|causes?|caused)\b|[;:]|, and \w+ed\b"
)
_HARMLESS = re.compile(r"\b(?:evidence|signs?|indications?) for\b|\([^()]*\)")
_AFTER = re.compile(
    r"(?:\( [^()]* \) )?(?:- free\b|(?:(?:,|and|or)(?: \w+){1,3} ){0,4}"
    r"(?:(?:is|are|was|were|has been|have been|had been)(?: \w+ly| also| all)? "
    r"(?:absent|excluded(?! from)|ruled out|denied|lacking"
    r"|(?:not|never) (?:present|seen|found|observed|detected|noted|reported|evident))"
    r"|(?:did not|never) (?:occur|develop))|: (?:no|none|absent|negative|denied)\b)"
)
_MOST_BETWEEN, _MOST_IN_LIST = 5, 20


def is_negated(before: Sequence[str], after: Sequence[str]) -> bool:
    """`before` and `after` are the other tokens of the mention's sentence, in lower case."""
    lead = " ".join(before)
    if _JUST_BEFORE.search(lead) or _AFTER.match(" ".join(after)):
        return True
    cues = list(_BEFORE.finditer(lead))
    if not cues or lead[: cues[-1].start()].endswith(("with or ", "with and ", "presence or ")):
        return False
    between = _HARMLESS.sub("", lead[cues[-1].end() :])
    if _NEW_CLAUSE.search(between) or ")" in between:
        return False
    # In a list of findings, "absence of reflexes" is one item.
    if "," in between and cues[-1][0].startswith(("absence", "lack")):
        return False
    items = re.split(r",|\b(?:or|and)\b", between)
    short = all(len(item.split()) <= _MOST_BETWEEN for item in items)
    return short and len(between.split()) <= _MOST_IN_LIST
