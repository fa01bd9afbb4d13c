import unicodedata
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synestimate import text
from synestimate.text import ner
from synestimate.text.harvest import harvest
from synestimate.text.language.names import name_key, plain, words
from synestimate.text.normalisers.registry import NORMALISERS

# The spellings of a row are one name, and no two rows are.
NAMES = [
    [
        "CD3+ CD56- cell",
        "CD3+ve CD56 -ve cell",
        "CD3+CD56- cells",
        "CD3(+)CD56(-) cell",
        "CD3⁺ CD56⁻ cell",
    ],
    ["CD3- CD56+ cell", "CD3-CD56+ cell", "CD3-negative CD56-positive cell", "CD3− CD56+ cell"],
    ["CD3- CD56- cell", "CD3-CD56- cell", "CD3–CD56– cell"],
    ["CD3 CD56 cell", "CD3-CD56 cell"],
    ["Apc+/- mouse", "Apc± mouse"],
    ["Apc-/- mouse", "Apc−/− mouse", "Apc -/- mouse"],
    ["TGF beta 1", "TGF-β1", "TGFβ1", "TGFß-1", "TGFbeta1", "TGF-ϐ I"],
    ["TGF beta 2", "TGF-Β2", "tgf beta II"],
    ["TGF alpha", "TGFα", "TGF-ɑ", "TGFALPHA"],
    ["NF kappa B", "NF-κB", "NFkappaB"],
    ["gamma delta T cell", "γδ T cells"],
    ["factor XIIIa", "factor 13A", "Factor XIII-A"],
    ["factor XIIIb", "factor 13b"],
    ["factor XIII", "factor 13", "factor ⅩⅢ"],
    ["factor Xa", "factor 10a"],
    ["trisomy X", "Trisomy x"],
    ["trisomy 10", "trisomy-10"],
    ["Behçet disease", "Behc\u0327et’s disease", "BEHCET DISEASES", "Beh\u00adçet disease"],
    ["Meißner corpuscle", "Meissner corpuscles", "Ｍeissner corpuscle"],
]
LISTED = pd.DataFrame(
    {"concept": [f"X:{n}" for n in range(len(NAMES))], "term": [r[0] for r in NAMES]}
)
SPELLINGS = {name: f"X:{n}" for n, row in enumerate(NAMES) for name in row}
PIECES = [
    "CD4",
    "cd8",
    "+",
    "-",
    "(",
    ")",
    " ",
    " ",
    "β",
    "II",
    "a",
    "of",
    "type",
    "X",
    "é",
    "s",
    "'",
]
NAME = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)


@pytest.fixture(scope="module")
def lexicon():
    return text.read_lexicon(LISTED)


def built(kind, lexicon):
    """The learned ranking is taught to answer every name with the first concept."""
    wrong = [text.Example(text.Query(t), frozenset(lexicon.concepts[:1])) for t in lexicon.terms]
    return text.build_normaliser(kind, lexicon, wrong if kind == "learned" else ())


def test_what_is_folded_and_what_is_kept():
    assert [len(set(map(name_key, row))) for row in NAMES] == [1] * len(NAMES)
    assert all(name_key(a[0]) != name_key(b[0]) for a, b in combinations(NAMES, 2))


@pytest.mark.parametrize(
    "name", ["pre- and postnatal", "IL-2- or IL-4-induced", "X- linked", "non- small", "HLA-DR"]
)
def test_a_hyphen_is_no_sign(name):
    assert "negative" not in words(name)


@given(NAME)
def test_plain_words_are_the_same_name_in_any_unicode_form(name):
    assert words(unicodedata.normalize("NFD", name)) == words(name) == words(name.upper())
    assert words(plain(name)) == words(name)


@pytest.mark.parametrize("kind", NORMALISERS)
def test_normalisers_know_every_spelling(kind, lexicon):
    assert text.normalize(built(kind, lexicon), SPELLINGS).concept.tolist() == [*SPELLINGS.values()]


@pytest.mark.parametrize("kind", ["variants", "cosine", "reranker"])
def test_a_sign_stays_with_its_marker_in_any_order(kind, lexicon):
    found = text.normalize(built(kind, lexicon), ["CD56+ CD3- cell", "CD56- CD3+ cell"])
    assert found.concept.tolist() == ["X:1", "X:0"]


@pytest.mark.parametrize("kind", NORMALISERS)
@settings(max_examples=8)
@given(st.lists(NAME, min_size=1, max_size=12))
def test_an_exact_name_finds_a_concept_that_lists_it(kind, names):
    names = ["a cell", *map(str.strip, names)]
    concepts = [f"X:{n}" for n in range(len(names))]
    places = pd.RangeIndex(len(names)).to_numpy()
    lexicon = text.Lexicon(concepts, names, places, places >= 0)
    found = text.normalize(built(kind, lexicon), names).concept
    assert [names[concepts.index(each)] for each in found] == names


def test_annotations_outrank_the_terminology_only_within_a_document(lexicon):
    contexts = [f"trisomy X in case {n}" for n in range(3)]
    taught = [text.Example(text.Query("trisomy X", "", c), frozenset({"X:0"})) for c in contexts]
    normaliser = text.build_normaliser("reranker", lexicon, taught)
    asked = ["trisomy X", text.Query("trisomy X", "", "trisomy X again")]
    assert text.normalize(normaliser, asked).concept.tolist() == [SPELLINGS["trisomy X"], "X:0"]


def test_the_tagger_knows_every_spelling_at_its_own_offsets():
    dictionaries = [ner.Dictionary(c, c, [term]) for c, term in LISTED.to_numpy()]
    tagger = ner.train((), ner.Resources(dictionaries), method="dictionary")
    found = tagger.tag_all(f"We saw {name} here." for name in SPELLINGS)
    assert [[each[:3] for each in entities] for entities in found] == [
        [(7, 7 + len(name), concept)] for name, concept in SPELLINGS.items()
    ]


def test_a_symbol_is_not_found_in_part_of_a_token_or_in_function_words():
    resources = ner.Resources([ner.Dictionary("genes", "gene", ["AT1", "IL1"])])
    found = ner.train((), resources, method="dictionary").tag(
        "At 1 h IL1B, IL-12, IL-1 and AT1 rose"
    )
    assert [each.text for each in found] == ["IL-1", "AT1"]


def test_the_harvest_proposes_no_spelling_of_a_listed_name(lexicon):
    unlisted = "CD3+ CD56+ cell"
    resources = ner.Resources([ner.Dictionary("d", "d", [*LISTED.term, unlisted])])
    tagger = ner.train((), resources, method="dictionary")
    found = harvest([*SPELLINGS, unlisted], tagger, built("cosine", lexicon), min_score=0)
    assert (len(found.mentions), found.proposals.term.tolist()) == (len(SPELLINGS) + 1, [unlisted])
