"""The report's findings in plain words, with no more digits than they deserve."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binom

from synestimate._base.notices import Notice, counted, some
from synestimate._base.rounding import percent, rounded
from synestimate.checks.estimators import CLASSICAL
from synestimate.report.findings import Findings
from synestimate.report.plain_words import reworded
from synestimate.results.fit import Fit
from synestimate.results.headline import RANGES

_AGREEMENT = 1.15
_WIDE_DISAGREEMENT = 2
_FEW_TESTS = 5
KINDS = {
    "terms_per_concept": "terms per concept",
    "sources_per_pair": "how many sources list each",
    "source_size": "sizes of sources",
    "overlap": "overlaps",
}


def heading(level: float) -> str:
    """What a range at this level means."""
    return f"{RANGES.get(level, 'Range')} ({100 * level:g}%)"


def basis(findings: Findings) -> str:
    answer = findings.answer
    if answer.calibrated:
        said = (
            f"They come from {answer.basis}. Each case is a real list of terms, whose size was "
            "estimated from other sources in the same way."
        )
    elif findings.concepts:
        said = "They hold only if the model is right, which on real terminologies it seldom is."
    else:
        said = (
            f"They come from a model in which some {findings.noun} are easier than others for "
            "every source to find. Any that no source could have found are not counted."
        )
    if "" in findings.fits and findings.fit is None:
        said += " The strata were estimated together, so that small ones lean on the others."
    elif findings.fit is None:
        said += " Each stratum was estimated by itself, and the totals were added up."
    return said


def disagreement(findings: Findings) -> str:
    assert findings.assessment is not None
    totals, seen = findings.assessment.estimate.drop("consensus").dropna(), findings.best.observed
    classical = totals.index.isin(CLASSICAL)
    groups = {"model": totals[~classical], "simpler formula": totals[classical]}
    sentences = [_spread(part, kind, seen) for kind, part in groups.items() if len(part)]
    verdict = "The choice matters, and the data alone cannot make it."
    if (ratio := totals.max() / totals.min()) < _AGREEMENT:
        verdict = "They agree closely, though all could be wrong in the same way."
    elif ratio >= _WIDE_DISAGREEMENT:
        verdict = "The total depends heavily on which is right, so quote the answer with its range."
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
    if (tested := findings.tested).empty:
        return (
            "No source overlaps the others enough for a backtest, so the method is untested here."
        )
    count, ratios, level = len(tested), tested.consensus / tested.truth, findings.result.level
    factors = np.exp(np.abs(np.log(ratios)))
    held = int(((tested.lower <= tested.truth) & (tested.truth <= tested.upper)).sum())
    error = f"off by a factor of {_factor(factors.median())}"
    if count > 1:
        error = f"typically {error}, and at worst {_factor(factors.max())}"
    sentences = [
        f"In {counted(count, 'test')} of estimating one source's known size from the others, "
        f"the answer was {error}.",
        f"It was too low in {(ratios < 1).sum()} of {count}, its {100 * level:g}% range held the "
        f"truth in {held}, and “at least” was right in {(tested.at_least <= tested.truth).sum()}.",
    ]
    if binom.cdf(held, count, level) < 0.05:
        sentences.append("So take the ranges above to be too narrow.")
    elif count < _FEW_TESTS:
        sentences.append("So few tests prove little.")
    return " ".join(sentences)


def _factor(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio < _AGREEMENT else f"{ratio:,.1f}"


def model_name(fit: Fit, noun: str) -> str:
    if fit.regression:
        return f"a model with {fit.regression.describe()}"
    terms = counted(fit.term_classes, "class", "classes")
    if fit.data.concepts is None:
        return f"a model with {terms} of {noun}, which differ in how easy they are to find"
    concepts = counted(fit.concept_classes, "class", "classes")
    return f"a {fit.likelihood.title()} with {concepts} of concepts and {terms} of terms"


def absent_terms(findings: Findings) -> str:
    """Which terms the page lacks, or holds under licence; empty if there is nothing to say."""
    listed, seen = findings.concepts, findings.best.observed
    assert listed is not None
    licensed = some(sorted({name for fit in findings.fits.values() for name in fit.whole.licensed}))
    if findings.terms == "none":
        return "All terms are left out of this page."
    said = []
    if licensed and findings.terms == "open":
        said.append(
            f"Terms that only licensed sources list ({licensed}) are left out of this page."
        )
    elif licensed and listed.searchable:
        said.append(f"This page has terms of licensed sources ({licensed}), whose licences apply.")
    if 0 < listed.searchable < seen:
        said.append(f"The search covers {listed.searchable:,} of the {seen:,.0f} terms.")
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
    "consensus": ("The answer", "As at the top of this page."),
}


def describe(estimator: str) -> Description:
    return Description(*_DESCRIPTIONS.get(estimator, (estimator, "")))


def doubts_of_methods(findings: Findings) -> list[str]:
    """The assessment's warnings about particular methods, which go by the page's names for them."""
    assert findings.assessment is not None
    doubts = []
    for warning in findings.assessment.attrs.get("warnings", []):
        if warning.subjects:
            bare = Notice(warning.code, warning.removeprefix(f"{', '.join(warning.subjects)}: "))
            labels = ", ".join(describe(name).label for name in warning.subjects)
            doubts.append(reworded(bare).about(labels))
    return findings.said(doubts)
