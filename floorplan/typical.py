"""What is typical of a `Shape`'s network, so that it can be priced without being built."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from codonmesh.floorplan.cost.logic import calibration
from codonmesh.floorplan.direct.sample import ROUGH, sample_level
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.rule import learning_of
from codonmesh.model.learning.settings import Learning
from codonmesh.model.network import Level, Network, signed_bits
from codonmesh.model.quantise import quantise_level
from codonmesh.model.shape import Shape
from codonmesh.model.support.limits import Limit

CNS = Limit("the number of CNs", 10**12)
REDUNDANCY = Limit("the redundancy", 1 << 16)
PATTERNS = Limit("the number of patterns", 10**12)
_SAMPLED_ENTRIES = 2048
_MOST_PATTERNS = 24
# A noisy probe is this much less likely to read an entry that is one more bit away.
_FALL_OFF = 0.1 / 0.9


@dataclass(frozen=True)
class TypicalRecall:
    """What recalling a noisy pattern takes: `cycles`, and `search_steps` in each."""

    cycles: float
    search_steps: float


def check_shape(shape: Shape) -> None:
    CNS.check(shape.cns, "`cns`")
    REDUNDANCY.check(shape.redundancy, "`redundancy`")
    PATTERNS.check(shape.patterns, "`patterns`")


@lru_cache(256)
def typical_recall(shape: Shape) -> TypicalRecall:
    """For probes with a tenth of their bits flipped, by a curve that was fitted to the model."""
    return recall_by(calibration()["recall"], shape)


def recall_by(weights: Sequence[float], shape: Shape) -> TypicalRecall:
    """A recall that is right at once takes one search step, and a second cycle to confirm it.

    It takes more as the number of CNs that are wrong at first grows.
    """
    *slopes, more_cycles, cycles_onset, per_bit, steps_onset = weights
    sizes = (
        math.e,
        shape.fan_in,
        shape.patterns,
        shape.order,
        shape.redundancy,
        min(shape.bits, 4),
    )
    surprise = math.prod(size**slope for size, slope in zip(sizes, slopes, strict=True))
    trouble = math.log1p(shape.cns * math.exp(-surprise))
    cycles = 2 - more_cycles * math.expm1(-cycles_onset * trouble)
    steps = 1 - per_bit * (typical_sum_bits(shape) + 2) * math.expm1(-steps_onset * trouble)
    return TypicalRecall(cycles, steps)


@lru_cache(256)
def _drawn_tables(order: int, bits: int, patterns: int) -> Level:
    """One CN's worth of tables: each pattern lifts or lowers the entries near its own address."""
    rng, count = np.random.default_rng(0), max(1, _SAMPLED_ENTRIES >> order)
    homes = rng.integers(1 << order, size=(count, patterns, 1))
    distances = np.bitwise_count(homes ^ np.arange(1 << order))
    tables = (rng.choice([-1, 1], homes.shape) * _FALL_OFF**distances).sum(axis=1)
    taps = np.arange(count * order).reshape(1, count, order)
    return quantise_level(Level(taps, tables[None]), bits)


@lru_cache(256)
def typical_sum_bits(shape: Shape) -> int:
    """Sums are centred on 0. The CN whose tables span most is a few deviations above the mean."""
    tables = _drawn_tables(shape.order, shape.bits, min(shape.patterns, _MOST_PATTERNS))
    low, high = tables.entry_range
    spans = high.astype(float) - low
    widest = shape.codons * spans.mean() + 3 * spans.std() * math.sqrt(shape.codons)
    return signed_bits(0, max(1, round(widest / 2)))


@lru_cache(256)
def typical_learning(shape: Shape, bits: int | None) -> Learning:
    """The default settings with which the shape's network learns, for any given `bits`."""
    level = sample_level(shape, ROUGH)
    # They depend on a memory's tables, and not on what it taps.
    memory = Network(level.cns, [replace(level, taps=np.zeros_like(level.taps), preload=True)])
    return learning_of(ready_to_learn(memory, bits))


def typical_entry_bits(shape: Shape) -> int:
    """A single pattern needs no tables, only biases."""
    return shape.bits if shape.patterns > 1 else 1
