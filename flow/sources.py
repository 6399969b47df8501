"""Where a network comes from: a file, the paper's shape, or Python."""

import os

from codonmesh.floorplan.design import Design, fit
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.model.errors import InputError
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
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"give a Network, a Shape or a path, not {type(source).__name__}")
    return load_network(source)


def network_to_build(source: Source, hardware: ChipOptions | None) -> Network:
    """The network for Verilog. One that is too large is refused before any long work."""
    from codonmesh.hdl.common.size import size_of
    from codonmesh.hdl.styles import STYLES

    hardware = as_hardware(hardware)
    described = source if isinstance(source, Shape) else network_of(source)
    STYLES[hardware.style].check_size(size_of(described), hardware)
    return network_of(described)


def design_to_build(source: Source, hardware: ChipOptions | None) -> Design:
    return fit(network_to_build(source, hardware), hardware)


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"`seed` must be at least 0, not {seed}")
