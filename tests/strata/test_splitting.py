import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synestimate as se
from synestimate.annotations.forms import tabulate
from synestimate.strata.splitting import split

CAPTURES = "A,B,region,count\n1,1,north,5\n1,0,north,3\n0,1,south,7\n1,1,south,2\n"
TERMS = pd.DataFrame(
    [
        ("X:1", "a", "A", "limb"),
        ("X:1", "A", "B", "limb"),
        ("X:1", "b", "B", ""),
        ("X:2", "c", "A", "head"),
        ("X:2", "c", "B", "head"),
        ("X:3", "d", "B", ""),
    ],
    columns=["concept", "term", "source", "part"],
)
TERM_SIZES = {"head": 1, "limb": 2, "(no stratum)": 1}


def sizes(data, strata, merge_below=0, **reading):
    return {k: v.pair_count for k, v in split(data, strata, merge_below, reading)[1].items()}


def content(table):
    """Each concept's patterns, by name."""
    names = np.array(table.sources)
    rows = table.concepts.multisets[table.concepts.multiset_of].toarray()
    return {
        concept: {tuple(names[p]): n for p, n in zip(table.patterns, row, strict=True) if n}
        for concept, row in zip(table.concepts.ids, rows, strict=True)
    }


def written(folder, text, name="table.csv"):
    (folder / name).write_text(text)
    return folder / name


@settings(max_examples=15)
@given(
    st.lists(st.tuples(*map(st.sampled_from, ("123456", "abc", "PQR"))), min_size=1, max_size=30),
    st.fixed_dictionaries(dict.fromkeys("123456", st.sampled_from("xyz"))),
)
def test_a_stratum_is_the_table_filtered_by_hand(rows, groups):
    table = pd.DataFrame(rows, columns=["concept", "term", "source"])
    labels = table.concept.map(groups)
    expected = {name: content(tabulate(part, {})) for name, part in table.groupby(labels)}
    for data, strata in [(table, groups), (table.assign(g=labels), "G"), (table, list(labels))]:
        assert {k: content(v) for k, v in split(data, strata, 0, {})[1].items()} == expected


@pytest.mark.parametrize(
    "text",
    [
        CAPTURES,
        "Survey of 2020\n\n" + CAPTURES.replace(",", ";").replace("region", "Region") + ";;;\n",
        CAPTURES.replace("south,2", " south ,2").replace("north,3", "nortH,3").lower(),
    ],
)
def test_a_column_of_a_capture_file(tmp_path, text):
    assert sizes(written(tmp_path, text), "region") == {"north": 8, "south": 9}


def test_letter_case_does_not_part_strata():
    whole, tables = split(np.ones((3, 2)), ["North", "north", "south"], 0, {})
    assert list(tables) == ["North", "south"]
    assert "Took the strata 'North' and 'north' to be the same." in whole.notes


def test_a_tables_own_column_is_not_also_a_source():
    table = pd.DataFrame({"A": [1, 1, 0, 1], "B": [1, 0, 1, 1], "male": [0, 0, 1, 1]})
    for strata in ("male", table.male, table.male.to_numpy()):
        assert split(table, strata, 0, {})[0].sources == ("A", "B")


def test_arrays_take_a_value_per_row_and_nested_lists_one_per_concept():
    rows = np.array([[1, 1], [1, 0], [0, 1]])
    assert list(sizes(rows, pd.Series([10, 9, 10]), counts=[1, 2, 4]).items()) == [
        ("9", 2),
        ("10", 5),
    ]
    assert sizes(rows, {7: "a", 8: "b"}, concepts=[7, 7, 8]) == {"a": 2, "b": 1}
    assert sizes([rows, rows[:0], rows[:1]], ["a", "b", "c"]) == {"a": 3, "c": 1}


def test_what_has_no_stratum_is_kept_and_said():
    whole, tables = split(TERMS, "part", 0, {})
    assert sum(table.pair_count for table in tables.values()) == whole.pair_count
    assert sizes(TERMS.assign(term=TERMS.term * 4), "part", clean="biomedical") == TERM_SIZES
    assert "No stratum is given for 1 pair" in whole.warnings[0]


def test_a_stratum_with_nothing_in_it_is_said():
    whole, _ = split(np.ones((2, 2)), ["a", "b"], 0, {"counts": [3, 0]})
    assert whole.warnings == ("No source lists anything in b, so the totals omit it.",)


def test_small_strata_can_be_joined():
    assert sizes(TERMS, "part", merge_below=2) == {"limb": 2, "(small strata)": 2}


def test_a_column_survives_alignment(tmp_path):
    first = written(tmp_path, "id,name,synonyms,part\nmsh:1,a,b,limb\nmsh:2,c,,head\n", "one.csv")
    second = written(tmp_path, "id,name,synonyms\nMESH:1,a,e\nMESH:3,d,\n", "two.csv")
    assert sizes([first, second], "part") == TERM_SIZES | {"limb": 3}


@pytest.mark.parametrize(
    "text",
    [
        "concept,part\nX:1,limb\nX:2,head\nX:9,tail\n",
        "Parts\n\nPart;ID\nlimb;x:1\n\nhead;x:2\n",
        "X:1\tlimb\nX:2\thead\n",
        "concept,name,stratum\nX:1,a,limb\nX:2,c,head\nX:3,d,\n",
    ],
)
def test_files_of_groups(tmp_path, text):
    path = written(tmp_path, text, "groups.csv")
    assert sizes(TERMS, path) == sizes(se.annotate(TERMS), str(path)) == TERM_SIZES


@pytest.mark.parametrize(
    ("data", "strata", "message"),
    [
        (TERMS.replace({"part": {"": "head"}}), "part", "row 2, column 'part'.*'limb' and 'head'"),
        (TERMS, "parts", "no column named parts"),
        (TERMS, "source", "part of the data"),
        (TERMS, {"Y:1": "a"}, "No concept of the data"),
        (TERMS, {"X:1": ["a", "b"]}, "one stratum for each concept"),
        (TERMS, pd.Series(["a", "b"], ["X:1", "X:1"]), "in both 'a' and 'b'"),
        (TERMS, ["a"], "one value for each of the 6 rows"),
        (TERMS.assign(part=""), "part", "Nothing has a stratum"),
        (np.ones((2, 2)), {0: "a"}, "has no concepts"),
        (np.ones((501, 2)), range(501), "Too many strata"),
    ],
)
def test_bad_strata_are_refused(data, strata, message):
    with pytest.raises(se.InputError, match=message):
        split(data, strata, 0, {})
