"""What the commands write, and what they refuse to write over."""

import io

import pandas as pd
import pytest

from synestimate import InputError
from synestimate._base.outputs import guarded
from synestimate.cli import main
from synestimate.terminology.export import write_table


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check fit.svg --plot fit.svg", "already an input"),
        ("check fit.nc --plot checks.gif", "must end in one of .png"),
        ("clean t.csv --mappings m.tsv --audit m.tsv", "already an input"),
        ("clean t.csv -o out.csv --audit out.csv", "already an input or an output"),
        ("fit t.csv --mappings m.tsv --save m.tsv", "already an input"),
        ("backtest t.csv -o ./t.csv", "already an input"),
        ("strata t.csv --branches o.obo --save o.obo", "already an input"),
        ("report t.csv --mappings m.tsv --csv m.tsv", "already an input"),
        ("clean t.csv -o folder.csv", "it is a folder"),
        ("clean t.csv -o absent/out.csv", "its folder is missing"),
    ],
)
def test_outputs_are_checked_before_anything_is_read(
    tmp_path, monkeypatch, capsys, command, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(SystemExit):
        main(command.split())
    assert message in capsys.readouterr().err


def test_a_table_that_fails_halfway_leaves_the_old_file_and_is_printed(tmp_path, capsys):
    errors = [OSError("No space left on device")]

    class Unwritable:
        def __str__(self):
            if errors:
                raise errors.pop()
            return "y"

    path = tmp_path / "t.csv"
    path.write_text("old")
    with pytest.raises(InputError, match="No space left"), guarded([path]):
        write_table(pd.DataFrame({"a": ["x", Unwritable()]}), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    assert capsys.readouterr().out.split() == ["a", "x", "y"]


@pytest.mark.parametrize("dtype", ["str", "string", "object", "category"])
def test_text_of_any_dtype_is_escaped_and_printed_as_utf8(monkeypatch, dtype):
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "ascii"))
    table = pd.DataFrame({"@a": pd.Series(["=β", None], dtype=dtype), 7: [-1, 2]})
    before = table.copy()
    write_table(table)
    assert out.buffer.getvalue().decode().splitlines() == ["'@a,7", "'=β,-1", ",2"]
    pd.testing.assert_frame_equal(table, before)
