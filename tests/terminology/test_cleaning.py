import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synestimate import InputError, annotate, audit_cleaning, clean_terms
from synestimate.terminology.cleaning import pipeline
from synestimate.terminology.rules import RULES


def table(*terms, **columns):
    return pd.DataFrame({"concept": "c", "term": terms, "source": "s"} | columns)


def only(rule):
    return [other for other in RULES if other != rule]


REWRITTEN = [
    ("inversion", "carcinoma, kidney", "kidney carcinoma"),
    ("inversion", "Leukemia, Myeloid, Acute", "Acute Myeloid Leukemia"),
    ("inversion", "phenol, 2,4-dinitro-", "2,4-dinitro-phenol"),
    ("inversion", "rash (red, raised), facial", "facial rash (red, raised)"),
    ("possessives", "Addison's diseases", "Addisons diseases"),
    ("possessives", "Graves’ disease", "Graves disease"),
    ("angular-brackets", "cold <1>", "cold"),
    ("angular-brackets", "H<sub>2</sub>O", "H2O"),
    ("outer-brackets", "nausea (symptom)", "nausea"),
    ("outer-brackets", "[D]Fever [old (1990)] (finding)", "Fever"),
    ("outer-brackets", "(Acute) pain", "pain"),
    ("nos", "carcinoma, NOS", "carcinoma"),
    ("nos", "anemia NOS in pregnancy", "anemia in pregnancy"),
    ("punctuation", "non-Hodgkin/other", "non Hodgkin other"),
    ("punctuation", "O'nyong A.I.D.S.", "Onyong AIDS"),
]
REMOVED = [
    ("at-sign", "fever@home"),
    ("single-character", "X"),
    ("single-character", "the X"),
    ("classification", "fracture NEC"),
    ("classification", "pain, not elsewhere classified"),
    ("classification", "Unclassified tumour"),
    ("classification", "ulcer without mention of bleeding"),
    ("ec-numbers", "EC 2.7.1.112"),
    ("ec-numbers", "1.1.1.-"),
    ("dosage", "aspirin 81 MG oral tablet"),
    ("dosage", "WARFARIN 5MG TAB"),
    ("dosage", "WARFARIN 5MG"),
    ("dosage", "saline 0.9% solution"),
    ("dosage", "ceftriaxone 1 g injection"),
]
SPARED = {
    "2,4-dinitrophenol": "2,4 dinitrophenol",
    "1, 2-dichloroethane": "1 2 dichloroethane",
    "furo(3,2-g)chromene": "furo 3,2 g chromene",
    "(R)-warfarin": "R warfarin",
    "(-)-menthol": "(-) menthol",
    "iron (III)": "iron III",
    "5'-nucleotidase": "5' nucleotidase",
    "CD4+ count <200 or >500": "CD4+ count <200 or >500",
    "ear, nose, and throat": "ear nose and throat",
    "ulcer, with bleeding": "ulcer with bleeding",
    "46, XY": "46 XY",
    "NOS": "NOS",
    "inducible NOS": "inducible NOS",
    "NOS, brain": "NOS brain",
    "e-NOS": "eNOS",
    "selective NOS inhibitor": "selective NOS inhibitor",
    "NEC": "NEC",
    "small-cell NEC of lung": "small cell NEC of lung",
    "3MG aciduria": "3MG aciduria",
    "lack of 3MG-CoA lyase": "lack of 3MG CoA lyase",
    "type 2 gram-negative rod": "type 2 gram negative rod",
    "AT 1": "AT 1",
    "vitamin A": "vitamin A",
    "Usher syndrome type 1G": "Usher syndrome type 1G",
    "burn of 10% of body": "burn of 10% of body",
    "???": "???",
}


@pytest.mark.parametrize(("rule", "term", "expected"), REWRITTEN)
def test_each_rewrite_alone(rule, term, expected):
    cleaned = clean_terms(table(term), skip_rules=only(rule))
    assert (cleaned.term.item(), cleaned.original.item()) == (expected, term)
    assert rule not in set(audit_cleaning(table(term), skip_rules=rule).rule)


def test_the_papers_examples_under_all_rules():
    terms = table("carcinoma, kidney", "Addison's diseases", "nausea (symptom)", "ulcer, NOS")
    assert clean_terms(terms).term.tolist() == [
        "kidney carcinoma",
        "Addisons diseases",
        "nausea",
        "ulcer",
    ]


@pytest.mark.parametrize(("rule", "term"), REMOVED)
def test_each_suppression(rule, term):
    assert clean_terms(table(term)).empty
    assert audit_cleaning(table(term))[["rule", "action"]].to_numpy().tolist() == [
        [rule, "removed"]
    ]
    assert len(clean_terms(table(term), skip_rules=rule)) == 1


def test_suppression_by_language_and_term_type():
    kinds = [
        "FN",
        "PM",
        "CA2",
        "CA3",
        "CCN",
        "CCS",
        "CSY",
        "UCUMAB",
        "UCUMPT",
        "UCUMSY",
        "AD",
        "PT",
    ]
    assert clean_terms(table(*["fever"] * 12, term_type=kinds)).term_type.tolist() == ["PT"]
    terms = table("aa", "bb", "cc", "dd", language=["ENG", "en-GB", None, "FRE"])
    assert clean_terms(terms).term.tolist() == ["aa", "bb", "cc"]
    assert len(clean_terms(terms, skip_rules="non-english")) == 4


def test_chemistry_lists_and_the_enzyme_are_spared():
    cleaned = clean_terms(table(*SPARED, concept=list(SPARED)))
    assert dict(zip(cleaned.original, cleaned.term, strict=True)) == SPARED


def test_collapse_stays_within_a_concept():
    terms = ["disease of the mouth", "mouth disease", "Diseases, Mouth", "disease of the mouth"]
    cleaned = clean_terms(table(*terms, concept=list("aaab")))
    assert cleaned.term.tolist() == ["mouth disease"] * 3 + ["disease of the mouth"]
    named = clean_terms(table(*terms[:2], preferred=[True, False]))
    assert set(named.term) == {"disease of the mouth"}


@pytest.mark.parametrize(
    "terms",
    [
        ("2-chloro-4-nitrophenol", "4-chloro-2-nitrophenol"),
        ("(R)-warfarin", "(S)-warfarin", "warfarin"),
        ("(+)-menthol", "(-)-menthol"),
        ("hepatitis A", "hepatitis"),
        ("migraine with aura", "migraine without aura"),
        ("ALS", "AL"),
        ("AS", "AT"),
    ],
)
def test_collapse_keeps_different_terms_apart(terms):
    assert clean_terms(table(*terms)).term.nunique() == len(terms)


def test_the_audit_follows_a_term_through_the_rules():
    audit = audit_cleaning(table("fever", "Palsy, Bell's (disorder)", "X <1>"))
    assert audit[["rule", "after"]].fillna("").to_numpy().tolist() == [
        ["outer-brackets", "Palsy, Bell's"],
        ["inversion", "Bell's Palsy"],
        ["possessives", "Bells Palsy"],
        ["angular-brackets", "X"],
        ["single-character", ""],
    ]
    assert set(audit.original) == {"Palsy, Bell's (disorder)", "X <1>"}


def test_cleaning_makes_variants_one_pair():
    terms = table("carcinoma, kidney", "Kidney carcinomas", "a@b", source=list("ABB"))
    data = annotate(terms, clean="biomedical")
    assert data.patterns.tolist() == [[True, True]]
    assert data.reading.dropped.tolist() == [0, 1]
    with pytest.raises(InputError, match="A rule must be one of"):
        clean_terms(terms, skip_rules="stemming")


PIECES = [
    *"()[]<>-.,'+%1 2aX",
    ", ",
    " NOS",
    "'s",
    " of ",
    "cell",
    "cells ",
    " mg",
    "é",
    "EC ",
    " NEC",
]
TERMS = st.lists(
    st.lists(st.sampled_from(PIECES), max_size=9).map("".join), min_size=1, max_size=30
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TERMS, st.sets(st.sampled_from(RULES), max_size=4))
def test_cleaning_twice_equals_cleaning_once(terms, skipped):
    once = clean_terms(table(*terms), skip_rules=skipped)
    pd.testing.assert_frame_equal(clean_terms(once, skip_rules=skipped), once)


def test_neither_blocks_nor_row_order_matter(monkeypatch):
    terms = [term for _, term, *_ in REWRITTEN + REMOVED] + ["Kidney carcinomas", "nauseas"]
    rows = table(*terms * 3, concept=[f"c{k % 4}" for k in range(3 * len(terms))])
    expected = clean_terms(rows)
    monkeypatch.setattr(pipeline, "_BLOCK_ROWS", 30)
    shuffled = clean_terms(rows.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(shuffled.sort_index(), expected, check_index_type=False)


def test_concepts_that_lose_every_term_are_named():
    terms = table("pain", "pain NEC", "rash NEC", concept=["a", "a", "b"])
    notes = {note.code: note for note in clean_terms(terms).attrs["notes"]}
    assert "every term of 1 concept: b." in notes["concepts_suppressed"]


def test_the_minus_of_a_marker_stays():
    cleaned = {
        "CD16 monocyte": "CD16 monocyte",
        "CD16− monocyte": "CD16- monocyte",
        "cell, CD56-": "CD56- cell",
        "CD4-CD8+ cell": "CD4- CD8+ cell",
        "ER-/PR+ tumor": "ER- PR+ tumor",
        "p53-/- mouse": "p53-/- mouse",
        "p53+/- mouse": "p53+/- mouse",
        "CD3-CD19 antibody": "CD3 CD19 antibody",
        "H1- and H2-blockers": "H1 and H2 blockers",
    }
    assert clean_terms(table(*cleaned))["term"].tolist() == [*cleaned.values()]
