import pandas as pd
import pytest

from synestimate.cli import main

TEXT = 'concept,term,source\n1,"carcinoma, kidney",A\n1,=SUM(A1),A\n1,x@y,B\n'


def status_of(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["clean", *map(str, arguments)])
    return stop.value.code


@pytest.fixture
def path(tmp_path):
    (tmp_path / "t.csv").write_text(TEXT)
    return tmp_path / "t.csv"


def test_terms_go_to_standard_output_and_no_cell_is_a_formula(path, capsys):
    assert status_of(path, "--skip-rules", "punctuation") == 0
    out, err = capsys.readouterr()
    assert out.splitlines() == [
        "concept,term,source,preferred,original",
        '1,kidney carcinoma,A,False,"carcinoma, kidney"',
        "1,'=SUM(A1),A,False,'=SUM(A1)",
    ]
    assert "Kept 2 of 3 terms." in err


def test_audit_and_cleaning_the_output_again(path):
    once, twice, audit = (path.with_name(name) for name in ("1.csv", "2.csv", "audit.tsv"))
    assert status_of(path, "-o", once, "--audit", audit) == 0
    assert pd.read_csv(audit, sep="\t").rule.tolist() == ["inversion", "punctuation", "at-sign"]
    assert status_of(once, "-o", twice) == 0
    assert twice.read_text() == once.read_text()


def test_the_input_is_never_overwritten(path):
    assert status_of(path, "-o", path) == 2
    assert path.read_text() == TEXT
