"""Bringing the chip's reset and its supplies to a memory module that has ports for them.

The plain memory modules have none, and neither have those that users made from them.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from codonmesh.hdl.common.heading import without_comments
from codonmesh.hdl.common.names import rename
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.verilog import Rtl

# The names that LibreLane gives these nets in both open PDKs.
SUPPLY_NETS = {"power": "VPWR", "ground": "VGND"}
_CLOCK_PORT = "  input wire clk,\n"


class _Ports(NamedTuple):
    """Ports that follow `clk`: the `name` of one, and their lines in a module and an instance."""

    name: str
    declared: str
    connected: str


def _if_powered(line: str) -> str:
    lines = (line.format(net) for net in SUPPLY_NETS.values())
    return "\n".join(["`ifdef USE_POWER_PINS", *lines, "`endif", ""])


SUPPLY_PORTS = _if_powered("  inout wire {0},")
_SUPPLIES = _Ports(SUPPLY_NETS["power"], SUPPLY_PORTS, _if_powered("    .{0}({0}),"))
_RESET = _Ports("rst", "  input wire rst,\n", "    .rst(rst),\n")


def has_port(verilog: str, module: str, port: str) -> bool:
    return bool(re.search(rf"\bmodule\s+{module}\b[^;]*\b{port}\b", without_comments(verilog)))


def with_memory_ports(rtl: Rtl) -> Rtl:
    """The same Verilog, with `rst` and the supplies wired down to each memory that takes them."""
    files = dict(rtl.files)
    for ports in (_SUPPLIES, _RESET):
        for name in (rename(name, rtl.top) for name in MEMORY_FILES):
            if has_port(files.get(name, ""), module := name.removesuffix(".v"), ports.name):
                files = _wired_to(module, ports, files)
    return replace(rtl, files=files)


def _wired_to(module: str, ports: _Ports, given: Mapping[str, str]) -> dict[str, str]:
    """Each file that we write has one module, of its own name, and `clk` is the first port."""
    files = dict(given)
    instance = re.compile(rf"^ +{module} .*\(\n +\.clk\(clk\),\n(?![^;]*\.{ports.name}\()", re.M)
    for name in given:
        files[name], instances = instance.subn(rf"\g<0>{ports.connected}", files[name])
        if instances and not has_port(files[name], parent := name.removesuffix(".v"), ports.name):
            files[name] = files[name].replace(_CLOCK_PORT, _CLOCK_PORT + ports.declared, 1)
            files = _wired_to(parent, ports, files)
    return files
