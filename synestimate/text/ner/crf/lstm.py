"""A bidirectional long short-term memory over packed sentences, and its gradient.

Its weights are gates × directions × (inputs, last output, 1) × units. The gates are input, forget,
output and candidate; the first three are (1 + squash) / 2, so that one call serves all four.
"""

from typing import NamedTuple

import numpy as np

from synestimate.text.ner.learning import Packing


class Step(NamedTuple):
    """What the gradient needs of one step."""

    fed: np.ndarray
    gates: np.ndarray
    old_cell: np.ndarray
    squashed: np.ndarray


def initial_weights(inputs: int, units: int, rng: np.random.Generator) -> np.ndarray:
    size = inputs + units + 1
    weights = rng.standard_normal((4, 2, size, units), np.float32) * (0.5 * size**-0.5)
    weights[1, :, -1] = 0.5
    return weights


def _squash(values: np.ndarray) -> np.ndarray:
    """x / √(1 + x²), which has the shape of tanh at a third of its cost."""
    roots = values * values
    roots += 1
    np.sqrt(roots, out=roots)
    return np.divide(values, roots, out=roots)


def _slope(squashed: np.ndarray) -> np.ndarray:
    rest = np.maximum(1 - squashed * squashed, 0)
    return rest * np.sqrt(rest)


def run_lstm(
    weights: np.ndarray, inputs: np.ndarray, packing: Packing, tape: list[Step] | None = None
) -> np.ndarray:
    """Places × the units of both directions. Each step is recorded on `tape`, if there is one."""
    width, units = inputs.shape[1], weights.shape[-1]
    outputs = np.empty((len(inputs), 2 * units), inputs.dtype)
    cell = output = np.zeros((2, packing.firsts.stop, units), inputs.dtype)
    for step in packing.steps:
        count, mirrored = step.stop - step.start, packing.mirror[step]
        fed = np.empty((2, count, weights.shape[2]), inputs.dtype)
        fed[0, :, :width], fed[1, :, :width] = inputs[step], inputs[mirrored]
        fed[:, :, width:-1], fed[:, :, -1] = output[:, :count], 1
        gates = _squash(fed @ weights)
        sigmoids = gates[:3]
        sigmoids += 1
        sigmoids *= 0.5
        old_cell = cell[:, :count]
        cell = gates[1] * old_cell + gates[0] * gates[3]
        squashed = _squash(cell)
        output = gates[2] * squashed
        outputs[step, :units], outputs[mirrored, units:] = output[0], output[1]
        if tape is not None:
            tape.append(Step(fed, gates, old_cell, squashed))
    return outputs


def lstm_gradient(
    weights: np.ndarray, for_outputs: np.ndarray, packing: Packing, tape: list[Step]
) -> tuple[np.ndarray, np.ndarray]:
    """From the gradient for the outputs to those for the weights and the inputs."""
    units = weights.shape[-1]
    width = weights.shape[2] - units - 1
    fed, gates, old_cell, squashed = (np.concatenate(each, -2) for each in zip(*tape, strict=True))
    # What each gate's sum does to the cell, or for the output gate to the output.
    slopes = np.concatenate([_slope(2 * gates[:3] - 1) / 2, _slope(gates[3:])])
    slopes[0] *= gates[3]
    slopes[1] *= old_cell
    slopes[2] *= squashed
    slopes[3] *= gates[0]
    through_output = gates[2] * _slope(squashed)

    for_output = np.stack([for_outputs[:, :units], for_outputs[packing.mirror, units:]])
    recurrent = np.ascontiguousarray(weights[:, :, width:-1].swapaxes(-1, -2))
    from_output = from_cell = np.zeros((2, 0, units), weights.dtype)
    for step in reversed(packing.steps):
        going_on, output, sums = from_cell.shape[1], for_output[:, step], slopes[:, :, step]
        output[:, :going_on] += from_output
        cell = output * through_output[:, step]
        cell[:, :going_on] += from_cell
        sums[:2] *= cell
        sums[2] *= output
        sums[3] *= cell
        from_output, from_cell = (sums @ recurrent).sum(axis=0), cell * gates[1, :, step]
    forwards, backwards = (slopes @ weights[:, :, :width].swapaxes(-1, -2)).sum(axis=0)
    return fed.swapaxes(-1, -2) @ slopes, forwards + backwards[packing.mirror]
