"""Choosing the answer's form, so that the choice itself can be scored on a domain left out."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.answer_cases import LEVELS, interval_score
from synestimate.annotations.compressed import Annotations
from synestimate.answer import features
from synestimate.answer.calibration import Calibration, basis_of, weights_of
from synestimate.answer.cases import known_cases
from synestimate.answer.evidence import chao_of_pairs
from synestimate.answer.ranges import tails_of
from synestimate.answer.step import Form


class Rival(NamedTuple):
    """Chao's covariates; whether the number of sources counts; and the rest."""

    covariates: str
    by_sources: bool
    form: Form


FORMS = [Form(*each) for each in product((1 / 200, 1 / 50, 1 / 20), (0, 0.1, 0.2), (4, 8))]
RIVALS = [
    Rival(*each) for each in product(("text", "siblings", "both", "mean"), (True, False), FORMS)
]


def chao_by_covariates(tables: dict[str, Annotations], cases: pd.DataFrame) -> pd.DataFrame:
    """A row for each case. `mean` is the geometric mean of `text` and `both`."""
    rows = []
    for _, _, seen in (case for data in tables.values() for case in known_cases(data)):
        both = np.hstack([features.of_siblings(seen), features.of_text(seen.terms)])
        rows.append({"both": chao_of_pairs(seen, both), "none": chao_of_pairs(seen, both[:, :0])})
    found = pd.DataFrame(rows).assign(text=cases.chao_text, siblings=cases.chao_pairs)
    return found.assign(mean=np.sqrt(found.text * found.both))


def as_seen_by(rival: Rival, cases: pd.DataFrame, chao: pd.DataFrame) -> pd.DataFrame:
    """A number of sources that is the same in all cases has no effect."""
    sources = cases.sources if rival.by_sources else 2
    return cases.assign(chao_text=chao[rival.covariates], sources=sources)


def losses(cases: pd.DataFrame, form: Form) -> dict[str | None, float]:
    """The weighted interval score of all the domains but one, or of all, each left out in turn."""
    domains, weights = cases.domain.to_numpy(str), weights_of(cases)
    basis, seen = basis_of(cases, "pairs", True), cases.pairs.to_numpy()
    tails, truth = (
        np.array([0.5, *(t for level in LEVELS for t in tails_of(level))]),
        cases.true_pairs,
    )

    @cache
    def learnt_without(names: frozenset[str | None]) -> np.ndarray:
        step = Calibration(cases[~cases.domain.isin(names)], form).step("pairs", True)
        middle, *ends = seen + step.quantiles(basis, tails[:, None])
        return np.abs(np.log(middle / truth.to_numpy())) / 2 + sum(
            (1 - level) / 2 * interval_score(lower, upper, truth.to_numpy(), level)
            for level, lower, upper in zip(LEVELS, ends[::2], ends[1::2], strict=True)
        )

    names = sorted(set(domains.tolist()))
    return {
        outer: sum(
            (weights * learnt_without(frozenset({outer, inner}))) @ (domains == inner)
            for inner in names
            if inner != outer
        )
        / weights[domains != outer].sum()
        for outer in [*names, None]
    }


def chosen(cases: pd.DataFrame, chao: pd.DataFrame) -> dict[str | None, Rival]:
    """The best rival without each domain and, under None, with all."""
    found = {rival: losses(as_seen_by(rival, cases, chao), rival.form) for rival in RIVALS}
    return {outer: min(RIVALS, key=lambda rival: found[rival][outer]) for outer in found[RIVALS[0]]}
