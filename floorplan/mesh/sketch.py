"""The hardware for a `Shape` in closed form, so that no network has to be built or placed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from codonmesh.floorplan.cost.direct_logic import (
    TableLogic,
    Tally,
    adder_logic,
    frame_terms,
    pool_terms,
    table_logic,
)
from codonmesh.floorplan.cost.logic import calibration
from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.stages import join_stages
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.floorplan.mesh import timing
from codonmesh.floorplan.mesh.chip import WORD, Chip
from codonmesh.model.limits import Limit
from codonmesh.model.network import Level, signed_bits
from codonmesh.model.quantise import quantise_level
from codonmesh.model.shape import Shape

CNS = Limit("the number of CNs", 10**12)
REDUNDANCY = Limit("the redundancy", 1 << 16)
PATTERNS = Limit("the number of patterns", 10**12)
_SAMPLED_ENTRIES = 2048
_MOST_PATTERNS = 24
# A noisy probe is this much less likely to read an entry that is one more bit away.
_FALL_OFF = 0.1 / 0.9


class SketchedChip(Chip):
    """A chip that is only priced, and so may pass the limits of what can be generated."""

    def __post_init__(self) -> None:
        pass


@dataclass(frozen=True)
class TypicalRecall:
    """What recalling a noisy pattern takes: `cycles`, and `tries` of the search in each."""

    cycles: float
    tries: float


def check_shape(shape: Shape) -> None:
    CNS.check(shape.cns, "--cns")
    REDUNDANCY.check(shape.redundancy, "--redundancy")
    PATTERNS.check(shape.patterns, "--patterns")


@lru_cache(256)
def typical_recall(shape: Shape) -> TypicalRecall:
    """For probes with a tenth of their bits flipped, by a curve that was fitted to the model."""
    return recall_by(calibration()["recall"], shape)


def recall_by(weights: Sequence[float], shape: Shape) -> TypicalRecall:
    """A recall that gets every CN right at once takes one try, and a second cycle to confirm it.

    It takes more as the number of CNs that are wrong at first grows.
    """
    *slopes, more_cycles, cycles_onset, per_bit, tries_onset = weights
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
    return TypicalRecall(
        cycles=2 - more_cycles * math.expm1(-cycles_onset * trouble),
        tries=1 - per_bit * (_sum_bits(shape) + 2) * math.expm1(-tries_onset * trouble),
    )


@dataclass(frozen=True)
class MeshSketch:
    """A shape cut into equal blocks, one for each of the `live` PNs of a mesh."""

    shape: Shape
    width: int
    height: int
    lanes: int
    live: int

    @property
    def _pns(self) -> int:
        return min(self.live, self.shape.cns)

    @property
    def _rows(self) -> int:
        return -(-self.shape.cns // (self._pns * self.lanes))

    @property
    def _own_words(self) -> int:
        return -(-self._rows // (WORD // self.lanes))

    @property
    def _block(self) -> tuple[float, float]:
        """The sides of a PN's block of CNs."""
        area = self.shape.cns / self._pns
        across = math.sqrt(area * self.height / self.width)
        return across, area / across

    @property
    def _copies(self) -> int:
        """A PN taps the words whose patch of CNs comes within a field's radius of its block."""
        (across, down), words = self._block, self._pns * self._own_words
        patch, side = math.sqrt(self.shape.cns / words), math.sqrt(self.shape.cns)
        # CNs are points, so the reach from the edge of a block to that of a patch is shorter.
        radius = max(0.0, math.sqrt(self.shape.fan_in / math.pi) - 0.8)
        spans = (min(side, length + patch + 2 * radius) for length in (across, down))
        reached = math.prod(spans) - (4 - math.pi) * radius**2 * (2 * radius < side)
        return min(words, math.ceil(reached / patch**2))

    def needs(self) -> Chip:
        """The smallest chip that holds the shape."""
        shape, rows, words = self.shape, self._rows, self._pns * self._own_words
        return SketchedChip(
            width=self.width,
            height=self.height,
            lanes=self.lanes,
            order=shape.order,
            codons=shape.codons,
            entry_bits=shape.bits,
            sum_bits=_sum_bits(shape),
            pool=shape.cns,
            level_rows=rows,
            rows=rows,
            tap_rows=rows * shape.codons,
            table_entries=rows * shape.codons << shape.order,
            state_words=self._copies,
            own_words=self._own_words,
            sends=self._copies + self._own_words,
            steps=8,
            feeds=words,
            output_words=words,
        )

    def clocks_per_cycle(self, chip: Chip) -> float:
        """As `clocks.clocks_per_cycle`, for a typical recall."""
        recall, shared = typical_recall(self.shape), self._pns > 1
        copies, words = self._copies, self._pns * self._own_words
        barrier, corner = timing.barrier(chip), self.width + self.height - 2
        # A PN's words go to a patch of tiles, whose longer side sets the load on the links.
        readers, sides = copies / self._own_words, sorted((self.width, self.height))
        span = min(sides[1], max(math.sqrt(readers), readers / sides[0]))
        walked = timing.walk(copies)
        sent = timing.flight(copies * _slowdown(span, copies / words), min(corner, span - 1))
        cycle = timing.sums_ready(self._rows, self.shape.codons)
        cycle += timing.search(chip, recall.tries, self._rows, shared) + barrier * (2 - shared)
        once = timing.host(chip, words, corner, words) + sent + 2 * barrier
        once += timing.flight(words, 0)
        # The last cycle changes nothing, so it walks the send list and sends nothing.
        return float(cycle + sent + (once + walked - sent) / recall.cycles)


def _slowdown(span: float, coverage: float) -> float:
    """The clocks that a flit takes to leave, where each PN copies this share of all the words.

    The curve is fitted to `congestion.quiet_times` on meshes of up to 16×16.
    """
    return max(1 + (span - 1) / 7, 0.43 * (span - 1.5) * (1 + 0.4 * coverage**4))


@dataclass(frozen=True)
class DirectSketch:
    """A shape wired directly: the `terms` of its logic, and the clocks of its pipeline."""

    terms: Tally
    stages: int
    clocks_per_cycle: float


@lru_cache(256)
def direct_sketch(shape: Shape) -> DirectSketch:
    tally, tables = Tally(), _tables_of(shape)
    logic, scale = _logic_of(tables), shape.codons / tables.codons
    tally.add(logic.terms(are_added=shape.order > 1 or shape.codons > 1), shape.cns * scale)

    mask, width = (1 << shape.bits) - 1, _sum_bits(shape)
    adder = _AdderOfEquals((mask,), mask * shape.codons, width, has_offset=True)
    tally.add(adder_logic(adder, (logic.bits * scale).tolist())[0], shape.cns)
    pool = _LargePool(shape.cns, shape.winners, width)
    tally.add(pool_terms(pool, streaming=False))
    tally.pop("resets", None)
    stages = (shape.order > 1) + adder.stages + pool.stages + join_stages(shape.cns) + 2
    # A CN's bit stands in the state, and again as the cycle's result.
    tally.add({"state registers": 2 * shape.cns} | frame_terms(False, stages, shape.cns))
    return DirectSketch(tally, stages, stages + 1 + 2 / typical_recall(shape).cycles)


class _AdderOfEquals(AdderPlan):
    """As many operands of its one mask as add up to `most`, which may be too many to list."""

    @cached_property
    def operand_heights(self) -> list[int]:
        return [self.most // self.masks[0] * height for height in super().operand_heights]


class _LargePool(PoolPlan):
    @cached_property
    def counter(self) -> AdderPlan:
        bits = self.size - self.is_ranked
        layers = PoolPlan(2, 1, 1).counter.layers_per_stage
        return _AdderOfEquals((1,), bits, bits.bit_length() + 1, True, layers)


@lru_cache(256)
def _typical_tables(order: int, bits: int, patterns: int) -> Level:
    """One CN's worth of tables: each pattern lifts or lowers the entries near its own address."""
    rng, count = np.random.default_rng(0), max(1, _SAMPLED_ENTRIES >> order)
    homes = rng.integers(1 << order, size=(count, patterns, 1))
    distances = np.bitwise_count(homes ^ np.arange(1 << order))
    tables = (rng.choice([-1, 1], homes.shape) * _FALL_OFF**distances).sum(axis=1)
    taps = np.arange(count * order).reshape(1, count, order)
    return quantise_level(Level(taps, tables[None]), bits)


def _tables_of(shape: Shape) -> Level:
    return _typical_tables(shape.order, shape.bits, min(shape.patterns, _MOST_PATTERNS))


@lru_cache(256)
def _logic_of(level: Level) -> TableLogic:
    return table_logic(level.tables - level.entry_range[0][..., None].astype(int), level.taps)


@lru_cache(256)
def _sum_bits(shape: Shape) -> int:
    """Sums are centred on 0. The CN whose tables span most is a few deviations above the mean."""
    low, high = _tables_of(shape).entry_range
    spans = high.astype(float) - low
    widest = shape.codons * spans.mean() + 3 * spans.std() * math.sqrt(shape.codons)
    return signed_bits(0, max(1, round(widest / 2)))
