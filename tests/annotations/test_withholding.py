"""Licensed terms are known for what they are, however they arrive, and stay out of saved fits."""

import io
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from samples import ROOT, sample_terms

import synestimate as se
from synestimate.annotations.withholding import withheld
from synestimate.cli import main

QUICK = {"concept_classes": 1, "term_classes": 1, "draws": 100, "effort": 0.1, "progress": False}
TABLE = pd.DataFrame(
    [
        ("C:1", "Secret name", "closed", True),
        ("C:1", "shared", "closed", False),
        ("C:1", "shared", "open", False),
        ("C:1", "free", "open", False),
        ("C:2", "secret alone", "closed", True),
        ("C:3", "Open name", "open", True),
        ("C:3", "secret synonym", "closed", False),
        ("secret headword", "secret word", "closed", False),
        ("Secret Headword", "secret twin", "closed", False),
        ("Secret 5", "secret 5", "closed", True),
        ("Secret 5", "five", "open", False),
    ],
    columns=["concept", "term", "source", "preferred"],
)


def unpacked(file):
    """The bytes of every array of a saved file, and of the files inside it."""
    with h5py.File(file) as root:
        names = []
        root.visit(names.append)
        arrays = {
            n: root[n][()].tobytes() for n in names if n.startswith(("synestimate/", "strata/"))
        }
    return b"".join(
        unpacked(io.BytesIO(b)) if "fit_" in n and b[1:4] == b"HDF" else b
        for n, b in arrays.items()
    )


@pytest.fixture
def umls(tmp_path):
    rows = (
        f"C{concept[-7:]}|ENG|S|L1|PF|S1|N|A1||||{source[:3]}|SY|1|{term}|0|N||\n"
        for concept, term, source in sample_terms().itertuples(index=False)
    )
    (path := tmp_path / "names.txt").write_text("".join(rows))
    return path


def test_umls_is_licensed_after_merging_cleaning_and_writing_out(umls, tmp_path):
    everyone = {"MSH", "NCI", "SNO", "ICD"}
    assert se.annotate(umls).licensed == everyone
    assert se.annotate(umls, merge={"X": ["MSH", "NCI"]}).licensed == {"X", "SNO", "ICD"}
    mine = pd.DataFrame({"concept": ["C0005551"] * 2, "term": ["a", "b"], "source": "mine"})
    assert se.annotate(pd.concat([se.read_terminology(umls), mine])).licensed == everyone
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["clean", str(umls), "-o", str(tmp_path / "t.csv")])
    assert se.annotate([tmp_path / "t.csv", mine]).licensed == everyone


def test_names_identifiers_and_columns_give_a_licence_away(tmp_path):
    terms = sample_terms()
    assert se.annotate(terms).licensed == {"SNOMEDCT_US"}
    assert se.annotate(terms, merge={"X": ["MSH", "SNOMEDCT_US"]}).licensed == {"X"}
    assert se.annotate(terms, licensed="msh").licensed == {"MSH", "SNOMEDCT_US"}
    assert not se.annotate(terms, exclude="SNOMEDCT_US").licensed
    with pytest.raises(se.InputError, match="no source named 'MeSH'"):
        se.annotate(terms, licensed="MeSH")
    export = terms.set_axis(["CUI", "STR", "SAB"], axis=1)
    assert len(se.annotate(export, columns={"term": "STR", "source": "SAB"}).licensed) == 4

    (tmp_path / "a.tsv").write_text("concept\tterm\nhttp://snomed.info/id/7\tgout\n")
    (tmp_path / "b.tsv").write_text("concept\tterm\nDOID:1\tgout\n")
    (tmp_path / "m.tsv").write_text(
        "subject_id\tpredicate_id\tobject_id\nDOID:1\tskos:exactMatch\tSCTID:7\n"
    )
    files = [tmp_path / "a.tsv", tmp_path / "b.tsv"]
    assert se.annotate(files, mappings=tmp_path / "m.tsv").licensed == {"a"}


def test_a_source_called_licensed_is_still_a_source():
    table = pd.DataFrame({"concept": "c", "term": ["a", "b"], "licensed": [1, 1], "x": [1, 0]})
    data = se.annotate(table)
    assert (data.sources, data.licensed) == (("licensed", "x"), frozenset())


@pytest.mark.parametrize("keep_rows", [True, False])
def test_labels_identifiers_and_warnings_keep_no_licensed_term(keep_rows):
    data = se.annotate(TABLE, licensed="closed", keep_rows=keep_rows)

    def text(table):
        parts = [table.concepts.ids, table.concepts.labels, table.notes, table.warnings]
        return (str(parts) + ("" if table.rows is None else table.rows.to_csv())).lower()

    assert "secret headword" in str(data.warnings)
    assert "secret" not in text(shown := withheld(data, "open"))
    assert "identifier_twins" in [warning.code for warning in shown.warnings]
    assert list(shown.concepts.labels[:3]) == (
        ["shared", "", "Open name"] if keep_rows else [""] * 3
    )
    if keep_rows:
        assert set(shown.rows.term) == {"", "shared", "free", "Open name", "five"}
        assert set(shown.rows.concept) == set(shown.concepts.ids)
    assert not any(word in text(withheld(data, "none")) for word in ("shared", "free", "open name"))
    assert withheld(data, "all") is data


@pytest.mark.parametrize("keywords", [{}, {"model": "two_stage"}, {"strata": "half"}])
def test_a_saved_fit_has_only_the_terms_asked_for(keywords, tmp_path):
    terms = sample_terms()
    closed = terms.groupby(["concept", "term"]).source.transform(
        lambda s: set(s) == {"SNOMEDCT_US"}
    )
    terms["term"] = np.where(closed, "secret ", "public ") + terms.term
    terms["half"] = terms.concept.str[-1] < "5"
    fit, path = se.fit(terms, **QUICK, **keywords), tmp_path / "fit.nc"
    for choice, kept in [
        ({"terms": "all"}, [True, True]),
        ({"terms": "none"}, [False, False]),
        ({}, [False, True]),
    ]:
        fit.save(path, **choice)
        assert [word in unpacked(path) for word in (b"secret", b"public")] == kept
        loaded = se.load(path)
        assert loaded.to_dict() == fit.to_dict()
    for each in getattr(loaded, "fits", {"": loaded}).values():
        assert each.whole.licensed == {"SNOMEDCT_US"}
    with pytest.raises(se.InputError, match="terms must be"):
        fit.save(path, terms=False)


@pytest.mark.parametrize(
    ("old", "new", "suspect"),
    [
        (b"", b"", False),
        (b"source_2", b"SNOMEDCT_US", True),
        (b'"ids": ["', b'"ids": ["UMLS:', True),
        (b'"notes": [', b'"notes": ["a.owl: 3 of 4 entries aligned by mappings."', True),
    ],
)
def test_a_fit_of_the_first_release_is_licensed_on_any_sign(old, new, suspect, tmp_path):
    path = shutil.copyfile(ROOT / "tests/release/3865b8a/variational.nc", tmp_path / "f.nc")
    with h5py.File(path, "r+") as file:
        record = file["synestimate"].pop("record")[()].tobytes()
        file["synestimate/record"] = np.frombuffer(record.replace(old, new), np.uint8)
    data = se.load(path).data
    assert data.licensed == (set(data.sources) if suspect else set())
