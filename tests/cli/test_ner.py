import io
import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import synestimate as se
from synestimate.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
DICTIONARIES = "-d gene=genes.txt -d disease=diseases.txt"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    for name in ("ner", "ablation"):
        shutil.copytree(EXAMPLES / name, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else printed.out

    return command


def names(lines):
    return [json.loads(line)["text"] for line in lines.splitlines()]


def test_dictionaries_tag_at_once(run):
    found = names(run(f"ner tag notes.txt {DICTIONARIES}"))
    assert found == ["ATP7B", "SMN1", "spinal muscular atrophy", "SMA", "SMA"]


def test_train_tag_and_score(run):
    run(f"ner train corpus.txt {DICTIONARIES} --unlabelled notes.txt -o model.npz")
    assert {"Wilson disease", "fatigue"} < {*names(run("ner tag notes.txt -m model.npz"))}
    run("ner tag notes.txt -m model.npz -o tagged")
    scores = pd.read_csv(io.StringIO(run("ner evaluate tagged -m model.npz --train corpus.txt")))
    assert {*scores.mentions} == {"all", "unseen"}
    assert (scores.f1 == 1).all()


def test_methods_side_by_side(run):
    run(f"ner evaluate corpus.txt {DICTIONARIES} --method rules,svm --folds 2 --leave-out -o s.tsv")
    table = pd.read_csv("s.tsv", sep="\t").groupby("system", sort=False).first()
    assert [*table.index] == ["rules", "svm", "rules without genes", "rules without diseases"]
    assert (table.difference.iloc[1:] > 0).tolist() == [True, False, False]


def test_a_harvest_and_its_source_for_a_fit(run):
    outputs = "-o found.csv --robot robot.tsv --as-source abstracts.csv"
    run(f"harvest terminology.csv --train train.txt --text test.txt {outputs}")
    proposed = pd.read_csv("found.csv").set_index("term").concept
    assert proposed[["MI", "cardiac weakness"]].tolist() == ["EX:01", "EX:23"]
    assert "stroke" not in proposed
    assert len(pd.read_csv("robot.tsv", sep="\t")) == 1 + len(proposed)
    sources = se.inspect(["terminology.csv", "abstracts.csv"]).overlap
    assert sources.abstracts["abstracts"] - sources.abstracts["terminology"] == len(proposed)


def test_found_text_cannot_become_a_formula(run):
    Path("odd.txt").write_text("=1+1 with dyspnoea.")
    table = pd.read_csv(io.StringIO(run("harvest terminology.csv --text odd.txt")))
    assert table.example.tolist() == ["'=1+1 with dyspnoea."]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ner tag notes.txt", "Give either --model"),
        ("ner tag notes.txt -d genes.txt", "CLASS=FILE"),
        ("ner tag absent.txt -d gene=genes.txt", "absent.txt"),
        ("ner tag notes.txt -m genes.txt", "not a saved tagger"),
        ("ner tag notes.txt -d gene=genes.txt -o notes.txt --to jsonl", "already an input"),
        ("ner tag notes.txt -d gene=genes.txt -o .", "new or empty folder"),
        ("ner train notes.txt -o model.npz", "plain text"),
        ("ner train corpus.txt -o model.npz --priority organ", "organ"),
        ("ner train -d gene=genes.txt -o m.npz --types gene", "classes of a corpus"),
        ("ner evaluate corpus.txt --method svm --unlabelled notes.txt", "Only the method crf"),
        ("ner evaluate corpus.txt --folds 500", "500 folds need"),
        ("ner evaluate corpus.txt --leave-out", "needs dictionaries"),
        ("harvest terminology.csv --text test.txt -o terminology.csv", "already an input"),
        ("harvest terminology.csv --text test.txt --types gene", "--types"),
        ("harvest terminology.csv --text test.txt --fit genes.txt", "genes.txt"),
    ],
)
def test_mistakes_get_a_message(run, line, message):
    assert message in run(line, 2)


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("ner tag latin.txt -d gene=genes.txt", "--encoding"),
        ("ner tag notes.txt -d gene=latin.txt", "--resource-encoding"),
        ("harvest terminology.csv --text latin.txt", "--text-encoding"),
        ("harvest latin.txt --text notes.txt", "--encoding"),
    ],
)
def test_an_encoding_error_names_the_option_for_that_file(run, line, option):
    Path("latin.txt").write_bytes("Sjögren".encode("latin-1"))
    assert f"with {option}," in run(line, 2)


def test_a_harvest_refuses_an_unreadable_text_before_it_trains(run, monkeypatch):
    monkeypatch.delattr("synestimate.text.linking.building.train_tagger")
    Path("latin.txt").write_bytes("Sjögren".encode("latin-1"))
    assert "latin.txt" in run("harvest terminology.csv --train train.txt --text latin.txt", 2)
