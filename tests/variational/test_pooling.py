import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synestimate.variational.pooling import _stretched

TAILS = [0.025, 0.5, 0.975]


@given(st.integers(0, 2**32 - 1), st.floats(-3, 3), st.floats(0.2, 3))
def test_twins_set_a_limit_only_where_theirs_is_further_out(seed, shift, spread):
    draws, twins = np.random.default_rng(seed).normal(size=(2, 4000))
    twins = shift + spread * twins
    own, other = np.quantile(draws, TAILS), np.quantile(twins, TAILS)
    expected = [min(own[0], other[0]), own[1], max(own[2], other[2])]
    assert np.quantile(_stretched(draws, twins), TAILS) == pytest.approx(expected, abs=0.02)
