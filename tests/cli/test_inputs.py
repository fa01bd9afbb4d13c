import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from synestimate import InputError
from synestimate.cli.flags import with_flags
from synestimate.cli.inputs import Input

app = typer.Typer()


@app.command()
@with_flags
def show(request: Input, prefix: str = "") -> None:
    data = request.read()
    print(prefix, *data.sources, data.pair_count)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_options_reach_the_reader_and_the_report_goes_to_standard_error(tmp_path):
    path = tmp_path / "t.csv"
    text = "Key;term;source\n1;é;[red]A\n1;É;B\n1;x;C\n1;x;D\n1;y;E\n"
    path.write_text(text, encoding="cp1252")
    options = ["--encoding", "cp1252", "--column", "concept=Key", "--prefix", ">"]
    result = run(path, *options, "--merge", "M=B,C", "--merge", "M=D", "--exclude", "E")
    assert result.stdout == "> [red]A M 2\n"
    assert [line.split() for line in result.stderr.splitlines()[:3]] == [
        ["source", "read", "merged", "dropped", "kept"],
        ["[red]A", "1", "0", "0", "1"],
        ["M", "3", "1", "0", "2"],
    ]
    assert "Note: Left out, as asked: E." in result.stderr


def test_the_example():
    assert run("--example", "diseases", "--sources", "doid,hpo").stdout.split()[:2] == [
        "DOID",
        "HPO",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give one or more files"),
        (["t.csv", "--example", "diseases"], "not both"),
        (["t.csv", "--merge", "A,B"], "Expected --merge NEW="),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments)


def test_the_command_starts_without_heavy_libraries():
    code = "import sys, synestimate.cli; sys.exit(bool({'pandas', 'pyarrow'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
