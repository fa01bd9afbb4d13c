"""What a release saved opens whole. `tests/released.py` made the files, with that release."""

import io
import json
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from released import MENTIONS, plain, studies, views_of

import synestimate as se
from synestimate import text
from synestimate.text import ner

FOLDER = Path(__file__).parent / "3865b8a"
VIEWS = json.loads((FOLDER / "views.json").read_text())
NAMES = sorted(set(VIEWS) - {"study"})
NORMALISERS = [name for name in NAMES if name.startswith("normaliser")]


def assert_holds(now, then, where="", tolerance=0.0):
    """`now` may have further keys, but has everything that `then` has."""
    if where.endswith("/profiles"):
        assert_holds(by_class(now), by_class(then), f"{where} by class", tolerance)
    elif isinstance(then, dict):
        assert set(then) <= set(now), where
        for key in then:
            assert_holds(now[key], then[key], f"{where}/{key}", tolerance)
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for place, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{where}/{place}", tolerance)
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=tolerance, abs=tolerance), where
    else:
        assert now == then, where


def unchanged(view):
    """Less the floor and the sources' shares, which now follow the answer."""
    if not isinstance(view, dict):
        return view
    if "warnings" in view:
        # Their wording is free to change, but not their figures.
        view = view | {
            "warnings": [re.findall(r"\d[\d,.]*\d|\d", each) for each in view["warnings"]]
        }
    if "at_least" in view.get("columns", ()):
        place = view["columns"].index("at_least")
        view = view | {"data": [row[:place] + row[place + 1 :] for row in view["data"]]}
    return {k: unchanged(v) for k, v in view.items() if k not in ("at_least", "completeness")}


def by_class(profiles):
    """Less the empty classes, which the release listed too."""
    rows = zip(profiles["index"], profiles["data"], strict=True)
    named = {str(index): dict(zip(profiles["columns"], row, strict=True)) for index, row in rows}
    return {k: row for k, row in named.items() if row["concept_share"] * row["term_share"] > 0.01}


def contents(file):
    """Every array of a saved file, with the JSON and the files inside it opened too."""
    if isinstance(file, Path) and file.suffix == ".npz":
        arrays = dict(np.load(file))
    else:
        with h5py.File(file) as root:
            names = []
            root.visit(names.append)
            arrays = {n: root[n][()] for n in names if isinstance(root[n], h5py.Dataset)}
            # The length of a dimension without coordinates is a dataset that holds nothing.
            arrays = {n: array for n, array in arrays.items() if root[n].id.get_storage_size()}
    opened = {}
    for name, array in arrays.items():
        if name.endswith(("header", "record")):
            opened[name] = plain(json.loads(array.tobytes()))
        elif name.startswith("strata/fit_"):
            opened[name] = contents(io.BytesIO(array.tobytes()))
        else:
            opened[name] = [str(array.dtype), plain(array)]
    return opened


def without_keys(held):
    """Less what version 2 of a normaliser or tagger indexes anew: see `test_first_version.py`."""
    if "header" in held:
        held["header"].pop("version")
        held["header"].get("state", {}).pop("gazetteer", None)
    return {name: each for name, each in held.items() if "/gazetteer/" not in name}


@pytest.mark.parametrize("name", NORMALISERS)
def test_a_normaliser_guesses_what_its_release_guessed(name):
    """Its scores are probabilities now, and the paper's kinds still rank by the old ones."""
    normaliser, then = text.load_normaliser(FOLDER / name), pd.DataFrame(**VIEWS[name])
    now = text.normalize(normaliser, MENTIONS, min_score=0)
    then = then[then["rank"] == 1]
    assert now.concept.dropna().tolist() == then.concept.tolist()
    if "reranker" not in name:
        ranked = normaliser.rank([text.Query(each) for each in then.looked_up], 1)
        assert [each[0].score for each in ranked] == pytest.approx(then.score.tolist())


@pytest.mark.parametrize("name", sorted(set(NAMES) - set(NORMALISERS)))
def test_a_file_shows_what_its_release_showed(name):
    # Networks compute in float32, whose last digits depend on the processor.
    tolerance = 2e-3 if name.endswith(".npz") else 1e-8
    assert_holds(*map(unchanged, (views_of(FOLDER / name), VIEWS[name])), name, tolerance)


@pytest.mark.parametrize("name", NAMES)
def test_saving_a_file_again_loses_nothing_that_it_held(name, tmp_path):
    old, new = FOLDER / name, tmp_path / name
    if name.startswith("normaliser"):
        text.save_normaliser(text.load_normaliser(old), new)
    elif name.startswith("tagger"):
        ner.save_tagger(ner.load_tagger(old), new)
    else:
        se.load(old).save(new)
    assert_holds(*map(without_keys, (contents(new), contents(old))), name)
    if name.endswith(".npz"):
        assert views_of(new) == views_of(old)


def test_a_study_resumes_with_nothing_to_run_again(tmp_path):
    folder, lines = shutil.copytree(FOLDER / "study", tmp_path / "study"), []
    assert_holds(plain(studies(folder, lines.append)), VIEWS["study"])
    assert lines == [f"Resuming: {n} of {n} replicates are done" for n in (6, 2)]


def test_absolute_paths_that_the_release_took_for_names_are_shortened(tmp_path):
    path = shutil.copyfile(FOLDER / "variational.nc", tmp_path / "f.nc")
    with h5py.File(path, "r+") as file:
        record = file["synestimate"].pop("record")[()].tobytes()
        for source, folder in ((b"source_2", b"old"), (b"source_3", b"new")):
            record = record.replace(source, b"/home/me/%s/t.csv" % folder)
        file["synestimate/record"] = np.frombuffer(record, np.uint8)
    fit = se.load(path)
    assert fit.data.sources == tuple(fit.data.reading.index)
    assert {"old/t", "new/t"} < set(fit.data.sources)
