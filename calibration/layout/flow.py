"""The steps of layout in their order, and what they give."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from calibration.gate_level.netlist import HIGH, Netlist
from codonmesh.floorplan.cost.technology import Metal
from codonmesh.hdl.tools.cell_figures import LibraryFigures
from codonmesh.hdl.tools.cells import Cell

from .circuit import PORT, Circuit
from .die import Die
from .lef import Lef
from .lengths import steiner_length
from .placement import place, refine
from .routing import route
from .trees import PORT_LOAD, Trees

# Routed length over `steiner_length`, as direct designs in sg13g2 have it.
DETOUR = 1.08


class PlacedPin(NamedTuple):
    """A pin of the instance in this `row` of its `kind`. A port's kind is empty."""

    kind: str
    row: int
    name: str
    x: float
    y: float


@dataclass
class Layout:
    """The `netlist` with its buffers and tie cells. Lengths are in µm.

    For each net there are its `estimates` before routing, its `origins` among the synthesised nets,
    the `blocks` that drive it and its `uses`: "clock", "tie", "port", "macro" or "signal".
    `pins` has each net's driver and then its sinks, and `boxes` each cell's x, y, width and
    height. A layout that is only placed has no `segments` and no `failed` nets; see `Routes`.
    """

    netlist: Netlist
    die: Die
    metal: Metal
    buffer: str
    port_load: float
    fill: float
    added_um2: float
    estimates: np.ndarray
    origins: np.ndarray
    blocks: np.ndarray
    uses: np.ndarray
    pins: dict[int, list[PlacedPin]]
    boxes: np.ndarray
    segments: np.ndarray | None = None
    failed: list[int] | None = None

    @property
    def unrouted(self) -> int | None:
        return None if self.failed is None else len(self.failed)

    @property
    def is_clock(self) -> np.ndarray:
        return self.uses == "clock"

    @property
    def lengths(self) -> np.ndarray:
        """Each net's: as it was routed, or else as routing would be expected to make it."""
        if self.segments is None:
            return DETOUR * self.estimates
        pieces = abs(self.segments[:, 2:4] - self.segments[:, 4:]).sum(axis=1)
        lengths = np.bincount(self.segments[:, 0].astype(int), pieces, self.netlist.nets)
        lengths[self.failed] = DETOUR * self.estimates[self.failed]
        return lengths

    @property
    def capacitances(self) -> np.ndarray:
        """The pF of each net's wire, and of what an output drives."""
        loads = self.lengths * self.metal.capacitance / 1e3
        outputs = np.concatenate(list(self.netlist.outputs.values()))
        loads[outputs[outputs > HIGH]] += self.port_load
        return loads

    @property
    def wire_by_block(self) -> dict[str, dict[str, float]]:
        found = defaultdict(lambda: defaultdict(float))
        for block, use, length in zip(self.blocks, self.uses, self.lengths.tolist(), strict=True):
            if length:
                found[self.netlist.block_names[block]][str(use)] += length
        return {block: dict(uses) for block, uses in found.items()}


def lay_out(
    netlist: Netlist, cells: Mapping[str, Cell], lef: Lef, die: Die, metal: Metal, *, routed: bool
) -> Layout:
    """`cells` has those of the library, and the macros'."""
    circuit = Circuit(netlist, cells, lef, die)
    macros = {each.kind for each in circuit.instances if each.is_fixed}
    figures = LibraryFigures({name: cell for name, cell in cells.items() if name not in macros})
    synthesised = len(circuit.instances)
    place(circuit)
    trees = Trees(circuit, figures, metal.capacitance / 1e3)
    clocks = trees.build()
    refine(circuit)

    nets, origins = circuit.nets(), np.array(circuit.origins)
    counters = defaultdict(count)
    row_of = {each: next(counters[each.kind]) for each in circuit.instances}
    pins = {
        net: [PlacedPin(p[0].kind, row_of[p[0]], p.name, *circuit.position(p)) for p in joined]
        for net, joined in nets.items()
    }
    estimates, blocks = np.zeros(len(origins)), np.zeros(len(origins), int)
    estimates[list(nets)] = [steiner_length(circuit.positions(joined)) for joined in nets.values()]
    blocks[list(nets)] = [joined[0].instance.block for joined in nets.values()]
    boxes = np.array(
        [(c.x, c.y, *lef.outlines[c.kind][:2]) for c in circuit.instances if not c.is_fixed]
    )
    rows = die.rows(lef)
    return Layout(
        circuit.netlist(),
        die,
        metal,
        trees.buffer.name,
        PORT_LOAD * figures.pin_load,
        float(boxes[:, 2].sum() / lef.site / (rows[:, 2] - rows[:, 1]).sum()),
        sum(cells[each.kind].area for each in circuit.instances[synthesised:]),
        estimates,
        origins,
        blocks,
        _uses(circuit, clocks),
        pins,
        boxes,
        *(route(circuit) if routed else ()),
    )


def _uses(circuit: Circuit, clocks: list[int]) -> np.ndarray:
    """All nets of one tree have the same use."""
    uses = np.full(len(circuit.origins), "signal")
    for instance in circuit.instances:
        if instance.is_fixed:
            nets = [circuit.origins[net] for net in instance.nets.values()]
            uses[nets] = "port" if instance.kind == PORT else "macro"
    uses[clocks], uses[: HIGH + 1] = "clock", "tie"
    return uses[circuit.origins]
