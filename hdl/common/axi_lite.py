"""The AXI4-Lite port: a few registers around the two streams of either style."""

import re
from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum, IntFlag
from typing import Any

from amaranth.lib.wiring import In

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.names import DEFAULT_TOP, module_name
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.common.words import chunks

# The instance, in the top module, that has the streams.
CORE = "core"
ADDRESS_BITS = 8
# "CM", and the revision of the register map.
IDENTITY = 0x434D_0001


class Register(IntEnum):
    """Byte offsets."""

    ID = 0x00
    SIGNATURE = 0x04
    STATUS = 0x08
    IRQ_ENABLE = 0x0C
    SEND = 0x10
    SEND_LAST = 0x14
    RECEIVE = 0x18
    RESET = 0x1C


class Status(IntFlag):
    """The bits of STATUS and of IRQ_ENABLE, which has all but LAST."""

    CAN_SEND = 1
    CAN_RECEIVE = 2
    REFUSED = 4
    LAST = 8


# Each signal's name after `s_axi_`, its direction at the chip, and its width.
SIGNALS = (
    ("awaddr", "input", ADDRESS_BITS),
    ("awprot", "input", 3),
    ("awvalid", "input", 1),
    ("awready", "output", 1),
    ("wdata", "input", WORD),
    ("wstrb", "input", WORD // 8),
    ("wvalid", "input", 1),
    ("wready", "output", 1),
    ("bresp", "output", 2),
    ("bvalid", "output", 1),
    ("bready", "input", 1),
    ("araddr", "input", ADDRESS_BITS),
    ("arprot", "input", 3),
    ("arvalid", "input", 1),
    ("arready", "output", 1),
    ("rdata", "output", WORD),
    ("rresp", "output", 2),
    ("rvalid", "output", 1),
    ("rready", "input", 1),
)


def bus_facts(ports: Ports) -> dict[str, Any]:
    """What a template needs to know of this port, for streams of these widths."""
    return {
        "ports": ports,
        "in_words": chunks(ports.in_bits),
        "out_words": chunks(ports.out_bits),
        "signals": SIGNALS,
        "address_bits": ADDRESS_BITS,
        "identity": IDENTITY,
        "Register": Register,
        "Status": Status,
    }


def pins_of(ports: Ports) -> list[tuple[str, str, int]]:
    """The name, direction and width of each pin of the top module that carries words."""
    if ports.axi_lite:
        return [(f"s_axi_{name}", flow, width) for name, flow, width in SIGNALS]
    members = replace(ports, activity_bits=0).members().items()
    return [(name, "input" if pin.flow == In else "output", pin.shape) for name, pin in members]


def behind_registers(files: Mapping[str, str], ports: Ports, signature: int) -> dict[str, str]:
    """The Verilog of a design whose top module, with the streams, has become the core."""
    facts, core = bus_facts(ports) | {"top": DEFAULT_TOP, "core": CORE}, module_name(CORE)
    inner = re.sub(rf"(?m)^module {DEFAULT_TOP}\b", f"module {core}", files[f"{DEFAULT_TOP}.v"])
    registers = render(__package__, "registers.v.j2", **facts, signature=signature)
    return {
        **files,
        f"{core}.v": inner,
        f"{module_name('registers')}.v": registers,
        f"{DEFAULT_TOP}.v": render(__package__, "axi_lite_top.v.j2", **facts),
    }


def register_section(ports: Ports, signature: int) -> str:
    """The data sheet's section on the registers, in Markdown."""
    return render(__package__, "registers.md.j2", **bus_facts(ports), signature=signature)


def promised_signature(sheet: str) -> int | None:
    """The value of SIGNATURE in a data sheet, if it has that section."""
    found = re.search(r"\| SIGNATURE \| read \| `(0x[0-9a-f]{8})`", sheet)
    return int(found[1], 16) if found else None
