import io
from pathlib import Path

import pandas as pd
import pytest

from synestimate.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "ablation"
TERMS = EXAMPLE / "terminology.csv"


def status_of(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["normalize", *map(str, arguments)])
    return stop.value.code


def table_of(capsys, *arguments):
    assert status_of(*arguments) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out), keep_default_na=False)


def test_the_example(capsys):
    table = table_of(capsys, TERMS, "--mentions", EXAMPLE / "mentions.txt")
    assert table.row.tolist() == [1, 2, 2, 3, 4, 5, 6]
    assert table.concept.tolist()[:6] == ["EX:01", "EX:05", "EX:06", "EX:17", "EX:03", "EX:18"]


def test_a_mention_with_no_likely_concept_keeps_an_empty_row(tmp_path, capsys):
    (tmp_path / "m.txt").write_text("heart of a sunken ship\nheart attacks\n")
    assert status_of(TERMS, "--mentions", tmp_path / "m.txt") == 0
    out, err = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out)).concept.fillna("").tolist() == ["", "EX:01"]
    assert "Matched 1 of 2 mentions. For the best guess at the rest, give --min-score 0." in err


def test_train_save_and_score(tmp_path, capsys):
    saved, scoring = tmp_path / "n.npz", ("--corpus", EXAMPLE / "test.txt")
    trained = table_of(capsys, TERMS, "--train", EXAMPLE / "train.txt", "--save", saved, *scoring)
    assert trained.group.tolist() == ["all", "unique", "unseen", "unique unseen"]
    assert table_of(capsys, saved, *scoring).accuracy[0] == trained.accuracy[0] > 0.9
    assert status_of(saved, "--train", EXAMPLE / "train.txt", *scoring) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.txt", "\ufeffpain, head\r\n\r\n stroke; mild \r\n"),
        ("m.txt", "mention\npain, head\nstroke; mild"),
        ("m.csv", 'My list\n\nMention\n"pain, head"\nstroke; mild\n'),
        ("m.csv", 'My list;\nid;MENTION\n1;pain, head\n;\n2;"stroke; mild"\n'),
        ("m.tsv", "mention\tid\npain, head\t1\nstroke; mild\t2\n"),
        ("m.xlsx", None),
    ],
)
def test_lists_as_people_save_them(tmp_path, capsys, name, content):
    mentions = ["pain, head", "stroke; mild"]
    if content:
        (tmp_path / name).write_bytes(content.encode())
    else:
        pd.DataFrame({"Mention": mentions}).to_excel(tmp_path / name, index=False)
    guessing = ("--normaliser", "cosine", "--min-score", 0)
    table = table_of(capsys, TERMS, "--mentions", tmp_path / name, *guessing)
    assert table.mention.tolist() == mentions
    assert table.concept.tolist() == ["EX:14", "EX:02"]


def test_context_expands_abbreviations_and_no_cell_is_a_formula(tmp_path, capsys):
    (tmp_path / "m.csv").write_text("mention,context\nHF,In heart failure (HF).\n=1+1,\n")
    table = table_of(capsys, TERMS, "--mentions", tmp_path / "m.csv", "--normaliser", "variants")
    assert table.looked_up.tolist() == ["heart failure", "'=1+1"]
    assert table.concept[0] == "EX:23"


def test_a_plug_in_is_named_by_module_and_class(tmp_path, capsys, monkeypatch):
    (tmp_path / "my_plug_in.py").write_text(
        "from synestimate.text import Normaliser\n"
        "class Mine(Normaliser):\n"
        "    def rank(self, queries, top): return [[('EX:24', 1, 'itch')] for _ in queries]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    options = ("--mentions", EXAMPLE / "mentions.txt", "--normaliser", "my_plug_in:Mine")
    assert set(table_of(capsys, TERMS, *options).name) == {"pruritus"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text\nfever\n", "no column named mention"),
        ("id,mention\n1,fever\n2,\n", "row 3, column 'mention': the cell is empty"),
        ("mention\n", "no rows of data"),
        ('mention\n"fever\nitch\n', "row 2, column 1: a double quote opens a cell"),
        ("mention\n" + "a" * 1001, "row 2, column 'mention': the mention has 1,001 characters"),
    ],
)
def test_bad_lists_give_one_message(tmp_path, capsys, content, message):
    (tmp_path / "m.csv").write_text(content)
    assert status_of(TERMS, "--mentions", tmp_path / "m.csv") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--corpus", EXAMPLE / "test.txt", "--top", 3), "--top goes with --mentions"),
        (("--mentions", EXAMPLE / "mentions.txt", "--types", "Disease"), "go with --corpus"),
        (("--mentions", EXAMPLE / "mentions.txt", "--problems", "p.csv"), "go with --corpus"),
        (("--save", "n.npz", "--output", "o.csv"), "--output goes with"),
        (("--mentions", "absent.txt", "--normaliser", "bert"), "must be one of boolean"),
    ],
)
def test_options_that_would_do_nothing_are_refused(
    tmp_path, monkeypatch, capsys, arguments, message
):
    monkeypatch.chdir(tmp_path)
    assert status_of(TERMS, *arguments) == 2
    assert message in capsys.readouterr().err


def test_training_that_is_not_used_is_noted(capsys):
    options = ("--mentions", EXAMPLE / "mentions.txt", "--train", EXAMPLE / "train.txt")
    assert status_of(TERMS, *options, "--normaliser", "boolean") == 0
    assert "Nothing is learnt from the training mentions by boolean." in capsys.readouterr().err
