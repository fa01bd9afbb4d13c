import json

import pytest

from synestimate.cli import main


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["inspect", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def test_text_and_json(tmp_path, capsys):
    path = tmp_path / "t.csv"
    path.write_text("concept,term,source\n1,a,A\n1,A,B\n1,b,B\n2,c,C\n")
    status, text, _ = run(capsys, path)
    assert status == 0
    assert text.startswith("3 pairs of 2 concepts; 66.7% are in one source only.")
    assert "Warning: No other source overlaps C." in text
    found = json.loads(run(capsys, path, "--json")[1])
    assert found["overlap"]["B"] == {"A": 1, "B": 2, "C": 0}
    assert found["sources"]["B"]["only_here"] == 1


def test_bad_input_is_one_message(tmp_path, capsys):
    path = tmp_path / "none.obo"
    assert run(capsys, path) == (2, "", f"Error: {path} does not exist.\n")
