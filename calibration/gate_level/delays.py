"""What a change of each net takes in time and energy, from Liberty's tables and the net's load.

A cell's output has one delay to rise and one to fall: the means over its arcs, at the mean slew of
its inputs. Wires are lumped capacitances.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from codonmesh.hdl.tools.cell_figures import LibraryFigures
from codonmesh.hdl.tools.cells import Cell

from .netlist import Netlist

# Reading a table is slow, so each is read once, at these ns and pF.
_SLEWS, _LOADS = np.geomspace(0.01, 2.5, 7), np.geomspace(0.0005, 2, 32)
_TIMES = {
    "fall": ("cell_fall",),
    "rise": ("cell_rise",),
    "slew": ("rise_transition", "fall_transition"),
}
# An output's slew hardly depends on that of a net this many gates before it.
_PASSES = 3


@cache
def _table(cell: Cell, pin: str, figure: str) -> RegularGridInterpolator:
    rows = [
        cell.time(pin, _TIMES[figure], slew, _LOADS)
        if figure in _TIMES
        else cell.toggle_energy(pin, slew, _LOADS)
        for slew in _SLEWS
    ]
    values = np.array([row + 0 * _LOADS for row in rows])
    return RegularGridInterpolator((_SLEWS, _LOADS), values, bounds_error=False, fill_value=None)


class NetFigures:
    """The `loads` in pF and the `slews` in ns of all nets, whose `wires` have these pF.

    Inputs change as if a flip-flop drove them.
    """

    def __init__(
        self,
        netlist: Netlist,
        cells: Mapping[str, Cell],
        wires: np.ndarray,
        typical: LibraryFigures,
    ) -> None:
        self._netlist, self._cells, self._typical = netlist, cells, typical
        self.loads, self.slews = wires.astype(float), np.full(netlist.nets, typical.slew)
        for kind, pin, nets in netlist.pins(cells, "inputs"):
            np.add.at(self.loads, nets, cells[kind].capacitance(pin))
        for _ in range(_PASSES):
            self.slews = self._of_outputs("slew", typical.slew)

    def delays(self) -> np.ndarray:
        """The ps (nets, 2) that each net takes to fall and to rise."""
        assert self._typical.timing
        ns = [self._of_outputs(edge, self._typical.timing.flip_flop) for edge in ("fall", "rise")]
        return np.maximum(1, np.rint(1e3 * np.column_stack(ns))).astype(int)

    def inner_energy(self, kind: str, pin: str) -> np.ndarray:
        """The pJ (cells, bits) that the cells of a kind take inside, when this pin changes."""
        if pin in self._cells[kind].outputs:
            return self._at_output(kind, pin, "energy")
        slews = self.slews[self._netlist.kinds[kind].pins[pin]]
        return _table(self._cells[kind], pin, "energy")((slews, 0))

    def _of_outputs(self, figure: str, default: float) -> np.ndarray:
        found = np.full(self._netlist.nets, default)
        for kind, pin, nets in self._netlist.pins(self._cells, "outputs"):
            found[nets] = self._at_output(kind, pin, figure)
        return found

    def _at_output(self, kind: str, pin: str, figure: str) -> np.ndarray:
        cell, pins = self._cells[kind], self._netlist.kinds[kind].pins
        causes = [pins[name] for name in cell.pins_with("clock") or cell.inputs]
        slews = self.slews[np.hstack(causes)].mean(axis=1, keepdims=True) if causes else 0
        return _table(cell, pin, figure)((slews, self.loads[pins[pin]]))
