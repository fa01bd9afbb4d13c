import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import synestimate as se
from synestimate.curation.features import Design
from synestimate.curation.ranking import most_probable


def table(**sources):
    rows = [(*each.split("=", 1), name) for name, own in sources.items() for each in own]
    return pd.DataFrame(rows, columns=["concept", "term", "source"])


def test_the_regression_is_scikit_learns():
    rng = np.random.default_rng(0)
    matrix, weights = rng.normal(size=(300, 6)) * [1, 1, 5, 0.1, 1, 1], rng.integers(1, 4, 300)
    outcomes = (matrix[:, 0] + rng.logistic(size=300) > 0).astype(float)
    design = Design(sparse.csr_array(matrix), np.zeros(6), np.full(6, 0.5))
    peer = LogisticRegression(C=0.25, fit_intercept=False, tol=1e-9).fit(matrix, outcomes, weights)
    assert most_probable(design, outcomes, weights) == pytest.approx(peer.coef_[0], abs=1e-3)


def tastes(shares):
    """Two siblings give a term for each class, and I list these shares of them."""
    rng, names = np.random.default_rng(1), [f"C:{n}=name {n}" for n in range(200)]
    theirs = {s: [f"C:{n}=t{rng.integers(10**9)}" for n in range(200)] for s in shares}
    taken = [term for s, terms in theirs.items() for term in terms if rng.random() < shares[s]]
    return table(M=names + taken, **theirs)


def test_the_ranking_learns_whose_terms_i_take():
    found = se.gaps(tastes({"A": 0.1, "B": 0.6}), "M").suggestions
    assert found.score.is_monotonic_decreasing
    # Each share is of 200 terms, so its standard error is at most 0.035.
    assert found.groupby("siblings").score.mean().tolist() == pytest.approx([0.1, 0.6], abs=0.1)


def test_decisions_teach_the_ranking():
    data = tastes({"A": 0.3, "B": 0.3})
    sheet = se.gaps(data, "M").sheet().sort_values("concept")[:60]
    for liked in "AB":
        sheet["decision"] = np.where(sheet.siblings == liked, "accept", "reject")
        found = se.gaps(data, "M", reviewed=sheet).suggestions
        assert roc_auc_score(found.siblings == liked, found.score) > 0.9
        assert not found.term.isin(sheet.term).any()


@pytest.mark.parametrize(
    ("mine", "theirs", "kind"),
    [
        ("T cell", "t CELL", "case"),
        ("T cell", "T cells", "plural"),
        ("T cell", "T-cell", "spelling"),
        ("nonciliated cell", "non-ciliated cell", "spelling"),
        ("haemal tumour", "hemal tumor", "spelling"),
        ("colon cancer", "Cancers of the colon", "word order"),
        ("hemophilia", "hemophilia A", ""),
        ("CD4+ CD8- cell", "CD4- CD8+ cell", ""),
        ("left to right shunt", "right to left shunt", ""),
        ("type 1 grade 2", "type 2 grade 1", ""),
        ("→", "←", ""),
    ],
)
def test_variants_are_marked_and_left_out(mine, theirs, kind):
    data = table(M=[f"C:1={mine}"], S=[f"C:1={theirs}"])
    assert se.gaps(data, "M", variants=True, clean="none").suggestions.variant.tolist() == [kind]
    if kind == "plural":
        assert se.gaps(data, "M").suggestions.empty


TERMS = st.sampled_from(["a b", "A B", "b a", "c", "C", "cs", "ß", "SS", "d-e", "+", "−", "f"])
PAIRS = st.lists(st.builds("C:{}={}".format, st.integers(1, 4), TERMS), min_size=2, max_size=12)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(PAIRS, PAIRS, st.sampled_from(["fold", "none"]))
def test_adding_what_does_not_clash_makes_no_duplicate(mine, theirs, clean):
    data = table(M=[*mine, "C:1=one"], S=[*theirs, "C:1=one"])
    added = se.gaps(data, "M", variants=True, clean=clean).to_add
    after = pd.concat([data[data.source == "M"], added])
    holders = after.groupby(after.term.map(str.upper)).concept.nunique()
    assert (holders[added.term.map(str.upper)] == 1).all()


def test_a_clash_is_seen_through_filters_and_imports(obo):
    mine = obo("m.obo", "M:1|one|is_a: U:1", 'M:2|two|synonym: "pair" RELATED []', "U:1|thing")
    terms = "|".join(f'synonym: "{term}" EXACT []' for term in ("Pairs", "thing", "single"))
    found = se.gaps([mine, obo("s.obo", f"S:1|one|xref: M:1|{terms}")], scopes="exact").suggestions
    assert found.set_index("term").clash.to_dict() == {"Pairs": "M:2", "thing": "U:1", "single": ""}


def test_a_suggestion_keeps_its_scope_type_and_sources(cells):
    rows = cells.suggestions.set_index("term")
    kept = ["concept", "label", "scope", "term_type", "siblings", "identifiers"]
    expected = [
        "CELL:0003",
        "erythrocyte",
        "exact",
        "abbreviation",
        "fish|tissue",
        "FISH:0103|TIS:203",
    ]
    assert rows.loc["RBC", kept].tolist() == expected
    assert rows.loc["glial cell", ["scope", "clash"]].tolist() == ["broad", "CELL:0011"]


def test_mappings_that_are_suspect_or_missing(cells):
    assert cells.suspect_mappings.identifier.tolist() == ["TIS:221"]
    assert cells.proposed_mappings[["concept", "identifier"]].to_numpy().tolist() == [
        ["CELL:0018", "FISH:0130"]
    ]
    data = table(M=["C:1=a", "C:2=b", "C:2=c"], S=["C:1=a", "C:1=b", "C:1=c", "C:2=b"])
    assert se.gaps(data, "M").suspect_mappings[["concept", "clash"]].to_numpy().tolist() == [
        ["C:1", "C:2"]
    ]


def test_a_denied_mapping_is_not_proposed(example):
    with open("tissue.sssom.tsv", "a") as mappings:
        mappings.write("CELL:0018\towl:differentFrom\tFISH:0130\tsemapv:UnspecifiedMatching\n")
    assert example().proposed_mappings.empty


def test_a_harvest_joins_the_list(example, cells):
    rows = [
        ("CELL:0003", "rbc"),
        ("FISH:0110", "neural unit"),
        ("CELL:0010", "Nerve cell"),
        ("X:1", "x"),
    ]
    found = example(harvest=pd.DataFrame(rows, columns=["concept", "term"]).assign(score=0.9))
    after, before = (each.suggestions.set_index("term") for each in (found, cells))
    assert after.index.difference(before.index).tolist() == ["neural unit"]
    assert after.loc["neural unit", ["concept", "reason"]].tolist() == [
        "CELL:0010",
        "Found in text.",
    ]
    assert after.score["RBC"] > before.score["RBC"]
    assert "X:1" in found.warnings[0]


def test_licensed_terms_stay_out_of_every_output(example, tmp_path):
    found = example(licensed="tissue")
    se.write_report(found, "page.html")
    written = (tmp_path / "curation/page.html").read_text() + str(found.to_dict())
    assert "RBC" in written
    assert "labrocyte" not in written
    assert "thymic" not in written
    assert "labrocyte" in example(licensed="tissue", terms="all").suggestions.term.tolist()


def test_doubtful_terms_wait_for_a_review(obo):
    mine = obo("m.obo", "M:1|one", "M:2|two|xref: S:2|xref: S:3")
    terms = ('"unit" EXACT []', '"Units" RELATED []', '"ace" EXACT DEPRECATED []')
    entry = "|".join(["S:1|one|xref: M:1", *(f"synonym: {term}" for term in terms)])
    files = [mine, obo("s.obo", entry, "S:2|two", "S:3|deux")]
    found = se.gaps(files)
    assert (len(found.suggestions), found.to_add.term.tolist()) == (3, ["unit"])
    assert found.suspect_mappings.concept.tolist() == ["M:2"]
    for rejected, left in (("unit", {"ace"}), ("units", {"ace", "unit"})):
        sheet = pd.DataFrame({"concept": ["M:1"], "term": rejected, "decision": "reject"})
        assert set(se.gaps(files, reviewed=sheet).suggestions.term) == left
