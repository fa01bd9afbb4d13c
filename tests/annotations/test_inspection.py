from itertools import product

import numpy as np

from synestimate import annotate, inspect
from synestimate.annotations.overlap import shared_counts

# B is a copy of part of A, and D stands alone.
FLAGS = [[1, 1, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
KEYWORDS = {"counts": [38, 50, 2, 10, 30, 5], "concepts": list("aabbcd"), "source_names": "ABCD"}


def test_counts_and_overlap():
    found = inspect(FLAGS, **KEYWORDS)
    assert (found.concepts, found.pairs, found.single_source_share) == (4, 135, 87 / 135)
    assert found.overlap.loc["A"].tolist() == [98, 38, 10, 0]
    assert found.sources.concepts.tolist() == [2, 2, 2, 1]
    assert found.sources.only_here.tolist() == [50, 2, 30, 5]
    assert found.sources.closest.tolist() == ["B", "A", "A", ""]


def test_copied_and_isolated_sources_are_flagged_for_fits_too():
    alone, copied = annotate(FLAGS, **KEYWORDS).warnings
    assert alone.startswith("No other source overlaps D.")
    assert copied.startswith("B is nearly contained in A, which lists 95.0%")
    assert inspect(FLAGS, **KEYWORDS).warnings == (alone, copied)


def test_a_source_that_misses_little_of_anything_is_no_copy():
    rng = np.random.default_rng(0)
    ease = rng.normal(0, 2.5, (2000, 1))
    for logits in ([3, -1, 0], ease + np.array([3, -2, 0, -1, 0, 1])):
        listed = rng.logistic(size=(2000, np.shape(logits)[-1])) < logits
        assert listed[listed[:, 1], 0].mean() > 0.9
        assert not inspect(listed).warnings
    patterns = np.array(list(product([0, 1], repeat=3))[1:])
    assert not inspect(patterns, counts=[1, 1, 30, 1, 30, 30, 5000]).warnings
    listed[:, 0] = listed[:, 1] | (rng.random(2000) < 0.4)
    assert [warning.code for warning in inspect(listed).warnings] == ["source_contained"]


def test_input_that_allows_no_estimate_can_be_inspected():
    assert "only one source" in inspect([[1], [1]]).warnings[-1]


def test_overlap_of_a_large_table():
    random = np.random.default_rng(0)
    patterns, counts = random.random((3000, 40)) < 0.2, random.integers(1, 2**40, 3000)
    expected = np.einsum("p,pi,pj->ij", counts, patterns, patterns)
    np.testing.assert_array_equal(shared_counts(patterns, counts), expected)
