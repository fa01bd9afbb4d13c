"""Fitting strata together, so that thin ones borrow strength; and telling when that is needed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from synestimate._base.arrays import Floats, Integers
from synestimate._base.limits import MAX_PARAMETERS
from synestimate._base.progress import reporter
from synestimate.answer.evidence import Evidence
from synestimate.fitting.fit import fit_table, specify
from synestimate.fitting.options import FittingOptions
from synestimate.mcmc.samples import BLOCK
from synestimate.model.priors import LogitPrior, is_proper
from synestimate.model.totals import Totals
from synestimate.results.cautions import cautions_of
from synestimate.results.fit import Fit
from synestimate.strata.borrowing import Borrowed
from synestimate.strata.columns import groupings
from synestimate.strata.division import Division
from synestimate.strata.partial import Pool, borrowed_of
from synestimate.strata.prior_on_sum import standard_normal_under

# A stratum is thin with fewer entries than this on several lists. Strata are pooled if the thin
# ones hold this share of all entries, seen or not.
THIN_OVERLAPS, THIN_SHARE = 100, 0.05
# With more, the classes lie on a ridge that only the sampler of a whole table can follow.
MOST_SAMPLED_ITEMS = 30_000
_CHAINS = 4


def thinness(division: Division) -> str:
    """Why the strata should be pooled; empty if separate fits will do."""
    borrowed = Borrowed.of(*division.rare(), division.seen)
    sizes = division.seen + borrowed.stratified * borrowed.shares
    thin = division.overlaps < THIN_OVERLAPS
    if len(thin) == 1 or sizes @ thin < THIN_SHARE * sizes.sum():
        return ""
    noun = "items" if division.whole.concepts is None else "pairs"
    return (
        f"In {thin.sum():,} of the {len(thin):,} strata under {THIN_OVERLAPS} {noun} are listed "
        "more than once"
    )


def fit_together(division: Division, levels: pd.DataFrame, options: FittingOptions) -> Pool:
    """`levels` has each stratum's value in each of several columns, or no column."""
    whole, kept = division.whole, options | {"progress": None}
    chosen, effects = specify(whole, options), len(division.names) * len(whole.sources)
    affordable = whole.pair_count <= MOST_SAMPLED_ITEMS and effects <= MAX_PARAMETERS
    if isinstance(chosen.prior, LogitPrior) and affordable:
        fit = Fit(whole, chosen.model, chosen.prior, options["level"], options["seed"], [])
        return Pool(division, *_sampled(fit, division, levels, options), kept)
    fit, borrowed = fit_table(whole, options), borrowed_of(division)
    if fit.evidence:
        fit = replace(fit, evidence=_lifted(fit.evidence, borrowed))
    return Pool(division, fit, _shared_out(fit, division, borrowed), {}, kept)


def _sampled(
    fit: Fit, division: Division, levels: pd.DataFrame, options: FittingOptions
) -> tuple[Fit, Totals, dict[str, Floats]]:
    # JAX takes seconds to load, and a variational fit does without it.
    from synestimate.mcmc.driver import Settings, sample
    from synestimate.mcmc.strata_target import StrataTarget

    assert isinstance(fit.prior, LogitPrior)
    codes = [pd.factorize(levels[name])[0] for name in groupings(levels)]
    numbers = np.column_stack([*codes, np.arange(len(division.names))])
    target = StrataTarget(
        fit.table, fit.likelihood, fit.prior, division.members, numbers, division.absent
    )
    draws = options["draws"] and max(-(-options["draws"] // _CHAINS), BLOCK)
    running = reporter(options["progress"]), options["workers"], options["effort"]
    samples = sample(target, Settings(_CHAINS, draws, None, fit.seed, fit.level, *running))
    own = {name: x for name, x in samples.parameters.items() if name.startswith("stratum_")}
    shared = {name: x for name, x in samples.parameters.items() if name not in own}
    total = {"items": samples.totals["items"]}
    fit = replace(fit, sampled=replace(samples, totals=total, parameters=shared))
    fit = replace(fit, warnings=cautions_of(fit, target.cautions(total)))
    return fit, {"items": samples.totals["by_stratum"]}, own


def _lifted(evidence: Evidence, borrowed: dict[str, Borrowed]) -> Evidence:
    pairs, text = borrowed["pairs"], evidence.chao_text
    of_concepts = borrowed["concepts"].lift(evidence.chao_concepts)
    return replace(
        evidence,
        chao_concepts=evidence.chao_concepts * of_concepts,
        chao_apart=evidence.chao_apart * of_concepts,
        chao_pairs=evidence.chao_pairs * pairs.lift(evidence.chao_pairs),
        chao_text=text and text * pairs.lift(text),
    )


def _shared_out(fit: Fit, division: Division, borrowed: dict[str, Borrowed]) -> Totals:
    """Each draw of what the whole table lacks, lifted, and then dealt to the strata."""
    rng, seen = np.random.default_rng([fit.seed, 2]), fit.table.observed
    shape = fit.totals[fit.table.main_total].shape
    # One noise for concepts and pairs, which are missed together.
    of_lift, of_shares = (
        rng.standard_normal(shape),
        rng.standard_normal((*shape, len(division.names))),
    )
    lacking = {name: fit.totals[name] - seen[name] for name in borrowed}
    lifts = {name: own.lift(float(np.median(lacking[name]))) for name, own in borrowed.items()}

    def lifted(name: str, noise: Floats) -> Floats:
        """A lift is a correction whose size is itself in doubt. At a noise of −2 there is none."""
        return lacking[name] * lifts[name] ** (1 + noise / 2)

    if is_proper(fit.prior.total) or fit.prior.total_max:
        counted = "items" if "items" in borrowed else "concepts"
        of_lift = standard_normal_under(
            fit.prior, lambda z: seen[counted] + lifted(counted, z), np.full(shape, -2.0), rng
        )
    unseen, shares = {name: np.round(lifted(name, of_lift)) for name in borrowed}, {}
    for name, own in borrowed.items():
        weights = own.shares * np.exp(np.sqrt(own.variances) * of_shares - own.variances / 2)
        shares[name] = weights / weights.sum(axis=-1, keepdims=True)

    def dealt(count: np.ndarray, weights: Floats) -> Integers:
        count = np.clip(count, 0, 2.0**62).astype(np.int64)
        return rng.multinomial(count, weights / weights.sum(axis=-1, keepdims=True))

    if "items" in unseen:
        return {"items": division.seen + dealt(unseen["items"], shares["items"]).astype(float)}
    concepts = dealt(unseen["concepts"], shares["concepts"]).astype(float)
    expected = {name: unseen[name][..., None] * shares[name] for name in unseen}
    beyond = np.maximum(expected["pairs"] - expected["concepts"], 1e-3 * shares["pairs"])
    pairs = division.seen + concepts + dealt(unseen["pairs"] - unseen["concepts"], beyond)
    concepts += division.members.sum(axis=1)
    return {"concepts": concepts, "pairs": pairs, "synonyms": pairs - concepts}
