"""From Amaranth to plain Verilog-2005: a module to a file, with no initial values or paths.

Yosys turns the processes into cells and tidies them. The text is written here, because Yosys's own
has a numbered wire for every cell, ports in no order, and every name that Amaranth ever made.
"""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from amaranth.back import rtlil
from amaranth.hdl import ClockSignal, Fragment, Instance, Value
from amaranth.hdl._ir import PortDirection
from amaranth.lib import wiring

from codonmesh.floorplan.cost.technology import Technology
from codonmesh.hdl.common.names import CORE, SEPARATOR
from codonmesh.hdl.common.writer.gating import add_clock_gates
from codonmesh.hdl.common.writer.module import ModuleWriter
from codonmesh.hdl.common.writer.netlist import read_netlist
from codonmesh.hdl.common.writer.ports import ports_of_scopes
from codonmesh.hdl.common.writer.scopes import Hierarchy, Scope, members_of
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys


@dataclass(frozen=True)
class Export:
    """The platform that `elaborate` is given here, with the technology if the export is for one.

    On it, memories, rows and tiles are instances of modules that are written once. On any other,
    and in Amaranth's simulator, they are built in place.
    """

    tech: Technology | None = None


# Components, by the names of their modules.
Parts = Mapping[str, wiring.Component]


def convert(parts: Parts, tech: Technology | None = None) -> dict[str, str]:
    """The Verilog by file name. Each part becomes the module of that name, with its submodules.

    A file opens with the first paragraph of its component's docstring, as a comment. If `tech`
    has a clock gate, registers that hold do so by an instance of that.
    """
    hierarchies, sources, gated = {}, {}, bool(tech and tech.clock_gate)
    files: dict[str, str] = {}
    for name, part in parts.items():
        fragment = Fragment.get(part, Export(tech))
        hierarchies[name] = Hierarchy(fragment)
        # Left to itself, Amaranth would make an input of an output that stays at its first value.
        ports = {port: (signal, PortDirection(flow)) for port, flow, signal in members_of(part)}
        sources[f"{name}.il"] = rtlil.convert(fragment, name=name, ports=ports, emit_src=False)
    with workspace(sources) as folder:
        run_yosys([line for name in parts for line in _script(name, gated)], folder)
        for name, part in parts.items():
            flat = json.loads((folder / f"{name}.json").read_bytes())["modules"][name]
            order = ["clk", "rst", *(port for port, _, _ in members_of(part))]
            files |= _write(name, flat, hierarchies[name], order, gated)
    return files


def instance_of(part: wiring.Component, module: str, reset: Value) -> Instance:
    """An instance of a `module` that is converted apart, with the members of `part` as its pins."""
    pins = ((flow[0], port, signal) for port, flow, signal in members_of(part))
    return Instance(module, ("i", "clk", ClockSignal()), ("i", "rst", reset), *pins)


def _script(name: str, gated: bool) -> list[str]:
    find_enables = ["opt_dff -nosdff", "opt_expr -keepdc -mux_undef", "opt_merge", "opt_clean"]
    return [
        "design -reset",
        f"read_rtlil {name}.il",
        "proc -norom",
        "setattr -set register 1 a:init",
        # An ASIC has no initial values, so simulation must not have them either.
        "setattr -unset init",
        "opt_expr -keepdc -mux_bool",
        "opt_merge",
        "opt_dff -nosdff -nodffe",
        "pmuxtree",
        "opt_clean",
        *find_enables * gated,
        # Flattening numbers the bits across modules, and notes where each named thing was.
        "rename -enumerate t:$*",
        "flatten -noscopeinfo",
        f"write_json {name}.json",
    ]


def _write(
    name: str, flat: dict[str, Any], hierarchy: Hierarchy, order: list[str], gated: bool
) -> dict[str, str]:
    hierarchy.add_aliases(flat["netnames"])
    netlist, top = read_netlist(flat, hierarchy, order), hierarchy.scopes["0"]
    if gated:
        add_clock_gates(netlist)
    ports = ports_of_scopes(netlist, top)
    modules = {scope: scope.instance.type for scope in netlist.pins if scope.instance}
    # Scopes whose paths differ only in their numbers, such as lanes, may be copies of one module.
    families: dict[str, list[Scope]] = defaultdict(list)
    for scope in hierarchy.scopes.values():
        if scope in ports and not scope.instance:
            families[re.sub(rf"\d+(?={SEPARATOR}|$)", "", _path(scope))].append(scope)
    # The modules within a core have the same names with a bridge as without.
    files, stem = {}, name.removesuffix(SEPARATOR + CORE)
    # A module comes after those within it, whose names it needs.
    for family, scopes in sorted(families.items(), key=lambda item: -len(item[1][0].lineage)):
        texts = [ModuleWriter(each, netlist.cells[each], ports, modules).text for each in scopes]
        for scope, text in zip(scopes, texts, strict=True):
            first = scopes[texts.index(text)]
            path = family if len(set(texts)) == 1 else _path(first)
            modules[scope] = module = stem + path if path else name
            comment = textwrap.indent(textwrap.fill(scope.purpose or module, 97), "// ")
            files[f"{module}.v"] = f"{comment}\nmodule {module} {text}"
    return files


def _path(scope: Scope) -> str:
    return "".join(SEPARATOR + each.name for each in scope.lineage[1:])
