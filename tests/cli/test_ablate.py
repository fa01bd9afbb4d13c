import io
import json
from pathlib import Path

import pandas as pd
import pytest

from synestimate.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "ablation"


def status_of(*arguments, corpus=EXAMPLE / "test.txt"):
    with pytest.raises(SystemExit) as stop:
        main(["ablate", *map(str, (EXAMPLE / "terminology.csv", "--corpus", corpus, *arguments))])
    return stop.value.code


def test_the_example_gives_the_table_the_curve_and_the_plot(tmp_path, capsys):
    outputs = ("--plot", tmp_path / "p.png", "--curve", tmp_path / "c.csv", "--json")
    assert status_of("--train", EXAMPLE / "train.txt", "--levels", 3, "--repeats", 2, *outputs) == 0
    printed = json.loads(capsys.readouterr().out)
    recall = (
        pd.DataFrame(printed["scores"])
        .pivot(index=["normaliser", "group"], columns="synonyms")
        .recall
    )
    assert (recall["with"] > recall["without"]).all()
    assert list(printed["redundancy"]) == ["boolean", "variants", "cosine", "learned"]
    assert printed["problems"] == []
    assert len(pd.read_csv(tmp_path / "c.csv")) == 4 * (3 * 2 + 2)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_faults_in_the_corpus_are_counted_and_listed(tmp_path, capsys):
    (tmp_path / "c.txt").write_text("1|t|A fever.\n1\t1\t6\tfever\tX\tEX:13\n1\t0\t1\tA\tX\t=B1\n")
    options = ("--levels", 0, "--normalisers", "cosine", "--problems", tmp_path / "p.csv")
    assert status_of(*options, corpus=tmp_path / "c.txt") == 0
    out = capsys.readouterr().out
    assert "All mentions (2)" in out
    assert "Warning: 1 mention whose offsets do not match" in out
    listed = pd.read_csv(tmp_path / "p.csv")
    assert listed.line.tolist() == [2, 3]
    assert listed.detail[1] == "'=B1"


def test_warnings_quote_the_corpus_in_any_locale(tmp_path, monkeypatch):
    mentions = "1\t0\t5\tfever\tX\tEX:13\n1\t6\t7\tβ\tX\t-\n"
    (tmp_path / "c.txt").write_text(f"1|t|fever β\n{mentions}", "utf-8")
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert status_of("--levels", 0, "--normalisers", "cosine", corpus=tmp_path / "c.txt") == 0
    assert "line 3 ('β')" in out.buffer.getvalue().decode()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--plot", "p.gif"), "must end in"),
        (("--curve", EXAMPLE / "terminology.csv"), "already an input"),
        (("--types", "Gene"), "The types are Disease"),
        (("--train", "absent.txt"), "does not exist"),
    ],
)
def test_bad_options_give_one_message(arguments, message, capsys):
    assert status_of(*arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
