"""The package's sentences for a reader who never ran it: in their unit, and without options."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from synestimate._base.notices import Notice

_UNSETTLED = "The calculation had not fully settled when it stopped, so the model's range is rough."
# What the engines say is for whoever fits the model.
_OF_ENGINES = {
    "classes_unidentified": "The lists are too few to tell the model's classes apart, so the total "
    "depends on the model's assumptions however many items are seen.",
    "prior_moves_total": "The lists say little about how much the items differ in being found, so "
    "other reasonable assumptions would give a noticeably different total.",
    "ascent_unconverged": _UNSETTLED,
    "chains_unconverged": _UNSETTLED,
    "search_cut_short": "A larger model than those tried may fit better, and give other totals.",
    "curvature_doubtful": "The model's own range is only approximate.",
    "multimodal": "Separate runs of the calculation settled on different totals, so the model's "
    "estimate and range are unreliable.",
    "classes_unmixed": "Separate runs of the calculation agree on the total but not on the "
    "classes, so do not read much into those.",
    "divergences": "The calculation had trouble exploring some totals, so the model's range may be "
    "too narrow.",
    "size_held_fixed": "The model's range leaves out the doubt about the number of classes.",
    "items_scaled_down": "The table is so large that it was weighed as a smaller one, so the range "
    "may be wider than it need be.",
    "prior_conflict": "The lists find a very different share of the items from what the model "
    "expects of a list, which can raise the total.",
    "lists_depend": "Some lists overlap more or less than chance would have it. The model allows "
    "for that, which widens the range.",
    "log_linear_merged": "The smallest sources were counted as one.",
    "prior_unused": "One of the assumptions that were given does not apply to this model.",
}
# These name the sheet's file, and quote its terms.
_OF_AUDITS = {
    "audit_skipped": "The audit passed over some concepts. They may be unlike the rest, so the "
    "range is wider until they are done.",
    "audit_already_listed": "Some of the terms that the audit found are in a source already, and "
    "were not counted.",
    "audit_separator": "Some cells of the audit may hold several terms, but were counted as one.",
}
# A calibrated answer does not rest on what these doubt.
OF_THE_MODEL = {
    *_OF_ENGINES,
    "solutions_disagree",
    "smallest_sources_merged",
    "strata_tails_add_up",
}
_GLOSSARY = {"ELBO": "Score", "the prior": "the model's assumptions", "interval": "range"}
_CLAUSE_END = re.compile(r"(?<=[.;:]) ")
_OPTION = re.compile(r"(?<!\S)--[a-z]|`|\b[a-z_]+=")


def reworded(notice: Notice) -> Notice:
    text = _OF_ENGINES.get(notice.code) or _OF_AUDITS.get(notice.code)
    return Notice(notice.code, text) if text else notice


@dataclass(frozen=True)
class PlainWords:
    """`unit` stands for "items" and "entries". The user's own `names` are never reworded."""

    unit: str
    names: tuple[str, ...]

    def __call__(self, text: str) -> str:
        capital = self.unit[:1].upper() + self.unit[1:]
        words = _GLOSSARY | {"items": self.unit, "entries": self.unit}
        words |= {"Items": capital, "Entries": capital}
        words |= {name: name for name in self.names if name in text}
        known = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        return re.sub(rf"(?<![\w.-])(?:{known})(?![\w-]|\.\w)", lambda m: words[m[0]], text)

    def notices(self, notices: Iterable[Notice]) -> list[str]:
        return list(dict.fromkeys(self(self._without_options(each)) for each in notices))

    def _without_options(self, text: str) -> str:
        first, *rest = _CLAUSE_END.split(text)
        kept = [
            clause
            for clause in rest
            if not _OPTION.search(clause)
            or any(_OPTION.search(n) for n in self.names if n in clause)
        ]
        return text if kept == rest else " ".join([first, *kept]).rstrip(".;:") + "."
