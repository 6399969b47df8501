"""The ports of the inner modules: only the bits that cross, under the names of their signals."""

from collections import defaultdict
from collections.abc import Iterator

from codonmesh.hdl.common.writer.netlist import Netlist, Port, runs
from codonmesh.hdl.common.writer.scopes import Alias, Bits, Scope


def ports_of_scopes(netlist: Netlist, top: Scope) -> dict[Scope, list[Port]]:
    """The ports of the top, of each instance, and of each module in which something is used."""
    ports = {top: netlist.ports, **netlist.pins}
    crossing = _crossing_bits(netlist, top)
    # Everything outside shares the top's names for these two.
    shared = [Alias(port.name, port.bits) for port in netlist.ports if port.name in ("clk", "rst")]
    for scope, flows in crossing.items():
        found = [port for flow, bits in flows.items() for port in _cover(scope, flow, bits, shared)]
        order = [alias.name for alias in (*shared, *scope.members, *scope.locals)]
        found.sort(key=lambda pair: (order.index(pair[0]), pair[1].name))
        ports[scope] = [port for _, port in found]
    return ports


def _crossing_bits(netlist: Netlist, top: Scope) -> dict[Scope, dict[str, set[int]]]:
    """For each inner module, the bits that go in and those that come out."""
    driven: dict[Scope | None, set[int]] = defaultdict(set)
    read: dict[Scope | None, set[int]] = defaultdict(set)
    for port in netlist.ports:
        (driven if port.flow == "input" else read)[top].update(port.bits)
    for scope, pins in netlist.pins.items():
        for pin in pins:
            (read if pin.flow == "input" else driven)[scope.parent].update(pin.bits)
    for scope, cells in netlist.cells.items():
        for cell in cells:
            driven[scope].update(cell.result)
            read[scope].update(*cell.inputs)
    crossing: dict[Scope, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for source, made in driven.items():
        for sink, used in read.items():
            if source and sink and (bits := made & used):
                up, down = set(source.lineage), set(sink.lineage)
                for flow, scopes in (("output", up - down), ("input", down - up)):
                    for scope in scopes:
                        crossing[scope][flow] |= bits
    return crossing


def _cover(
    scope: Scope, flow: str, bits: set[int], shared: list[Alias]
) -> Iterator[tuple[str, Port]]:
    """Ports that carry each of `bits` once, each with the name of the signal that it is from.

    A member comes before any other signal, and a whole signal before its fields or parts.
    """
    left = set(bits)
    members = [alias for alias in scope.members if alias.flow == flow]
    for aliases in (shared, members, scope.locals, scope.members):
        for alias in sorted(aliases, key=lambda alias: -len(alias.bits)):
            if alias.bits and len(left.intersection(alias.bits)) == len(alias.bits):
                left.difference_update(alias.bits)
                yield alias.name, Port(alias.name, flow, alias.bits)
        for alias in sorted(aliases, key=lambda alias: len(alias.bits)):
            places = {bit: at for at, bit in reversed(list(enumerate(alias.bits))) if bit in left}
            left -= places.keys()
            parts = runs(sorted(places.values()))
            for run in parts:
                is_low_part = len(parts) == 1 and run[0] == 0
                name = alias.name if is_low_part else part_name(alias, run[0], len(run))
                yield alias.name, Port(name, flow, _part(alias, run))
    if left:
        raise NotImplementedError(f"a signal with no name crosses the edge of {scope.name}")


def _part(alias: Alias, places: list[int]) -> Bits:
    return tuple(alias.bits[at] for at in places)


def part_name(alias: Alias, low: int, width: int) -> str:
    return f"{alias.name}_{low}" if width == 1 else f"{alias.name}_{low + width - 1}_{low}"
