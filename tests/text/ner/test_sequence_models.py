"""The learners' mathematics, against enumeration and finite differences."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import log_softmax, logsumexp, softmax
from sklearn.svm import LinearSVC

from synestimate.text.ner.crf.chain import chain_gradient, forward_backward, likely_spans
from synestimate.text.ner.crf.lstm import run_lstm
from synestimate.text.ner.crf.network import Masks, network_gradient
from synestimate.text.ner.hybrid.maxent import beam_search, local_gradient
from synestimate.text.ner.hybrid.resolvers import fit_svm
from synestimate.text.ner.labels import labels_of, spans_of
from synestimate.text.ner.learning import Batch, pack

NAMES = ["O", *(part + kind for kind in "xy" for part in "BIES")]
BOUNDS = np.array([0, 2, 6, 7, 10])
TRUTH = np.array([1, 3, 0, 5, 6, 7, 4, 8, 0, 4])
PACKING = pack(BOUNDS)


def is_well_formed(path):
    inside = None
    for name in (NAMES[label] for label in path):
        if inside != (name[1] if name[0] in "IE" else None):
            return False
        inside = name[1] if name[0] in "BI" else None
    return inside is None


PATHS = {
    length: np.array([*filter(is_well_formed, product(range(len(NAMES)), repeat=length))])
    for length in range(1, 5)
}


def path_scores(paths, scores, transitions):
    own = scores[np.arange(len(scores)), paths].sum(axis=1)
    return own + transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)


def chain_loss(scores, transitions):
    return sum(
        logsumexp(path_scores(PATHS[end - start], scores[start:end], transitions))
        - path_scores(TRUTH[None, start:end], scores[start:end], transitions)[0]
        for start, end in pairwise(BOUNDS)
    )


def slopes(loss, array):
    found = np.zeros(array.shape)
    for place in np.ndindex(array.shape):
        centre, values = array[place], []
        for step in (1e-5, -1e-5):
            array[place] = centre + step
            values.append(loss())
        array[place], found[place] = centre, (values[0] - values[1]) / 2e-5
    return found


@pytest.fixture(params=range(3))
def chain(request):
    rng = np.random.default_rng(request.param)
    return rng.normal(size=(10, 9)), rng.normal(size=(9, 9))


def test_labels_and_spans_are_inverses():
    assert spans_of(TRUTH).rows() == [(0, 1, 0), (3, 5, 1), (6, 6, 0), (7, 7, 1), (9, 9, 0)]
    assert labels_of(spans_of(TRUTH), BOUNDS).tolist() == TRUTH.tolist()


def test_probabilities_of_labels_and_mentions_match_enumeration(chain):
    scores, transitions = chain
    marginals, mentions = np.zeros(scores.shape), Counter()
    for start, end in pairwise(BOUNDS):
        paths = PATHS[end - start]
        chances = softmax(path_scores(paths, scores[start:end], transitions))
        for path, chance in zip(paths, chances, strict=True):
            marginals[np.arange(start, end), path] += chance
            for first, last, kind in spans_of(path).rows():
                mentions[start + first, start + last, kind] += chance
    posterior = forward_backward(scores[PACKING.tokens], transitions, PACKING)
    np.testing.assert_allclose(PACKING.unpacked(posterior.marginals), marginals, atol=1e-12)
    spans, _ = likely_spans(posterior, PACKING, 0.02)
    expected = {span: chance for span, chance in mentions.items() if chance > 0.02}
    assert dict(zip(spans.rows(), spans.score, strict=True)) == pytest.approx(expected)


def test_the_chains_gradient(chain):
    scores, transitions = chain
    packed = scores[PACKING.tokens], transitions, TRUTH[PACKING.tokens]
    for_scores, for_transitions = chain_gradient(*packed, PACKING)
    for found, array in ((PACKING.unpacked(for_scores), scores), (for_transitions, transitions)):
        np.testing.assert_allclose(found, slopes(lambda: chain_loss(*chain), array), atol=1e-7)


def plain_lstm(weights, inputs):
    def squash(x):
        return x / np.sqrt(1 + x * x)

    cell = output = np.zeros(weights.shape[-1])
    for row in inputs:
        *gates, candidate = squash(np.concatenate([row, output, [1]]) @ weights)
        write, keep, read = ((1 + gate) / 2 for gate in gates)
        cell = keep * cell + write * candidate
        output = read * squash(cell)
        yield output


def both_ways(weights, inputs):
    sentences = np.split(inputs, BOUNDS[1:-1])
    forwards = [row for each in sentences for row in plain_lstm(weights[:, 0], each)]
    backwards = [row for s in sentences for row in [*plain_lstm(weights[:, 1], s[::-1])][::-1]]
    return np.hstack([forwards, backwards])


def test_packed_sentences_read_as_they_do_one_by_one():
    rng = np.random.default_rng(0)
    weights, inputs = rng.normal(size=(4, 2, 6, 2)), rng.normal(size=(10, 3))
    packed = run_lstm(weights, inputs[PACKING.tokens], PACKING)
    np.testing.assert_allclose(PACKING.unpacked(packed), both_ways(weights, inputs))


def test_the_networks_gradient():
    rng = np.random.default_rng(0)
    shapes = {"table": (5, 2), "projection": (3, 2), "lstm": (4, 2, 5, 2), "output": (4, 9)}
    shapes |= {"bias": (9,), "transitions": (9, 9)}
    weights = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    rows, measures = rng.integers(5, size=(10, 2), dtype=np.int32), rng.normal(size=(10, 3))
    masks = Masks(*(rng.uniform(0, 2, (10, width)) for width in (2, 3, 2, 4)))

    def loss():
        inputs = (weights["table"][rows] * masks.rows[..., None]).sum(axis=1)
        inputs += measures * masks.measures @ weights["projection"]
        outputs = both_ways(weights["lstm"], inputs * masks.inputs) * masks.outputs
        return chain_loss(outputs @ weights["output"] + weights["bias"], weights["transitions"])

    order = PACKING.tokens
    batch = Batch(PACKING, np.arange(5), rows[order], measures[order], TRUTH[order])
    found = network_gradient(weights, batch, Masks(*(mask[order] for mask in masks)))
    for name, array in weights.items():
        np.testing.assert_allclose(found[name], slopes(loss, array), atol=1e-6, err_msg=name)


def local_log_chance(path, scores, transitions):
    logs = log_softmax(scores + transitions[[0, *path[:-1]]], axis=1)
    return logs[np.arange(len(path)), path].sum()


def test_the_maximum_entropy_gradient(chain):
    scores, transitions = chain

    def loss():
        return -sum(
            local_log_chance(TRUTH[start:end], scores[start:end], transitions)
            for start, end in pairwise(BOUNDS)
        )

    packed = scores[PACKING.tokens], transitions, TRUTH[PACKING.tokens]
    for_scores, for_transitions = local_gradient(*packed, PACKING)
    np.testing.assert_allclose(PACKING.unpacked(for_scores), slopes(loss, scores), atol=1e-7)
    np.testing.assert_allclose(for_transitions, slopes(loss, transitions), atol=1e-7)


def test_a_wide_beam_finds_the_best_labels_and_a_narrow_one_well_formed_ones(chain):
    scores, transitions = chain
    wide, narrow = (
        PACKING.unpacked(beam_search(scores[PACKING.tokens], transitions, PACKING, width))
        for width in (200, 1)
    )
    for start, end in pairwise(BOUNDS):
        paths = PATHS[end - start]
        logs = [local_log_chance(path, scores[start:end], transitions) for path in paths]
        assert wide[start:end].tolist() == paths[np.argmax(logs)].tolist()
        assert is_well_formed(narrow[start:end])


def test_the_ranking_machine_agrees_with_liblinear():
    differences = np.random.default_rng(0).normal(0.3, 1, (60, 5))
    signs = np.resize([1, -1], 60)
    peer = LinearSVC(C=0.5, fit_intercept=False, tol=1e-8).fit(differences * signs[:, None], signs)
    np.testing.assert_allclose(fit_svm(csr_array(differences), 0.5), peer.coef_[0], atol=1e-3)
