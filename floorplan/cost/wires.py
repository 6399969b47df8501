"""The wires of a directly wired network, with its CNs on a square grid.

Lengths are in steps of that grid, and per CN. That is also the number of wires through each square
of the grid: the paper's W.
"""

import math
from dataclasses import dataclass

import numpy as np

from codonmesh.floorplan.cost.technology import Metal
from codonmesh.model.fields import even_positions, grid_positions
from codonmesh.model.metadata import metadata_of
from codonmesh.model.metal import field_radius, metal_area, wire_bound
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape

# Past this many taps, an even sample of the sources stands for all.
SAMPLED_TAPS = 1 << 20
_ONE_WIRE = float(metal_area(1, pitch=1, layers=1))


@dataclass(frozen=True)
class Wires:
    """`dedicated` gives each connection its own wire. `routed` gives each source one tree.

    `longest` is the distance from a source to its furthest sink.
    """

    cns: int
    dedicated: float
    routed: float
    longest: float

    def direct_metal_mm2(self, metal: Metal) -> float:
        return self.cns * square_area(self.dedicated, metal) / 1e6

    def routed_metal_mm2(self, metal: Metal) -> float:
        return self.cns * square_area(self.routed, metal) / 1e6


def square_area(wires: float, metal: Metal) -> float:
    """Eq 41: the µm² of a square that this many wires pass through, half of them each way."""
    return _ONE_WIRE * (wires / metal.tracks) ** 2


def shape_wires(shape: Shape) -> Wires:
    """Theorem 5. The CNs that tap a source are side by side, so its tree has a step for each.

    A CN that shares its field is off that field's centre. Its block and its field scatter its
    wires' ends as their areas do, except where the field is the whole grid anyway.
    """
    off_centre = (shape.share - 1) / shape.fan_in * (1 - shape.fan_in / shape.cns)
    dedicated = _theorem_5(shape.fan_in) * math.sqrt(1 + off_centre)
    # The field of a CN in a corner is a quarter of a disc.
    corner = min(2 * math.sqrt(2 * shape.fan_in / math.pi), 2 * math.sqrt(shape.cns) - 2)
    return Wires(shape.cns, dedicated, shape.fan_in - 1, corner)


def network_wires(network: Network) -> Wires:
    """The real wires, with each state bit at its site in `grid_places`.

    Theorem 5 bounds the wires of the nearest fields. It is stretched by as much as the network's
    wires are longer than those fields' would be.
    """
    places = grid_places(network)
    sources, sinks, stride = _connections(network)
    scale = stride / network.cns
    distances = abs(places[sources] - places[sinks]).sum(axis=1)
    length = scale * float(distances.sum())
    fan_in = max(2.0, scale * len(sources))
    nearest = nearest_length(fan_in, max(fan_in, network.cns))
    trees = scale * float(tree_lengths(places, sources, sinks).sum())
    return Wires(network.cns, _theorem_5(fan_in) * length / nearest, trees, float(distances.max()))


def nearest_length(fan_in: float, cns: float) -> float:
    """The Manhattan length of the wires from a CN to its nearest CNs, on average.

    In a disc that is 8/3π of the radius. A field by the grid's edge reaches further, and one that
    covers the grid gives 2/3 of its side. The curve between these is fitted to counted grids.
    """
    reach = math.sqrt(fan_in / cns)
    disc = 8 / (3 * math.pi) * math.sqrt((fan_in - 1) / math.pi)
    return fan_in * disc * (1 + 0.22 * reach + 0.17 * reach**2)


def grid_places(network: Network) -> np.ndarray:
    """The grid site of each state bit: by the network's positions, or level by level in rows."""
    grid = grid_positions(network.cns)
    if (given := metadata_of(network).positions) is not None:
        extent = np.ptp(given.astype(float), axis=0)
        if np.isfinite(extent).all() and extent.all():
            return np.rint((given - given.min(axis=0)) * np.ptp(grid, axis=0) / extent).astype(int)
    sizes = np.diff(network.starts, prepend=0).tolist()
    positions = [grid if size == len(grid) else even_positions(size, grid) for size in sizes]
    return np.rint(np.concatenate(positions)).astype(int)


def tree_lengths(places: np.ndarray, sources: np.ndarray, sinks: np.ndarray) -> np.ndarray:
    """The length of a tree from each distinct source to its sinks, in the order of the sources.

    A tree is a comb: a trunk, ribs across it, and a stub from each pin to the nearest rib. Each
    takes the direction and the spacing of ribs that make it shortest.
    """
    distinct, net = np.unique(sources, return_inverse=True)
    net = np.concatenate([np.arange(len(distinct)), net])
    pins = places[np.concatenate([distinct, sinks])]
    side = int(places.max()) + 1
    net, row, column = np.unravel_index(
        np.unique((net * side + pins[:, 0]) * side + pins[:, 1]), (len(distinct), side, side)
    )
    spacings = [1 << power for power in range(side.bit_length() + 1)]
    combs = [
        _comb(net, across, along, spacing)
        for across, along in ((row, column), (column, row))
        for spacing in spacings
    ]
    return np.min(combs, axis=0)


def _comb(net: np.ndarray, across: np.ndarray, along: np.ndarray, spacing: int) -> np.ndarray:
    firsts = np.flatnonzero(np.diff(net, prepend=-1))
    low, high = np.minimum.reduceat(across, firsts), np.maximum.reduceat(across, firsts)
    trunk = np.rint(np.add.reduceat(along, firsts) / np.bincount(net)).astype(int)
    ribs = (high - low) // spacing + 1
    first_rib = ribs.cumsum() - ribs
    rib = first_rib[net] + (across - low[net]) // spacing
    ends = np.repeat(trunk, ribs), np.repeat(trunk, ribs)
    np.minimum.at(ends[0], rib, along)
    np.maximum.at(ends[1], rib, along)
    # A rib runs through the middle of its pins.
    middle = np.rint(np.bincount(rib, across) / np.maximum(1, np.bincount(rib)))
    stubs = np.bincount(net, abs(across - middle[rib]))
    spine = middle[first_rib + ribs - 1] - middle[first_rib]
    return spine + np.add.reduceat(ends[1] - ends[0], first_rib) + stubs


def _connections(network: Network) -> tuple[np.ndarray, np.ndarray, int]:
    """Distinct (source, sink) state bits, for one source in every `stride`."""
    taps = sum(level.cns * level.taps[0].size for level in network.levels)
    stride = min(-(-taps // SAMPLED_TAPS), max(1, network.state_bits // 256))
    # One is drawn from each run of bits, so the sample cannot fall in step with the grid.
    drawn = np.random.default_rng(0).integers(stride, size=network.state_bits // stride + 1)
    chosen = (drawn[:, None] == np.arange(stride)).ravel()
    pairs = []
    for level, start in zip(network.levels, network.starts, strict=False):
        fields = level.taps.reshape(len(level.taps), -1)
        group, tap = np.nonzero(chosen[fields])
        group, source = np.divmod(
            np.unique(group * network.state_bits + fields[group, tap].astype(int)),
            network.state_bits,
        )
        sinks = start + group[:, None] * level.sharing + np.arange(level.sharing)
        pairs.append((source.repeat(level.sharing), sinks.ravel()))
    sources, sinks = map(np.concatenate, zip(*pairs, strict=True))
    return sources, sinks, stride


def _theorem_5(fan_in: float) -> float:
    return float(wire_bound(field_radius(fan_in)))
