"""When a run in an ontology's CI fails."""

import math
from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice

UNDER, NOTICED = 3, 4
ANY_WARNING = "warning"
# Every warning that `gaps` can give, and the notes that tell of something left out.
CODES = (
    ANY_WARNING,
    *("sibling_unaligned", "sibling_contained", "share_unknown", "suspect_mappings"),
    *("reviewed_obsolete", "accepted_clash", "harvest_left_out", "kgcl_left_out"),
    *("terms_lost", "clashes", "no_sibling", "imports_left_out", "mappings_left_out"),
    *("no_terms", "suggestions_left_out", "accepted_already", "unreviewed_export"),
    *("outside_cases", "outsized_concept", "audit_skipped", "audit_already_listed"),
    *("audit_separator", "malformed_skipped", "no_synonyms", "cited_sources", "term_type_absent"),
)


class Gates(NamedTuple):
    """The least share of the siblings' terms, and the codes of notices that must not come."""

    least: float | None
    codes: frozenset[str]

    @classmethod
    def of(cls, least: str | None, codes: Collection[str]) -> "Gates":
        for code in codes:
            if code not in CODES:
                near = get_close_matches(code, CODES, 1) or CODES
                raise InputError(f"--fail-on has no code {code!r}. Try {', '.join(near)}.")
        return cls(None if least is None else _share(least), frozenset(codes))

    def failures(
        self, share: float, notes: list[Notice], warnings: list[Notice]
    ) -> list[tuple[int, str]]:
        """An exit status and a sentence for each."""
        found = []
        if self.least is not None and math.isnan(share):
            found.append((UNDER, "--fail-under needs a sibling with terms for my classes."))
        elif self.least is not None and share < self.least:
            said = f"I have {share:.2%} of the siblings' terms, which is under {self.least:.2%}."
            found.append((UNDER, said))
        chosen = [each for each in (*warnings, *notes) if each.code in self.codes]
        chosen += warnings * (ANY_WARNING in self.codes)
        return found + [(NOTICED, f"{each.code}: {each}") for each in dict.fromkeys(chosen)]


def _share(typed: str) -> float:
    """A number above 1 can only be a percentage."""
    try:
        number = float(typed.strip().removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number <= 100:
        raise InputError(f"--fail-under takes a share, as in 0.7 or 70%, but got {typed!r}.")
    return number / 100 if number > 1 or "%" in typed else number
