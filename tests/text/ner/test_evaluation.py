from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from synestimate import InputError
from synestimate.text import ner
from synestimate.text.ner.experiments import contiguous_folds
from synestimate.text.ner.scores import TaggedDocument, evaluation_of, pair

SPANS = st.lists(
    st.builds(
        lambda start, length, type: (start, start + length, type),
        st.integers(0, 12),
        st.integers(1, 6),
        st.sampled_from("ab"),
    ),
    max_size=8,
)


def tagged(text, truth, found, seen=()):
    mentions = tuple(ner.Mention(text[a:b], ((a, b),), type) for a, b, type in truth)
    entities = [ner.Entity(a, b, type, text[a:b]) for a, b, type in found]
    return TaggedDocument(ner.Document("d", text, mentions), entities, seen)


@pytest.mark.parametrize("matching", ["partial", "exact"])
@given(SPANS, SPANS)
def test_as_many_pairs_as_an_assignment_solver_makes(matching, truth, found):
    def fits(a, b):
        return a == b if matching == "exact" else a[2] == b[2] and a[0] < b[1] and b[0] < a[1]

    table = np.array([fits(a, b) for a in truth for b in found]).reshape(len(truth), len(found))
    pairs = pair(truth, found, matching)
    assert all(table[each] for each in pairs.items())
    assert len({*pairs.values()}) == len(pairs) == table[linear_sum_assignment(table, True)].sum()


def test_scores_by_hand():
    text = "cleft lip and NOD2 or FLG"
    truth = [(0, 9, "sign"), (14, 18, "gene"), (22, 25, "gene")]
    found = [(0, 5, "sign"), (6, 9, "sign"), (14, 18, "gene"), (22, 25, "sign")]
    evaluation = evaluation_of([tagged(text, truth, found, {"nod 2"})])
    scores = evaluation.scores()
    assert scores.loc["all", "partial", "(all)"].tolist() == pytest.approx(
        [3, 4, 1 / 2, 2 / 3, 4 / 7]
    )
    assert evaluation.f1("exact") == pytest.approx(2 / 7)
    assert evaluation.f1("partial", "gene") == pytest.approx(2 / 3)
    assert evaluation.f1("partial", mentions="unseen") == pytest.approx(2 / 5)


def test_randomisation_agrees_with_every_possible_swap():
    truth = [(0, 1, "x"), (2, 3, "x")]
    outputs = [[], truth[:1], truth, [*truth, (4, 5, "x")]]
    ours, theirs = [2, 2, 1, 3, 2, 0, 2, 2], [1, 0, 2, 1, 3, 1, 1, 2]

    def f1(choices):
        right = sum(min(choice, 2) for choice in choices)
        return 2 * right / (sum(choices) + 2 * len(choices))

    gaps = [
        f1(np.where(swap, theirs, ours)) - f1(np.where(swap, ours, theirs))
        for swap in product((False, True), repeat=8)
    ]
    exact = np.mean(np.abs(gaps) >= abs(gaps[0]) - 1e-12)
    first, second = (
        evaluation_of([tagged("a b c", truth, outputs[c]) for c in s]) for s in (ours, theirs)
    )
    test = ner.compare(first, second, shuffles=20_000).loc["exact", "(all)"]
    assert test.difference == pytest.approx(gaps[0])
    assert abs(test.p - exact) < 4 * np.sqrt(exact * (1 - exact) / 20_000)
    assert ner.compare(second, first, shuffles=20_000).p["exact", "(all)"] == test.p
    assert (ner.compare(first, first).p == 1).all()
    with pytest.raises(InputError, match="same corpus"):
        ner.compare(first, evaluation_of([tagged("a b c", truth, [])]))


@pytest.mark.parametrize("count", [2, 10, 13])
def test_folds_are_contiguous_and_test_everything_once(corpus, count):
    def joined(documents):
        return "".join(document.text for document in documents)

    whole, folds = joined(corpus.documents), list(contiguous_folds(corpus.documents, count))
    assert len(folds) == count
    assert "".join(joined(test) for _, test in folds) == whole
    for training, test in folds:
        assert joined(training) == whole.replace(joined(test), "")
        texts = [d.text[slice(*m.spans[0])] for d in training + test for m in d.mentions]
        assert sorted(texts) == sorted(mention.text for mention in corpus.mentions)


def test_learning_beats_dictionaries_in_cross_validation(corpus, resources):
    table = ner.compare_methods(corpus, resources, ["dictionary", "crf"], folds=3, progress=False)
    learnt = table.loc["crf", "all", "partial", "(all)"]
    assert learnt.annotated == len(corpus.mentions)
    assert learnt.difference > 0.1
    assert learnt.p < 0.05
    alone = ner.cross_validate(corpus, resources, folds=3, method="dictionary", progress=False)
    assert alone.f1() == pytest.approx(learnt.f1 - learnt.difference)


def test_leaving_out_a_dictionary_costs_its_own_class(corpus, resources):
    table = ner.compare_methods(corpus, resources, ["dictionary"], leave_out=True, progress=False)
    change = table.difference.sort_index()["dictionary without genes", "all", "exact"]
    assert change["gene"] < -0.5
    assert change["disease"] == 0
