"""Proofs that a mutant cannot be told from the original, for `mutation.py`.

A circuit is an ASCII AIGER file that starts at zero, and whose input `mutant` selects a fault.
A literal is twice a variable's number, plus one if it is inverted. 0 is false.
"""

import re
from importlib.metadata import distribution

from codonmesh.hdl.tools.programs import run_tool, workspace

ABC = str(distribution("pyosys").locate_file("pyosys/yosys-abc"))
# Registers that are provably equal are merged. Then the output must be unable to rise.
PROOF = (
    "read miter.aig; scleanup; &get; &scl; &lcorr -C 100; &put; "
    "addflop; pdr -T {seconds}; scleanup; comb; orpos; dsat -C 1000"
)


class Circuit:
    def __init__(self, text):
        lines = iter(text.splitlines())
        counts = list(map(int, next(lines).split()[2:6]))
        inputs, self.latches, outputs, self.gates = (
            [tuple(map(int, next(lines).split())) for _ in range(count)] for count in counts
        )
        self.inputs, self.outputs = ([row[0] for row in rows] for rows in (inputs, outputs))
        found = re.findall(r"^i(\d+) mutant\[(\d+)\]$", text, re.MULTILINE)
        self.select = {self.inputs[int(index)]: int(bit) for index, bit in found}


class Miter:
    """The original beside mutant `number`. They share every register that is not set `apart`.

    Its output rises if an output differs, or if a shared register would. So if it never does, the
    sharing was right. Few registers apart make a proof easy, if the fault reaches no further.
    """

    def __init__(self, circuit, number):
        self._circuit, self._number, self._gates = circuit, number, {}
        self._offset = 2 * len(circuit.latches)
        self._first_gate = len(circuit.inputs) + 2 * len(circuit.latches) + 1
        self._original, self.apart = self._copy(0, set()), set()
        self._mutant = self._copy(number, self.apart)

    def _and(self, low, high):
        low, high = sorted((low, high))
        if low == 0 or low == high ^ 1:
            return 0
        if low in (1, high):
            return high
        return self._gates.setdefault((high, low), 2 * (self._first_gate + len(self._gates)))

    def _copy(self, number, apart):
        """What each of the circuit's literals becomes in the miter."""
        circuit = self._circuit
        new = {0: 0} | {literal: literal for literal in circuit.inputs}
        new |= {literal: number >> bit & 1 for literal, bit in circuit.select.items()}
        new |= {now: now + self._offset * (now in apart) for now, *_ in circuit.latches}
        new |= {literal + 1: value ^ 1 for literal, value in new.items()}
        for gate, left, right in circuit.gates:
            new[gate] = self._and(new[left], new[right])
            new[gate + 1] = new[gate] ^ 1
        return new

    def spread(self):
        """Set apart the registers that the fault can reach in one more clock."""
        latches = self._circuit.latches
        self.apart |= {
            now for now, then, *_ in latches if self._mutant[then] != self._original[then]
        }
        self._mutant = self._copy(self._number, self.apart)

    def set_all_apart(self):
        self.apart = {now for now, *_ in self._circuit.latches}
        self._mutant = self._copy(self._number, self.apart)

    def is_proved(self, seconds):
        circuit, same = self._circuit, 1
        shared = [then for now, then, *_ in circuit.latches if now not in self.apart]
        for literal in circuit.outputs + shared:
            one, other = self._original[literal], self._mutant[literal]
            agree = self._and(self._and(one, other ^ 1) ^ 1, self._and(one ^ 1, other) ^ 1)
            same = self._and(same, agree)
        if same == 1:
            return True
        with workspace({}) as folder:
            (folder / "miter.aig").write_bytes(self._binary(same ^ 1))
            log = run_tool("ABC", [ABC, "-c", PROOF.format(seconds=seconds)], folder)
        return "Property proved" in log or "UNSATISFIABLE" in log

    def _binary(self, output):
        """The miter in AIGER's binary format, the only one that ABC reads."""
        circuit, gates = self._circuit, self._gates
        copies = (self._original, self._mutant)
        thens = [copy[then] for copy in copies for _, then, *_ in circuit.latches]
        sizes = self._first_gate - 1 + len(gates), len(circuit.inputs), len(thens), 1, len(gates)
        lines = [" ".join(map(str, ("aig", *sizes))), *map(str, thens), f"{output}\n"]
        data = bytearray("\n".join(lines).encode())
        for (high, low), gate in gates.items():
            for step in (gate - high, high - low):
                while step > 127:
                    data.append(step & 127 | 128)
                    step >>= 7
                data.append(step)
        return data


def is_harmless_nearby(circuit, number):
    """Whether the fault provably dies out within a few registers, and changes no output."""
    miter = Miter(circuit, number)
    for _ in range(3):
        miter.spread()
        if miter.is_proved(seconds=2):
            return True
    return False


def is_harmless_anywhere(circuit, number):
    """Whether the outputs provably never differ, however far the fault spreads."""
    miter = Miter(circuit, number)
    miter.set_all_apart()
    return miter.is_proved(seconds=1)
