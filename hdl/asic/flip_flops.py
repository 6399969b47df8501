"""The memories of a technology's export that are too small for a macro."""

from collections.abc import Sequence

from codonmesh.floorplan.cost.technology import FEWEST_GATED_BITS
from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.verilog import Rtl


def flip_flop_memory(rtl: Rtl, kind: str, module: str, steady: Sequence[Memory]) -> str:
    """A `module` with the ports of a "ram" or a "register_file", and any clock gate of `rtl`.

    In memories of the `steady` sizes, a port's register holds the address in place of the data.
    """
    return render(
        __package__,
        "flip_flops.v.j2",
        kind=kind,
        module=module,
        steady=dict.fromkeys(steady),
        gate=rtl.clock_gate,
        fewest=FEWEST_GATED_BITS,
    )
