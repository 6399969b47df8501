"""The simulators speak streams. An adapter lets them reach a chip with other ports."""

from dataclasses import replace

from codonmesh.hdl.common.axi_lite import bus_facts
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.heading import finished
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.common.words import chunks
from codonmesh.hdl.verilog import Rtl
from codonmesh.sim.register_check import register_steps

# Reads of STATUS that may come between two beats.
_POLLS = 3


def adapter(rtl: Rtl) -> tuple[str, str] | None:
    """The name and the Verilog of a module that has the two streams as its ports, and the chip
    within it. A chip that has them itself needs none."""
    if not (rtl.ports.axi_lite or rtl.ports.is_plain):
        return None
    kind = "bus_master" if rtl.ports.axi_lite else "plain_adapter"
    name = module_name(kind, rtl.top)
    facts = bus_facts(rtl.ports) | {"steps": register_steps(rtl.ports)}
    text = render(__package__, f"{kind}.v.j2", **facts, top=rtl.top, name=name)
    return name, finished(text)


def with_streams(rtl: Rtl) -> Rtl:
    """The same Verilog, under a top module that has the streams."""
    if not (found := adapter(rtl)):
        return rtl
    ports = replace(rtl.ports, axi_lite=False, is_plain=False)
    # Tools know the files by their places in the order of names, and this one comes last.
    return replace(rtl, top=found[0], ports=ports, files={**rtl.files, "~adapter.v": found[1]})


def waits_per_beat(ports: Ports) -> int:
    """The most handshakes that may have to wait for the host while no beat moves."""
    return chunks(ports.in_bits) + chunks(ports.out_bits) + _POLLS if ports.axi_lite else 1
