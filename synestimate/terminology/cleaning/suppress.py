"""The seven rules that remove a term."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from synestimate.terminology.languages import language_key
from synestimate.terminology.rules import STOP_WORDS

_TERM_TYPES = frozenset(
    {"FN", "PM", "CA2", "CA3", "CCN", "CCS", "CSY", "UCUMAB", "UCUMPT", "UCUMSY", "AD"}
)
# Not in capitals, where they may be abbreviations: "AT 1".
_STOP = "|".join([*STOP_WORDS, *map(str.capitalize, STOP_WORDS)])
_AMOUNT = r"(?:^|[^\pL\d.])\d*[.,]?\d+"
_DOSE_FORMS = (
    "(?:solution|cream|ointment|gel|lotion|injection|drop|spray|suspension|tablet|powder)s?"
)
_DOSAGE = "|".join(
    [
        rf"{_AMOUNT} ?(?:mg|MG|(?i:mcg|[uµμ]g|ml|meq|mmol|iu|unt|(?:milli|micro)?grams?))\b",
        # A bare "1g" is more often a subtype, and "3,2-g" a locant, than a weight.
        rf"{_AMOUNT}(?: ?[gG]/| g$| ?[gG] (?i:per|oral|{_DOSE_FORMS})\b|\d (?i:units)\b)",
        r"\d\.\d+ ?g\b|\b\d{3,} ?g\b",
        rf"(?i:\d ?%.*\b(?:{_DOSE_FORMS})\b|\b(?:{_DOSE_FORMS})\b.*\d ?%)",
    ]
)


def _matching(pattern: str) -> Callable[[pa.Array], pa.Array]:
    return lambda terms: pc.match_substring_regex(terms, pattern)


BY_TEXT = {
    "at-sign": _matching("@"),
    "single-character": _matching(rf"^(?:(?:{_STOP}) )*\S(?: (?:{_STOP}))*$"),
    # "NEC" by itself abbreviates necrotising enterocolitis.
    "classification": _matching(
        r"(?i)[ ,(\[]nec\b|^nec |\b(?:not elsewhere classified|unclassified|without mention)\b"
    ),
    "ec-numbers": _matching(
        r"^(?:(?i:E\.? ?C\.?)[ :-]{0,2}\d+(?:\.(?:n?\d+|-)){1,3}|[1-7](?:\.(?:n?\d+|-)){3})\.?$"
    ),
    "dosage": _matching(_DOSAGE),
}
# The column that each of the other two rules looks at, and its test.
BY_COLUMN: dict[str, tuple[str, Callable[[str], bool]]] = {
    "non-english": ("language", lambda tag: language_key(tag) not in ("", "en", "und")),
    "term-types": ("term_type", lambda kind: kind.strip().upper() in _TERM_TYPES),
}
