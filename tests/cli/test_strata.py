import json

import pytest

import synestimate as se
from synestimate.cli import main

QUICK = ("--method", "variational", "--concept-classes", "1", "--term-classes", "1")


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["strata", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        f"X:{n},t{n},{source},part {n % 2}" for n in range(2, 40) for source in "AB"[: 1 + n % 3]
    ]
    (tmp_path / "t.csv").write_text("\n".join(["concept,term,source,part", *rows]))
    groups = (f"X:{n},part {n % 2}" for n in range(2, 40))
    (tmp_path / "g.csv").write_text("\n".join(["concept,group", *groups]))
    tops = [f"[Term]\nid: X:{n}\nname: part {n}\n" for n in range(2)]
    below = [f"[Term]\nid: X:{n}\nname: t\nis_a: X:{n % 2}\n" for n in range(2, 40)]
    (tmp_path / "o.obo").write_text("\n".join(tops + below))
    return "t.csv"


def test_a_column_a_file_and_an_ontology_give_the_same_totals(table, capsys):
    found = [
        json.loads(run(capsys, table, *choice, *QUICK, "--json", "--save", "s.nc")[1])
        for choice in (("--by", "part"), ("--groups", "g.csv"), ("--branches", "o.obo"))
    ]
    assert found[0]["totals"] == found[1]["totals"] == found[2]["totals"]
    assert found[0]["strata"]["part 1"]["totals"]["pairs"]["observed"] == 19
    assert se.load("s.nc").to_dict() == found[2]


def test_several_columns_and_the_choice_of_pooling(tmp_path, capsys):
    rows = [
        f"{h},{n},{r},{s}" for h, n in [("11", 5), ("10", 9), ("01", 7)] for r in "NS" for s in "fm"
    ]
    (path := tmp_path / "t.csv").write_text("\n".join(["ch,freq,region,sex", *rows]))
    pooled = json.loads(run(capsys, path, "--by", "region,sex", *QUICK, "--json")[1])
    assert pooled["pooled"]
    assert list(pooled["strata"]) == ["N / f", "N / m", "S / f", "S / m"]
    assert pooled["margins"]["sex"]["answer"]["items"]["f"]["observed"] == 42
    apart = run(capsys, path, "--by", "region", "--by", "sex", "--no-pool", *QUICK)[1]
    assert "Items by region:" in apart
    assert "separate fits is likely too high" in " ".join(apart.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give one of --by"),
        (("--by", "part", "--root", "X:1"), "go with --branches"),
        (("--by", "part", "--nuts", "--method", "variational"), "--nuts contradicts"),
        (("--by", "part", "--covariates", "~ part"), "do not go together"),
        (("--by", "region"), "no column named region"),
        (("--by", "part, term"), "no space after the comma"),
        (("--groups", "none.csv"), "does not exist"),
        (("--by", "part", "--save", "missing/s.nc"), "Cannot write"),
    ],
)
def test_bad_input_is_one_message(table, capsys, arguments, message):
    status, output, errors = run(capsys, table, *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
