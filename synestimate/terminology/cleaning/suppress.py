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


# What only looks like a dose, and is one only beside a dose form: 3MG-CoA, type 2 gram-negative.
_NO_DOSE = r"(?:^|[^\d.,])\dM[GL][- ]\pL|\d ?(?i:mg[- ]co ?a|grams?[- ](?:positive|negative|stain))"
_OF_A_DRUG = rf"(?i)\b(?:{_DOSE_FORMS}|tabs?|caps?|capsules?|oral|inj|per|daily|dose)\b"
# Neuroendocrine carcinoma and necrotising enterocolitis.
_OTHER_NEC = r"(?i)\b(?:(?:small|large)[- ]cell|neonatal) nec\b"


def _matching(pattern: str) -> Callable[[pa.Array], pa.Array]:
    return lambda terms: pc.match_substring_regex(terms, pattern)


def _matching_beside(
    pattern: str, homonym: str, unless: str = ""
) -> Callable[[pa.Array], pa.Array]:
    """Whether a term matches outside its homonyms, or anywhere if it also has `unless`."""

    def test(terms: pa.Array) -> pa.Array:
        hit = pc.match_substring_regex(terms, pattern)
        suspects = terms.filter(hit)
        sure = pc.match_substring_regex(pc.replace_substring_regex(suspects, homonym, " "), pattern)
        if unless:
            sure = pc.or_(sure, pc.match_substring_regex(suspects, unless))
        return pc.replace_with_mask(hit, hit, sure)

    return test


BY_TEXT = {
    "at-sign": _matching("@"),
    "single-character": _matching(rf"^(?:(?:{_STOP}) )*\S(?: (?:{_STOP}))*$"),
    # "NEC" by itself abbreviates necrotising enterocolitis.
    "classification": _matching_beside(
        r"(?i)[ ,(\[]nec\b|^nec |\b(?:not elsewhere classified|unclassified|without mention)\b",
        _OTHER_NEC,
    ),
    "ec-numbers": _matching(
        r"^(?:(?i:E\.? ?C\.?)[ :-]{0,2}\d+(?:\.(?:n?\d+|-)){1,3}|[1-7](?:\.(?:n?\d+|-)){3})\.?$"
    ),
    "dosage": _matching_beside(_DOSAGE, _NO_DOSE, _OF_A_DRUG),
}
# The column that each of the other two rules looks at, and its test.
BY_COLUMN: dict[str, tuple[str, Callable[[str], bool]]] = {
    "non-english": ("language", lambda tag: language_key(tag) not in ("", "en", "und")),
    "term-types": ("term_type", lambda kind: kind.strip().upper() in _TERM_TYPES),
}
