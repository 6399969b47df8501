"""A quick simulator of a netlist, which counts toggles and glitches. Its loops are in gates.cc."""

import ctypes
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from codonmesh.floorplan.cost.technology import ClockGate, Technology
from codonmesh.hdl.tools.cells import Cell, truth_table
from codonmesh.hdl.tools.programs import find_tool, run_tool, workspace

from .netlist import HIGH, LOW, Netlist

_GATE_INPUTS = 6
_TABLES = (
    *("sizes", "time", "values", "toggles", "glitches", "changed", "delays", "due", "gates"),
    *("first_reader", "readers", "waiting", "clocks", "flip_flops", "macros", "macro_nets"),
    *("stored", "accesses"),
)


@cache
def _compiled() -> ctypes.CDLL:
    with workspace({"gates.cc": Path(__file__).with_name("gates.cc").read_text()}) as folder:
        compiler = find_tool("c++", "A gate-level run", "g++")
        options = ["-std=c++17", "-O2", "-shared", "-fPIC", "-o", "gates.so", "gates.cc"]
        run_tool("The compiler", [compiler, *options], folder)
        return ctypes.CDLL(str(folder / "gates.so"))


def is_buffer(cell: Cell) -> bool:
    return len(cell.inputs) == 1 and truth_table(cell.function or "0", cell.inputs) == 0b10


def net_sources(netlist: Netlist, cells: Mapping[str, Cell]) -> np.ndarray:
    """For each net, the one that it repeats through any number of buffers, or else itself."""
    sources = np.arange(netlist.nets)
    for kind, found in netlist.kinds.items():
        if is_buffer(cell := cells[kind]):
            sources[found.pins[cell.outputs[0]]] = found.pins[cell.inputs[0]]
    while (sources != sources[sources]).any():
        sources = sources[sources]
    return sources


def clock_nets(
    netlist: Netlist, cells: Mapping[str, Cell], gate: ClockGate | None
) -> tuple[np.ndarray, ...]:
    """The clock and the outputs of the clock gates, the net that enables each, and its input."""
    clock = netlist.inputs["clk"]
    more: list[np.ndarray] = [np.zeros(0, int)] * 3
    if gate and (found := netlist.kinds.get(gate.name)):
        more = [found.pins[pin][:, 0] for pin in (gate.gated, gate.enable, gate.clock)]
    elif gate and gate.cells.keys() & netlist.kinds.keys() == gate.cells.keys() != set():
        # A built gate is an AND that reads a latch, through buffers if they lie far apart.
        latch, both = (
            {net: netlist.kinds[name].pins[pin][:, 0] for pin, net in pins.items()}
            for name, pins in gate.cells.items()
        )
        (held,) = gate.inner_nets
        ands = np.flatnonzero(np.isin(net_sources(netlist, cells)[both[held]], latch[held]))
        more = [both[net][ands] for net in (gate.gated, held, gate.clock)]
    return tuple(map(np.append, (clock, [HIGH], clock), more))


def clock_tree(netlist: Netlist, cells: Mapping[str, Cell], gate: ClockGate | None) -> np.ndarray:
    """Rows as `clock_nets` gives columns, with the buffers too. Each follows that of its input."""
    steps = [np.column_stack(clock_nets(netlist, cells, gate))]
    for kind, found in netlist.kinds.items():
        if is_buffer(cell := cells[kind]):
            output, source = (found.pins[pins[0]] for pins in (cell.outputs, cell.inputs))
            steps.append(np.hstack([output, np.full_like(output, HIGH), source]))
    root, others = np.split(np.vstack(steps), [1])
    levels = [root]
    while len(levels[-1]):
        levels.append(others[np.isin(others[:, 2], levels[-1][:, 0])])
    return np.vstack(levels)


class GateSimulator:
    """`toggles` counts the changes of each net, and `accesses` the writes and reads of each macro.

    `glitches` counts those changes that are undone within their clock. `macros` lists those
    macros, each with its block and its clocks' nets. Flip-flops start at 0.
    """

    def __init__(self, netlist: Netlist, cells: Mapping[str, Cell], tech: Technology) -> None:
        self._netlist, self._nets, self.macros = netlist, netlist.nets, []
        catalogue = {macro.name: macro for macro in tech.macros}
        self._gates, self._macro_rows, self._macro_nets, self._cells = [], [], [], 0
        flip_flops, (nets, enables, sources) = [], clock_tree(netlist, cells, tech.clock_gate).T
        self._clock_numbers = {net: number for number, net in enumerate(nets.tolist())}
        for kind, found in netlist.kinds.items():
            cell = cells[kind]
            if kind in catalogue:
                self._add_macros(catalogue[kind], found)
            elif cell.is_flip_flop:
                flip_flops += _flip_flop_rows(cell, found)
            elif latch := cell.group.of_kind("latch"):
                # At each rising edge, the latch of a clock gate shows its input.
                data = found.pins[latch[0].attributes["data_in"]][:, 0]
                self._add_gates(found.pins[cell.outputs[0]][:, 0], 0b10, [data])
            elif not (tech.clock_gate and kind == tech.clock_gate.name):
                outputs = found.pins[cell.outputs[0]][:, 0]
                is_logic = ~np.isin(outputs, nets)
                inputs = [found.pins[pin][is_logic, 0] for pin in cell.inputs]
                self._add_gates(outputs[is_logic], truth_table(cell.function, cell.inputs), inputs)
        flip_flops = np.vstack(flip_flops)
        flip_flops = flip_flops[np.argsort(flip_flops[:, 0])]
        assert np.isin(flip_flops[:, 0], nets).all(), "a flip-flop has an unknown clock"
        spans = [np.searchsorted(flip_flops[:, 0], nets, side) for side in ("left", "right")]
        before = [self._clock_numbers[net] for net in sources.tolist()]
        gates = _in_order(np.vstack(self._gates), self._nets)
        inputs = gates[:, 2:].ravel()
        pins = np.flatnonzero(inputs > HIGH)
        pins = pins[np.argsort(inputs[pins], kind="stable")]
        waiting = np.packbits(np.arange(-(-len(gates) // 64) * 64) < len(gates), bitorder="little")
        tables = {
            "sizes": [len(gates), len(nets), len(self.macros)],
            "time": np.zeros(3),
            "values": np.arange(self._nets) == HIGH,
            **{name: np.zeros(self._nets) for name in ("toggles", "glitches", "changed", "due")},
            "delays": np.ones((self._nets, 2)),
            "gates": gates,
            "first_reader": np.searchsorted(inputs[pins], np.arange(self._nets + 1)),
            "readers": pins // _GATE_INPUTS,
            "waiting": waiting.view(np.int64),
            "clocks": np.column_stack([nets, before, enables, *spans]),
            "flip_flops": flip_flops[:, 1:],
            "macros": self._macro_rows,
            "macro_nets": self._macro_nets,
            "stored": np.zeros(self._cells),
            "accesses": np.zeros((len(self.macros), 2)),
        }
        self._tables = {name: np.ascontiguousarray(tables[name], np.int64) for name in _TABLES}
        self._pointers = np.array([table.ctypes.data for table in self._tables.values()], np.uintp)
        self._address = ctypes.c_void_p(self._pointers.ctypes.data)
        self.toggles, self.accesses = self._tables["toggles"], self._tables["accesses"]
        self.glitches = self._tables["glitches"]
        self._inputs = np.concatenate(list(netlist.inputs.values())).astype(np.int64)
        self._given = np.zeros(len(self._inputs), np.int64)
        bounds = np.cumsum([len(nets) for nets in netlist.inputs.values()])
        self.inputs = dict(zip(netlist.inputs, np.split(self._given, bounds), strict=False))
        self._arguments = [ctypes.c_void_p(a.ctypes.data) for a in (self._inputs, self._given)]

    def use_delays(self, picoseconds: np.ndarray) -> None:
        """From now on each net takes these times (nets, 2) to fall and to rise."""
        self._tables["delays"][: len(picoseconds)] = picoseconds
        self._tables["time"][0] = 1

    def step(self) -> None:
        """End the last step, if any, with a rising edge. Then take `inputs`, and settle."""
        _compiled().step(self._address, *self._arguments, ctypes.c_int64(len(self._inputs)))

    def output(self, port: str) -> np.ndarray:
        return self._tables["values"][self._netlist.outputs[port]]

    def _add_gates(self, outputs, table, inputs):
        unused = [np.full(len(outputs), LOW)] * (_GATE_INPUTS - len(inputs))
        tables = np.full(len(outputs), table, np.uint64).view(np.int64)
        self._gates.append(np.column_stack([outputs, tables, *inputs, *unused]))

    def _add_macros(self, macro, found):
        """A macro writes or reads if all its strobes for that are active."""
        roles = {role: pin for pin, role in macro.pins.items()}
        reads = {"read" if {"read", "!read"} & roles.keys() else "!write", "enable"}
        strobes = []
        for wanted in ({"write", "enable"}, reads):
            terms = {
                pin: "!" * (role.startswith("!") ^ (f"!{role.lstrip('!')}" in wanted)) + pin
                for pin, role in macro.pins.items()
                if role.lstrip("!") in {each.lstrip("!") for each in wanted}
            }
            strobes.append(self._nets + np.arange(len(found.blocks)))
            self._nets += len(found.blocks)
            table = truth_table("&".join(terms.values()), list(terms))
            self._add_gates(strobes[-1], table, [found.pins[pin][:, 0] for pin in terms])
        roles.setdefault("read_address", roles["address"])
        buses = [
            found.pins[roles[r]] for r in ("address", "read_address", "write_data", "read_data")
        ]
        masks = [
            found.pins[pin] for pin, role in macro.pins.items() if role.startswith("write_mask")
        ]
        mask = masks[0] if masks else np.full((len(found.blocks), 1), HIGH)
        buses.append(mask.repeat(macro.bits // mask.shape[1], axis=1))
        address_bits = buses[0].shape[1]
        clocks = np.hstack([found.pins[pin] for pin, role in macro.pins.items() if role == "clock"])
        each = zip(*strobes, np.hstack(buses), found.blocks, clocks, strict=True)
        for write, read, nets, block, own in each:
            place = len(self._macro_nets), self._cells, self._clock_numbers[own[0]]
            self._macro_rows.append([write, read, address_bits, macro.bits, *place])
            self._macro_nets += nets.tolist()
            self._cells += macro.bits << address_bits
            self.macros.append((macro, block, own))


def _flip_flop_rows(cell, found):
    """For each output: the clock, the input, the output and whether that is inverted."""
    (state,) = cell.group.of_kind("ff")
    clock, data = (
        found.pins[state.attributes[k].strip("()")] for k in ("clocked_on", "next_state")
    )
    functions = {pin: cell.pins[pin].attributes["function"] for pin in cell.outputs}
    return [
        np.hstack([clock, data, found.pins[pin], np.full_like(data, function != state.names[0])])
        for pin, function in functions.items()
    ]


def _in_order(gates, nets):
    """The gates, each after those that it reads."""
    depths = np.zeros(nets, int)
    for _ in range(1000):
        new = depths[gates[:, 2:]].max(axis=1) + 1
        if np.array_equal(new, depths[gates[:, 0]]):
            return gates[np.argsort(new, kind="stable")]
        depths[gates[:, 0]] = new
    raise AssertionError("the netlist has a loop of gates")
