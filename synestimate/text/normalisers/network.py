"""Small networks that give each of a mention's candidates its probability, and "none" the rest."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

Features = dict[str, np.ndarray]

NONE = -1
SHIPPED = files(__package__) / "networks.json"


class Network(NamedTuple):
    """log odds against none = intercept + x·direct + tanh(x·inner + bias)·outer.

    Here x = (raw − centre) / scale, for the features that `inputs` names.
    """

    inputs: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    intercept: np.ndarray
    direct: np.ndarray
    inner: np.ndarray
    bias: np.ndarray
    outer: np.ndarray

    def log_odds(self, features: Features) -> np.ndarray:
        x = (_table(features, self.inputs.tolist()) - self.centre) / self.scale
        return self.intercept + x @ self.direct + np.tanh(x @ self.inner + self.bias) @ self.outer


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    """They fall short of one by the probability that no candidate is right."""
    return softmax(np.append(log_odds, 0))[:-1]


@cache
def shipped_network(name: str) -> Network:
    """`benchmarks/normalising_networks.py` fits these."""
    fields = json.loads(SHIPPED.read_text())[name]
    return Network(*(np.array(fields[each]) for each in Network._fields))


class Case(NamedTuple):
    """One mention's candidates, and the place of the right one, or NONE.

    The network is fitted to add to `known`, the log odds that another has given.
    """

    features: Features
    right: int
    weight: float = 1.0
    known: np.ndarray | float = 0.0


class Lists(NamedTuple):
    """All cases' rows, and where each case starts. `right` is the weight on a right row, or 0."""

    features: np.ndarray
    known: np.ndarray
    right: np.ndarray
    starts: np.ndarray
    weights: np.ndarray


def fit_network(
    cases: Sequence[Case],
    inputs: Sequence[str],
    seed: int,
    *,
    hidden: int = 12,
    members: int = 3,
    penalty: float = 20.0,
    iterations: int = 120,
) -> Network:
    """The mean of a few networks from different starts, which is itself one wider network."""
    tables = [_table(case.features, inputs) for case in cases]
    features, sizes = np.concatenate(tables), list(map(len, tables))
    centre, scale = features.mean(axis=0), features.std(axis=0).clip(min=0.1)
    sized = list(zip(cases, sizes, strict=True))
    data = Lists(
        (features - centre) / scale,
        np.concatenate([np.broadcast_to(case.known, size) for case, size in sized]),
        np.concatenate([case.weight * (np.arange(size) == case.right) for case, size in sized]),
        np.cumsum([0, *sizes[:-1]]),
        np.array([case.weight for case in cases]),
    )
    random, width, fits = np.random.default_rng(seed), len(inputs), []
    for _ in range(members):
        start = np.pad(0.1 * random.standard_normal((width + 2) * hidden), (1 + width, 0))
        options = {"maxiter": iterations}
        fitted = minimize(
            loss_and_gradient, start, (data, penalty), "L-BFGS-B", True, options=options
        )
        fits.append(_unpack(fitted.x, width))
    intercept, direct, inner, bias, outer = zip(*fits, strict=True)
    return Network(
        np.array(inputs),
        centre,
        scale,
        np.mean(intercept, axis=0),
        np.mean(direct, axis=0),
        np.hstack(inner),
        np.hstack(bias),
        np.hstack(outer) / members,
    )


def _table(features: Features, inputs: Sequence[str]) -> np.ndarray:
    return np.array([features[name] for name in inputs], float).T


def _unpack(weights: np.ndarray, width: int) -> tuple[np.ndarray, ...]:
    layer = weights[1 + width :].reshape(width + 2, -1)
    return weights[:1], weights[1 : 1 + width], layer[:width], layer[width], layer[width + 1]


def loss_and_gradient(weights: np.ndarray, data: Lists, penalty: float) -> tuple[float, np.ndarray]:
    """Minus the log probability of the right answers, with a Gaussian prior on the weights."""
    x, known, right, starts, counts = data
    intercept, direct, inner, bias, outer = _unpack(weights, x.shape[1])
    hidden = np.tanh(x @ inner + bias)
    scores = known + intercept + x @ direct + hidden @ outer
    sizes = np.diff(starts, append=len(x))
    highest = np.maximum.reduceat(scores, starts).clip(min=0)
    odds = np.exp(scores - np.repeat(highest, sizes))
    totals = np.add.reduceat(odds, starts) + np.exp(-highest)
    error = odds * np.repeat(counts / totals, sizes) - right
    back = error[:, None] * outer * (1 - hidden**2)
    gradient = [[error.sum()], error @ x, (x.T @ back).ravel(), back.sum(axis=0), error @ hidden]
    shrunk = np.pad(weights[1:], (1, 0))
    loss = counts @ (np.log(totals) + highest) - right @ scores + penalty * (shrunk @ shrunk) / 2
    return float(loss), np.concatenate(gradient) + penalty * shrunk
