from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synestimate import InputError, text
from synestimate.text.ablation import draw_synonyms
from synestimate.text.corpora.documents import Corpus, Document, Mention

EXAMPLE = Path(__file__).parents[2] / "examples" / "ablation"
TERMS, TEST, TRAIN = (EXAMPLE / name for name in ("terminology.csv", "test.txt", "train.txt"))


def corpus_of(pairs):
    mentions = (Mention(name, ((0, len(name)),), "X", (concept,)) for name, concept in pairs)
    return Corpus([Document(str(n), m.text, (m,)) for n, m in enumerate(mentions)])


def spelt(number):
    """In letters, as a number would be a word of its own that other names share."""
    return str(number).translate(str.maketrans("0123456789", "bcfhjkpqrw"))


@pytest.fixture(scope="module")
def lexicon():
    return text.read_lexicon(TERMS)


def test_a_known_gamma_is_recovered_through_the_whole_pipeline():
    usable = np.random.default_rng(0).geometric(0.4, 400)
    rows = [
        (f"c{n}", term)
        for n, count in enumerate(usable)
        for term in (f"name{spelt(n)}", *(f"word{spelt(n)} z{spelt(k)}" for k in range(count)))
    ]
    # Each mention comes twice, and a hundred more need no synonym.
    pairs = [(f"word{spelt(n)}", f"c{n}") for n in range(400)] * 2
    pairs += [(f"name{spelt(n)}", f"c{n}") for n in range(100)]
    table = pd.DataFrame(rows, columns=["concept", "term"])
    result = text.ablate(table, corpus_of(pairs), normalisers="cosine", repeats=2, progress=False)

    assert result.scores.recall.tolist() == pytest.approx([1, 1, 1 / 9, 1 / 5])
    row = result.redundancy.loc["cosine"]
    assert row.needing == 400
    assert row.lower < 1 / usable.mean() < row.upper < row.lower + 0.1
    assert row.spare_share == pytest.approx(1 - 1 / usable.mean(), abs=0.06)
    expected = [(1 - (1 - kept) ** usable).sum() for kept in result.curve.kept]
    assert result.curve.still_recalled.tolist() == pytest.approx(expected, abs=25)


@given(st.floats(0, 1), st.integers(0, 1000))
def test_a_draw_keeps_every_name_and_the_right_number_of_synonyms(lexicon, share, seed):
    part = draw_synonyms(lexicon, share, np.random.default_rng(seed))
    assert part.names == lexicon.names
    assert abs((~part.preferred).sum() - share * (~lexicon.preferred).sum()) <= 0.5


def test_draws_are_fresh_for_each_experiment_and_follow_the_seed(lexicon):
    seen = []

    class Watcher(text.Normaliser):
        def rank(self, queries, top):
            seen.append(frozenset(self.lexicon.terms))
            return [[] for _ in queries]

    for seed in (0, 0, 1):
        result = text.ablate(lexicon, TEST, normalisers=[Watcher], levels=2, repeats=2, seed=seed)
    once, again, other = seen[2:6], seen[8:12], seen[14:]
    assert once == again != other
    assert not any(a <= b for a in once for b in once if a is not b)
    assert result.warnings == ["Watcher: no mention needs a synonym, so redundancy was not fitted."]
    assert result.redundancy.empty


def test_the_plot_shows_the_experiments_and_the_fitted_curve(lexicon):
    result = text.ablate(lexicon, TEST, normalisers=["boolean"], levels=2, repeats=1)
    overall, needing = text.plot_ablation(result).axes
    assert overall.lines[0].get_ydata().tolist() == result.curve.unique_recall.tolist()
    gamma = result.redundancy.gamma["boolean"]
    assert needing.lines[1].get_ydata()[50] == pytest.approx(1 / (1 + gamma), abs=0.005)


def test_without_levels_there_is_no_empty_panel_and_idle_training_is_noted(lexicon):
    result = text.ablate(lexicon, TEST, training=TRAIN, normalisers="cosine", levels=0)
    assert len(text.plot_ablation(result).axes) == 1
    assert "Nothing is learnt from the training mentions by cosine." in result.notes


def test_documents_that_training_has_are_not_scored(lexicon):
    result = text.ablate(lexicon, TEST, training=TRAIN, normalisers="cosine", levels=0)
    mixed = text.ablate(lexicon, [TEST, TRAIN], training=TRAIN, normalisers="cosine", levels=0)
    assert mixed.scores.equals(result.scores)
    assert "test documents that training also has" in mixed.warnings[-1]
    with pytest.raises(InputError, match="every annotated test document"):
        text.ablate(lexicon, TEST, training=[TRAIN, TEST], normalisers="cosine", levels=0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"normalisers": ["learned"]}, "needs training mentions"),
        ({"normalisers": ["metamap"]}, "must be one of boolean"),
        ({"normalisers": ["no_such_module:Class"]}, "Cannot import"),
        ({"repeats": 0}, "repeats"),
        ({"seed": -1}, "seed"),
        ({"levels": 100, "repeats": 1000}, "Too many experiments"),
        ({"levels": 501, "repeats": 1}, "levels must be a whole number from 0 to 500"),
        ({"corpus": corpus_of([("gout", "D1")])}, "No identifier of the test corpus"),
        ({"terminology": pd.DataFrame({"concept": ["EX:01"], "term": ["a"]})}, "no synonyms"),
    ],
)
def test_bad_requests(lexicon, changes, message):
    with pytest.raises(InputError, match=message):
        text.ablate(**{"terminology": lexicon, "corpus": TEST} | changes)
