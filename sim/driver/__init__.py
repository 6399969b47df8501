"""Host drivers. All that simulation knows of a style of hardware is in that style's driver."""

from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.hdl.common.words import Words
from codonmesh.sim.driver.direct import DirectDriver
from codonmesh.sim.driver.interface import Driver
from codonmesh.sim.driver.mesh import MeshDriver

__all__ = ["Driver", "driver_for"]


def driver_for(design: Design, image: Words | None = None) -> Driver:
    """The driver of a design. `image` replaces the load image that the design would get."""
    if isinstance(design, MeshDesign):
        return MeshDriver(design, image)
    return DirectDriver(design, image)
