"""What a fit says of its classes: their rates, their members, and what each hides.

A variational fit's classes are those of its best solution, and NUTS's those of its first mode.
"""

from functools import reduce

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from synestimate._base.arguments import one_of
from synestimate._base.arrays import Floats, Integers
from synestimate.model.parameters import Parameters
from synestimate.model.totals import Classes, poisson
from synestimate.results.draws import Joint, class_logs
from synestimate.results.estimate import Estimate

_DRAWS = 1000
_MEMBERSHIP_DRAWS = 40
_NAMES = ["concept_class", "term_class"]


def _both_classes(fit: Estimate) -> pd.MultiIndex:
    return pd.MultiIndex.from_product(list(map(range, fit.likelihood.size)), names=_NAMES)


def in_use(fit: Estimate) -> np.ndarray:
    """For each pair of classes, whether it is expected to hold at least one term."""
    if not fit.sampled:
        found, prior = fit.variational_for()
        return found.best.cells.term_share.ravel() - prior.term_share >= 1
    at = fit.parameters
    seen = at.concept_share[:, None] * at.term_share * (1 - (1 - at.detection).prod(axis=-1))
    if at.gamma is not None:
        seen = seen / at.gamma[:, None]
    return seen.ravel() / seen.sum() * fit.table.seen_pairs >= 1


def profiles(fit: Estimate, joint: Joint) -> pd.DataFrame:
    fit.refuse_covariates("class profiles")
    table = pd.DataFrame(_profile(fit, fit.parameters), _both_classes(fit))
    at_draws = map(fit.likelihood.parameters, np.exp(class_logs(fit, joint, _DRAWS)))
    draws = [list(_profile(fit, parameters).values()) for parameters in at_draws]
    limits = np.quantile(draws, [(1 - fit.level) / 2, (1 + fit.level) / 2], axis=0)
    columns = {}
    for place, name in enumerate(table):
        kind, colon, source = name.partition(":")
        for side, values in zip(("lower", "upper"), limits[:, place], strict=True):
            columns[f"{kind}_{side}{colon}{source}"] = values
    return table.join(pd.DataFrame(columns, table.index))[in_use(fit)]


def _profile(fit: Estimate, at: Parameters) -> dict[str, Floats]:
    classes, terms, _ = at.listing.shape
    columns = {
        "concept_share": at.concept_share.repeat(terms),
        "term_share": at.term_share.ravel(),
        "unseen": (1 - at.detection).prod(axis=-1).ravel(),
    }
    if at.gamma is not None:
        columns["terms_per_concept"] = np.broadcast_to(1 / at.gamma, classes).repeat(terms)
    for place, source in enumerate(fit.data.sources):
        columns[f"p: {source}"] = at.listing[..., place].ravel()
    if at.coverage is not None:
        for place, source in enumerate(fit.data.sources):
            columns[f"covers: {source}"] = at.coverage[:, place].repeat(terms)
    return columns


def _kind(fit: Estimate, of: str | None) -> str:
    choices = ("items",) if fit.data.concepts is None else ("terms", "concepts")
    return one_of("of", of or choices[0], *choices)


def unseen(fit: Estimate, joint: Joint, of: str | None) -> pd.DataFrame:
    kind, rng = _kind(fit, of), np.random.default_rng(fit.seed)
    drawn = [_draw_unseen(fit, logs, rng) for logs in class_logs(fit, joint, _DRAWS // 2)]
    draws = np.array([one[kind != "concepts"].ravel() for one in drawn])
    index = _both_classes(fit)
    table = fit.quantiles(dict(enumerate(draws.T)))
    return table.rename_axis(_NAMES[0]) if kind == "concepts" else table.set_axis(index)


def _draw_unseen(fit: Estimate, logs: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """(H,) unseen concepts and (H, L) unseen terms. The two-stage model's sets are summed over."""
    model, table, (shape, rate) = fit.likelihood, fit.table, fit.prior.total
    mixture, intensity = model.parameters(np.exp(logs)).as_mixture(), rng.gamma(table.seen + shape)
    missed = mixture.term_share * (1 - mixture.listing).prod(axis=-1) + 1e-300
    if table.multisets is None:
        return np.zeros(1), poisson(intensity * rate * missed / (1 - rate * missed.sum()), rng)
    classes = model.classes(table, model.natural(logs))
    chance = rate * classes.unseen_chance
    concepts = poisson(intensity * chance / (1 - chance.sum()), rng)
    multisets = np.arange(len(table.counts)).repeat(table.counts)
    sizes = table.multisets.sum(axis=1)[multisets]
    exposure = concepts + np.bincount(classes.draw(multisets, rng), sizes, len(chance))
    terms = concepts + poisson(rng.gamma(exposure) * classes.odds, rng)
    shares = missed / missed.sum(axis=1, keepdims=True)
    split = rng.multinomial(np.minimum(terms, 2**62).astype(np.int64), shares)
    return concepts.reshape(-1, model.size[0]).sum(0), split.reshape(-1, *model.size).sum(0)


def memberships(fit: Estimate, joint: Joint | None, of: str | None) -> pd.DataFrame:
    """`joint` is NUTS's draws, over which the chances are averaged."""
    kind, concepts = _kind(fit, of), fit.data.concepts
    points = (
        fit.variational_for()[0].best.log_weights[None]
        if joint is None
        else class_logs(fit, joint, _MEMBERSHIP_DRAWS)
    )
    if concepts is not None and kind == "concepts":
        chances = reduce(np.add, (_class_chances(fit, logs) for logs in points)) / len(points)
        index = pd.Index(concepts.identifiers, name="concept")
        table = pd.DataFrame(chances[concepts.multiset_of], index)
        return table.rename_axis(columns=_NAMES[0]).sort_index()
    labels, multisets, patterns = _terms(fit)
    cases, case_of = np.unique(np.stack([patterns, multisets]), axis=1, return_inverse=True)
    chances = reduce(np.add, (_term_chances(fit, logs, *cases) for logs in points)) / len(points)
    return pd.DataFrame(chances[case_of], pd.MultiIndex.from_frame(labels), _both_classes(fit))


def _terms(fit: Estimate) -> tuple[pd.DataFrame, Integers, Integers]:
    """What names each term, its concept's multiset, and its pattern.

    Where the terms themselves were not kept, those that are listed alike share a row.
    """
    data, concepts, rows = fit.data, fit.data.concepts, fit.data.rows
    if concepts is None:
        concept = pattern = np.arange(len(data.patterns))
        labels, multisets = pd.DataFrame({"count": data.pattern_counts}), 0 * pattern
    else:
        if rows is not None and "term" in rows:
            concept = pd.Index(concepts.ids).get_indexer(rows["concept"])
            pattern, named = rows["pattern"].to_numpy(), {"term": rows["term"].to_numpy()}
        else:
            tallies = concepts.multisets[concepts.multiset_of].tocoo()
            concept, pattern, named = tallies.row, tallies.col, {"count": tallies.data}
        labels = pd.DataFrame({"concept": concepts.identifiers[concept], **named})
        multisets = concepts.multiset_of[concept]
    names = np.array(["|".join(np.array(data.sources)[each]) for each in data.patterns], object)
    labels.insert(len(labels.columns) - ("count" in labels), "sources", names[pattern])
    return labels, multisets, pattern


def _chance_matrix(classes: Classes) -> sparse.csr_array:
    starts = np.append(classes.starts, len(classes.chance))
    shape = len(classes.starts), len(classes.odds)
    return sparse.csr_array((classes.chance, classes.class_of, starts), shape)


def _class_chances(fit: Estimate, logs: Floats) -> Floats:
    """(M, H) for each multiset."""
    chances = _chance_matrix(fit.likelihood.classes(fit.table, fit.likelihood.natural(logs)))
    return chances @ np.eye(fit.concept_classes)[np.arange(chances.shape[1]) % fit.concept_classes]


def _term_chances(fit: Estimate, logs: Floats, patterns: Integers, multisets: Integers) -> Floats:
    """(cases, H × L) for cases in order of pattern."""
    model, cells = fit.likelihood, fit.likelihood.split(logs)
    chances = sparse.csr_array(np.ones((1, 1)))
    if fit.data.concepts is not None:
        chances = _chance_matrix(model.classes(fit.table, model.natural(logs)))
    # A source outside a coverage set has no say in a term's class.
    sets: np.ndarray = np.ones((1, model.sources))
    if cells.coverage.size:
        sets = np.arange(1 << model.sources)[:, None] >> np.arange(model.sources) & 1
    parts, (distinct, starts) = [], np.unique(patterns, return_index=True)
    for pattern, rows in zip(distinct, np.split(multisets, starts[1:]), strict=True):
        said = np.where(fit.data.patterns[pattern], cells.listing[..., 0], cells.listing[..., 1])
        given = softmax(cells.term_share + np.einsum("st,hlt->shl", sets, said), axis=-1)
        spread = given[:, :, None] * np.eye(model.concept_classes)[:, :, None]
        parts.append(chances[rows] @ spread.reshape(chances.shape[1], -1))
    return np.concatenate(parts)
