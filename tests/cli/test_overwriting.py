import pytest

from synestimate.cli import main


@pytest.mark.parametrize(
    "command",
    [
        "fit t.csv --save t.csv",
        "fit t.csv --mappings m.tsv --save m.tsv",
        "backtest t.csv -o ./t.csv",
        "strata t.csv --by part --save t.csv",
        "strata t.csv --groups g.csv --save g.csv",
        "strata t.csv --branches o.obo --save o.obo",
        "report t.csv --csv t.csv",
        "report t.csv --mappings m.tsv --csv m.tsv",
    ],
)
def test_no_estimate_replaces_its_input(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stop:
        main(command.split())
    assert stop.value.code == 2
    assert "is already an input" in capsys.readouterr().err
