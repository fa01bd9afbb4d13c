"""Small networks that score a mention's candidates, trained on the softmax over each list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

_HIDDEN, _MEMBERS, _PENALTY, _ITERATIONS = 12, 3, 20.0, 120


class Network(NamedTuple):
    """score = x·direct + tanh(x·inner + bias)·outer, for features x = (raw − centre) / scale."""

    centre: np.ndarray
    scale: np.ndarray
    direct: np.ndarray
    inner: np.ndarray
    bias: np.ndarray
    outer: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        x = (features - self.centre) / self.scale
        return x @ self.direct + np.tanh(x @ self.inner + self.bias) @ self.outer


class Lists(NamedTuple):
    """All candidates' features, where each list starts, and the row of its right candidate."""

    features: np.ndarray
    starts: np.ndarray
    right: np.ndarray


def fit_network(lists: Sequence[np.ndarray], right: Sequence[int], seed: int) -> Network:
    """The mean of a few networks from different starts, which is itself one wider network."""
    features = np.concatenate(lists)
    starts = np.cumsum([0, *map(len, lists[:-1])])
    centre, scale = features.mean(axis=0), features.std(axis=0).clip(min=0.1)
    data = Lists((features - centre) / scale, starts, starts + right)
    random, width = np.random.default_rng(seed), features.shape[1]
    members = []
    for _ in range(_MEMBERS):
        start = 0.1 * random.standard_normal(width + (width + 2) * _HIDDEN)
        options = {"maxiter": _ITERATIONS}
        fitted = minimize(loss_and_gradient, start, (data,), "L-BFGS-B", True, options=options)
        members.append(_unpack(fitted.x, width))
    direct, inner, bias, outer = zip(*members, strict=True)
    return Network(
        centre,
        scale,
        np.mean(direct, axis=0),
        np.hstack(inner),
        np.hstack(bias),
        np.hstack(outer) / _MEMBERS,
    )


def _unpack(weights: np.ndarray, width: int) -> tuple[np.ndarray, ...]:
    layer = weights[width:].reshape(width + 2, -1)
    return weights[:width], layer[:width], layer[width], layer[width + 1]


def loss_and_gradient(weights: np.ndarray, data: Lists) -> tuple[float, np.ndarray]:
    """Minus the log probability of the right candidates, with a Gaussian prior on the weights."""
    x, starts, right = data
    direct, inner, bias, outer = _unpack(weights, x.shape[1])
    hidden = np.tanh(x @ inner + bias)
    scores = x @ direct + hidden @ outer
    sizes = np.diff(starts, append=len(x))
    scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
    odds = np.exp(scores)
    totals = np.add.reduceat(odds, starts)
    error = odds / np.repeat(totals, sizes)
    error[right] -= 1
    back = error[:, None] * outer * (1 - hidden**2)
    gradient = [error @ x, (x.T @ back).ravel(), back.sum(axis=0), error @ hidden]
    loss = np.log(totals).sum() - scores[right].sum() + _PENALTY * (weights @ weights) / 2
    return float(loss), np.concatenate(gradient) + _PENALTY * weights
