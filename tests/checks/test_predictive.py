import numpy as np
import pytest
from tables import WELL_IDENTIFIED

import synestimate as se


@pytest.mark.parametrize("kind", ["fitted", "sampled"])
def test_the_true_model_passes(kind, request, simulation):
    table = se.check_fit(request.getfixturevalue(kind))
    observed = table.groupby("statistic")["observed"].apply(list)
    listed = simulation.listed
    assert observed.source_size == listed.sum(axis=0).tolist()
    assert observed.overlap[0] == (listed[:, 0] & listed[:, 1]).sum()
    assert observed.sources_per_pair[0] == (listed.sum(axis=1) == 1).sum()
    assert observed.terms_per_concept[1] == (np.bincount(simulation.concepts) == 2).sum()
    assert table.z.abs().max() < 4


def test_a_copied_source_and_even_sizes_are_exposed():
    data = se.simulate(3000, WELL_IDENTIFIED, copying=0.8, size_shape=20).data
    table = se.check_fit(se.fit(data, concept_classes=1, term_classes=1))
    overlaps = table[table.statistic == "overlap"]
    assert overlaps.level[overlaps.z.idxmax()] == f"{data.sources[0]} & {data.sources[-1]}"
    singletons = table.iloc[0]
    assert singletons.outside
    assert singletons.z < -4
