"""Tables that mean something else than they seem are read rightly, or refused by name."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import hypergeom

import synestimate as se
from synestimate import InputError, annotate
from synestimate.annotations.suspicions import chance_of_gap
from synestimate.strata.splitting import split


def captures(items=300, lists=4, mean=-0.7, seed=0):
    rng = np.random.default_rng(seed)
    logits = rng.normal(mean, 0.4, lists) + rng.normal(0, 0.8, (items, 1))
    found = rng.random((items, lists)) < expit(logits)
    return pd.DataFrame(found[found.any(axis=1)].astype(int)).add_prefix("c")


CLEAN = captures()
TALLY = CLEAN.value_counts().reset_index()
NAMED = CLEAN.assign(id=[f"p{k}" for k in range(len(CLEAN))])[["id", *CLEAN]]
TERMS = pd.DataFrame(
    [
        (f"X:{k // 3}", f"term {k}", name)
        for k, row in CLEAN.iterrows()
        for name in CLEAN
        if row[name]
    ],
    columns=["concept", "term", "source"],
)
HALF = np.arange(len(CLEAN)) % 2


def content(data):
    sources = np.array(data.sources)
    return {
        frozenset(sources[p]): n for p, n in zip(data.patterns, data.pattern_counts, strict=True)
    }


RIGHT = content(annotate(CLEAN))
# The table, what its refusal says, the option that it names for waiving that, and what is meant.
FAULTS = {
    "flag": (
        CLEAN.assign(adult=HALF),
        "'adult' seems to be no list",
        "flags",
        {"exclude": "adult"},
    ),
    "two flags": (
        CLEAN.assign(adult=HALF, urban=np.arange(len(CLEAN)) % 7 > 0),
        "no list",
        "flags",
        {"exclude": ["adult", "urban"]},
    ),
    "union": (CLEAN.assign(any=1), "'any' seems to be no list", "flags", {"exclude": "any"}),
    "on several lists": (
        CLEAN.assign(again=CLEAN.sum(axis=1) > 1),
        "'again' seems to be no list",
        "flags",
        {"exclude": "again"},
    ),
    "on both of two lists": (
        CLEAN.assign(both=CLEAN.c0 & CLEAN.c2),
        "'both' seems to be no list",
        "flags",
        {"exclude": "both"},
    ),
    "terms joined by bars": (
        TERMS.groupby(["concept", "source"]).term.agg("|".join).reset_index(),
        "several terms",
        "cells",
        {"columns": {"synonyms": "term"}},
    ),
    "zero for no term": (
        pd.concat([TERMS, TERMS[::9].assign(term="0")]),
        "'0'.* different concepts",
        "placeholders",
        {"missing": "0"},
    ),
    "unmapped concepts": (
        pd.concat([TERMS, TERMS[:2].assign(concept="Unmapped")]),
        "every other identifier",
        "placeholders",
        {"missing": "Unmapped"},
    ),
    "unknown sources": (
        pd.concat([TERMS, TERMS[:2].assign(source="unknown")]),
        "column 'source': 'unknown'",
        "placeholders",
        {"missing": "unknown"},
    ),
    "flag beside terms": (
        CLEAN.assign(concept=CLEAN.index // 3, term=NAMED.id, short=HALF),
        "'short' seems to be no list",
        "flags",
        {"exclude": "short"},
    ),
    "row sum": (CLEAN.assign(Freq=CLEAN.sum(axis=1)), "row's sum", "row-sums", {"exclude": "freq"}),
    "no singletons": (CLEAN[CLEAN.sum(axis=1) > 1], "fewer than 2 lists", "filtered", None),
    "no doubletons": (
        captures(600, 8).loc[lambda table: table.sum(axis=1) > 2],
        "fewer than 3 lists",
        "filtered",
        None,
    ),
    "no lone terms": (TERMS[TERMS.duplicated("term", keep=False)], "filtered", "filtered", None),
    "reversed": (1 - CLEAN, "--reverse", "reversed", {"reverse": True}),
    "reversed tally": (
        (1 - TALLY[list(CLEAN)]).assign(count=TALLY["count"]),
        "--reverse",
        "reversed",
        {"reverse": True},
    ),
    "reversed without zeros": (1 - captures(lists=9, mean=-2), "--reverse", "reversed", None),
    "copied column": (CLEAN.assign(again=CLEAN.c1), "c1 and again", "copies", {"exclude": "again"}),
    "copied source": (
        pd.concat([TERMS, TERMS[TERMS.source == "c2"][1:].assign(source="new")]),
        "c2 and new .* differ in 1",
        "copies",
        {"exclude": "new"},
    ),
    "same table twice": ([TALLY, TALLY[::-1]], "the same rows", "copies", None),
    "transposed": (NAMED.set_index("id").T, "--transpose", "transposed", {"transpose": True}),
    "transposed with labels": (
        NAMED.set_index("id").T.reset_index(names="site"),
        "--transpose",
        "transposed",
        {"transpose": True},
    ),
    "transposed array": (
        CLEAN.to_numpy().T,
        "--transpose",
        "transposed",
        {"transpose": True, "source_names": list(CLEAN)},
    ),
    "placeholder terms": (
        pd.concat([TERMS, TERMS[::9].assign(term="NULL")]),
        "'NULL'.* different concepts",
        "placeholders",
        {"missing": "NULL"},
    ),
    "placeholder concepts": (
        pd.concat([TERMS, TERMS[:2].assign(concept="n/a")]),
        "every other identifier",
        "placeholders",
        {"missing": "n/a"},
    ),
    "placeholder sources": (
        pd.concat([TERMS, TERMS[:2].assign(source="NA")]),
        "column 'source': 'NA'",
        "placeholders",
        {"missing": "NA"},
    ),
    "identifiers in two cases": (
        TERMS.assign(
            concept=TERMS.concept.mask(
                TERMS.index == TERMS.duplicated("term").idxmax(), TERMS.concept.str.lower()
            )
        ),
        "differ only in case",
        "twins",
        {"align": "headword"},
    ),
}


@pytest.mark.parametrize(("table", "message", "doubt", "meant"), FAULTS.values(), ids=FAULTS)
def test_a_refusal_names_options_that_work(table, message, doubt, meant):
    with pytest.raises(InputError, match=f"(?=.*{message}).*--as-is {doubt}"):
        annotate(table)
    assert annotate(table, as_is=doubt).pair_count
    if meant:
        assert content(annotate(table, **meant)) == RIGHT


SUMS = NAMED.iloc[:, 1:].sum()
READ = {
    "labels": NAMED.rename(columns={"id": "species"}),
    "numbered labels": CLEAN.assign(patient_id=CLEAN.index + 100),
    "names that repeat": NAMED.assign(name="Smith"),
    "row sums": CLEAN.assign(lists=CLEAN.sum(axis=1)),
    "row numbers": CLEAN.assign(person=np.arange(len(CLEAN))),
    "margins": pd.crosstab(TERMS.term, TERMS.source, margins=True),
    "totals": pd.concat([NAMED, pd.DataFrame([{"id": "Grand Total", **SUMS}])]),
    "totals on top": pd.concat([pd.DataFrame([{"id": "Sum", **SUMS}]), NAMED], ignore_index=True),
    "totals by any name": pd.concat([NAMED, pd.DataFrame([{"id": "合計", **SUMS}])]),
    "bare totals": pd.concat([CLEAN, SUMS.to_frame().T], ignore_index=True),
    "totals of a tally": pd.concat(
        [TALLY, pd.DataFrame([{**SUMS, "count": len(CLEAN)}])], ignore_index=True
    ),
    "total of the counts": pd.concat(
        [TALLY, pd.DataFrame([{"c0": "Total", "count": len(CLEAN)}])], ignore_index=True
    ),
    "totals of terms": pd.concat(
        [TERMS, pd.DataFrame([{"concept": "TOTAL:", "term": len(TERMS), "source": 4}])]
    ),
    "totals in words": pd.concat(
        [
            TERMS,
            pd.DataFrame([{"concept": "Razem", "term": f"n={len(TERMS)}", "source": "4 sources"}]),
        ]
    ),
    "unknown cell": pd.concat(
        [TALLY, pd.DataFrame([dict.fromkeys(CLEAN, 0) | {"count": "?"}])], ignore_index=True
    ),
    "an item and a source": TERMS[["term", "source"]].rename(columns={"term": "ID"}),
    "vocabulary": TERMS.set_axis(["id", "synonym", "Vocabulary"], axis=1),
}


@pytest.mark.parametrize("table", READ.values(), ids=READ)
def test_what_is_not_ambiguous_is_read(table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    assert content(annotate(table)) == content(annotate(tmp_path / "t.csv")) == RIGHT


def test_a_sum_that_is_mostly_one():
    sparse = captures(mean=-2)
    assert annotate(sparse.assign(n=sparse.sum(axis=1))).pair_count == len(sparse)
    with pytest.raises(InputError, match="row's sum"):
        annotate(sparse.to_numpy(), counts=sparse.sum(axis=1))


def test_what_follows_a_table(tmp_path):
    text = TALLY.to_csv(index=False)
    (path := tmp_path / "t.csv").write_text(f"{text}\nSource: our survey\n* provisional\n")
    assert content(annotate(path)) == RIGHT
    path.write_text(text + text)
    with pytest.raises(InputError, match="and the rest hold the same rows"):
        annotate(path)


def test_totals_that_do_not_add_up(tmp_path):
    pd.concat([NAMED[:9], pd.DataFrame([{"id": "Subtotal", **SUMS // 9}]), NAMED[9:]]).to_csv(
        path := tmp_path / "t.csv", index=False
    )
    with pytest.raises(InputError, match=r"row 11: 'Subtotal'.*--skip-rows 11"):
        annotate(path)
    assert content(annotate(path, skip_rows=11)) == RIGHT


def test_real_names_that_look_like_something_else():
    rows = [("X:1", "NA", "c0"), ("X:2", "NA", "c1"), ("X:900", "Total", "c0")]
    table = pd.concat([TERMS, pd.DataFrame(rows, columns=TERMS.columns)])
    assert annotate(table).pair_count == len(CLEAN) + 3
    words = pd.DataFrame({"concept": ["NA", "DE", "total"], "term": ["Namibia", "Germany", "sum"]})
    assert annotate(words.assign(A=1, B=[1, 0, 1])).pair_count == 3


def test_repeated_identifiers():
    table = pd.concat([NAMED.assign(c0=0), NAMED[NAMED.c0 == 1]], ignore_index=True)
    for given in (table, [table[: len(NAMED)], table[len(NAMED) :]]):
        with pytest.raises(InputError, match=r"is repeated from .*--column item='id'"):
            annotate(given)
        assert content(annotate(given, columns={"item": "id"})) == RIGHT
    twice = pd.concat([NAMED, NAMED[:5]], ignore_index=True)
    assert annotate(twice, exclude="id").pair_count == len(NAMED) + 5


def test_a_file_of_items_for_each_list(tmp_path):
    for name in CLEAN:
        NAMED.loc[NAMED[name] == 1, ["id"]].to_csv(tmp_path / f"{name}.csv", index=False)
    assert content(annotate(sorted(tmp_path.iterdir()), columns={"item": "id"})) == RIGHT


def test_strata_of_items_that_have_several_rows():
    long = NAMED.assign(half=HALF).melt(["id", "half"], var_name="source").query("value == 1")
    _, strata = split(long.drop(columns="value"), "half", 0, {})
    assert content(strata["1"]) == content(annotate(CLEAN[HALF == 1]))


def test_one_terminology_in_two_files(tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        TERMS[["concept", "term"]].to_csv(path, index=False)
    with pytest.raises(InputError, match="a and b seem to be one source"):
        annotate(paths)


@pytest.mark.parametrize("mark", ["|", "; ", ", "])
def test_several_sources_in_one_cell(mark):
    table = TERMS.groupby(["concept", "term"]).source.agg(mark.join).reset_index()
    assert content(annotate(table)) == RIGHT


def test_an_iri_and_its_curie_in_one_table():
    iris = TERMS.concept.str.replace("X:", "http://purl.obolibrary.org/obo/XX_")
    ids = iris.where(TERMS.index % 7 == 0, "X" + TERMS.concept)
    assert content(annotate(TERMS.assign(concept=ids))) == RIGHT
    assert set(se.read_terminology(TERMS.assign(concept=ids)).source_id) == set(ids)


def test_a_placeholder_among_a_cells_synonyms():
    table = TERMS.assign(synonyms=TERMS.term + "|NA").drop(columns="term")
    with pytest.raises(InputError, match="--missing='NA'"):
        annotate(table)
    assert content(annotate(table, missing="NA")) == RIGHT


@pytest.mark.parametrize("code", ["T{:03}", "1.{}"])
def test_files_that_each_code_their_own_concepts(code):
    tables = [
        pd.DataFrame(
            {"id": code.format(k), "name": f"{own} {k}", "synonyms": f"{k} {own}", "source": own}
            for k in range(12)
        )
        for own in ("tree", "bird")
    ]
    with pytest.raises(InputError, match="--align ids"):
        se.read_terminology(tables)
    assert se.read_terminology(tables, align="ids").concept.nunique() == 12


def test_opposite_flags_are_named():
    with pytest.raises(InputError, match="--exclude 'boy,girl'"):
        annotate(CLEAN.assign(boy=HALF, girl=1 - HALF))


def test_identifiers_that_an_index_repeats():
    table = pd.concat([NAMED, NAMED[:9]]).set_index("id")
    with pytest.raises(InputError, match="repeats the identifier 'p0'"):
        annotate(table)
    assert content(annotate(table.reset_index(), columns={"item": "id"})) == RIGHT


def test_only_the_whole_table_is_doubted():
    lone = CLEAN.sum(axis=1) == 1
    assert len(split(CLEAN.assign(lone=lone), "lone", 0, {})[1]) == 2
    with pytest.raises(InputError, match="filtered"):
        split(CLEAN.assign(half=HALF)[~lone], "half", 0, {})
    assert se.inspect(CLEAN[~lone]).warnings[0].code == "seems_filtered"
    assert se.simulate(300, copying=1).data.pair_count


def test_the_chance_of_a_gap_is_fishers():
    patterns = np.array([[1, 0], [0, 1], [1, 1]], bool)
    expected = hypergeom.pmf(0, 12 + 12 + 30, 12, 12)
    assert chance_of_gap(patterns, np.array([12, 12, 30])) == pytest.approx(expected)


def test_clean_tables_pass_however_small_sparse_or_complete():
    rng = np.random.default_rng(0)
    for seed in range(60):
        size, lists = rng.choice([30, 80, 2000]), rng.integers(3, 12)
        table = captures(size, lists, rng.choice([-3, -1, 1, 5]), seed).to_numpy()
        assert not [w for w in se.inspect(table).warnings if w.code.startswith("seems_")]
