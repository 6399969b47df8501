"""Proofs that a mutant cannot be told from the original, for `mutation.py`.

A circuit is an ASCII AIGER file that starts at zero, and whose input `mutant` selects a fault.
A literal is twice a variable's number, plus one if it is inverted. 0 is false.
"""

import re
from collections import defaultdict
from functools import reduce
from importlib.metadata import distribution

import numpy as np

from codonmesh.hdl.tools.programs import run_tool, workspace

ABC = str(distribution("pyosys").locate_file("pyosys/yosys-abc"))
# Registers that are provably equal are merged. Then the output must be unable to rise.
PROOF = (
    "read miter.aig; scleanup; &get; &scl; &lcorr -C 100; &put; "
    "addflop; pdr -q; scleanup; comb; orpos; dsat -C 1000"
)


class Circuit:
    def __init__(self, text):
        lines = iter(text.splitlines())
        counts = list(map(int, next(lines).split()[2:6]))
        inputs, self.latches, outputs, self.gates = (
            [tuple(map(int, next(lines).split())) for _ in range(count)] for count in counts
        )
        self.inputs, self.outputs = ([row[0] for row in rows] for rows in (inputs, outputs))
        pins = defaultdict(list)
        symbols = re.findall(r"^([io])(\d+) (\S+?)(?:\[(\d+)\])?$", text, re.MULTILINE)
        for side, index, name, _ in sorted(symbols, key=lambda symbol: int(symbol[3] or 0)):
            pins[name].append((self.inputs if side == "i" else self.outputs)[int(index)])
        self.select = pins.pop("mutant")
        # (address, data) of each read port, and (enables, address, data) of each write port.
        self.reads, self.writes = [], []
        for ram in [name.removesuffix("RD_DATA") for name in pins if name.endswith(".RD_DATA")]:
            ports = len(pins[f"{ram}RD_EN"])
            parts = (
                np.reshape(pins.pop(f"{ram}RD_{pin}"), (ports, -1)) for pin in ("ADDR", "DATA")
            )
            self.reads += zip(*(part.tolist() for part in parts), strict=True)
            self.writes.append([pins.pop(f"{ram}WR_{pin}") for pin in ("EN", "ADDR", "DATA")])
        ordinary = (int(index) for side, index, name, _ in symbols if side == "o" and name in pins)
        self.outputs = [self.outputs[index] for index in ordinary]


class Miter:
    """The original beside mutant `number`. They share every register that is not set `apart`.

    Its output rises if an output differs, or a write to a RAM, or if a shared register would. So
    if it never does, the sharing was right. Few registers apart make a proof easy, if the fault
    reaches no further. A RAM gives both copies the same free word if they name the same row.
    """

    def __init__(self, circuit, number):
        self._circuit, self._number, self._gates = circuit, number, {}
        # The miter has each input twice, and then each register twice.
        self._inputs, self._latches = len(circuit.inputs), len(circuit.latches)
        self._first_gate = 2 * (self._inputs + self._latches) + 1
        self._original, self.apart = self._through_gates(self._sources(0, set())), set()
        self._copy_mutant()

    def _and(self, low, high):
        low, high = sorted((low, high))
        if low == 0 or low == high ^ 1:
            return 0
        if low in (1, high):
            return high
        return self._gates.setdefault((high, low), 2 * (self._first_gate + len(self._gates)))

    def _all(self, literals):
        return reduce(self._and, literals, 1)

    def _mux(self, select, high, low):
        if high == low:
            return low
        return self._and(self._and(select, high) ^ 1, self._and(select ^ 1, low) ^ 1) ^ 1

    def _agree(self, literals):
        """Whether both copies have the same values for these literals of the circuit."""
        pairs = ((self._original[literal], self._mutant[literal]) for literal in literals)
        return self._all(self._mux(one, other, other ^ 1) for one, other in pairs if one != other)

    def _sources(self, number, apart):
        """What the circuit's inputs and registers become in one copy."""
        circuit = self._circuit
        new = {0: 0} | {literal: literal for literal in circuit.inputs}
        new |= {literal: number >> bit & 1 for bit, literal in enumerate(circuit.select)}
        for now, *_ in circuit.latches:
            new[now] = now + 2 * (self._inputs + self._latches * (now in apart))
        return new

    def _through_gates(self, sources):
        """What each of the circuit's literals becomes in a copy with these sources."""
        new = sources | {literal + 1: value ^ 1 for literal, value in sources.items()}
        for gate, left, right in self._circuit.gates:
            new[gate] = self._and(new[left], new[right])
            new[gate + 1] = new[gate] ^ 1
        return new

    def _copy_mutant(self):
        sources = self._sources(self._number, self.apart)
        self._mutant = self._through_gates(sources)
        # What a RAM returns goes straight into a register, so it changes no address.
        words = {}
        for address, data in self._circuit.reads:
            if (same := self._agree(address)) != 1:
                words |= {bit: self._mux(same, bit, bit + 2 * self._inputs) for bit in data}
        if words:
            self._mutant = self._through_gates(sources | words)

    def propagate(self):
        """Set apart the registers that the fault can reach in one more clock."""
        latches = self._circuit.latches
        self.apart |= {
            now for now, then, *_ in latches if self._mutant[then] != self._original[then]
        }
        self._copy_mutant()

    def set_all_apart(self):
        self.apart = {now for now, *_ in self._circuit.latches}
        self._copy_mutant()

    def is_proved(self, seconds):
        circuit = self._circuit
        shared = [then for now, then, *_ in circuit.latches if now not in self.apart]
        same = self._agree(circuit.outputs + shared)
        for enables, address, data in circuit.writes:
            idle = self._all(self._original[enable] ^ 1 for enable in enables)
            same_write = self._mux(idle, 1, self._agree(address + data))
            same = self._all([same, self._agree(enables), same_write])
        if same == 1:
            return True
        with workspace({}) as folder:
            (folder / "miter.aig").write_bytes(self._binary(same ^ 1))
            # The bound is on CPU time, so that a busy machine proves as much as an idle one.
            bounded = f'ulimit -c 0; ulimit -t {seconds}; "$0" -c "$1"; true'
            log = run_tool("ABC", ["sh", "-c", bounded, ABC, PROOF], folder)
        return "Property proved" in log or "UNSATISFIABLE" in log

    def _binary(self, output):
        """The miter in AIGER's binary format, the only one that ABC reads."""
        circuit, gates = self._circuit, self._gates
        copies = (self._original, self._mutant)
        thens = [copy[then] for copy in copies for _, then, *_ in circuit.latches]
        sizes = self._first_gate - 1 + len(gates), 2 * self._inputs, len(thens), 1, len(gates)
        lines = [" ".join(map(str, ("aig", *sizes))), *map(str, thens), f"{output}\n"]
        data = bytearray("\n".join(lines).encode())
        for (high, low), gate in gates.items():
            for step in (gate - high, high - low):
                while step > 127:
                    data.append(step & 127 | 128)
                    step >>= 7
                data.append(step)
        return data


def is_harmless_nearby(circuit, number, reaches):
    """Whether the fault provably dies out within so many registers, and changes no output."""
    miter = Miter(circuit, number)
    for reach in range(1, max(reaches) + 1):
        miter.propagate()
        if reach in reaches and miter.is_proved(seconds=4):
            return True
    return False


def is_harmless_anywhere(circuit, number):
    """Whether the outputs provably never differ, however far the fault spreads."""
    miter = Miter(circuit, number)
    miter.set_all_apart()
    return miter.is_proved(seconds=8)
