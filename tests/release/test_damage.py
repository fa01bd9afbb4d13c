"""A damaged file is refused, unless the damage missed all that is read of it."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from released import studies

import synestimate as se
from synestimate import text
from synestimate.text import ner

FOLDER = Path(__file__).parent / "3865b8a"


def load_and_save(path, copy):
    if path.suffix == ".nc":
        return se.load(path).save(copy)
    if path.name.startswith("tagger"):
        return ner.save_tagger(ner.load_tagger(path), copy)
    return text.save_normaliser(text.load_normaliser(path), copy)


def held(path):
    if path.suffix == ".npz":
        load = ner.load_tagger if path.name.startswith("tagger") else text.load_normaliser
        return repr(load(path).state())
    saved = se.load(path)
    fits = getattr(saved, "fits", {"": saved}).values()
    draws = [a.tobytes() for f in fits for a in (f.totals | f.samples | f.sample_stats).values()]
    return saved.to_dict(), draws


@pytest.mark.parametrize(
    "name", ["nuts.nc", "strata.nc", "normaliser_reranker.npz", "tagger_rules.npz"]
)
def test_lost_blocks_and_flipped_bits_never_change_a_result(name, tmp_path):
    load_and_save(FOLDER / name, path := tmp_path / name)
    whole, right, refused = path.read_bytes(), held(path), 0
    for number, place in enumerate(np.random.default_rng(0).integers(len(whole), size=40)):
        damaged = bytearray(whole)
        if number % 2:
            damaged[place] ^= 4
        else:
            damaged[place : place + 4096] = bytes(len(whole[place : place + 4096]))
        path.write_bytes(damaged)
        try:
            assert held(path) == right
        except se.InputError:
            refused += 1
    assert refused >= 20


@pytest.mark.parametrize("saved_again", [True, False])
def test_draws_that_became_zeros_are_found_even_with_their_checksum(tmp_path, saved_again):
    path = shutil.copyfile(FOLDER / "variational.nc", tmp_path / "f.nc")
    if saved_again:
        load_and_save(path, path)
    with h5py.File(path, "r+") as file:
        draws = file["posterior/phi" if saved_again else "posterior/pairs"]
        assert draws.fletcher32 == saved_again
        draws[:] = 0
    with pytest.raises(se.InputError, match="damaged"):
        se.load(path)


def test_a_fit_reads_no_other_file(tmp_path):
    path = shutil.copyfile(FOLDER / "variational.nc", tmp_path / "f.nc")
    with h5py.File(path, "r+") as file:
        del file["posterior/phi"]
        file["posterior/phi"] = h5py.ExternalLink(FOLDER / "nuts.nc", "posterior/phi")
    with pytest.raises(se.InputError, match="damaged"):
        se.load(path)


def test_a_changed_digit_in_a_replicate_is_found(tmp_path):
    folder = shutil.copytree(FOLDER / "study", tmp_path / "study")
    path = next(each for each in folder.iterdir() if b"truth" in each.read_bytes())
    path.unlink()
    studies(folder)
    path.write_bytes(path.read_bytes().replace(b'"truth": ', b'"truth": 1', 1))
    with pytest.raises(se.InputError, match="damaged; delete it"):
        studies(folder)


def test_a_damaged_index_of_chunks_is_refused(tmp_path):
    load_and_save(FOLDER / "variational.nc", path := tmp_path / "f.nc")
    content = bytearray(path.read_bytes())
    size = content.index(b"TREE") + 24
    content[size : size + 4] = bytes(4)
    path.write_bytes(content)
    with pytest.raises(se.InputError, match="damaged"):
        se.load(path)
