from dataclasses import replace

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import synestimate as se


def assert_same(one, other):
    assert one.to_dict() == other.to_dict()
    assert repr(one) == repr(other)
    for name in ("selection", "solutions"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)
    pd.testing.assert_frame_equal(one.data.reading, other.data.reading)
    pd.testing.assert_frame_equal(one.profiles(), other.profiles())
    pd.testing.assert_frame_equal(*(fit.summary(interval="mean_field") for fit in (one, other)))
    xr.testing.assert_identical(*(fit.to_arviz(log_likelihood=False) for fit in (one, other)))


@pytest.mark.parametrize("kind", ["fitted", "sampled"])
def test_a_fit_loads_whole(kind, request, tmp_path):
    fit = request.getfixturevalue(kind)
    fit.save(tmp_path / "fit.nc")
    loaded = se.load(tmp_path / "fit.nc")
    assert_same(fit, loaded)
    pd.testing.assert_frame_equal(fit.missing(), loaded.missing())
    with xr.open_datatree(tmp_path / "fit.nc", engine="h5netcdf") as tree:
        assert tree.attrs["synestimate_format"] == 1
        np.testing.assert_array_equal(tree["posterior"]["pairs"], fit.totals["pairs"])


def test_a_table_without_concepts_and_odd_names_loads_whole(tmp_path):
    table = pd.DataFrame({"é/1": [1, 0, 1], "NA": [0, 1, 1], "count": [2**33, 40, 2**32]})
    fit = se.fit(table, prior={"total": (0, 1)}, method="variational")
    fit.save(tmp_path / "fit.nc")
    loaded = se.load(tmp_path / "fit.nc")
    assert loaded.to_dict() == fit.to_dict()
    assert loaded.prior == se.Prior(total=(0, 1))


def test_a_failed_save_leaves_the_old_file(fitted, tmp_path, monkeypatch):
    path = tmp_path / "fit.nc"
    fitted.save(path)

    def fail(_):
        raise OSError("disk full")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="disk full"):
        replace(fitted, level=0.5).save(path)
    assert se.load(path).level == 0.95
    assert list(tmp_path.iterdir()) == [path]


def test_other_files_get_a_message(fitted, tmp_path):
    path = tmp_path / "fit.nc"
    with pytest.raises(se.InputError, match="no file"):
        se.load(path)
    fitted.save(path)
    whole = path.read_bytes()
    with h5py.File(path, "r+") as file:
        file.attrs["synestimate_format"] = 3
    with pytest.raises(se.InputError, match="Upgrade"):
        se.load(path)
    for content in (b"", b"concept,term\n", whole[: len(whole) // 2]):
        path.write_bytes(content)
        with pytest.raises(se.InputError, match="not a saved fit"):
            se.load(path)
