"""Everything that a report shows, of one fit or of strata."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from synestimate._base.notices import Notice
from synestimate.annotations.inspection import Inspection, inspect
from synestimate.annotations.withholding import Terms, unquoted
from synestimate.checks.backtesting import tested_sources
from synestimate.report.concept_list import ConceptList
from synestimate.report.plain_words import OF_THE_MODEL, PlainWords, reworded
from synestimate.results.answers import Answer
from synestimate.results.display import formatted
from synestimate.results.fit import Fit
from synestimate.results.headline import RANGES, headline
from synestimate.results.sharing import shareable
from synestimate.strata.answers import PooledAnswer
from synestimate.strata.cautions import cautions_of_strata
from synestimate.strata.pooling import Strata


@dataclass(frozen=True, eq=False)
class Findings:
    """`answer` is that of `result`. `assessment` and `backtest` are None unless asked for."""

    result: Fit | Strata
    answer: Answer | PooledAnswer
    assessment: pd.DataFrame | None
    backtest: pd.DataFrame | None
    terms: Terms
    unit: str

    def __str__(self) -> str:
        tables = (self.answer.table(), self.assessment, self.backtest)
        blocks = (formatted(each).to_string() for each in tables if each is not None)
        return "\n\n".join(["\n".join(headline(self.answer.table)), *blocks])

    @property
    def fit(self) -> Fit | None:
        """None for strata."""
        return self.result if isinstance(self.result, Fit) else None

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """By stratum; a lone fit has no name. Nothing else tells the page of any concept."""
        own = {"": self.result} if isinstance(self.result, Fit) else self.result.parts
        return {name: shareable(fit, self.terms) for name, fit in own.items()}

    @property
    def sources(self) -> tuple[str, ...]:
        return self.result.whole.sources if isinstance(self.result, Fit) else self.result.sources

    @cached_property
    def plain(self) -> PlainWords:
        strata = () if isinstance(self.result, Fit) else self.result.strata
        return PlainWords(self.unit, (*self.sources, *strata))

    @property
    def total(self) -> str:
        return next(iter(self.fits.values())).table.main_total

    @property
    def noun(self) -> str:
        return self.plain(self.total)

    @cached_property
    def answers(self) -> dict[float, pd.DataFrame]:
        """The answer at the headline's levels and the fit's, from the narrowest."""
        return {level: self.answer.table(level) for level in sorted({*RANGES, self.result.level})}

    @property
    def totals(self) -> pd.DataFrame:
        """The widest answer, whose floors lie below every range on the page."""
        return self.answers[max(self.answers)]

    @property
    def best(self) -> pd.Series:
        return self.totals.loc[self.total]

    @property
    def unfitted(self) -> int:
        """What is seen in strata that have no fit, and so no counts by source."""
        return int(self.best.observed) - sum(fit.whole.pair_count for fit in self.fits.values())

    @cached_property
    def posterior(self) -> pd.DataFrame:
        return self.result.summary()

    @property
    def tested(self) -> pd.DataFrame:
        """The backtest's rows for the sources that it could test."""
        return pd.DataFrame() if self.backtest is None else tested_sources(self.backtest)

    @cached_property
    def _inspections(self) -> list[Inspection]:
        return [inspect(fit.whole) for fit in self.fits.values()]

    @cached_property
    def overlap(self) -> pd.DataFrame:
        """What each two sources both list, and on the diagonal their sizes; largest first."""
        both = pd.concat(each.overlap for each in self._inspections).groupby(level=0, sort=False)
        table = both.sum().astype(int)
        sizes = pd.Series({name: table.loc[name, name] for name in table.index})
        order = sizes.sort_values(ascending=False, kind="stable").index
        return table.loc[order, order]

    @property
    def only_here(self) -> pd.Series:
        return pd.concat(e.sources.only_here for e in self._inspections).groupby(level=0).sum()

    def completeness(self, level: float) -> pd.DataFrame:
        listed = pd.Series(self.overlap.to_numpy().diagonal(), self.overlap.index)
        return _shares(listed, self.answers[level].loc[self.total] - self.unfitted)

    def by_stratum(self, level: float, by: str | None = None) -> pd.DataFrame:
        assert isinstance(self.answer, PooledAnswer)
        return self.answer.by_stratum(level=level, by=by)

    def completeness_of_strata(self, level: float) -> pd.DataFrame:
        table = self.by_stratum(level).query("skipped == ''")
        return _shares(table.observed, table)

    @cached_property
    def concepts(self) -> ConceptList | None:
        if self.total == "items":
            return None
        pool = None if isinstance(self.result, Fit) else self.result.pool
        return ConceptList.of(self.fits, pool.division.stratum_of if pool else None)

    @property
    def notes(self) -> list[str]:
        """The page says for itself which terms it has."""
        notes = self.result.whole.notes if isinstance(self.result, Fit) else self.result.notes
        return self.said([reworded(note) for note in notes if note.code != "licensed_sources"])

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the answer."""
        return self.said([each for each in self._warnings if not self._of_model_alone(each)])

    @property
    def model_warnings(self) -> list[str]:
        return self.said([each for each in self._warnings if self._of_model_alone(each)])

    def said(self, notices: list[Notice]) -> list[str]:
        """In the page's words, and quoting no concept that it withholds."""
        return self.plain.notices(unquoted(notices, *(fit.whole for fit in self.fits.values())))

    def _of_model_alone(self, warning: Notice) -> bool:
        return self.answer.calibrated and warning.code in OF_THE_MODEL

    @cached_property
    def _warnings(self) -> list[Notice]:
        if isinstance(self.answer, Answer):
            return [*map(reworded, self.answer.all_warnings)]
        own = {name: [*map(reworded, a.all_warnings)] for name, a in self.answer.answers.items()}
        return cautions_of_strata(self.answer.result, own)


def _shares(listed: pd.Series, totals: pd.Series | pd.DataFrame) -> pd.DataFrame:
    ends = {"estimate": totals.estimate, "lower": totals.upper, "upper": totals.lower}
    return pd.DataFrame({"listed": listed} | {name: listed / n for name, n in ends.items()})
