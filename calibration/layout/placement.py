"""Places cells with Coloquinte, for the least wire, and puts the ports' pins on the die's edge.

Coloquinte's unit is one site, and a row is a whole number of those high.
"""

import os
from collections.abc import Callable
from tempfile import TemporaryFile

import coloquinte
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from .circuit import Circuit

_EFFORT, _SEED = 3, 1
# With their padding, cells take at most this much of the rows.
_FULLEST = 0.95
# The last steps keep this much of that padding, so that added cells find room where they belong.
_KEPT = 0.5
# Pins are this many tracks apart, if the edge is long enough.
_PIN_TRACKS = 3
_TURNS = coloquinte.CellOrientation.N, coloquinte.CellOrientation.FS


def place(circuit: Circuit) -> None:
    """Spread the cells over the die. The pins start in order round it, and follow their cells."""
    slots = _edge_slots(circuit)
    _put_ports(circuit, slots[np.linspace(0, len(slots), len(circuit.ports), False, dtype=int)])
    for port_weight, effort in ((0.05, 1), (1, _EFFORT)):
        _Placer(circuit, port_weight).spread(effort)
        _move_ports(circuit, slots)


def refine(circuit: Circuit) -> None:
    """Make room for the cells that were added, and shorten the wires by small moves."""
    try:
        _Placer(circuit, kept=_KEPT).legalise()
    except RuntimeError:
        # On a tiny die, the padding may leave no row with room for the last flip-flop.
        _Placer(circuit, kept=0).legalise()
    _move_ports(circuit, _edge_slots(circuit))


class _Placer:
    def __init__(self, circuit: Circuit, port_weight: float = 1, kept: float = 1) -> None:
        self._lef = lef = circuit.lef
        self._cells = cells = [each for each in circuit.instances if not each.is_fixed]
        self._height = height = round(lef.row / lef.site)
        scale = np.array([1 / lef.site, height / lef.row])
        rows = circuit.die.rows(lef)
        widths = np.array([round(lef.outlines[each.kind].width / lef.site) for each in cells])
        padding = _padding(circuit, widths, int((rows[:, 2] - rows[:, 1]).sum()), kept)
        self._margins = padding // 2
        # One fixed cell of no size, at the origin, holds the pins of all macros and ports.
        self._problem = problem = coloquinte.Circuit(len(cells) + 1)
        problem.cell_width = [*(widths + padding).tolist(), 0]
        problem.cell_height = [height] * len(cells) + [0]
        problem.cell_is_fixed = [False] * len(cells) + [True]
        problem.cell_is_obstruction = [False] * (len(cells) + 1)
        polarity = coloquinte.CellRowPolarity
        problem.cell_row_polarity = [polarity.SAME] * len(cells) + [polarity.ANY]
        corners = np.rint([(each.x, each.y) for each in cells] * scale).astype(int)
        problem.cell_x = [*(corners[:, 0] - self._margins).tolist(), 0]
        problem.cell_y = [*corners[:, 1].tolist(), 0]
        problem.rows = [
            coloquinte.Row(
                coloquinte.Rectangle(first, last, row * height, (row + 1) * height), _TURNS[row % 2]
            )
            for row, first, last in rows.tolist()
        ]
        numbers = {each: number for number, each in enumerate(cells)}
        (across, up), margins = scale.tolist(), [*self._margins.tolist(), 0]
        for net, pins in circuit.nets().items():
            if net == circuit.clock:
                continue
            owners = [numbers.get(pin.instance, len(cells)) for pin in pins]
            offsets = [
                circuit.position(pin)
                if pin.instance.is_fixed
                else lef.outlines[pin.instance.kind].pins[pin.name]
                for pin in pins
            ]
            problem.add_net(
                owners,
                [round(x * across) + margins[n] for n, (x, _) in zip(owners, offsets, strict=True)],
                [round(y * up) for _, y in offsets],
                1 if all(pin.instance.kind for pin in pins) else port_weight,
            )

    def spread(self, effort: int) -> None:
        self._run(self._problem.place_global, effort)

    def legalise(self) -> None:
        self._run(self._problem.place_detailed, _EFFORT)

    def _run(self, step: Callable, effort: int) -> None:
        # Coloquinte prints each of its passes from C++.
        shown = os.dup(1)
        try:
            with TemporaryFile() as log:
                os.dup2(log.fileno(), 1)
                step(coloquinte.ColoquinteParameters(effort, _SEED), None)
        finally:
            os.dup2(shown, 1)
            os.close(shown)
        places = self._cells, self._margins.tolist(), self._problem.cell_x, self._problem.cell_y
        for cell, margin, x, y in zip(*places, strict=False):
            cell.x, cell.y = (x + margin) * self._lef.site, y / self._height * self._lef.row
            cell.turn = _TURNS[y // self._height % 2].name


def _padding(circuit: Circuit, widths: np.ndarray, sites: int, kept: float) -> np.ndarray:
    """The free sites that bring the cells down to the die's density, dealt out by pins."""
    if widths.sum() > _FULLEST * sites:
        raise ValueError(f"the cells take {widths.sum() / sites:.0%} of the die's rows")
    free = min(widths.sum() / circuit.die.density, _FULLEST * sites) - widths.sum()
    pins = np.cumsum([len(each.nets) for each in circuit.instances if not each.is_fixed])
    return np.diff((pins * free * kept / pins[-1]).astype(int), prepend=0)


def _edge_slots(circuit: Circuit) -> np.ndarray:
    """Crossings of tracks, in order round the edge."""
    across, up = circuit.lef.layers[1:3]
    xs = np.arange(across.offset + across.pitch, circuit.die.width - across.pitch, across.pitch)
    ys = np.arange(up.offset + up.pitch, circuit.die.height - up.pitch, up.pitch)
    step = np.clip(2 * (len(xs) + len(ys) - 8) // len(circuit.ports) - 1, 1, _PIN_TRACKS)
    along, beside = xs[2:-2:step], ys[2:-2:step]
    sides = (along, ys[0]), (xs[-1], beside), (along[::-1], ys[-1]), (xs[0], beside[::-1])
    slots = np.vstack([np.column_stack(np.broadcast_arrays(*side)) for side in sides])
    if len(slots) < len(circuit.ports):
        raise ValueError(f"the die's edge has room for {len(slots)} of {len(circuit.ports)} pins")
    return slots


def _move_ports(circuit: Circuit, slots: np.ndarray) -> None:
    nets, middles = circuit.nets(), []
    for port in circuit.ports:
        (net,) = port.nets.values()
        middles.append(circuit.positions([pin for pin in nets[net] if pin.instance is not port]))
    distances = cdist([each.mean(axis=0) for each in middles], slots, "cityblock")
    _put_ports(circuit, slots[linear_sum_assignment(distances)[1]])


def _put_ports(circuit: Circuit, slots: np.ndarray) -> None:
    for port, slot in zip(circuit.ports, slots.tolist(), strict=True):
        port.x, port.y = slot
