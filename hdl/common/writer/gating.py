"""Putting the registers that have an enable behind clock gates.

Registers with the same enable share a gate, even across modules, as the lanes of a PN do. Synthesis
can then still merge those that hold the same bits. A reset is part of the enable, as is any other
condition under which a register changes, so it reaches the register through the gate.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from graphlib import TopologicalSorter
from itertools import count

from amaranth.hdl import Instance

from codonmesh.floorplan.cost.technology import FEWEST_GATED_BITS
from codonmesh.hdl.common.clock_gate import gate_module
from codonmesh.hdl.common.writer.netlist import REGISTER, Cell, Netlist, Port, drop_unread
from codonmesh.hdl.common.writer.nets import Nets
from codonmesh.hdl.common.writer.scopes import Alias, Bits, Scope


def add_clock_gates(netlist: Netlist) -> None:
    """Registers that are too few to be worth a gate keep their enable."""
    cells = [cell for each in netlist.cells.values() for cell in each]
    same, groups = _equal_bits(cells), defaultdict(list)
    for cell in cells:
        if cell.enable:
            groups[_as(same, cell.control[:1] + cell.enable)].append(cell)
    spare_bits = count(min([0, *(bit for cell in cells for bit in cell.result)]) - 1, -1)
    nets = {scope: Nets(scope) for scope in netlist.cells}
    gates = []
    for registers in groups.values():
        if len({bit for c in registers for bit in _as(same, c.result)}) >= FEWEST_GATED_BITS:
            # A gate takes its name and its enable from the widest of the outermost registers.
            ranks = (
                (
                    len(c.scope.lineage),
                    -len(c.result),
                    nets[c.scope].best_name(c.result),
                    c.scope.name,
                )
                for c in registers
            )
            rank, first = min(zip(ranks, registers, strict=True), key=lambda pair: pair[0])
            gates.append((rank[2], first, registers))
    # In the order of their names, so that copies of a module stay alike.
    for name, first, registers in sorted(gates, key=lambda gate: gate[0]):
        _add_gate(netlist, name, first, registers, (next(spare_bits),))
    drop_unread(netlist)


def _add_gate(netlist: Netlist, name: str, first: Cell, registers: list[Cell], gated: Bits) -> None:
    """It stands in the innermost module that holds all its registers, so clocks only go inwards."""
    lineages = [cell.scope.lineage for cell in registers]
    home = [scopes[0] for scopes in zip(*lineages, strict=False) if len(set(scopes)) == 1][-1]
    gate = Scope(f"{name}_clk", home, "", Instance(gate_module()))
    home.children.append(gate)
    netlist.pins[gate] = [
        Port("clk", "input", first.control[:1]),
        Port("enable", "input", first.enable),
        Port("gated", "output", gated),
    ]
    depth = len(home.lineage)
    for scope in first.scope.lineage[depth - 1 :]:
        scope.locals.append(Alias(f"{name}_loads", first.enable))
    for scope in dict.fromkeys(scope for lineage in lineages for scope in lineage[depth:]):
        scope.locals.append(Alias(f"{name}_clk", gated))
    for cell in registers:
        cell.control, cell.enable = gated + cell.control[1:], ()


def _as(same: Mapping[int, int], bits: Iterable[int]) -> Bits:
    return tuple(same.get(bit, bit) for bit in bits)


def _equal_bits(cells: list[Cell]) -> dict[int, int]:
    """For each bit of a cell that does to the same inputs what another does, that other's bit."""
    logic = {bit: cell for cell in cells if cell.operator != REGISTER for bit in cell.result}
    sources = {c: [logic[b] for bits in c.inputs for b in bits if b in logic] for c in cells}
    order = list(TopologicalSorter(sources).static_order())
    same: dict[int, int] = {}
    # Each round sees through one more register.
    while True:
        known = len(same)
        firsts: dict[Hashable, Bits] = {}
        for cell in order:
            if (bits := firsts.setdefault(_work(cell, same), cell.result)) != cell.result:
                same.update(zip(cell.result, bits, strict=True))
        if len(same) == known:
            return same


def _work(cell: Cell, same: Mapping[int, int]) -> Hashable:
    """What a cell does, and to what. The order of the bits does not matter to some tests."""
    operands = [_as(same, bits) for bits in cell.operands]
    is_unordered = cell.kind in ("$eq", "$ne", "$reduce_and", "$reduce_or", "$reduce_bool")
    inputs = (frozenset if is_unordered else tuple)(zip(*operands, strict=True))
    controls = _as(same, cell.control), _as(same, cell.enable)
    return cell.kind, cell.signed, cell.reset, len(cell.result), controls, inputs
