import numpy as np
import pandas as pd
import pytest

import synestimate as se

DRAWN = se.simulate(120, sources=3, unseen=(0.1, 0.2), seed=0)
MATRIX, IDS = DRAWN.listed, 10 * DRAWN.concepts
TABLE = pd.DataFrame(MATRIX, columns=list("abc"))
QUICK = {"concept_classes": 1, "term_classes": 1, "effort": 0.1, "draws": 100}


@pytest.mark.parametrize("ids", [IDS, IDS.tolist(), IDS / 4, IDS.astype(str), 2**60 + IDS])
def test_identifiers_keep_their_type_through_a_fit_and_its_file(ids, tmp_path):
    se.fit(MATRIX, ids, **QUICK).save(tmp_path / "fit.nc")
    missing = se.load(tmp_path / "fit.nc").missing(None)
    assert missing.set_index("concept").seen.to_dict() == pd.Series(ids).value_counts().to_dict()


def test_identifiers_in_a_column_or_an_index_keep_their_type():
    long = TABLE.assign(concept=IDS, term=TABLE.index).melt(["concept", "term"], var_name="source")
    for table in (
        TABLE.assign(Concept=pd.Categorical(IDS)),
        TABLE.set_axis(pd.Index(IDS, name="concept")),
        long[long.pop("value")],
    ):
        assert sorted(se.annotate(table).concepts.identifiers) == sorted(set(IDS))


def test_concepts_cannot_be_given_twice():
    with pytest.raises(se.InputError, match="twice"):
        se.fit(MATRIX, IDS, concepts=IDS)


def test_a_fit_without_concepts_says_so_and_how_to_give_them():
    hint = "se.fit(matrix, concepts)"
    assert hint in str(se.fit(MATRIX, method="variational", **QUICK))
    assert hint not in str(se.fit(MATRIX, IDS, **QUICK))


@pytest.mark.parametrize(
    "index",
    [
        IDS,
        np.random.default_rng(0).permutation(IDS),
        [f"C{i}" for i in IDS],
        pd.MultiIndex.from_arrays([IDS, TABLE.index], names=["id", "name"]),
        pd.MultiIndex.from_arrays([TABLE.index, IDS]),
        IDS[pd.Series(IDS).groupby(IDS).cumcount().argsort(kind="stable")],
    ],
)
def test_an_index_that_may_hold_concepts_is_not_lost(index):
    table = TABLE.set_axis(index)
    with pytest.raises(se.InputError, match="If it holds their concepts"):
        se.annotate(table)
    given = se.annotate(
        table, concepts=min(table.index.to_frame().T.values, key=lambda x: len(set(x)))
    )
    assert len(given.concepts.ids) == len(set(IDS))


def test_stacked_and_repeated_rows_are_items():
    for table in (pd.concat([TABLE, TABLE[::-1].reset_index(drop=True)]), TABLE.iloc[IDS % 50]):
        assert se.annotate(table).pair_count == len(table)


def test_a_saved_fit_has_its_terms(tmp_path):
    table = DRAWN.table.assign(term=lambda table: "é\U0001f600 " + table.term)
    (fit := se.fit(table, **QUICK)).save(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(se.load(tmp_path / "fit.nc").data.rows, fit.data.rows)
    assert set(fit.data.rows.term) == set(table.term)
