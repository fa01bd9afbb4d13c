import io

import pandas as pd
import pytest

from synestimate.cli import main

CORPUS = "the cat sat\nthe dog sat\nthe tabby cat sat\nthe bird sat\na cat ran\na fish swam\n"
PAIRS = "headword,synonym\ndog,bird\ndog,tabby cat\ndog,fish\ndog,=wolf\n"


def status_of(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["similarity", *arguments])
    return stop.value.code


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_text(CORPUS)
    (tmp_path / "pairs.csv").write_text(PAIRS)
    return tmp_path


def test_scores_go_to_standard_output_and_absent_words_stay_empty(capsys):
    assert status_of("pairs.csv", "corpus.txt") == 0
    out, err = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out)).similarity.tolist()[:3] == pytest.approx([1, 1, 0])
    assert out.splitlines()[-1] == "dog,'=wolf,,,1,0,synonym not in corpus"
    assert "Scored 3 of 4 pairs on 19 words." in err


def test_carried_columns_keep_their_numbers_and_hold_no_formula(folder, capsys):
    (folder / "pairs.csv").write_text("headword,synonym,self,=A1\ndog,bird,-0.50,-x\ndog,cat,,-1\n")
    assert status_of("pairs.csv", "corpus.txt") == 0
    rows = [line.split(",")[2:4] for line in capsys.readouterr().out.splitlines()]
    assert rows == [["self", "'=A1"], ["-0.50", "'-x"], ["", "'-1"]]


def test_a_spreadsheets_file_gives_the_same_scores(folder):
    saved = "My pairs\n\n" + PAIRS.replace("headword,synonym", "Headword,SYNONYM") + ",\n"
    (folder / "saved.csv").write_text(saved.replace(",", ";"), "utf-8-sig", newline="\r\n")
    assert status_of("pairs.csv", "corpus.txt", "-o", "clean.parquet") == 0
    assert status_of("saved.csv", "corpus.txt", "-o", "saved.tsv") == 0
    expected = pd.read_parquet("clean.parquet").score
    pd.testing.assert_series_equal(pd.read_csv("saved.tsv", sep="\t").score, expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pairs.csv corpus.txt -o pairs.csv", "already an input"),
        ("corpus.txt pairs.csv", "header row"),
        ("pairs.csv latin.txt", "--corpus-encoding"),
        ("pairs.csv corpus.txt --background 0", "--background must be"),
    ],
)
def test_bad_input_is_one_message(folder, capsys, arguments, message):
    (folder / "latin.txt").write_text("café noir", "cp1252")
    assert status_of(*arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert (folder / "pairs.csv").read_text() == PAIRS
