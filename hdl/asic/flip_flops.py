"""The memories of a technology's export that are too small for a macro."""

from codonmesh.floorplan.cost.technology import FEWEST_GATED_BITS
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.verilog import Rtl


def flip_flop_memory(rtl: Rtl, kind: str, module: str) -> str:
    """A `module` with the ports of a "ram" or a "register_file", and any clock gate of `rtl`."""
    return render(
        __package__,
        "flip_flops.v.j2",
        kind=kind,
        module=module,
        gate=rtl.clock_gate,
        fewest=FEWEST_GATED_BITS,
    )
