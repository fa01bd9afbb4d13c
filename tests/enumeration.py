"""The model's sums written out term by term, with none of the closed forms."""

import numpy as np
from scipy.special import comb, gammaln

MOST_TERMS = 120
MOST_UNSEEN = 400


def pattern_weight(cells, h, pattern):
    return sum(
        share * np.prod([listing[k, 0 if listed else 1] for k, listed in enumerate(pattern)])
        for share, listing in zip(cells.term_share[h], cells.listing[h], strict=True)
    )


def weights_by_size(cells, patterns):
    """The weight of a concept with these seen patterns, for each number of terms in all."""
    sizes = np.arange(MOST_TERMS)
    weights = np.zeros(MOST_TERMS)
    for h, share in enumerate(cells.concept_share):
        gamma, delta = cells.stopping[h % len(cells.stopping)]
        missed = pattern_weight(cells, h, [0] * cells.listing.shape[2])
        seen = np.prod([pattern_weight(cells, h, pattern) for pattern in patterns])
        for size in sizes[max(len(patterns), 1) :]:
            ways = comb(size, len(patterns)) * missed ** (size - len(patterns))
            weights[size] += share * gamma * delta ** (size - 1) * ways * seen
    return weights


def weights_by_unseen(seen, unseen_weight, shape, rate):
    """The prior on N times the ways to choose the seen, for each number unseen; 1 at none."""
    total = seen + np.arange(MOST_UNSEEN)
    prior = gammaln(total + shape) - gammaln(total + 1) + total * np.log(rate)
    logs = prior + np.log(comb(total, seen)) + (total - seen) * np.log(unseen_weight)
    return np.exp(logs - logs[0])


def log_z(cells, concepts, total_prior):
    if cells.stopping.size:
        seen = [weights_by_size(cells, patterns).sum() for patterns in concepts]
        unseen = weights_by_size(cells, []).sum()
    else:
        seen = [pattern_weight(cells, 0, row) for patterns in concepts for row in patterns]
        unseen = pattern_weight(cells, 0, [0] * cells.listing.shape[2])
    return np.log(seen).sum() + np.log(weights_by_unseen(len(seen), unseen, *total_prior).sum())


def moments(weights):
    values, chances = np.arange(len(weights)), weights / weights.sum()
    return np.array([values @ chances, values**2 @ chances - (values @ chances) ** 2])


def total_moments(cells, concepts, total_prior):
    """The mean and variance of N, φ and W."""
    empty = weights_by_size(cells, [])
    count = moments(weights_by_unseen(len(concepts), empty.sum(), *total_prior))
    size = moments(empty)
    phi = np.array([count[0] * size[0], count[0] * size[1] + count[1] * size[0] ** 2])
    seen = sum(moments(weights_by_size(cells, patterns)) for patterns in concepts)
    return {"concepts": count + np.array([len(concepts), 0]), "phi": phi, "pairs": seen + phi}
