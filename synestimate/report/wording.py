"""The report's findings in plain words, with no more digits than they deserve."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binom

from synestimate._base.notices import Notice, counted, some
from synestimate.checks.estimators import CLASSICAL
from synestimate.report.findings import Findings

_AGREEMENT = 1.15
_WIDE_DISAGREEMENT = 2
_FEW_TESTS = 5
KINDS = {
    "terms_per_concept": "terms per concept",
    "sources_per_pair": "how many sources list each",
    "source_size": "sizes of sources",
    "overlap": "overlaps",
}


def rounded(total: float, seen: float = 0, towards: Callable[[float], int] = round) -> str:
    """Keep two digits of what lies beyond the seen, so that rounding never falls below that."""
    if not math.isfinite(total):
        return "no limit" if total > 0 else "–"
    step = 10 ** max(math.floor(math.log10(max(total - seen, 1))) - 1, 0)
    return f"{towards(total / step) * step:,}"


def span(row: pd.Series, seen: float = 0) -> str:
    """An interval, rounded outwards."""
    return f"{rounded(row.lower, seen, math.floor)} to {rounded(row.upper, seen, math.ceil)}"


def percent(share: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"


def disagreement(findings: Findings) -> str:
    if findings.assessment is None:
        return (
            "Other assumptions were not tried for this report. The estimate and its range rest on "
            "one model, and another could give a very different total."
        )
    totals, seen = findings.assessment.estimate.drop("consensus").dropna(), findings.own.observed
    classical = totals.index.isin(CLASSICAL)
    groups = {"model": totals[~classical], "simpler formula": totals[classical]}
    sentences = [_spread(part, kind, seen) for kind, part in groups.items() if len(part)]
    verdict = "The choice matters, and the data alone cannot make it."
    if (ratio := totals.max() / totals.min()) < _AGREEMENT:
        verdict = "They agree closely, though all could be wrong in the same way."
    elif ratio >= _WIDE_DISAGREEMENT:
        verdict = "The total depends heavily on which is right, so quote it with its range."
    if findings.best.estimate > groups["model"].max():
        sentences.append("The best estimate is above every model's, as it heeds the formulas too.")
    return " ".join([*sentences, verdict])


def _spread(totals: pd.Series, kind: str, seen: float) -> str:
    low, high = (rounded(total, seen) for total in (totals.min(), totals.max()))
    if len(totals) == 1:
        return f"One {kind} gives {low}."
    if low == high:
        return f"The {len(totals)} {kind}s each give about {low}."
    factor = _factor(totals.max() / totals.min())
    return f"The {len(totals)} {kind}s give {low} to {high}, a factor of {factor}."


def track_record(findings: Findings) -> str:
    if findings.backtest is None:
        return "The backtest was skipped, so the method is untested on these sources."
    if (tested := findings.tested).empty:
        return (
            "No source overlaps the others enough for a backtest, so the method is untested here."
        )
    count, ratios = len(tested), tested.consensus / tested.truth
    factors = np.exp(np.abs(np.log(ratios)))
    held = int(((tested.lower <= tested.truth) & (tested.truth <= tested.upper)).sum())
    error = f"off by a factor of {_factor(factors.median())}"
    if count > 1:
        error = f"typically {error}, and at worst {_factor(factors.max())}"
    sentences = [
        f"In {counted(count, 'test')} of estimating one source's known size from the others, "
        f"the best estimate was {error}.",
        f"It was too low in {(ratios < 1).sum()} of {count}, its range held the truth in {held}, "
        f"and “at least” was right in {(tested.at_least <= tested.truth).sum()}.",
    ]
    if findings.assessment is None:
        sentences.append("That is the record of several models' consensus, not of the one above.")
    elif binom.cdf(held, count, findings.fit.level) < 0.05:
        sentences.append("So take the range above to be too narrow.")
    elif count < _FEW_TESTS:
        sentences.append("So few tests prove little.")
    return " ".join(sentences)


def _factor(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio < _AGREEMENT else f"{ratio:,.1f}"


def model_name(findings: Findings) -> str:
    fit = findings.fit
    terms = counted(fit.term_classes, "class", "classes")
    if fit.data.concepts is None:
        return f"a model with {terms} of {findings.noun}, which differ in how easy they are to find"
    concepts = counted(fit.concept_classes, "class", "classes")
    return f"a {fit.likelihood.title()} with {concepts} of concepts and {terms} of terms"


def absent_terms(findings: Findings) -> str:
    """Which terms the page lacks, or holds under licence; empty if there is nothing to say."""
    data, listed = findings.fit.whole, findings.concepts
    assert listed is not None
    licensed, absent = some(sorted(data.licensed)), data.pair_count - listed.searchable
    if findings.terms == "none":
        return "All terms are left out of this page."
    said = []
    if licensed and findings.terms == "open":
        said.append(
            f"Terms that only licensed sources list ({licensed}) are left out of this page."
        )
    elif licensed and listed.searchable:
        said.append(f"This page has terms of licensed sources ({licensed}), whose licences apply.")
    if absent and listed.searchable:
        said.append(f"The search covers {listed.searchable:,} of the {data.pair_count:,} terms.")
    return " ".join(said)


def misfit(checks: pd.DataFrame, level: float) -> str:
    """By kind, as thousands of overlaps that fit would hide a few telling counts that do not."""
    if not checks.outside.any():
        return f"All {len(checks):,} counts that were checked lie within the model's range."
    kinds = checks.groupby("statistic", sort=False).outside.agg(["sum", "size"])
    parts = [f"{n:,} of {size:,} for {KINDS[kind]}" for kind, n, size in kinds.itertuples()]
    return (
        f"These counts lie outside the model's range: {', '.join(parts[:-1])} and {parts[-1]}. "
        f"Under a true model, no more than about {percent(1 - level)} would."
    )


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
