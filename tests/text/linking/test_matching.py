import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synestimate import text
from synestimate.text.corpora.passages import Passage
from synestimate.text.linking.ancestry import Ancestry


def links(linker, sentence, least=0.4):
    return linker.link_passages([Passage("", sentence)], least)[0]


def linker_of(*concepts):
    """Each concept is its terms, joined by bars, and is known by the first."""
    rows = [(each.split("|")[0], term) for each in concepts for term in each.split("|")]
    return text.build_linker(pd.DataFrame(rows, columns=["concept", "term"]))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A SEIZURE.", [("SEIZURE", "Seizure", "listed")]),
        ("cafe au lait spots", [("cafe au lait spots", "Café-au-lait spot", "inflected")]),
        ("a pre-auricular tag", [("pre-auricular tag", "Preauricular tag", "listed")]),
        ("cysts of the kidney", [("cysts of the kidney", "Renal cyst", "reordered")]),
        ("thumb hypoplasia", [("thumb hypoplasia", "Hypoplastic thumb", "derived")]),
        ("kidney hypoplasia", [("kidney hypoplasia", "Renal hypoplasia", "rewritten")]),
        ("ear malformations", [("ear malformations", "Abnormality of the ear", "derived")]),
        (
            "palmar and/or plantar pits",
            [
                ("palmar pits", "Palmar pits", "coordinated"),
                ("plantar pits", "Plantar pits", "listed"),
            ],
        ),
        (
            "cleft lip and palate",
            [("cleft palate", "Cleft palate", "coordinated"), ("cleft lip", "Cleft lip", "listed")],
        ),
        ("It was renal. Cysts followed", []),
        ("the renal, cyst", []),
        ("an autosomal dominant table", []),
    ],
)
def test_each_kind_of_mention(linker, sentence, expected):
    assert [(e.looked_up, e.label, e.reason) for e in links(linker, sentence)] == expected


def test_a_nested_word_needs_the_hierarchy_to_agree(linker):
    found = links(linker, "sensorineural deafness and basal cell carcinoma; a carcinoma")
    assert [(e.text, e.nested) for e in found] == [
        ("sensorineural deafness", False),
        ("deafness", True),
        ("basal cell carcinoma", False),
        ("carcinoma", False),
    ]


@pytest.mark.parametrize(
    ("sentence", "short"),
    [
        ("Basal cell carcinomas (BCCs) grow. One BCC, no BCCX.", ["BCCs", "BCC"]),
        ("SHL (sensorineural hearing loss) is common.", ["SHL"]),
        ("Renal failure (FR) came. FR is grave.", ["FR", "FR"]),
        ("Renal failure (R-F) came. R-F is grave.", ["R-F", "R-F"]),
        ("Renal failure (PKD1) came. PKD1 is a gene.", []),
    ],
)
def test_abbreviations_mean_their_long_forms(linker, sentence, short):
    found = [e for e in links(linker, sentence) if not e.nested]
    assert [e.text for e in found if e.reason == "abbreviation"] == short
    assert len({e.concept for e in found}) == 1


def test_an_abbreviation_of_a_names_last_part_is_not_that_name():
    linker = linker_of("aspartoacylase deficiency")
    found = links(linker, "Deficiency of aspartoacylase (ASPA) is rare. ASPA is an enzyme.", 0)
    assert [e.text for e in found] == ["Deficiency of aspartoacylase"]


def test_what_is_learnt_of_abnormality_holds_for_anomaly():
    kinds = ("pain", "cyst", "tumor", "dryness", "pallor")
    linker = linker_of(*(f"eye {each}|ocular {each}" for each in kinds), "abnormality of the eye")
    for word in ("abnormalities", "anomalies", "malformations", "defects"):
        assert [e.concept for e in links(linker, f"ocular {word}")] == ["abnormality of the eye"]


def test_a_word_that_starts_a_phrase_of_the_terms_is_doubted():
    linker = linker_of("Hoarding|collecting", "dilated collecting duct")
    alone, verb, in_phrase = (
        links(linker, f"by collecting{rest}", 0)[0].score for rest in ("", " samples", " ducts")
    )
    assert alone > verb > in_phrase


def test_symbols_keep_their_case_and_yield_to_a_definition():
    genes = linker_of("SET|SET nuclear oncogene", "AID", "AIDS")
    assert [e.concept for e in links(genes, "We set SET to aid AIDS")] == ["SET", "AIDS"]
    assert links(genes, "single embryo transfer (SET) failed, so SET ended", 0) == []


def test_signs_and_directions_are_not_reordered():
    cells = linker_of("CD4+ CD8- thymocyte", "left to right shunt")
    assert links(cells, "a CD4- CD8+ thymocyte and a right to left shunt", 0) == []
    assert len(links(cells, "a CD4-positive CD8-negative thymocyte")) == 1


def test_brackets_close_and_terms_that_cannot_be_found_are_named():
    linker = linker_of("ataxia (disorder)|12")
    assert [e.text for e in links(linker, "(an ataxia (disorder))")] == ["ataxia (disorder)"]
    assert "Cannot find 1 term" in linker.notes[-1]


def test_a_shared_name_is_at_most_half_sure():
    [found] = links(linker_of("Chill|cold snap", "Coryza|cold snap"), "a cold snap", 0)
    assert 0.3 < found.score <= 0.5


def test_only_swaps_within_a_concept_are_learnt():
    organs = ("heart", "liver", "spleen", "tongue")
    linker = linker_of(
        *(f"enlarged {organ}|large {organ}" for organ in organs),
        *(f"small {organ}" for organ in organs),
        "enlarged thymus",
    )
    assert [e.concept for e in links(linker, "a large thymus")] == ["enlarged thymus"]
    assert links(linker, "a small thymus", 0) == []


def test_every_term_finds_its_concept(linker):
    lexicon = linker.lexicon
    found = linker.link_passages([Passage("", term) for term in lexicon.terms])
    for term, place, own in zip(lexicon.terms, lexicon.concept_of, found, strict=True):
        whole = [e.concept for e in own if e.text == term]
        assert whole == [lexicon.concepts[place]] * int(linker.wanted[place])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.text("aß İé\u0301😀\r\n\t(),/-'\u2028\x85\u00a0and", max_size=9), min_size=3, max_size=3
    )
)
def test_offsets_hold_in_any_text(linker, noise):
    texts = [noise[0], f"{noise[1]} .\r\nCleft palate .\r\n{noise[2]}"]
    first, second = linker.link_passages([Passage("", each, 7) for each in texts])
    assert first == []
    assert [texts[1][e.start - 7 : e.end - 7] for e in second] == ["Cleft palate"]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=8))
def test_ancestry_against_powers_of_the_matrix(pairs):
    ancestry = Ancestry(*np.array(sorted(pairs), np.int64).reshape(-1, 2).T)
    step = np.eye(6)
    step[ancestry.child, ancestry.parent] = 1
    found = ancestry.is_under(*np.indices((6, 6)).reshape(2, -1))
    assert (found == (np.linalg.matrix_power(step, 6) > 0).ravel()).all()


def test_branches_by_name_and_their_faults(linker):
    assert text.link(linker, "autosomal dominant fever", branch="inheritance")[
        "concept"
    ].tolist() == ["PH:0004"]
    with pytest.raises(ValueError, match="no class with the identifier or name 'PH:9'"):
        text.build_linker(linker, branch="PH:9")
    with pytest.raises(ValueError, match="no is-a links"):
        text.build_linker(linker_of("fever"), branch="fever")
