"""What the learners share: packed batches of sentences, dropout, and two ways to take a step.

Packed sentences are laid out step by step, so that a loop over steps advances all of them at once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from synestimate._base.progress import Report

Weights = dict[str, np.ndarray]

_SENTENCES_PER_BATCH, _FEWEST_BATCHES = 16, 8


class Packing(NamedTuple):
    """All first tokens, then all second ones and so on, with the longest sentence first.

    Attributes:
        tokens: the token at each place.
        steps: the places of each step. Its sentences are the first ones of the step before.
        previous: for each place after the first step, the place of the token before.
        mirror: the place of the token that is as far from the sentence's other end.
    """

    tokens: np.ndarray
    steps: list[slice]
    previous: np.ndarray
    mirror: np.ndarray

    @property
    def firsts(self) -> slice:
        return self.steps[0]

    @property
    def later(self) -> slice:
        return slice(self.steps[0].stop, None)

    @property
    def lasts(self) -> np.ndarray:
        return self.mirror[self.firsts]

    def unpacked(self, values: np.ndarray) -> np.ndarray:
        """Values in the order of their tokens, for a packing that has every token."""
        ordered = np.empty_like(values)
        ordered[self.tokens] = values
        return ordered


def pack(bounds: np.ndarray, sentences: np.ndarray | None = None) -> Packing:
    """Pack one or more sentences of `Tokens.bounds`, by default all."""
    chosen = np.arange(len(bounds) - 1) if sentences is None else sentences
    chosen = chosen[np.argsort(bounds[chosen] - bounds[chosen + 1], kind="stable")]
    starts, lengths = bounds[chosen], bounds[chosen + 1] - bounds[chosen]
    widths = len(chosen) - np.bincount(lengths).cumsum()[:-1]
    edges = np.concatenate([[0], widths.cumsum()])
    step = np.repeat(np.arange(len(widths)), widths)
    row = np.arange(edges[-1]) - edges[step]
    return Packing(
        tokens=starts[row] + step,
        steps=list(map(slice, edges[:-1].tolist(), edges[1:].tolist())),
        previous=(edges[step - 1] + row)[len(chosen) :],
        mirror=edges[lengths[row] - 1 - step] + row,
    )


class TrainingSet(NamedTuple):
    """Tokens × rows of a table, tokens × measures, each token's label, and `Tokens.bounds`.

    If `sentences` are given, only those are learnt from.
    """

    rows: np.ndarray
    measures: np.ndarray
    labels: np.ndarray
    bounds: np.ndarray
    sentences: np.ndarray | None = None


class Batch(NamedTuple):
    """Packed examples. `rows` are places in `used`, the few rows of the table that they have."""

    packing: Packing
    used: np.ndarray
    rows: np.ndarray
    measures: np.ndarray
    labels: np.ndarray


def batches_of(examples: TrainingSet, rng: np.random.Generator) -> list[Batch]:
    """Sentences of like length go together, as a batch costs as many steps as its longest."""
    lengths = np.diff(examples.bounds)
    order = np.argsort(lengths * rng.uniform(0.8, 1.25, len(lengths)))
    if examples.sentences is not None:
        order = order[np.isin(order, examples.sentences)]
    count = min(len(order), max(_FEWEST_BATCHES, len(order) // _SENTENCES_PER_BATCH))
    batches = []
    for sentences in np.array_split(order, count):
        packing = pack(examples.bounds, sentences)
        rows, measures, labels = (each[packing.tokens] for each in examples[:3])
        used, places = np.unique(rows, return_inverse=True)
        batches.append(Batch(packing, used, places.astype(np.int32), measures, labels))
    return batches


def schedule(
    batches: Sequence[Batch], passes: int, rng: np.random.Generator, report: Report | None = None
) -> Iterator[tuple[Batch, float]]:
    """The batches of each pass in a new order, each with the share of the training that is left."""
    for done in range(passes):
        for place, chosen in enumerate(rng.permutation(len(batches))):
            yield batches[chosen], 1 - (done + place / len(batches)) / passes
        if report and (done + 1) % 5 == 0:
            report(f"Pass {done + 1} of {passes}")


def design(rows: np.ndarray, size: int, values: np.ndarray | None = None) -> csr_array:
    """Tokens × rows of a table, with a value, by default 1, in each of a token's rows."""
    data = np.ones(rows.size, np.float32) if values is None else values.ravel()
    ends = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    return csr_array((data, rows.ravel(), ends), shape=(len(rows), size))


def dropout(shape: tuple[int, ...], rate: float, rng: np.random.Generator) -> np.ndarray:
    """Factors of mean one, a share `rate` of them zero."""
    size = int(np.prod(shape))
    draws = rng.bit_generator.random_raw(size // 8 + 1).view(np.uint8)[:size].reshape(shape)
    return (draws >= round(256 * rate)) * np.float32(1 / (1 - rate))


class Adagrad:
    """Steps on some rows of a table. Each row has one step size, which falls as it is used."""

    def __init__(self, table: np.ndarray) -> None:
        self.table, self.squares = table, np.ones(len(table), table.dtype)

    def step(
        self, gradient: np.ndarray, size: float, rows: np.ndarray | slice = slice(None)
    ) -> None:
        self.squares[rows] += np.einsum("ij,ij->i", gradient, gradient)
        self.table[rows] -= gradient * (size / np.sqrt(self.squares[rows]))[:, None]


class Adam:
    """Kingma and Ba (2015)."""

    def __init__(self, weights: Weights) -> None:
        self.weights, self.steps = weights, 0
        self.means = {name: np.zeros_like(array) for name, array in weights.items()}
        self.squares = {name: np.zeros_like(array) for name, array in weights.items()}

    def step(self, gradients: Weights, size: float) -> None:
        self.steps += 1
        size *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, gradient in gradients.items():
            mean, square = self.means[name], self.squares[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            self.weights[name] -= size * mean / (np.sqrt(square) + 1e-4)
