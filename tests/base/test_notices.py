import ast
import copy
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

import synestimate as se

ROOT = Path(__file__).parents[2]


def codes_in_the_source():
    places = {"Notice": 0, "log.note": 0, "log.warn": 0, "self.warn": 0, "log.drop": 2}
    for path in (ROOT / "synestimate").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and (name := ast.unparse(node.func)) in places:
                yield getattr(node.args[places[name]], "value", None)


def test_the_docs_list_every_code_once_and_no_other():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/notices.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted({c for c in codes_in_the_source() if isinstance(c, str)})


def test_a_code_survives_copies_json_and_saving(tmp_path):
    table = pd.DataFrame({"a": [1, 0, 1, 0], "b": [1, 1, 0, 0], "count": [50, 40, 30, 1]})
    fit = se.fit(table, method="variational")
    fit.save(tmp_path / "fit.nc")
    for warnings in (
        fit.warnings,
        copy.deepcopy(fit.warnings),
        se.load(tmp_path / "fit.nc").warnings,
    ):
        assert [each.code for each in warnings] == ["two_sources"]
    printed = json.loads(json.dumps(fit.to_dict()))
    assert printed["notices"] == [
        {"kind": "note", "code": "unlisted_dropped", "text": printed["notes"][0]},
        {"kind": "warning", "code": "two_sources", "text": printed["warnings"][0]},
    ]


def test_a_stratums_warning_keeps_its_code():
    listed = np.tile([[1, 1], [1, 0], [0, 1]], (60, 1))
    result = se.fit(listed, strata=np.arange(180) // 90, method="variational", pool=False)
    assert [(w.code, w[:11]) for w in result.warnings] == [
        ("thin_strata", "In 2 of the"),
        ("two_sources", "Strata 0, 1"),
    ]


def test_the_first_releases_sentences_get_their_codes():
    folder = ROOT / "tests/release/3865b8a"
    found = {path.stem: [w.code for w in se.load(path).warnings] for path in folder.glob("*.nc")}
    assert "smallest_sources_merged" in found["two_stage_merged"]
    assert "classes_unidentified" in found["logit"]
    assert "chains_unconverged" in found["nuts"]
    assert not [name for name, codes in found.items() if "unknown" in codes]
