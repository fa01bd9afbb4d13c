import subprocess
import sys
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import synestimate as se
from synestimate import InputError, annotate

FLAGS = np.array([[1, 1, 0], [1, 0, 0], [0, 1, 1], [1, 0, 0], [1, 1, 0]])
CONCEPTS = ["a", "a", "b", "c", "c"]
WIDE = pd.DataFrame(FLAGS, columns=list("ABC")).assign(concept=CONCEPTS, term=list("vwxyz"))
LONG = WIDE.melt(["concept", "term"], var_name="source").query("value == 1").drop(columns="value")


def content(data):
    """Everything that a fit depends on."""
    parts = [data.patterns, data.pattern_counts]
    if data.concepts is not None:
        concepts = data.concepts
        parts += [concepts.multisets.toarray(), concepts.counts, concepts.multiset_of]
    return [part.tolist() for part in parts]


def rows(*triples):
    return pd.DataFrame(triples, columns=["concept", "term", "source"])


FORMS = {
    "wide": (WIDE, {}),
    "wide without terms": (WIDE.drop(columns="term"), {}),
    "wide with an index": (WIDE.set_index(["concept", "term"]), {}),
    "wide with concepts apart": (WIDE[list("ABC")], {"concepts": CONCEPTS}),
    "wide as padded text": (WIDE.assign(A=[" 1", "1.0", "0", "TRUE", "yes"], B=WIDE.B > 0), {}),
    "wide with remarks": (WIDE.assign(status=["", "checked", "", "", ""]), {}),
    "wide with a named concept column": (
        WIDE.rename(columns={"concept": "disease"}),
        {"concepts": "disease"},
    ),
    "two tables": ([LONG[:3], LONG[3:]], {}),
    "array": (FLAGS, {"concepts": CONCEPTS}),
    "floats": (FLAGS.astype(float), {"concepts": np.array([3, 3, 5, 8, 8])}),
    "lists": (FLAGS.tolist(), {"concepts": pd.Series(CONCEPTS)}),
    "sparse": (sparse.csc_matrix(FLAGS), {"concepts": CONCEPTS}),
    "nested": ([FLAGS[:2], FLAGS[2:3], np.empty((0, 3)), FLAGS[3:]], {}),
    "nested lists": ([FLAGS[:2].tolist(), FLAGS[2:3].tolist(), FLAGS[3:].tolist()], {}),
}


@pytest.mark.parametrize(("data", "keywords"), FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_result(data, keywords):
    assert content(annotate(data, **keywords)) == content(annotate(LONG))


def test_jax_arrays():
    import jax.numpy as jnp

    data = annotate(jnp.asarray(FLAGS), concepts=jnp.array([0, 0, 1, 2, 2]))
    assert content(data) == content(annotate(LONG))
    assert content(
        annotate([jnp.asarray(FLAGS[i:j]) for i, j in ((0, 2), (2, 3), (3, 5))])
    ) == content(data)


def test_files_of_different_forms_combine(tmp_path):
    WIDE[:2].to_csv(tmp_path / "first.csv")
    LONG[LONG.concept != "a"].to_parquet(tmp_path / "rest.parquet")
    data = annotate([tmp_path / "first.csv", str(tmp_path / "rest.parquet")])
    assert content(data) == content(annotate(LONG))
    assert annotate(data, clean="fold") is data
    with pytest.raises(InputError, match="already compressed: exclude"):
        annotate(data, exclude="A")


@pytest.mark.parametrize(
    "text",
    [
        "A,B,count\n1,0,4\n1,1,2\n0,1,0\n",
        "Hares caught\n\nA;B;Freq\n1;0;3\n1;1;2,0\n1;0;1\n0;0;9\n",
        "id,A,B\np,1,0\nq,1,0\nr,1,0\ns,1,0\nt,1,1\nu,1,1\n",
        "1,0\n1,0\n1,0\n1,0\n1,1\n1,1\n",
    ],
)
def test_capture_tables(tmp_path, text):
    (tmp_path / "t.txt").write_text(text)
    data = annotate(tmp_path / "t.txt")
    assert data.concepts is None
    assert content(data) == [[[True, False], [True, True]], [4, 2]]


TRIPLES = st.tuples(st.sampled_from("abcd"), st.sampled_from("xXyzw"), st.sampled_from("ABC"))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(TRIPLES, max_size=30), st.randoms(use_true_random=False))
def test_compression_equals_a_direct_count_in_any_row_order(triples, random):
    triples = [*triples, ("a", "x", "A"), ("a", "x", "B")]
    listed = defaultdict(set)
    for concept, term, source in triples:
        listed[concept, term.lower()].add(source)
    expected = defaultdict(Counter)
    for (concept, _), sources in listed.items():
        expected[concept][frozenset(sources)] += 1

    data = annotate(rows(*triples))
    patterns = [frozenset(np.array(data.sources)[pattern]) for pattern in data.patterns]
    multisets = data.concepts.multisets.toarray()
    assert expected == {
        concept: Counter(dict(zip(patterns, multisets[row], strict=True)))
        for concept, row in zip(data.concepts.ids, data.concepts.multiset_of, strict=True)
    }
    assert len(set(patterns)) == len(patterns)
    assert len(np.unique(multisets, axis=0)) == len(multisets)
    assert (data.concepts.counts @ multisets).tolist() == data.pattern_counts.tolist()
    assert data.reading.read.to_dict() == Counter(source for *_, source in triples)

    shuffled = annotate(rows(*random.sample(triples, len(triples))))
    assert content(shuffled) == content(data)
    assert shuffled.concepts.labels.tolist() == data.concepts.labels.tolist()


def test_terms_are_compared_after_folding():
    same = [("Straße", "STRASSE"), ("é", "e\u0301"), ("ﬁt", "fit"), (" a\u00a0 b ", "a b")]
    same.append(("Crohn’s–like", "Crohn's-like"))
    different = [("007", "7"), ("NA", "null")]
    table = rows(
        *[
            (k, term, "AB"[side])
            for k, pair in enumerate(same + different)
            for side, term in enumerate(pair)
        ],
        ("x", "same", "A"),
        ("x", "same", "B"),
    )
    assert annotate(table).pair_count == 10
    assert annotate(table, clean="none").pair_count == 15


def test_names_typed_in_two_ways():
    table = rows(("c", "a", "MeSH"), ("c", "b", "mesh."), ("c", "a", "doid"), ("C", "a", "doid"))
    data = annotate(table)
    assert data.sources == ("doid", "MeSH")
    assert "kept apart: C, c." in data.warnings[0]
    assert annotate(table, align="headword").concepts.ids.tolist() == ["c"]


def test_a_preferred_name_labels_its_concept():
    table = rows(("c", "b", "A"), ("c", "b", "B"), ("c", "a", "A"), ("c", "z", "A"))
    assert annotate(table).concepts.labels.tolist() == ["b"]
    assert annotate(table.assign(preferred=[0, 0, 0, 1])).concepts.labels.tolist() == ["z"]


def test_many_sources_and_large_counts():
    flags = np.random.default_rng(0).random((200, 300)) < 0.1
    data = annotate(flags, counts=np.full(200, 2**40 + 1))
    assert data.pair_count == 200 * (2**40 + 1)
    assert data.source_sizes.tolist() == (flags.sum(axis=0) * (2**40 + 1)).tolist()
    assert {row.tobytes() for row in data.patterns} == {row.tobytes() for row in flags}


def test_counts_repeat_a_concepts_pairs():
    counted = annotate([[1, 1], [1, 0], [1, 0]], concepts=[0, 0, 1], counts=[2, 1, 0])
    assert content(counted) == content(annotate([[[1, 1], [1, 1], [1, 0]]]))


def test_empty_sources_and_rows_are_dropped_with_a_note():
    data = annotate([[1, 0, 1], [0, 0, 0], [1, 0, 0]], concepts=[0, 1, 2], source_names="ABC")
    assert data.sources == ("A", "C")
    assert data.concepts.ids.tolist() == ["0", "2"]
    assert data.notes == (
        "Dropped 1 row that no source lists.",
        "Dropped 1 source listing nothing: B.",
    )
    assert "listing nothing: D" in annotate(WIDE.assign(D=0)).notes[-1]


@pytest.mark.parametrize("table", [LONG, WIDE, WIDE.drop(columns="term")])
def test_sources_can_be_chosen_left_out_and_merged(table):
    expected = content(annotate(FLAGS[:, :2], concepts=CONCEPTS))
    assert content(annotate(table, sources=["a", "B"])) == expected
    assert content(annotate(table, exclude="C")) == expected
    merged = annotate(table, merge={"Both": ["B", "C"]})
    assert content(merged) == expected
    assert merged.reading.loc["Both"].tolist() == [4, 1, 0, 3]
    with pytest.raises(InputError, match=r"no source named 'D'\. The sources are A, B, C"):
        annotate(table, exclude="D")


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        ([[1], [1]], {}, "only one source"),
        ([[1, 0], [1, 0]], {}, "only one source.*listing nothing"),
        ([[1, 0], [0, 1]], {}, "never overlap"),
        ([[0, 0]], {}, "No source lists anything"),
        ([[1, 1], [2, 0]], {}, "row 1, column 0.*found '2'"),
        ([[1, 1], [1, np.nan]], {}, "row 1, column 1"),
        (sparse.csr_array([[1, 1], [0, 3]]), {}, "row 1, column 1"),
        ([[1, 1], [1]], {}, "differ in length"),
        ([np.ones((1, 2)), np.ones((1, 3))], {}, "index 1 has shape"),
        ([], {}, "empty"),
        (None, {}, "Expected a table"),
        (pd.DataFrame(), {}, "empty"),
        ([[1, 1]], {"counts": [-1]}, "cannot be negative"),
        ([[1, 1]], {"counts": [1.5]}, "whole number"),
        ([[1, 1]], {"counts": ["1,000"]}, "thousands separators"),
        ([[1, 1]], {"counts": [2**70]}, "Too many items"),
        ([[1, 1]], {"concepts": [1, 2]}, "one value for each"),
        ([[1, 1], [1, 0]], {"concepts": ["a", np.nan]}, r"concepts\[1\]: the concept is missing"),
        (np.ones((2, 2000)), {}, "Too many sources"),
        (WIDE.assign(B=[1, 0, 1, "x", 1]), {}, "row 3, column 'B'.*found 'x'"),
        (WIDE.assign(D="x"), {}, "column 'D'.*--exclude"),
        (WIDE.rename(columns={"concept": "disease"}), {}, "column 'disease'"),
        (pd.DataFrame({"A": [2, 3], "B": [4, 5]}), {}, "column 'A': expected 0 or 1"),
        (LONG.drop(columns="source"), {}, "no column named source"),
        (LONG, {"clean": "deep"}, "clean must be one of"),
        (FLAGS, {"languages": "en"}, "do not apply to an array"),
    ],
)
def test_bad_input_names_its_cause(data, keywords, message):
    with pytest.raises(InputError, match=message):
        annotate(data, **keywords)


def test_reading_does_not_load_jax():
    code = "import sys, synestimate as se; se.annotate([[1, 1]]); sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_kept_rows_give_each_pair_its_term_and_its_pattern():
    rows = [("1", "Gout", "A"), ("1", "gout", "B"), ("1", "podagra", "B"), ("2", "flu", "A")]
    table = pd.DataFrame(rows, columns=["concept", "term", "source"])
    assert se.annotate(table, keep_rows=False).rows is None
    data = se.annotate(table)
    found = {(c, t, *data.patterns[p].tolist(), n) for c, t, p, n in data.rows.to_numpy()}
    assert found == {("1", "Gout", 1, 1, 1), ("1", "podagra", 0, 1, 1), ("2", "flu", 1, 0, 1)}


def test_kept_columns_follow_their_rows_and_are_not_sources():
    table = pd.DataFrame({"a": [0, 1, 1], "b": [0, 1, 0], "Female": [1, 0, 1], "count": [9, 5, 7]})
    data = se.annotate(table, keep_rows=["female"])
    assert data.sources == ("a", "b")
    assert data.rows[["female", "count"]].to_numpy().tolist() == [[0, 5], [1, 7]]
    assert data.patterns[data.rows.pattern].tolist() == [[True, True], [True, False]]
    with pytest.raises(se.InputError, match="no column named age"):
        se.annotate(table, keep_rows="age")
