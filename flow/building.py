"""From what the user names to a design, refusing early what is too large to build."""

from codonmesh.floorplan.design import Design, design_of
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.model.errors import InputError
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape
from codonmesh.model.sources import Source, network_of


def network_to_build(source: Source, hardware: ChipOptions | None) -> Network:
    """The network for Verilog. One that is too large is refused before any long work."""
    from codonmesh.hdl.common.size import size_of
    from codonmesh.hdl.styles import STYLES

    hardware = as_hardware(hardware)
    described = source if isinstance(source, Shape) else network_of(source)
    STYLES[hardware.style].check_size(size_of(described), hardware)
    return network_of(described)


def design_to_build(source: Source | Design, hardware: ChipOptions | None) -> Design:
    described = source if isinstance(source, Design) else network_to_build(source, hardware)
    return design_of(described, hardware)


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"`seed` must be at least 0, not {seed}")
