"""The simulators speak streams. This gives them a bus master to reach a chip with AXI4-Lite."""

from dataclasses import replace

from codonmesh.hdl.common.axi_lite import bus_facts
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.heading import finished
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.common.words import chunks
from codonmesh.hdl.verilog import Rtl

# Reads of STATUS that may come between two beats.
_POLLS = 3


def master_name(rtl: Rtl) -> str:
    return module_name("bus_master", rtl.top)


def master_verilog(rtl: Rtl) -> str:
    """A module with the two streams as its ports, and the chip within it."""
    names = {"top": rtl.top, "name": master_name(rtl)}
    return finished(render(__package__, "bus_master.v.j2", **bus_facts(rtl.ports), **names))


def with_streams(rtl: Rtl) -> Rtl:
    """The same Verilog, under a top module that has the streams."""
    if not rtl.ports.axi_lite:
        return rtl
    # Tools know the files by their places in the order of names, and this one comes last.
    files = {**rtl.files, "~bus_master.v": master_verilog(rtl)}
    return replace(rtl, top=master_name(rtl), ports=replace(rtl.ports, axi_lite=False), files=files)


def waits_per_beat(ports: Ports) -> int:
    """The most handshakes that may have to wait for the host while no beat moves."""
    return chunks(ports.in_bits) + chunks(ports.out_bits) + _POLLS if ports.axi_lite else 1
