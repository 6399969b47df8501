"""Reaching a chip through its port: an `Adapter` for each kind in `floorplan.ports.PORTS`."""

from codonmesh.floorplan.ports import port_class
from codonmesh.hdl.common.axis import Ports
from codonmesh.sim.ports.interface import Adapter


def adapter_of(ports: Ports) -> Adapter:
    return port_class(__name__, ports.kind, "Adapter")(ports)
