"""The simulators by name, and roughly how much each gets done in a second.

The default and Verilator power up with seeded noise, and Icarus with X, which is a fault at a port.
The default takes only what Yosys can synthesise. It is many times slower on a mesh if an edit adds
a gated clock, a falling edge, an asynchronous reset, a latch, a division, a product of over 32 bits
or a path straight through a tile. Its build grows with a direct design's taps, and Verilator's also
with a mesh's tiles.

Models are read last, so a wrapper's macros reach them. Included files are looked for beside their
source, then in `DIR/rtl`, in `DIR` and beside the models. A module that is defined twice, a missing
file, `$error`, `$fatal` and `$finish` end the check with status 2. A watchdog ends a run in which
no word moves. A cluster that has no worker for 30 seconds ends it too.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from codonmesh.model.errors import InputError
from codonmesh.sim.simulators.interface import Simulator

# Every run of Icarus imports this package afresh, and has no use for the generator of RTL.
if TYPE_CHECKING:
    from codonmesh.hdl.verilog import Rtl


@dataclass(frozen=True)
class Speed:
    """Seconds for one clock of a busy tile, and of a codon that is wired in.

    They are fixed, so that no choice of vectors or parts depends on a timer.
    """

    tile: float
    codon: float


# Each is a module of this package with a function `build`. The first is the default.
SPEEDS = {
    "builtin": Speed(tile=2e-7, codon=3e-7),
    "verilator": Speed(tile=3.3e-7, codon=1.7e-8),
    "icarus": Speed(tile=1e-4, codon=1e-5),
}
SIMULATORS = tuple(SPEEDS)


def check_simulator(simulator: str | None) -> str:
    """The name of a simulator, where None means the default. So does "cxxrtl"."""
    if simulator in (None, "cxxrtl"):
        return SIMULATORS[0]
    if simulator not in SIMULATORS:
        raise InputError(f"`simulator` must be one of {', '.join(SIMULATORS)}, not {simulator!r}")
    return simulator


def build_simulator(
    rtl: "Rtl", simulator: str = SIMULATORS[0], waves: bool = False, *, tiled: bool = False
) -> Simulator:
    """Compile the Verilog, or find it in the cache. With `waves`, it can run jobs with a `vcd`.

    `tiled` says that it is mostly copies of one tile. That changes only the speed.
    """
    from codonmesh.sim import ports
    from codonmesh.sim.simulators.messages import naming_files

    module = import_module(f"codonmesh.sim.simulators.{check_simulator(simulator)}")
    rtl = ports.adapter_of(rtl.ports).with_streams(rtl)
    with naming_files(rtl):
        return module.build(rtl, waves, tiled)
