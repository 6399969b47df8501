"""Gradient descent on a task's loss, through any number of hidden layers."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from codonmesh.model import progress
from codonmesh.model.tasks.interface import LearnedTask
from codonmesh.model.training.layer import Layer
from codonmesh.model.training.rewiring import Rewirer
from codonmesh.model.training.weights import Examples

# Gives the input bits of some rows as a state, (inputs, vectors).
Source = Callable[[np.ndarray, np.random.Generator], np.ndarray]

_PRUNE_FROM, _PRUNE_TO, _PRUNINGS = 0.05, 0.4, 16
_NARROW_FROM, _NARROW_TO, _NARROWINGS = 0.1, 0.6, 48
_REWIRE_TO = 0.95
_SPARE_DRAWS = 1 << 16


@dataclass(frozen=True)
class Schedule:
    """How to descend. A fraction `real` of the steps is real-valued; the rest is quantised.

    The loss reads sums × `gain` / √c, and may ask for a `margin`. A fraction `dropout` of
    the class CNs' lookups is left out, and hidden sums get noise of `noise` × √c. Each entry adds
    `decay` × its square / 2 to the loss. Real entries grow to `steepness` times their size.
    The class CNs are pruned to `codons` each, and their learned wiring to `inputs` bits in all.
    With a `focus`, each group of class CNs learns from only this many vectors of a batch.
    """

    steps: int
    batch: int
    rate: float
    gain: float
    dropout: float
    noise: float
    codons: int
    decay: float
    focus: int = 0
    margin: float = 0.0
    real: float = 0.5
    steepness: float = 1.0
    inputs: int | None = None

    def rate_at(self, done: float) -> float:
        """The rate once a fraction `done` of the steps is past. Focused steps are the noisier."""
        if self.focus:
            return self.rate * (1 + math.cos(math.pi * done)) / 2
        return self.rate * min(1, 2 * (1 - done))


class _Draws:
    """Random numbers for the price of a slice: windows on one long sequence."""

    def __init__(self, draw: Callable[[int], np.ndarray], rng: np.random.Generator) -> None:
        self._draw, self._rng, self._pool = draw, rng, np.empty(0, np.float32)

    def __call__(self, count: int) -> np.ndarray:
        if len(self._pool) < 2 * count + _SPARE_DRAWS:
            self._pool = self._draw(2 * count + _SPARE_DRAWS).astype(np.float32)
        first = self._rng.integers(len(self._pool) - count)
        return self._pool[first : first + count]


@dataclass(frozen=True, eq=False)
class Descent:
    """Trains `layers` in place, so that the last one gives the examples' targets.

    A `rewirer` moves the taps of a lone layer.
    """

    layers: Sequence[Layer]
    rewirer: Rewirer | None
    source: Source
    examples: Examples
    task: LearnedTask
    rng: np.random.Generator

    def run(self, schedule: Schedule, start: float = 0.0) -> None:
        """Follow the schedule, from a fraction `start` of its steps on."""
        # Sums of products would round differently if the library split them over the cores.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(2) as helpers:
            self._run(schedule, start, helpers)

    def _run(self, schedule: Schedule, start: float, helpers: Executor) -> None:
        output, rewirer, rng = self.layers[-1], self.rewirer, self.rng
        kept = 1 - schedule.dropout
        survivors = _Draws(lambda count: (rng.random(count) < kept) / kept, rng)
        noise = _Draws(lambda count: rng.normal(0, schedule.noise, count), rng)
        steps = range(int(start * schedule.steps), schedule.steps)
        when = np.linspace(_PRUNE_FROM, _PRUNE_TO, _PRUNINGS)
        prunings = _shrinking(output.codons, schedule.codons, when, steps)
        narrowings = {}
        if rewirer and schedule.inputs:
            when = np.linspace(_NARROW_FROM, _NARROW_TO, _NARROWINGS)
            narrowings = _shrinking(rewirer.inputs, schedule.inputs, when, steps)
        # Only focused batches are large enough to be worth another thread.
        batches = self._batches(schedule.batch, rng.spawn(1)[0] if schedule.focus else rng)
        if schedule.focus:
            batches = _one_ahead(batches, helpers)
        for step, (inputs, goals) in zip(progress.track(steps, "Training"), batches, strict=False):
            done = step / schedule.steps
            quantised, rate = done >= schedule.real, schedule.rate_at(done)
            output.steepness = schedule.steepness ** (done / schedule.real)
            state, slopes = self._through_hidden(inputs, noise, quantised)
            lookups = output.taps[..., 0].size * schedule.batch
            sums = output.forward(state, survivors(lookups) if kept < 1 else None, quantised)
            scale = schedule.gain / output.codons**0.5
            gradient = self.task.gradient(sums * scale, goals, schedule.margin)
            if schedule.focus:
                picks, gradient = focused(gradient, len(output.taps), schedule.focus, rng)
                output.narrow(picks)
                if rewirer and done < _REWIRE_TO:
                    rewirer.learn(inputs, picks, gradient, scale, done, helpers)
                elif rewirer:
                    rewirer.finish()
            self._learn(gradient, slopes, rate, schedule.decay)
            if step in prunings:
                (rewirer or output).prune(prunings[step])
            if rewirer and step in narrowings:
                rewirer.keep_inputs(narrowings[step])
        if rewirer:
            rewirer.finish()

    def _batches(self, size: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, ...]]:
        """States and targets: each example as often per epoch as its weight asks."""
        examples, queue = self.examples, np.empty(0, np.int64)
        while True:
            while len(queue) < size:
                queue = np.concatenate([queue, examples.draw(examples.worth, rng)])
            chosen, queue = queue[:size], queue[size:]
            yield self.source(examples.rows[chosen], rng), examples.targets[chosen]

    def _through_hidden(
        self, state: np.ndarray, noise: _Draws, quantised: bool
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """The bits that the class CNs read, and each hidden layer's slopes in its sums."""
        slopes = []
        for layer in self.layers[:-1]:
            root = layer.codons**0.5
            sums = layer.forward(state, None, quantised) / root
            sums += noise(sums.size).reshape(sums.shape)
            state = (sums >= 0).view(np.uint8)
            # A threshold has no slope of its own, so a bell around 0 stands in for one.
            slopes.append(1 / (root + 4 * root * np.square(sums)))
        return state, slopes

    def _learn(
        self, gradient: np.ndarray, slopes: list[np.ndarray], rate: float, decay: float
    ) -> None:
        for layer in reversed(self.layers):
            below = None
            if slopes:
                slope = slopes.pop()
                below = layer.state_gradient(gradient, len(slope)) * slope
            layer.learn(gradient, rate, decay)
            gradient = gradient if below is None else below


def _one_ahead(
    batches: Iterator[tuple[np.ndarray, ...]], helper: Executor
) -> Iterator[tuple[np.ndarray, ...]]:
    """The same endless batches, each made by `helper` while the one before is used."""
    coming = helper.submit(next, batches)
    while True:
        batch, coming = coming.result(), helper.submit(next, batches)
        yield batch


def _shrinking(first: int, last: int, when: np.ndarray, steps: range) -> dict[int, int]:
    """How many to keep, by step, at fractions `when` of the steps: a geometric series."""
    at = steps.start + (len(steps) * when).astype(int)
    keep = np.rint(np.geomspace(first, last, len(when) + 1)[1:]).astype(int)
    return dict(zip(at.tolist(), keep.tolist(), strict=True)) if first > last else {}


def focused(
    gradient: np.ndarray, groups: int, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """For each group `count` vectors, (G, count), and slopes (N, count) that stand for them all.

    Most vectors are easy for most classes, and teach them nothing. Each is drawn in proportion to
    its slope, and weighted so that on average the gradient is unchanged.
    """
    by_group = gradient.reshape(groups, -1, gradient.shape[1])
    sizes = np.abs(by_group).sum(axis=1, dtype=np.float64) + 1e-30
    totals = sizes.sum(axis=1, keepdims=True)
    # Group g's vectors fill the line from g to g + 1, on which the draws are evenly spaced.
    marks = np.arange(groups)[:, None] + (np.arange(count) + rng.random((groups, 1))) / count
    picks = np.searchsorted(np.cumsum(sizes / totals), marks).clip(max=sizes.size - 1)
    weights = (totals / count / sizes.take(picks)).astype(np.float32)
    picks %= sizes.shape[1]
    slopes = np.take_along_axis(by_group, picks[:, None], 2) * weights[:, None]
    return picks, slopes.reshape(-1, count)
