"""How many terms my classes have in all, as `Fit.answer` would say of their table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from synestimate.annotations.compress import compress
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.terms import term_listings
from synestimate.answer.audit import Audit
from synestimate.answer.calibration import shipped
from synestimate.answer.cases import FEWEST_OVERLAPS
from synestimate.answer.cautions import cautions_of_answer
from synestimate.answer.evidence import Evidence
from synestimate.answer.pairs import Pairs
from synestimate.answer.ranges import LIMITS, Unseen, calibrated, tails_of, with_seen
from synestimate.curation.holdings import Holdings
from synestimate.terminology.log import Log
from synestimate.terminology.options import reading_options

_UNKNOWN = pd.Series(np.nan, LIMITS)


def table_of(listings: pd.DataFrame, holdings: Holdings) -> Annotations:
    """The keys decide what is one pair, and a source's own spelling stands for it."""
    shown = listings.groupby(["concept", "key"])["term"].transform("first")
    cleaned = holdings.inputs.options["clean"] == "biomedical"
    rows = listings[["concept", "source", "preferred", "licensed"]].assign(
        term=listings["key"] if cleaned else shown
    )
    options = reading_options({"clean": "none", "unaligned": "keep", "as_is": "twins"})
    keep_terms = holdings.inputs.has_text
    return compress(term_listings(rows, Log(), options, keep_terms=keep_terms), Log())


def total_of(pairs: Pairs, level: float) -> pd.Series:
    """Unknown with fewer overlaps than any of the cases that calibrate the answer."""
    if not _can_estimate(pairs):
        return _UNKNOWN
    return calibrated(Unseen(Evidence.of(pairs), shipped()), level).loc["pairs", LIMITS]


def totals_of(pairs: Pairs, members: sparse.csr_array, level: float) -> Iterator[pd.Series]:
    """For each row of (groups, classes). The work for one goes by its own size."""
    size = len(pairs.count)
    cells = (pairs.concept, np.arange(size))
    rows_of = members @ sparse.csr_array((np.ones(size), cells), (pairs.concepts, size))
    for rows in np.split(rows_of.indices, rows_of.indptr[1:])[:-1]:
        places, concept = np.unique(pairs.concept[rows], return_inverse=True)
        terms = None if pairs.terms is None else pairs.terms.take(rows)
        own = pairs.pattern[rows], concept, pairs.count[rows], len(places), terms
        yield total_of(Pairs(pairs.patterns, *own), level)


def audited_total(pairs: Pairs, audit: Audit, level: float) -> pd.Series:
    """No class of mine is unseen, so the audit covers them all, and needs no overlap."""
    count, *ends = audit.unseen()
    limits = [np.quantile(end, tail) for end, tail in zip(ends, tails_of(level), strict=True)]
    seen = {"pairs": int(pairs.count.sum())}
    return with_seen(seen, {"pairs": [round(count), *limits]}).loc["pairs", LIMITS]


def note_doubts(data: Annotations, holdings: Holdings, log: Log) -> None:
    """Of an estimate without an audit."""
    pairs = Pairs.of(data)
    if _can_estimate(pairs):
        log.warnings += cautions_of_answer(Unseen(Evidence.of(pairs), shipped()), data)
    elif holdings.siblings:
        log.warn(
            "share_unknown",
            f"The share of all terms is not estimated: {int(pairs.count @ (pairs.times > 1)):,} "
            f"of the terms of my classes were found by two sources on their own, and it takes "
            f"{FEWEST_OVERLAPS}. Add a sibling that was made independently, or make an audit.",
        )
    else:
        log.note(
            "no_sibling",
            f"{holdings.mine} is the only source, so only its own terms are counted. A sibling, "
            "which is any terminology with some of the same classes, would bring suggestions, the "
            "share of its terms that you have, and an estimate of those that nobody lists.",
        )


def _can_estimate(pairs: Pairs) -> bool:
    return bool(pairs.count @ (pairs.times > 1) >= FEWEST_OVERLAPS)
