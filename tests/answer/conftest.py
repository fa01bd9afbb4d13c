import numpy as np
import pandas as pd
import pytest

import synestimate as se


class Population:
    """Every pair of some concepts, listed or not. Terms differ in ease, and concepts in size."""

    def __init__(self, concepts=400, sources=4, seed=0):
        rng = np.random.default_rng(seed)
        concept = np.arange(concepts).repeat(rng.geometric(0.25, concepts))
        ease = rng.beta(1.5, 3, (len(concept), 1))
        listed = rng.random((len(concept), sources)) < ease
        whole = pd.DataFrame(listed.astype(int), columns=[*"ABCDEFGH"][:sources])
        whole.insert(0, "term", [f"sign {place:x}" for place in range(len(concept))])
        whole.insert(0, "concept", [f"C:{each}" for each in concept])
        self.whole, self.table = whole, whole[listed.any(axis=1)].reset_index(drop=True)
        self.lacking = whole[~listed.any(axis=1)].groupby("concept").term.agg(" | ".join)
        self.pairs_of_seen_concepts = whole.concept.isin(self.table.concept).sum()

    def searched(self, sheet):
        return sheet.assign(found=sheet.concept.map(self.lacking).fillna("none"))


@pytest.fixture(scope="session")
def populate():
    return Population


@pytest.fixture(scope="session")
def population():
    return Population()


@pytest.fixture(scope="session")
def quick_fit():
    options = {"concept_classes": 1, "term_classes": 1, "draws": 200, "effort": 0.1}
    return lambda *data, **more: se.fit(*data, **options | more, progress=False)


@pytest.fixture(scope="session")
def fit(population, quick_fit):
    return quick_fit(population.table)


@pytest.fixture
def sheet(population, fit):
    return population.searched(fit.audit_sheet(40, seed=3))
