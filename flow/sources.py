"""Where a network comes from: a file, the paper's shape, or Python."""

from codonmesh.floorplan.design import Design, fit
from codonmesh.floorplan.direct.stages import TAPS
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.files import PathLike
from codonmesh.model.netfile import load_network
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape

Source = Network | Shape | PathLike


def network_of(source: Source) -> Network:
    if isinstance(source, Network):
        return source
    if isinstance(source, Shape):
        from codonmesh.model.memory import shape_network

        return shape_network(source)
    return load_network(source)


def design_to_build(source: Source, hardware: ChipOptions | None) -> Design:
    """The design for Verilog. A shape that cannot be built is refused before programming."""
    if isinstance(source, Shape) and hardware:
        if hardware.direct:
            TAPS.check(source.cns * source.codons * source.order, "--direct")
        hardware.mesh_for(source.cns)
    return fit(network_of(source), hardware)
