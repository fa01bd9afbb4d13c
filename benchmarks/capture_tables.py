"""Simulated capture tables of many kinds, most of which the model does not describe exactly."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

KINDS = ("alike", "logit-normal", "gamma", "classes", "referrals", "two traits")
LISTS = (3, 4, 5, 6, 8, 10, 14)


def simulate(kind: str, rng: np.random.Generator) -> tuple[np.ndarray, int]:
    """Who lists each seen item, and N: 150 to 5,000, of which 15% to 70% go unseen.

    Items are alike; or differ by a normal shift of all logits (standard deviation 0.4 to 1.6), a
    gamma factor on Poisson rates (shape 0.8 to 4), two to four classes that favour different lists,
    or two normal traits that the lists weigh differently. With referrals, items differ mildly, and
    being on one list moves the logit of another by −1 to 2.
    """
    lists = int(rng.choice(LISTS))
    total = round(np.exp(rng.uniform(np.log(150), np.log(5000 if lists < 9 else 800))))
    effects = rng.normal(0, rng.uniform(0.2, 0.9), lists) + _by_item(kind, total, lists, rng)
    noise, unseen, link = rng.random((total, lists)), rng.uniform(0.15, 0.7), rng.uniform(-1, 2)

    def missed(logits: np.ndarray) -> np.ndarray:
        return np.exp(-np.exp(logits)) if kind == "gamma" else expit(-logits)

    effects += brentq(lambda level: missed(level + effects).prod(axis=1).mean() - unseen, -20, 20)
    if kind == "referrals":
        effects[:, 1] += link * (noise[:, 0] > missed(effects[:, 0]))
    listed = noise > missed(effects)
    return listed[listed.any(axis=1)], total


def _by_item(kind: str, total: int, lists: int, rng: np.random.Generator) -> np.ndarray:
    if kind == "gamma":
        return np.log(rng.gamma(rng.uniform(0.8, 4), size=(total, 1)))
    if kind == "classes":
        count = rng.integers(2, 5)
        logits = rng.normal(0, 1.2, (count, 1)) + rng.normal(0, 0.5, (count, lists))
        return logits[rng.choice(count, total, p=rng.dirichlet([2] * count))]
    if kind == "two traits":
        return rng.standard_normal((total, 2)) @ rng.uniform(0, 1.3, (2, lists))
    low, high = {"alike": (0, 0), "logit-normal": (0.4, 1.6), "referrals": (0, 0.8)}[kind]
    return rng.normal(0, rng.uniform(low, high), (total, 1))
