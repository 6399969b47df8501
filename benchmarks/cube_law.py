"""Cube law

Direct arrays of 64 CNs, each with random codons of order 4 on its nearest neighbours, are placed
and routed in sg13g2 on their estimated dies. *Taps* are the wires from the state's registers to the
tables, through any buffers and inverters. Lengths are for each CN, in steps of the grid of CNs on
that die, which is the paper's W. The plot turns each into metal by equation 41. The paper's grid
has no edge; codonmesh's two rules are estimated for this grid. There is no power grid, DRC or LVS.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from benchmarks.page import PAGE, table
from calibration.laid_out import cells_of, laid_out
from calibration.layout.flow import Layout
from codonmesh import ChipOptions, price
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import ROUTED_TECHNOLOGY
from codonmesh.floorplan.cost.wires import network_wires, square_area
from codonmesh.flow.figures import COLOURS, figure, save_figure
from codonmesh.model.fields import deal_taps, grid_positions, nearest_fields
from codonmesh.model.metal import field_radius, wire_bound
from codonmesh.model.network import Level, Network

SIDE, ORDER = 8, 4
FAN_INS, DRAWN_FAN_IN = (4, 8, 12, 16, 24, 32, 48), 16
IMAGES = PAGE.parent / "images"
_LINES = {
    "The paper's cube law": {"color": "black", "ls": ":", "zorder": 3},
    "A wire per connection": {"color": COLOURS[3], "lw": 2.5},
    "A tree per source": {"color": COLOURS[1], "lw": 2.5},
    "Routed: taps": {"color": COLOURS[0], "marker": "o", "ls": "", "zorder": 4},
    "Routed: all nets": {"color": COLOURS[0], "marker": "s", "mfc": "white", "ls": ""},
}


class Routed(NamedTuple):
    priced: Price
    layout: Layout
    is_tap: np.ndarray

    @property
    def steps(self) -> list[float]:
        """The wire of each CN by each of `_LINES`, in steps of the grid."""
        network, lengths = self.priced.design.network, self.layout.lengths
        wires = network_wires(network)
        unit = np.sqrt(network.cns * self.layout.die.width * self.layout.die.height)
        paper = float(wire_bound(field_radius(network.levels[0].taps[0].size)))
        routed = lengths[self.is_tap].sum() / unit, lengths.sum() / unit
        return [paper, wires.dedicated, wires.routed, *routed]


def array(fan_in: int) -> Network:
    """Thresholded CNs that tap their nearest neighbours. One input and one output need few pins."""
    rng, cns, codons = np.random.default_rng(0), SIDE * SIDE, fan_in // ORDER
    grid = grid_positions(cns, SIDE)
    taps = 1 + deal_taps(nearest_fields(grid, grid, fan_in), codons, ORDER, rng)
    taps[0, 0, 0] = 0
    tables = rng.integers(2, size=(cns, codons, 1 << ORDER))
    memory = Level(taps, tables, np.full(cns, -((codons + 1) // 2)))
    output = Level([[[cns]]], [[[-1, 0]]])
    positions = np.concatenate([grid[:1], grid, grid[-1:]])
    return Network(1, [memory, output], cycles=3, extras={"positions": positions})


def route(fan_in: int, pdk: Path) -> Routed:
    priced = price(array(fan_in), ChipOptions(direct=True), tech=ROUTED_TECHNOLOGY)
    layout, cells = laid_out(priced, pdk), cells_of(priced, pdk)
    is_tap, repeaters = np.zeros(layout.netlist.nets, bool), []
    for kind, found in layout.netlist.kinds.items():
        cell = cells[kind]
        if cell.is_flip_flop:
            held = found.pins[cell.outputs[0]][:, 0]
            is_tap[held] = ["level0_state" in name for name in layout.netlist.net_names[held]]
        elif len(cell.inputs) == 1:
            repeaters.append(np.hstack([found.pins[cell.inputs[0]], found.pins[cell.outputs[0]]]))
    assert is_tap.sum() == SIDE * SIDE, f"{is_tap.sum()} registers are named as the state"
    inputs, outputs = np.vstack(repeaters).T
    while (reached := is_tap[inputs] & ~is_tap[outputs]).any():
        is_tap[outputs[reached]] = True
    return Routed(priced, layout, is_tap)


def metal_figure(arrays: list[Routed], exponents: np.ndarray) -> Figure:
    metal, cns = arrays[0].priced.tech.metal, arrays[0].priced.design.network.cns
    with figure(7.4, 4.2) as drawing:
        axes = drawing.subplots()
        dies = [1e6 * each.priced.total_mm2 / cns for each in arrays]
        axes.loglog(FAN_INS, dies, color=COLOURS[6], ls="--", label="The die, which its cells set")
        columns = np.transpose([each.steps for each in arrays])
        for (name, style), steps, power in zip(_LINES.items(), columns, exponents, strict=True):
            areas = [square_area(each, metal) for each in steps]
            axes.loglog(FAN_INS, areas, label=f"{name}, slope {power:.1f}", **style)
        axes.set_xticks(FAN_INS, map(str, FAN_INS))
        axes.set_xticks([], minor=True)
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.set(xlabel="Fan-in", ylabel="Area per CN, µm²")
        axes.set_title(f"The metal of {SIDE * SIDE} CNs in {ROUTED_TECHNOLOGY}")
        drawing.legend(loc="outside right center")
    return drawing


def die_figure(routed: Routed) -> Figure:
    layout, die = routed.layout, routed.layout.die
    nets, wires = layout.segments[:, 0].astype(int), layout.segments[:, 2:].reshape(-1, 2, 2)
    kinds = (
        ("Other nets", ~(routed.is_tap | layout.is_clock), COLOURS[4], 0.3),
        ("Taps", routed.is_tap, COLOURS[0], 0.55),
        ("Clock tree", layout.is_clock, "#d0021b", 0.7),
    )
    with figure(6.2, 6.4) as drawing:
        axes = drawing.subplots()
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        cells = layout.boxes[:, None, :2] + square * layout.boxes[:, None, 2:]
        axes.add_collection(PolyCollection(cells, fc="#dde1e7", ec="white", lw=0.3, label="Cells"))
        for name, chosen, colour, width in kinds:
            own = wires[chosen[nets]]
            axes.add_collection(LineCollection(own, colors=colour, lw=width, label=name))
        axes.set(xlim=(0, die.width), ylim=(0, die.height), xlabel="µm", aspect=1)
        axes.spines[:].set_visible(True)
        axes.set_title(f"{SIDE * SIDE} CNs of fan-in {DRAWN_FAN_IN}, routed in {ROUTED_TECHNOLOGY}")
        for line in drawing.legend(loc="outside lower center", ncols=4).get_lines():
            line.set_linewidth(2)
    return drawing


def figures(pdk: Path) -> Iterator[str]:
    arrays = [route(fan_in, pdk) for fan_in in FAN_INS]
    steps = np.array([each.steps for each in arrays])
    # Metal is the square of the wire.
    exponents = 2 * np.polyfit(np.log(FAN_INS), np.log(steps), 1)[0]
    rows = [
        [fan_in, len(each.layout.boxes), each.layout.unrouted, *(f"{w:.1f}" for w in each.steps)]
        for fan_in, each in zip(FAN_INS, arrays, strict=True)
    ]
    rows.append(["Metal's power of the fan-in", "", "", *(f"{each:.1f}" for each in exponents)])
    yield table(" | ".join(["Fan-in", "Cells", "Nets not routed", *_LINES]), rows)
    save_figure(metal_figure(arrays, exponents), IMAGES / "cube-law.png")
    save_figure(die_figure(arrays[FAN_INS.index(DRAWN_FAN_IN)]), IMAGES / "routed-die.png")
    yield "![The metal of routed arrays against fan-in, beside the rules](images/cube-law.png)"
    yield "![The cells, taps and clock tree of one routed die](images/routed-die.png)"
