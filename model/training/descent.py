"""Gradient descent on the softmax of the class sums, through any number of hidden layers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from codonmesh.model import progress
from codonmesh.model.training.layer import Layer
from codonmesh.model.training.weights import Examples

# Gives the input bits of some rows as a state, (inputs, vectors).
Source = Callable[[np.ndarray], np.ndarray]

_PRUNE_FROM, _PRUNE_TO, _PRUNINGS = 0.05, 0.4, 16
_SPARE_DRAWS = 1 << 16


@dataclass(frozen=True)
class Schedule:
    """How to descend. The first half of the steps is real-valued; the second is quantised.

    The softmax reads sums × `gain` / √c. A share `dropout` of the class CNs' lookups is left out,
    and hidden sums get noise of `noise` × √c. The class CNs are pruned to `codons` each.
    Each entry adds `decay` × its square / 2 to the loss.
    """

    steps: int
    batch: int
    rate: float
    gain: float
    dropout: float
    noise: float
    codons: int
    decay: float


class _Draws:
    """Random numbers for the price of a slice: windows on one long sequence."""

    def __init__(self, draw: Callable[[int], np.ndarray], rng: np.random.Generator) -> None:
        self._draw, self._rng, self._pool = draw, rng, np.empty(0, np.float32)

    def __call__(self, count: int) -> np.ndarray:
        if len(self._pool) < 2 * count + _SPARE_DRAWS:
            self._pool = self._draw(2 * count + _SPARE_DRAWS).astype(np.float32)
        first = self._rng.integers(len(self._pool) - count)
        return self._pool[first : first + count]


def _batches(examples: Examples, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Each example as often per epoch as its weight asks, in batches of exactly `size`."""
    queue = np.empty(0, np.int64)
    while True:
        while len(queue) < size:
            queue = np.concatenate([queue, examples.draw(examples.worth, rng)])
        yield queue[:size]
        queue = queue[size:]


def _prunings(first: int, last: int, steps: int) -> dict[int, int]:
    """The codons to keep, by step: the same share goes each time."""
    when = (steps * np.linspace(_PRUNE_FROM, _PRUNE_TO, _PRUNINGS)).astype(int)
    keep = np.rint(np.geomspace(first, last, _PRUNINGS + 1)[1:]).astype(int)
    return dict(zip(when.tolist(), keep.tolist(), strict=True)) if first > last else {}


def descend(
    layers: Sequence[Layer],
    source: Source,
    examples: Examples,
    schedule: Schedule,
    rng: np.random.Generator,
) -> None:
    """Train `layers` in place, so that the last one's CN for each example's class wins."""
    *hidden, output = layers
    batch, kept = schedule.batch, 1 - schedule.dropout
    survivors = _Draws(lambda count: (rng.random(count) < kept) / kept, rng)
    noise = _Draws(lambda count: rng.normal(0, schedule.noise, count), rng)
    ones = [np.ones(layer.taps[..., 0].size * batch, np.float32) for layer in hidden]
    prunings = _prunings(output.codons, schedule.codons, schedule.steps)
    steps = progress.track(range(schedule.steps), "Training")
    for step, chosen in zip(steps, _batches(examples, batch, rng), strict=False):
        done = step / schedule.steps
        quantised, rate = done >= 0.5, schedule.rate * min(1, 2 * (1 - done))
        state, slopes = source(examples.rows[chosen]), []
        for layer, weights in zip(hidden, ones, strict=True):
            root = layer.codons**0.5
            sums = layer.forward(state, weights, quantised) / root
            sums += noise(sums.size).reshape(sums.shape)
            state = (sums >= 0).view(np.uint8)
            # A threshold has no slope of its own, so a bell around 0 stands in for one.
            slopes.append(1 / (root + 4 * root * np.square(sums)))
        sums = output.forward(state, survivors(output.taps[..., 0].size * batch), quantised)
        logits = sums * (schedule.gain / output.codons**0.5)
        gradient = _softmax_gradient(logits, examples.labels[chosen])
        for layer in reversed(layers):
            below = None
            if slopes:
                slope = slopes.pop()
                below = layer.state_gradient(gradient, len(slope)) * slope
            layer.learn(gradient, rate, schedule.decay)
            gradient = gradient if below is None else below
        if step in prunings:
            output.prune(prunings[step])


def _softmax_gradient(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The slope of the mean cross-entropy in `logits` (classes, vectors)."""
    # The floor keeps the tiny odds of a sure answer, and their squares, clear of subnormals.
    odds = np.exp(np.maximum(logits - logits.max(axis=0), -25))
    odds /= odds.sum(axis=0)
    odds[labels, np.arange(len(labels))] -= 1
    return odds / len(labels)
