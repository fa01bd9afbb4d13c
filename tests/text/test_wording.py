"""Abbreviations, composite mentions and word variants."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synestimate.text.corpora.documents import Document, Mention
from synestimate.text.language.abbreviations import expand, find_abbreviations
from synestimate.text.language.composites import split_composite
from synestimate.text.language.variants import (
    VariantGenerator,
    content_words,
    evaluate_term,
    parse_phrase,
)
from synestimate.text.queries import queries_of

WORDS = st.lists(st.text("abcdefgh", min_size=3, max_size=7), min_size=2, max_size=5)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We studied Wilson disease (WD) in twins.", [("WD", "Wilson disease")]),
        ("In X-linked adrenoleukodystrophy (ALD; n = 4).", [("ALD", "adrenoleukodystrophy")]),
        ("Cases of CF (cystic fibrosis) rose.", [("CF", "cystic fibrosis")]),
        ("Spinocerebellar ataxia 3 [SCA3]", [("SCA3", "Spinocerebellar ataxia 3")]),
        ("It was rare (p < 0.05) in 1999 (12).", []),
        ("We saw warts. Disease (WD) followed.", []),
        ("The translocation t(9;22) and toxin(tx)", []),
    ],
)
def test_definitions(sentence, expected):
    assert [found[:2] for found in find_abbreviations(sentence)] == expected


@given(WORDS)
def test_an_initialism_is_found_within_its_words(words):
    short, long = "".join(word[0] for word in words).upper(), " ".join(words)
    (found,) = find_abbreviations(f"Now {long} ({short}) is known.")
    assert found.short == short
    assert f" {long}".endswith(f" {found.long}")


@given(st.text("aAbBİß ()[];,.-1\n", max_size=40))
def test_offsets_point_at_the_forms(sentence):
    sentence = f"a big bat (ABB) {sentence}"
    found = find_abbreviations(sentence)
    assert found
    for short, long, short_span, long_span in found:
        assert (sentence[slice(*short_span)], sentence[slice(*long_span)]) == (short, long)


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("WD-like", "Wilson disease-like"),
        ("WD disease", "Wilson disease"),
        ("Wilson disease (WD) crisis", "Wilson disease crisis"),
        ("JWDs", "juvenile Wilson disease"),
        ("WDR5 and wd", "WDR5 and wd"),
    ],
)
def test_expansion(mention, expected):
    assert expand(mention, {"WD": "Wilson disease", "JWD": "juvenile WD"}) == expected


def test_mentions_define_short_forms_that_the_letters_alone_do_not():
    body = "Myotonic dystrophy (DM), hereditary hemochromatosis (HH), phenylketonuria, PKU, XY"
    names = ["Myotonic dystrophy", "DM", "hereditary hemochromatosis", "HH", "phenylketonuria"]
    mentions = [
        Mention(n, ((body.index(n), body.index(n) + len(n)),)) for n in [*names, "PKU", "XY"]
    ]
    spelt = {query.written: query.text for query in queries_of(Document("1", body, mentions))}
    assert [spelt[short] for short in ("DM", "HH", "PKU", "XY")] == [*names[::2], "XY"]


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("breast and/or ovarian cancer", ["breast cancer", "ovarian cancer"]),
        ("skin, lung, and bone tumors", ["skin tumors", "lung tumors", "bone tumors"]),
        ("Breast And Ovarian Cancer", ["Breast Cancer", "Ovarian Cancer"]),
        ("breast & ovarian cancer", ["breast cancer", "ovarian cancer"]),
        ("CYSTS OF LIVER OR LEFT LUNG", ["CYSTS OF LIVER", "CYSTS OF LEFT LUNG"]),
        ("cleft lip/palate", ["cleft lip", "cleft palate"]),
        ("cysts of the liver or spleen", ["cysts of the liver", "cysts of the spleen"]),
        ("gout and cleft lip", ["gout", "cleft lip"]),
        ("hand, foot and mouth disease", ["hand, foot and mouth disease"]),
        ("anemia, sickle cell", ["anemia, sickle cell"]),
    ],
)
def test_composites(mention, expected):
    terms = {"cleft lip", "cleft palate", "gout", "hand, foot and mouth disease"}
    assert split_composite(mention, terms.__contains__) == expected


@given(st.lists(st.sampled_from(["and", "or", "of", "lip,", "cleft", "and/or", "gum/jaw"])))
def test_splitting_loses_no_word_but_conjunctions(words):
    def content(text):
        return set(text.replace(",", " ").replace("/", " ").split()) - {"and", "or"}

    mention = " ".join(words)
    assert content(" ".join(split_composite(mention, lambda _: False))) == content(mention)


@pytest.mark.parametrize(
    ("word", "variant", "distance"),
    [
        ("tumour", "tumor", 0),
        ("haemorrhage", "hemorrhage", 0),
        ("ii", "2", 0),
        ("anomalies", "anomaly", 1),
        ("stenoses", "stenosis", 1),
        ("naevi", "nevus", 1),
        ("deficient", "deficiency", 3),
        ("sclerotic", "sclerosis", 3),
        ("als", "al", None),
        ("hypertension", "hypotension", None),
    ],
)
def test_variants_hold_both_ways(word, variant, distance):
    generator = VariantGenerator([word, variant])
    assert generator.variants(word).get(variant) == distance
    assert generator.variants(variant).get(word) == distance


@pytest.mark.parametrize(
    ("mention", "term", "expected"),
    [
        ("ocular complications", "complications, ocular", (1, 1, 1, 1)),
        ("ocular complications", "complication", (1, 4 / 5, 5 / 6, 3 / 4)),
        ("cancer of the colon", "colon", (0, 1, 5 / 6, 3 / 4)),
        ("acute viral hepatitis", "acute hepatitis", (1, 1, 8 / 9, 20 / 27)),
        ("DMD", "Duchenne muscular dystrophy", (1, 2 / 3, 1, 1)),
        ("Duchenne muscular dystrophy", "DMD", (1, 2 / 3, 1, 1)),
    ],
)
def test_the_four_measures_against_arithmetic(mention, term, expected):
    words = content_words(term)
    found = evaluate_term(parse_phrase(mention, VariantGenerator(words)), words)
    assert found == pytest.approx(expected)
    assert found.score == pytest.approx((sum(expected) + sum(expected[2:])) / 6)
