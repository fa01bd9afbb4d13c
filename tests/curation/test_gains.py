import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synestimate as se
from synestimate import text
from synestimate.cli import main

TERMS = pd.DataFrame(
    {
        "concept": ["X:1", "X:2", "X:3", "X:4"],
        "term": ["pyrexia", "cephalalgia", "tumour", "nephroma"],
    }
)
SUGGESTED = pd.DataFrame(
    [
        ("X:2", "headache", 0.9),
        ("X:1", "high temperature", 0.5),
        ("X:4", "Wilms tumour", 0.8),
        ("X:1", "calenture", 0.7),
    ],
    columns=["concept", "term", "score"],
)
NOTES = [
    "She had pyrexia. A high temperature came with the headache.",
    "High temperatures returned. A Wilms tumour was found, with a high temperature.",
]


@pytest.fixture(scope="module")
def linker():
    return text.build_linker(TERMS, progress=False)


def test_each_mention_goes_to_the_suggestion_that_brings_it(linker):
    found = se.gain(linker, SUGGESTED, NOTES, progress=False)
    counted = {"documents": 2, "before": 2, "gained": 4, "changed": 1, "lost": 0, "after": 6}
    assert found.totals == counted | {"indirect": 0}
    columns = ["term", "gained", "expected", "changed", "documents"]
    assert found.suggestions[columns].to_numpy().tolist() == [
        ["high temperature", 3, 1.5, 0, 2],
        ["headache", 1, 0.9, 0, 1],
        ["Wilms tumour", 0, 0, 1, 1],
        ["calenture", 0, 0, 0, 0],
    ]
    assert "2 now, and 6 (+200.0%) with 4 suggestions" in repr(found)
    assert "Wilms tumour" in repr(found)


def test_the_summary_accounts_for_every_mention_gained():
    terms = pd.DataFrame({"concept": "X:1", "term": ["red cell", "red blood cell"]})
    suggested = pd.DataFrame({"concept": ["X:1"], "term": ["red corpuscle"]})
    found = se.gain(terms, suggested, "A red blood corpuscle. A red corpuscle.", progress=False)
    assert (found.totals["gained"], found.totals["indirect"]) == (2, 1)
    assert "suggestions taught: 1.\nGained by 1 of the suggestions: 1," in repr(found)


@pytest.fixture(scope="module")
def both():
    return text.build_linker(pd.concat([TERMS, SUGGESTED[["concept", "term"]]]), progress=False)


WORDS = ["pyrexia", "high", "temperature", "Wilms", "tumour", "headache", "and", "of", "."]


@settings(max_examples=5)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join), max_size=3))
def test_the_totals_are_those_of_linking_twice(linker, both, notes):
    found = se.gain(linker, SUGGESTED, notes, progress=False)
    linked = (len(text.link(each, notes, nested=False, progress=False)) for each in (linker, both))
    assert [found.totals["before"], found.totals["after"]] == list(linked)
    assert found.totals["lost"] >= 0
    assert found.suggestions.gained.sum() + found.totals["indirect"] == found.totals["gained"]


def test_of_a_reviewed_sheet_only_the_accepted_rows_count(linker):
    sheet = SUGGESTED.assign(decision=["reject", "Accept", "", ""])
    found = se.gain(linker, sheet, NOTES, progress=False)
    assert found.suggestions[["term", "score", "gained"]].to_numpy().tolist() == [
        ["high temperature", 1, 3]
    ]
    refused = se.gain(linker, sheet.assign(decision="reject"), NOTES, progress=False)
    assert refused.suggestions.empty
    assert refused.totals["after"] == refused.totals["before"]


def test_strange_and_listed_suggestions_are_counted(linker):
    odd = pd.DataFrame({"concept": ["Y:9", "x:1", "X:2"], "term": ["gout", "Pyrexia", "headache"]})
    found = se.gain(linker, odd, NOTES, progress=False)
    assert found.suggestions.term.tolist() == ["headache"]
    assert found.warnings[-1].code == "suggestions_left_out"
    assert "Left out 1 suggestion, as repeated or already listed." in found.notes


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (SUGGESTED.assign(concept="Y:1"), "for which they were suggested"),
        (SUGGESTED.assign(score=7), "column 'score': expected a number from 0 to 1"),
        (SUGGESTED.assign(decision="perhaps"), "Write accept or reject"),
        (SUGGESTED.drop(columns="term"), "no column named term"),
        (None, "must be a table or a file"),
    ],
)
def test_bad_suggestions(linker, table, message):
    with pytest.raises(se.InputError, match=message):
        se.gain(linker, table, NOTES, progress=False)


def test_the_command_takes_a_sheet_as_a_spreadsheet_saves_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TERMS.to_csv("terms.csv", index=False)
    SUGGESTED.rename(columns=str.title).to_csv("s.csv", index=False, sep=";", decimal=",")
    (tmp_path / "notes.txt").write_text("\n".join(NOTES))
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "gain",
                "terms.csv",
                "--suggestions",
                "s.csv",
                "--text",
                "notes.txt",
                "--lines",
                "--json",
                "-o",
                "g.csv",
            ]
        )
    assert json.loads(capsys.readouterr().out)["totals"]["gained"] == 4
    assert pd.read_csv("g.csv").expected.tolist() == [1.5, 0.9, 0, 0]
