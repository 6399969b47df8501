"""The hierarchy of an Amaranth design, and the names that its source gave to signals."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from amaranth.hdl import Fragment, Instance, Value
from amaranth.lib import wiring

# A bit of the netlist. 0 and 1 are those constants.
Bits = tuple[int, ...]


@dataclass(frozen=True)
class Alias:
    """A signal, or a field of one. `flow` is "input" or "output" for a component's member."""

    name: str
    bits: Bits
    flow: str = ""
    is_register: bool = False


@dataclass(eq=False)
class Scope:
    """A module, or an `instance` of one that is written elsewhere.

    `members` are the signals of its component's signature, in order, and `locals` its others.
    `states` names the states of each state machine, by the name of its register and by number.
    """

    name: str
    parent: "Scope | None"
    purpose: str
    instance: Instance | None
    children: list["Scope"] = field(default_factory=list)
    members: list[Alias] = field(default_factory=list)
    locals: list[Alias] = field(default_factory=list)
    states: dict[str, dict[int, str]] = field(default_factory=dict)

    @property
    def lineage(self) -> list["Scope"]:
        """The scopes from the top down to this one."""
        return [*(self.parent.lineage if self.parent else ()), self]


def members_of(part: wiring.Component) -> Iterator[tuple[str, str, Any]]:
    """The name, flow and signal of each member, in the order of the signature."""
    for path, member, value in part.signature.flatten(part):
        flow = "input" if member.flow == wiring.In else "output"
        yield "_".join(map(str, path)), flow, Value.cast(value)


class Hierarchy:
    """Renames a fragment's submodules and members to numbers, which survive any tool.

    `scopes` has each scope by its number, as text. The top is "0".
    """

    def __init__(self, fragment: Fragment) -> None:
        self.scopes: dict[str, Scope] = {}
        self._members: list[tuple[Scope, str, str]] = []
        self._add(fragment, "", None)

    def _add(self, fragment: Fragment, name: str, parent: Scope | None) -> str:
        parts = [each for each in fragment.origins or () if isinstance(each, wiring.Component)]
        summary = (inspect.getdoc(parts[0]) or "").partition("\n\n")[0] if parts else ""
        instance = fragment if isinstance(fragment, Instance) else None
        number = str(len(self.scopes))
        self.scopes[number] = scope = Scope(name, parent, summary.replace("``", "`"), instance)
        scope.states = {fsm.state.name: fsm.decoding for fsm in fragment.generated.values()}
        if parent:
            parent.children.append(scope)
        for member, flow, signal in members_of(parts[0]) if parts else ():
            signal.name = f"@{len(self._members)}"
            self._members.append((scope, member, flow))
        fragment.subfragments = [
            (child, self._add(child, child_name or "part", scope), source)
            for child, child_name, source in fragment.subfragments
        ]
        return number

    def locate(self, name: str, entry: dict[str, Any]) -> tuple[Scope, str]:
        """The scope of a wire or cell of the flattened design, and its name there."""
        *path, last = entry["attributes"].get("hdlname", name).split()
        return self.scopes[path[-1] if path else "0"], last

    def add_aliases(self, wires: dict[str, Any]) -> None:
        """Give each scope its names, from the `netnames` of Yosys's JSON."""
        members: dict[tuple[int, str], Alias] = {}
        for full_name, wire in wires.items():
            if wire["hide_name"]:
                continue
            scope, name = self.locate(full_name, wire)
            bits, is_register = as_bits(wire["bits"]), "register" in wire["attributes"]
            if member := re.fullmatch(r"@(\d+)(.*)", name):
                key = (int(member[1]), member[2])
                _, name, flow = self._members[key[0]]
                is_register |= key in members and members[key].is_register
                members[key] = Alias(_plain(name + member[2]), bits, flow, is_register)
            elif not name.startswith(("$", "port$")):
                scope.locals.append(Alias(_plain(name), bits, "", is_register))
        for key in sorted(members):
            self._members[key[0]][0].members.append(members[key])


def as_bits(bits: list[int | str]) -> Bits:
    """Yosys numbers its bits from 2, and writes constants as text."""
    return tuple(bit if isinstance(bit, int) else int(bit == "1") for bit in bits)


def _plain(name: str) -> str:
    """`o__payload$5.taps[0]` becomes `o_payload_taps_0`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"\$\d+", "", name)).strip("_")
