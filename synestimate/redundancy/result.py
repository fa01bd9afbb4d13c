"""A fit of the redundancy model, and what can be asked of it."""

import textwrap
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from synestimate._base.arguments import between, whole
from synestimate._base.notices import Notice, counted, for_json
from synestimate.redundancy.experiments import Experiments, as_shares
from synestimate.redundancy.likelihoods import Counts, Likelihood
from synestimate.redundancy.quadrature import BOUND, integrate, maximise
from synestimate.redundancy.spares import DISPERSIONS, Spares, draw_total, log_none_kept, recall
from synestimate.redundancy.variational import BetaGuide

if TYPE_CHECKING:
    import xarray as xr
_LIKELIHOODS = {
    "per_mention": "the likelihood per mention",
    "pooled": "the counts, discounted for the reuse of mentions",
    "independent": "the paper's eq. 3",
}
_METHODS = {"quadrature": "quadrature", "variational": "the Beta guide", "nuts": "NUTS"}
_FORMATS = {"with_spare": "{:.1%}", "spare_synonyms": "{:,.0f}", "spare_share": "{:.1%}"}


@dataclass(frozen=True, eq=False, repr=False)
class RedundancyFit:
    """What `fit_redundancy` returns."""

    data: Experiments
    evidence: Likelihood
    """The data in the form that the NumPyro model takes."""
    family: str
    likelihood: str
    method: str
    level: float
    seed: int
    synonyms: int | None
    spares: Spares
    """Posterior draws of μ and φ."""
    log_evidence: float
    cautions: tuple[Notice, ...]
    guide: BetaGuide | None = None
    elbo: float | None = None
    sample_stats: dict[str, np.ndarray] = field(default_factory=dict)
    diagnostics: pd.DataFrame | None = None

    @cached_property
    def draws(self) -> dict[str, np.ndarray]:
        """Posterior draws of each row of the summary."""
        total = draw_total(self.spares, self.data.mentions, np.random.default_rng([self.seed, 1]))
        return self._quantities(self.spares, total)

    @cached_property
    def maximum_likelihood(self) -> dict[str, float]:
        """The paper's estimate: each row of the summary at the maximum of eq. 3, if it has one."""
        counts, dispersion = Counts.of(self.data), DISPERSIONS[self.family]
        best, _ = maximise(counts, dispersion)
        if not counts.misses.any():
            best = best._replace(mean=np.inf)
        elif np.log(best.mean) > BOUND - 1 or (dispersion is None and len(counts.kept) < 2):
            best = Spares(np.nan, np.nan)
        quantities = self._quantities(best, best.mean * self.data.mentions)
        return {name: float(value) for name, value in quantities.items()}

    @property
    def warnings(self) -> list[Notice]:
        found = list(self.cautions)
        if self.method == "variational":
            found.append(
                Notice(
                    "interval_too_narrow",
                    "The Beta guide's intervals are too narrow; quadrature's are exact.",
                )
            )
        if self.synonyms and np.median(self.draws["spare_share"]) > 1:
            found.append(
                Notice(
                    "spares_exceed_synonyms",
                    "The spare synonyms outnumber all synonyms of these concepts. Mentions of one "
                    "concept count its synonyms again, or the family's tail is too long.",
                )
            )
        if self.diagnostics is not None:
            from synestimate.redundancy.sampling import complaints

            found += complaints(self.diagnostics, self.sample_stats)
        return found

    def summary(self, level: float | None = None) -> pd.DataFrame:
        """Posterior medians and equal-tailed intervals, and the paper's estimate beside them."""
        table = self._intervals(list(self.draws.values()), pd.Index(list(self.draws)), level)
        return table.assign(maximum_likelihood=pd.Series(self.maximum_likelihood))

    def curve(self, kept: ArrayLike | None = None, level: float | None = None) -> pd.DataFrame:
        """The expected share of mentions recalled: columns kept, estimate, lower and upper."""
        shares = np.linspace(0, 1, 101) if kept is None else as_shares(kept)
        recalls = [recall(self.spares, share) for share in shares]
        return self._intervals(recalls, pd.Index(shares, name="kept"), level).reset_index()

    def compare(self) -> pd.DataFrame:
        """The three families on this fit's likelihood, the most probable first."""
        rows = {}
        for family, dispersion in DISPERSIONS.items():
            rng = np.random.default_rng(self.seed)
            spares, log_evidence = integrate(self.evidence, dispersion, len(self.spares.mean), rng)
            rows[family] = {
                "log_evidence": log_evidence,
                "log_likelihood": maximise(self.evidence, dispersion)[1],
                "gamma": np.median(np.exp(log_none_kept(spares, 1.0))),
                "spare_per_mention": np.median(spares.mean),
            }
        table = pd.DataFrame.from_dict(rows, "index").rename_axis("family")
        table.insert(0, "probability", softmax(table.log_evidence))
        return table.sort_values("log_evidence", ascending=False)

    def nuts(self, draws: int = 4000) -> "RedundancyFit":
        """The same kind of result from NUTS, with `diagnostics` that set it against quadrature."""
        from synestimate.redundancy.sampling import validate

        spares, statistics, diagnostics = validate(
            self.evidence, self.family, whole("draws", draws, 100, 100_000), self.seed
        )
        return replace(
            self, method="nuts", spares=spares, sample_stats=statistics, diagnostics=diagnostics
        )

    def to_arviz(self) -> "xr.DataTree":
        """The summary's rows as a posterior; per mention, also the log-likelihood for LOO."""
        from synestimate.redundancy.export import to_arviz

        tree = to_arviz(self.data, self.evidence, self.spares, self.draws, self.sample_stats)
        about = {"family": self.family, "drawn_from": _interval_label(self)}
        tree["posterior"].attrs |= {"inference_library": "synestimate"} | about
        return tree

    def to_dict(self) -> dict[str, Any]:
        """Plain data, for JSON."""
        names = ("family", "likelihood", "method", "level", "log_evidence")
        about = {name: getattr(self, name) for name in names}
        table = self.summary()
        rows = table.astype(object).where(np.isfinite(table), None).to_dict("index")
        return {"summary": rows, "mentions": self.data.mentions} | about | for_json(self.warnings)

    def __repr__(self) -> str:
        return _as_text(self)

    def _quantities(self, spares: Spares, total: Any) -> dict[str, Any]:
        log_gamma = log_none_kept(spares, 1.0)
        quantities = {
            "gamma": np.exp(log_gamma),
            "with_spare": -np.expm1(log_gamma),
            "spare_per_mention": spares.mean,
            "spare_synonyms": total,
        }
        if self.synonyms:
            quantities["spare_share"] = total / self.synonyms
        if DISPERSIONS[self.family] is None:
            quantities["dispersion"] = spares.dispersion
        return quantities

    def _intervals(
        self, draws: list[np.ndarray], index: pd.Index, level: float | None = None
    ) -> pd.DataFrame:
        level = self.level if level is None else between("level", level, 0, 1)
        chances = [0.5, (1 - level) / 2, (1 + level) / 2]
        values = np.quantile(draws, chances, axis=1, method="hazen")
        return pd.DataFrame(values.T, index, ["estimate", "lower", "upper"])


def _interval_label(fit: RedundancyFit) -> str:
    return f"{_LIKELIHOODS[fit.likelihood]}, by {_METHODS[fit.method]}"


def _as_text(fit: RedundancyFit) -> str:
    table = fit.summary().apply(lambda row: row.map(_FORMATS.get(row.name, "{:,.3f}").format), 1)
    blocks = [
        f"{counted(fit.data.mentions, 'mention')}; {counted(len(fit.data.kept), 'experiment')}; "
        f"{fit.family.replace('_', ' ')} spare synonyms\n"
        f"{100 * fit.level:g}% intervals from {_interval_label(fit)}",
        table.to_string(col_space=10),
    ]
    if fit.diagnostics is not None:
        blocks.append(f"Against quadrature:\n{fit.diagnostics.round(3).to_string(col_space=10)}")
    blocks += [textwrap.fill(f"Warning: {warning}", 100) for warning in fit.warnings]
    return "\n\n".join(blocks)
