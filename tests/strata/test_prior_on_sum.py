import numpy as np
import pytest

import synestimate as se

QUICK = {"method": "variational", "term_classes": 1, "draws": 400, "progress": False, "workers": 1}


def fit(prior, **options):
    """Petersen gives 2,500 and 10,000, and 8,000 without the strata."""
    lists, counts = [[1, 1], [1, 0], [0, 1]] * 2, [1600, 400, 400, 400, 1600, 1600]
    return se.fit(
        np.array(lists), strata=list("eeehhh"), counts=counts, prior=prior, **QUICK, **options
    )


def test_a_maximum_cuts_off_the_sum():
    free, cut = fit(None, pool=True).totals["items"], fit({"total_max": 11_000}).totals["items"]
    assert cut.max() <= 11_000
    assert np.median(cut) == pytest.approx(np.median(free[free <= 11_000]), rel=0.03)


def test_a_narrow_prior_holds_the_sum():
    row = fit({"total_median": 10_000, "total_upper": 10_300}).summary().loc["items"]
    assert [row.lower, row.upper] == pytest.approx([9700, 10_300], rel=0.01)


@pytest.mark.parametrize("kind", [dict, se.Prior])
def test_a_stratums_own_fit_is_without_the_prior_on_the_sum(kind, tmp_path):
    result = fit(kind(total_median=12_000, total_upper=13_000))
    result.save(tmp_path / "s.nc")
    for each in (result, se.load(tmp_path / "s.nc")):
        assert each.fits["e"].prior == se.Prior()


def test_separate_fits_take_only_a_prior_of_each():
    with pytest.raises(se.InputError, match="total_max is of all the strata"):
        fit({"total_max": 20_000}, pool=False)
    assert fit({"total": (2, 0.999)}).fits["e"].prior.total == (2, 0.999)
