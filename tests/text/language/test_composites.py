import pytest
from hypothesis import given
from hypothesis import strategies as st

from synestimate.text.language.composites import split_composite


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
