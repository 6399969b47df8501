"""What hardware is asked to run. It holds what the prices of one network have in common."""

from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from codonmesh.floorplan.cost.wires import Wires, network_wires, shape_wires
from codonmesh.floorplan.switching import Switching, SwitchingProbe, typical_switching
from codonmesh.floorplan.typical import REDUNDANCY, typical_recall
from codonmesh.model.evaluate import as_bits, updates
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import BITS, Shape
from codonmesh.model.sharing import whole_groups
from codonmesh.model.support.words import counted

PROBES = 256
# Energy depends on which vector follows which, so a sample is made of runs of this many.
_RUN = 4
CAPACITY_NOISE = 0.1
# Fewer vectors are run where they would take more lookups, or more bits to remember, than this.
_PROBED_LOOKUPS = 1 << 28
_PROBED_BITS = 1 << 24


@dataclass(frozen=True, eq=False)
class Activity:
    """What some vectors make a network do, on any hardware. A column is one cycle of one vector.

    For each level, `search_steps` (pools, columns) counts those that find each pool's winners, and
    `flips` (N, columns) marks the bits that change. `first` marks each vector's first cycle.
    `switching` is each level's too.
    """

    search_steps: tuple[np.ndarray, ...]
    flips: tuple[np.ndarray, ...]
    first: np.ndarray
    switching: tuple[Switching, ...]

    @property
    def cycles_per_vector(self) -> float:
        return len(self.first) / int(self.first.sum())


@dataclass(frozen=True, eq=False, repr=False)
class Workload:
    """A `network` that runs `inputs`, or random bits if there are none.

    `shape` is what the network was built from, if anything. With no network, the shape is priced
    in closed form. `has_own_inputs` says that the user gave the inputs. A shape that `is_rough`
    is only a point on a curve, and so gets a smaller sample of its tables, and no spare rows.
    """

    shape: Shape | None
    network: Network | None = None
    inputs: np.ndarray | None = None
    has_own_inputs: bool = False
    is_rough: bool = False

    def __repr__(self) -> str:
        return f"<Workload: {counted(self.cns, 'CN')}, {counted(self.connections, 'connection')}>"

    @cached_property
    def nearest_shape(self) -> Shape:
        """The shape, or one with the network's mean fan-in and redundancy and commonest codon."""
        if self.shape:
            return self.shape
        network = self.network
        assert network
        level = max(network.levels, key=lambda level: level.cns * level.codons)
        fan_in = max(level.order, round(network.connections / network.cns))
        return Shape(
            cns=whole_groups(max(2, network.cns, fan_in), level.sharing),
            fan_in=fan_in,
            order=level.order,
            redundancy=min(max(1, round(self.taps / network.cns / fan_in)), REDUNDANCY.most),
            bits=min(level.entry_bits, BITS.most),
            share=level.sharing,
        )

    @property
    def cns(self) -> int:
        return (self.network or self.nearest_shape).cns

    @property
    def share(self) -> int:
        """The CNs that share taps, in the level that has most codons."""
        return self.nearest_shape.share

    @property
    def connections(self) -> int:
        return self.network.connections if self.network else self.cns * self.nearest_shape.fan_in

    @property
    def taps(self) -> int:
        """Of all CNs, whether they share them or not."""
        if self.network:
            return sum(level.cns * level.taps[0].size for level in self.network.levels)
        return self.cns * self.nearest_shape.codons * self.nearest_shape.order

    @cached_property
    def capacity(self) -> float | None:
        """The vectors that a shape holds under the HC rule, estimated."""
        if not (shape := self.shape):
            return None
        from codonmesh.model.theory.compression import graded_capacity

        return float(graded_capacity(shape.fan_in, shape.codons, shape.order, CAPACITY_NOISE))

    @cached_property
    def wires(self) -> Wires:
        return network_wires(self.network) if self.network else shape_wires(self.nearest_shape)

    @cached_property
    def activity(self) -> Activity:
        """The model's run on an even sample of the inputs."""
        assert self.network
        return _run(self.network, self.inputs)

    @property
    def cycles_per_vector(self) -> float:
        if self.network:
            return self.activity.cycles_per_vector
        return typical_recall(self.nearest_shape).cycles

    @cached_property
    def mean_switching(self) -> Switching:
        """Over the levels, by the size of their tables."""
        if not self.network:
            return typical_switching(self.nearest_shape)
        sizes = [level.tables.size for level in self.network.levels]
        each = list(map(astuple, self.activity.switching))
        return Switching(*np.average(each, axis=0, weights=sizes).tolist())


def _run(network: Network, inputs: np.ndarray | None) -> Activity:
    cycles = min(network.cycles, 2) if network.is_feed_forward else network.cycles
    affordable = min(_PROBED_LOOKUPS // network.lookups, _PROBED_BITS // network.cns) // cycles
    count = max(1, min(PROBES, affordable))
    if inputs is None:
        inputs = np.random.default_rng(0).integers(2, size=(count, network.inputs), dtype=np.uint8)
    chosen = _sample(len(inputs), count)
    bits, follows = as_bits(inputs, network.inputs)[chosen], chosen == np.roll(chosen, 1) + 1
    # Inputs that are all run are taken to repeat.
    follows[0] = len(chosen) in (1, len(inputs))
    steps, flips = ([[] for _ in network.levels] for _ in range(2))  # type: ignore[var-annotated]
    first, probes = [], list(map(SwitchingProbe, network.levels))
    for update in updates(network, bits):
        old = update.state[slice(*network.starts[update.level : update.level + 2])]
        steps[update.level].append(_search_steps(network.levels[update.level], update.sums))
        flips[update.level].append(update.bits != old)
        probes[update.level].watch(update)
        first += [update.cycle == 1] * len(update.vectors) * (update.level == 0)
    return Activity(
        tuple(map(np.hstack, steps)),
        tuple(map(np.hstack, flips)),
        np.array(first),
        tuple(probe.switching(follows) for probe in probes),
    )


def _sample(vectors: int, count: int) -> np.ndarray:
    """The numbers of at most `count` vectors: a run from a random place in each equal part."""
    if vectors <= count:
        return np.arange(vectors)
    run = min(_RUN, count)
    bounds = np.linspace(0, vectors, count // run + 1).astype(int)
    firsts = np.random.default_rng(0).integers(bounds[:-1], bounds[1:] - run + 1)
    return (firsts[:, None] + np.arange(run)).ravel()


def _search_steps(level: Level, sums: np.ndarray) -> np.ndarray:
    """The search halves its range until the cutoff parts the worst winner from the best loser."""
    if not level.winners:
        return np.zeros((1, sums.shape[1]), np.int8)
    sum_bits, rank_bits = level.sum_bits, level.pool.bit_length()
    pools = sums.astype(np.int64).reshape(-1, level.pool, sums.shape[1]) + (1 << sum_bits - 1)
    keys = pools << rank_bits | np.arange(level.pool, 0, -1)[:, None]
    losers = level.pool - level.winners
    keys = np.sort(keys, axis=1)
    differing = keys[:, losers] ^ (keys[:, losers - 1] if losers else 0)
    return (sum_bits + rank_bits + 1 - np.frexp(differing)[1]).astype(np.int8)
