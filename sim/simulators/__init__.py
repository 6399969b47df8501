"""The simulators by name, and roughly how much each gets done in a second."""

from importlib import import_module

from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import InputError
from codonmesh.sim.simulators.interface import Simulator

# Each is a module of this package with a function `build(rtl, waves)`. The first is the default.
# Work is counted in clocks of one tile. The rates are fixed, so that no choice depends on a timer.
_WORK_PER_SECOND = {"cxxrtl": 5e6, "verilator": 3e6, "icarus": 1e4}
SIMULATORS = tuple(_WORK_PER_SECOND)
_CLOCKS_BETWEEN_LOOKUPS = 100
_TILES_PER_DIRECT_LOOKUP = {"cxxrtl": 5, "verilator": 0.05, "icarus": 0.1}


def check_simulator(simulator: str | None) -> str:
    """The name of a simulator, where None means the default."""
    if simulator not in (None, *SIMULATORS):
        raise InputError(f"the simulator must be one of {', '.join(SIMULATORS)}, not {simulator!r}")
    return simulator or SIMULATORS[0]


def build_simulator(rtl: Rtl, simulator: str = SIMULATORS[0], waves: bool = False) -> Simulator:
    """Compile the Verilog, or find it in the cache. With `waves`, it can run jobs with a `vcd`."""
    check_simulator(simulator)
    return import_module(f"codonmesh.sim.simulators.{simulator}").build(rtl, waves)


def cycle_seconds(design: Design, simulator: str) -> float:
    """A rough guess at the time that one cycle of one vector takes to simulate."""
    check_simulator(simulator)
    network = design.network
    work: float
    if isinstance(design, MeshDesign):
        work = network.lookups + _CLOCKS_BETWEEN_LOOKUPS * design.chip.pns * len(network.levels)
    else:
        work = design.clocks_per_cycle * (1 + network.lookups * _TILES_PER_DIRECT_LOOKUP[simulator])
    return work / _WORK_PER_SECOND[simulator]


def load_seconds(words: int, simulator: str) -> float:
    """The same for a load image, which keeps only the tiles on its way awake."""
    return 2 * words / _WORK_PER_SECOND[simulator]
