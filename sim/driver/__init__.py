"""Host drivers. All that simulation knows of a style of hardware is in that style's driver.

Besides bits, sums, cycles and statuses, `sim` compares each link's traffic with the prediction, and
checks that the handshakes are low in reset. Exports of release 0.1.0 fail only that, and pass with
a note. On a chip with two buffers, each vector runs once with its sums read back and once in an
unbroken stream, whose clocks are reported. An export also gets a run with pauses, and behind
AXI4-Lite a check of each register. One whose `network.npz` is not in its image is refused.

An image of over 2^20 words goes straight into the memories, if the simulator can reach them: not
under Verilator or Icarus, with waveforms, or with macros. The port still takes every command, and
the programs and lists. In a run of their own, two PNs take their tables, taps and biases through
the port, and must then hold the same rows. One is the furthest, and the seed chooses the other.

To see inside, a mesh reruns a vector and stops early, and a simulated copy of direct wiring gains
ports that count its tables' ones. Entries that no state can address are not counted. A gate netlist
gets no such ports, and an export's own testbench does not look inside. Default vectors that never
settle are cut short. Past 32 updates, a fault that heals itself may be missed.
"""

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
