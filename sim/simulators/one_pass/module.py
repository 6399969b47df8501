"""A module of Yosys's netlist, as what each rising edge stores in its registers and memories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from itertools import groupby
from typing import Any

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.hdl.common.words import chunks
from codonmesh.sim.simulators.one_pass.cells import Cell, UnsuitedError
from codonmesh.sim.simulators.one_pass.gates import Net, clock_gates
from codonmesh.sim.simulators.one_pass.words import Bit, Word, Words, bits_of, word_masks

# A piece of Yosys's JSON. There a net is a number, or a constant such as "0" or "x".
Json = dict[str, Any]
Nets = Sequence[int | str]
# Words of a memory are numbered, over 16 tiles, in 31 bits.
_MOST_WORDS = 1 << 27


@dataclass(frozen=True)
class Memory:
    """It has one more row than its `depth`, which is read at any address that it lacks."""

    name: str
    depth: int
    width: int
    first: int


@dataclass(frozen=True)
class Write:
    """The bits of `data` that are in `mask` go to the word at `index` of a `memory`."""

    memory: int
    index: Word
    data: Word
    mask: Word


class Module:
    """Give it its inputs with `drive`, and `connect` it. Then `read` gives the words of any nets.

    `kept` has, for each word that lasts from clock to clock, its bits that start as noise and the
    value of the others. `following` has what an edge stores in each register.
    """

    def __init__(self, netlist: Json, clock: str) -> None:
        self.words = Words()
        self.ports: dict[str, Json] = netlist["ports"]
        self._gates = {gate.gated: gate for gate in clock_gates(netlist["cells"])}
        in_gates = {name for gate in self._gates.values() for name in gate.cells}
        self.cells: Json = {n: cell for n, cell in netlist["cells"].items() if n not in in_gates}
        self.kept: list[tuple[int, int]] = []
        self.following: dict[Word, Word] = {}
        self.writes: list[Write] = []
        self.first_writes: list[Write] = []
        self.clock: Nets = self.ports[clock]["bits"]
        self._clock_nets = {*self.clock, *self._gates, *(g.held for g in self._gates.values())}
        self.memories = [
            Memory(name, memory["size"], memory["width"], memory["start_offset"])
            for name, memory in netlist.get("memories", {}).items()
        ]
        self._numbers = {memory.name: number for number, memory in enumerate(self.memories)}
        self._bits: dict[int | str, Bit] = {"1": (self.words.one, 0)}
        self._initial = {
            net: value
            for wire in netlist["netnames"].values()
            for net, value in zip(
                wire["bits"], wire["attributes"].get("init", "")[::-1], strict=False
            )
        }
        if any(port["direction"] == "inout" for port in self.ports.values()):
            raise UnsuitedError("a port that goes both ways")

    def port_nets(self, direction: str) -> dict[str, Nets]:
        """Of every such port but the clock."""
        ports = self.ports.items()
        nets = {name: port["bits"] for name, port in ports if port["direction"] == direction}
        return {name: bits for name, bits in nets.items() if bits is not self.clock}

    def keep(self, mask: int, noise: int = 0, value: int = 0) -> Word:
        self.kept.append((noise, value))
        return self.words.make(f"kept[{len(self.kept) - 1}]", mask=mask)

    def drive(self, nets: Nets, words: Sequence[Word]) -> None:
        for net, bit in zip(nets, bits_of(words, len(nets)), strict=False):
            self._drive(net, bit)

    def read(self, nets: Nets) -> list[Word]:
        return self.words.pack(self._read(nets))

    def connect(self, apart: str = "") -> None:
        """Work out every cell, except those of the type that is kept `apart`."""
        cells = {name: cell for name, cell in self.cells.items() if cell["type"] != apart}
        drivers = {net: name for name, cell in cells.items() for net in _nets(cell, "output")}
        flops = [cell for cell in cells.values() if cell["type"] == "$dff"]
        registers = [(cell, *each) for cell in flops for each in self._registers(cell, drivers)]
        stores = [cell for cell in cells.values() if cell["type"] in ("$memwr_v2", "$meminit_v2")]
        logic = {
            name: dict.fromkeys(drivers[net] for net in _nets(cell, "input") if net in drivers)
            for name, cell in cells.items()
            if cell["type"] not in ("$dff", "$memwr_v2", "$meminit_v2")
        }
        try:
            order = [name for name in TopologicalSorter(logic).static_order() if name in logic]
        except CycleError:
            raise UnsuitedError("a loop") from None
        for name in order:
            self._compute(cells[name])
        self.following = {
            word: self.words.mux(self._is_clocked(cell), self.read(nets)[0], word)
            for cell, word, nets in registers
        }
        for cell in sorted(stores, key=lambda c: _number(c, "PORTID") + _number(c, "PRIORITY")):
            self._store(cell)

    def _drive(self, net: int | str, bit: Bit) -> None:
        if isinstance(net, str) or net in self._bits or net in self._clock_nets:
            raise UnsuitedError("a net with two drivers")
        self._bits[net] = bit

    def _read(self, nets: Nets) -> list[Bit]:
        if not self._clock_nets.isdisjoint(nets):
            raise UnsuitedError("the clock as data")
        undefined = self.words.zero, 0
        return [self._bits.get(net, undefined) for net in nets]

    def _is_clocked(self, cell: Json) -> Word:
        """Whether the next edge reaches a cell, through any gates."""
        net: Net = cell["connections"]["CLK"][0]
        enables: dict[Net, Word] = {}
        while net in self._gates and net not in enables:
            enables[net] = self.read([self._gates[net].enable])[0]
            net = self._gates[net].clock
        if net != self.clock[0] or not _number(cell, "CLK_POLARITY"):
            raise UnsuitedError("another clock")
        return reduce(self.words.both, reversed(enables.values()), self.words.one)

    def _registers(self, cell: Json, drivers: dict[int | str, str]) -> Iterator[tuple[Word, Nets]]:
        """Each word of a flip-flop, and its input. A field with its own logic is kept apart."""
        pairs = zip(cell["connections"]["D"], cell["connections"]["Q"], strict=True)
        for _, run in groupby(pairs, lambda pair: drivers.get(pair[0])):
            field = list(run)
            for low in range(0, len(field), WORD):
                given, held = zip(*field[low : low + WORD], strict=True)
                zeros, ones = (
                    sum((self._initial.get(net) == value) << at for at, net in enumerate(held))
                    for value in "01"
                )
                mask = (1 << len(held)) - 1
                word = self.keep(mask, mask & ~zeros & ~ones, ones)
                self.drive(held, [word])
                yield word, given

    def _compute(self, cell: Json) -> None:
        nets = cell["connections"]
        if cell["type"] in ("$memrd", "$memrd_v2") and not _number(cell, "CLK_ENABLE"):
            number, indices = self._memory(cell), self._row(cell)
            text, masks = f"fetch(memories[{number}], {{}})", word_masks(len(nets["DATA"]))
            row = [
                self.words.make(text, index, mask=mask)
                for index, mask in zip(indices, masks, strict=True)
            ]
            self.drive(nets["DATA"], row)
            return
        if cell["type"] in ("$eqx", "$nex") and {"x", "z"} & {*nets["A"], *nets["B"]}:
            # With two values, nothing is X or Z.
            nets = nets | {"A": ["0"], "B": ["1"]}
        a, b, select = (self._read(nets.get(port, ())) for port in "ABS")
        signs = (bool(_number(cell, f"{port}_SIGNED")) for port in "AB")
        output = Cell(self.words, len(nets.get("Y", ())), a, b, select, *signs).output(cell["type"])
        for net, bit in zip(nets["Y"], output, strict=True):
            self._drive(net, bit)

    def _memory(self, cell: Json) -> int:
        return self._numbers[cell["parameters"]["MEMID"].removeprefix("\\")]

    def _row(self, cell: Json, further: int = 0) -> list[Word]:
        """The index of each word of the row that a port addresses."""
        words, memory = self.words, self.memories[self._memory(cell)]
        size = chunks(memory.width)
        odd = memory.first < 0 or _number(cell, "WIDTH") != memory.width
        if odd or (memory.depth + 1) * size > _MOST_WORDS:
            raise UnsuitedError(f"the memory {memory.name}")
        low, *high = self.read(cell["connections"]["ADDR"])
        row = words.subtract(low, words.constant(memory.first - further))
        depth = words.constant(memory.depth)
        exists = words.both(words.less(row, depth), words.equal(words.either(*high), words.zero))
        start = words.multiply(words.mux(exists, row, depth), words.constant(size))
        return [words.add(start, words.constant(chunk)) for chunk in range(size)]

    def _store(self, cell: Json) -> None:
        nets, at_edge = cell["connections"], cell["type"] == "$memwr_v2"
        is_clocked = self._is_clocked(cell) if at_edge else self.words.one
        width = len(nets["EN"])
        for further in range(len(nets["DATA"]) // width):
            indices = self._row(cell, further)
            row = self.read(nets["DATA"][further * width : (further + 1) * width])
            for index, data, mask in zip(indices, row, self.read(nets["EN"]), strict=True):
                if not (at_edge or (index.constant and data.constant and mask.constant)):
                    raise UnsuitedError("a memory whose first contents vary")
                mask = self.words.mux(is_clocked, mask, self.words.zero)
                write = Write(self._memory(cell), index, data, mask)
                (self.writes if at_edge else self.first_writes).append(write)


def _nets(cell: Json, direction: str) -> Iterator[int | str]:
    if "port_directions" not in cell:
        raise UnsuitedError(cell["type"])
    for port, nets in cell["connections"].items():
        if cell["port_directions"][port] == direction:
            yield from nets


def _number(cell: Json, parameter: str) -> int:
    return int(cell["parameters"].get(parameter, "0"), 2)
