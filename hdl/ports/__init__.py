"""The ports of a top module: a `Wrapper` for each kind in `floorplan.ports.PORTS`."""

from codonmesh.floorplan.ports import port_class
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.ports.axi_lite import AxiLiteRegisters
from codonmesh.hdl.ports.bridge import Bridged
from codonmesh.hdl.ports.interface import Wrapper

__all__ = ["AxiLiteRegisters", "Bridged", "wrapper_of"]


def wrapper_of(ports: Ports) -> Wrapper:
    return port_class(__name__, ports.kind, "Wrapper")(ports)
