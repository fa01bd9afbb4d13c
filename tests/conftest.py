import jax
import pytest
from hypothesis import HealthCheck, settings
from tables import WELL_IDENTIFIED

import synestimate as se

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def float64():
    with jax.enable_x64(True):
        yield


@pytest.fixture(scope="session")
def simulation():
    return se.simulate(3000, WELL_IDENTIFIED, seed=1)


@pytest.fixture(scope="session")
def fitted(simulation):
    return se.fit(simulation.data, progress=False)


@pytest.fixture(scope="session")
def sampled(fitted):
    return fitted.nuts(draws=500, progress=False)
