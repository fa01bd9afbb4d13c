import pytest
from hypothesis import given
from hypothesis import strategies as st

from synestimate.text.language.abbreviations import expand, find_abbreviations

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
