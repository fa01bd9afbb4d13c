from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synestimate import text
from synestimate.text.counts import count_tokens
from synestimate.text.normalisers.reranking.phrases import Phrases

BAG = st.frozensets(st.sampled_from("abcde"), min_size=1, max_size=4)
FAULTS = ["cyst", "failure", "injury", "abscess"]


@settings(max_examples=30)
@given(st.sets(st.tuples(st.integers(0, 3), BAG), min_size=1, max_size=20))
def test_phrases_against_enumeration(entries):
    entries = list(entries)
    vocabulary, terms = count_tokens([" ".join(bag) for _, bag in entries], str.split)
    phrases = Phrases(terms, np.array([concept for concept, _ in entries]))
    assert phrases.extensions().tolist() == [
        sum(c != concept and bag <= other and len(other - bag) <= 2 for c, other in entries)
        for concept, bag in entries
    ]
    for one, other in combinations(vocabulary, 2):
        pairs = [
            (c, d) for c, a in entries for d, b in entries if (a - b, b - a) == ({one}, {other})
        ]
        keys, chances = phrases.exchanges((vocabulary[one],))
        if len(keys) < 12:
            assert (phrases.word_keys[vocabulary[other]] in keys) == any(c == d for c, d in pairs)
        assert np.all((chances > 0) & (chances < 1))
        if all(c == d for c, d in pairs) and not any({one, other} <= bag for _, bag in entries):
            assert phrases.contrasts(vocabulary[one], vocabulary[other]) == 0


@pytest.fixture(scope="module")
def reranker():
    rows = [(f, f"{organ} {f}") for f in FAULTS for organ in ("kidney", "renal")]
    rows += [(f"{kind} {f}", f"{kind} {f}") for f in FAULTS for kind in ("liver", "lung")]
    for kind in ("noise", "sudden", "central"):
        rows += [(kind, f"{kind} hearing loss"), (kind, f"{kind} deafness")]
    names = ["kidney stone", "liver stone", "senile deafness", "senile vision loss", "clubfoot"]
    names += ["hereditary breast and ovarian cancer syndrome", "breast cancer", "ovarian cancer"]
    rows += [(name, name) for name in names]
    rows += [
        (n, n + end) for n in ("Marfan", "Down", "Rett", "Turner") for end in ("", " syndrome")
    ]
    return text.build_normaliser("reranker", pd.DataFrame(rows, columns=["concept", "term"]))


@pytest.mark.parametrize(
    ("mention", "concepts"),
    [
        ("renal stones", ["kidney stone"]),
        ("senile hearing loss", ["senile deafness"]),
        ("club feet", ["clubfoot"]),
        ("hereditary breast and ovarian cancer", ["hereditary breast and ovarian cancer syndrome"]),
        ("breast and ovarian cancer", ["breast cancer", "ovarian cancer"]),
    ],
)
def test_what_the_synonyms_teach_carries_over_to_other_concepts(reranker, mention, concepts):
    assert text.normalize(reranker, mention).concept.tolist() == concepts


def test_a_word_that_tells_concepts_apart_is_not_exchanged(reranker):
    alike, unlike = text.normalize(reranker, ["renal stone", "lung stone"], min_score=0).score
    assert unlike < 0.25 < alike
