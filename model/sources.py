"""Where a network comes from: a file, the paper's shape, or Python."""

import os

from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.netfile import load_network
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape

Source = Network | Shape | PathLike


def network_of(source: Source) -> Network:
    """The network itself, the one in a file, or the one that a shape describes."""
    if isinstance(source, Network):
        return source
    if isinstance(source, Shape):
        from codonmesh.model.memory import shape_network

        return shape_network(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"give a Network, a Shape or a path, not {type(source).__name__}")
    return load_network(source)
