"""The one table of the kinds of port. `hdl.ports` and `sim.ports` have a module for each."""

from importlib import import_module
from typing import Any

from codonmesh.floorplan.ports.axi_lite import AxiLitePort
from codonmesh.floorplan.ports.interface import Port

DEFAULT_PORT = "stream"
PORTS: dict[str, Port] = {
    "stream": Port("two AXI4-Streams"),
    "axi-lite": AxiLitePort("AXI4-Lite registers", bridge="AXI4-Lite"),
    "plain": Port("a valid bit each way and no back-pressure", has_back_pressure=False),
}


def port_class(package: str, kind: str, role: str) -> Any:
    """A kind's class in another layer: the "Wrapper" of "axi-lite" is `axi_lite.AxiLiteWrapper`."""
    module = import_module(f"{package}.{kind.replace('-', '_')}")
    return getattr(module, kind.title().replace("-", "") + role)
