import pytest

from synestimate.text.language.variants import (
    VariantGenerator,
    evaluate_term,
    parse_phrase,
)
from synestimate.text.language.words import content_words


@pytest.mark.parametrize(
    ("word", "variant", "distance"),
    [
        ("tumour", "tumor", 0),
        ("haemorrhage", "hemorrhage", 0),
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
