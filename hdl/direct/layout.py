"""Where everything stands in the direct style's two words."""

from typing import Any

from amaranth.hdl import signed
from amaranth.lib import data

from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.hdl.common.axis import Ports


def result_layout(design: DirectDesign) -> data.StructLayout:
    """The output word, first field lowest. The input word is just the inputs, the first lowest."""
    outputs = design.network.outputs
    return data.StructLayout(
        {
            "bits": outputs,
            "sums": data.ArrayLayout(signed(design.sum_bits), outputs),
            "cycles": design.cycle_bits,
        }
    )


def direct_ports(design: DirectDesign) -> Ports:
    """AXI4-Stream wants whole bytes. Spare input bits are ignored, and spare output bits are 0."""
    return Ports(*(-(-bits // 8) * 8 for bits in (design.network.inputs, design.result_bits)))


def direct_words(design: DirectDesign) -> dict[str, Any]:
    """Both words and the timing, for JSON. Item i of a field starts at `offset` + i × `width`."""
    layout, ports, network = result_layout(design), direct_ports(design), design.network

    def field(offset: int, width: int, count: int, is_signed: bool = False) -> dict[str, Any]:
        return {"offset": offset, "width": width, "count": count, "signed": is_signed}

    return {
        "input": {"width": ports.in_bits, "fields": {"inputs": field(0, 1, network.inputs)}},
        "output": {
            "width": ports.out_bits,
            "fields": {
                "bits": field(layout["bits"].offset, 1, network.outputs),
                "sums": field(layout["sums"].offset, design.sum_bits, network.outputs, True),
                "cycles": field(layout["cycles"].offset, design.cycle_bits, 1),
            },
        },
        "streaming": design.streaming,
        "clocks_per_cycle": design.clocks_per_cycle,
        "latency": design.latency(),
    }
