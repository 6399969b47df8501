"""A manufacturing process: its cells, RAM and metal. Units are µm, ns, pJ, nW, fF and Ω."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from codonmesh.floorplan.cost.macros import Macro

DEFAULT_TECHNOLOGY = "sky130"
PAPER_TECHNOLOGY = "1988"
# The units of time that Liberty allows, in ps.
TIME_UNITS = {"1ps": 1, "10ps": 10, "100ps": 100, "1ns": 1000}
DEFAULT_TIME_UNIT = "1ns"
# Its usual units of capacitance, in fF.
CAPACITANCE_UNITS = {"1ff": 1, "1pf": 1000}
# The slow corner over the typical one: the larger of the two built-in libraries' figures.
DEFAULT_SLOW = 1.9
# The only technology whose cells were placed and routed for the fits.
ROUTED_TECHNOLOGY = "sg13g2"
# A clock gate takes as much area and energy as it saves in a register of about this many bits.
FEWEST_GATED_BITS = 3
# The edges of a macro that may have its pins, as its LEF file lies. The open RAMs use the first.
PIN_EDGES = ("bottom", "top", "left", "right")
# The fF that a macro's output may drive: the lesser of the two open families' figures.
DEFAULT_DRIVE = 64
DEFAULT_ENERGY_WEIGHT = 0.5


@dataclass(frozen=True)
class Gate:
    """A kind of cell: its `function` of A to D, and its usual `size` in NAND2s."""

    function: str
    size: float


GATES = {
    "inv": Gate("!A", 2 / 3),
    "nand2": Gate("!(A&B)", 1),
    "nor2": Gate("!(A|B)", 1),
    "nand3": Gate("!(A&B&C)", 4 / 3),
    "nor3": Gate("!(A|B|C)", 4 / 3),
    "aoi21": Gate("!((A&B)|C)", 4 / 3),
    "oai21": Gate("!((A|B)&C)", 4 / 3),
    "aoi22": Gate("!((A&B)|(C&D))", 5 / 3),
    "oai22": Gate("!((A|B)&(C|D))", 5 / 3),
    "xor2": Gate("A^B", 7 / 3),
    "xnor2": Gate("!(A^B)", 7 / 3),
    "mux2": Gate("(A&!C)|(B&C)", 3),
}


@dataclass(frozen=True)
class ClockGate:
    """A cell that passes its `clock` to `gated` if `enable` was high before the rising edge.

    The four fields after `area` are the names of its pins. Any `test` pin is tied low.
    A gate that is not itself in the library is built from `cells`, which give the net of each pin.
    Its clock then takes `load` times the energy of an integrated gate's.
    """

    name: str
    area: float
    clock: str
    enable: str
    gated: str
    test: str = ""
    load: float = 1
    cells: Mapping[str, Mapping[str, str]] = field(default_factory=dict, hash=False)

    @property
    def library_cells(self) -> list[str]:
        return list(self.cells) or [self.name]

    @property
    def inner_nets(self) -> list[str]:
        nets = {net for pins in self.cells.values() for net in pins.values()}
        return sorted(nets - {self.clock, self.enable, self.gated, self.test, "0", "1"})


@dataclass(frozen=True)
class Timing:
    """The delay of a typical `gate`, and a `flip_flop`'s from the clock with its setup time.

    Whole designs' logic takes `scale` times what that gate suggests. In the slow corner cells take
    `slow` times as long, and macros `slow_access` times, or else as the cells do.
    """

    gate: float
    flip_flop: float
    scale: float = 1
    slow: float = DEFAULT_SLOW
    slow_access: float = 0

    def in_corner_of(self, found: "Timing") -> "Timing":
        """With the delays `found` in some corner of the same library. The slow one stays put."""
        slow = max(1, self.slow * self.gate / found.gate)
        return replace(
            found, scale=self.scale, slow=slow, slow_access=self.slow_access or self.slow
        )


@dataclass(frozen=True)
class Power:
    """The energy of a flip-flop's `clock`, and of a change of a typical `gate`'s output.

    Neither counts wires. Whole designs' logic takes `scale` times what that gate suggests.
    `leakage` is per µm² of cells.
    """

    voltage: float
    clock: float
    gate: float
    leakage: float
    scale: float = 1


@dataclass(frozen=True)
class Citation:
    """Where some figures come from. A `model` is derived or assumed, not read off real layouts."""

    text: str
    model: bool


@dataclass(frozen=True)
class RamFormula:
    """A macro takes `bit` per bit, `column` per bit of its width, and `macro` once.

    A second port multiplies that by `two_port`. No macro holds more than `largest` bits.
    Each has the time of `access`, and takes `energy` for each bit of a row that it reads or writes.
    Those two are 0 if they are not known.
    """

    bit: float
    column: float
    macro: float
    two_port: float
    largest: float
    access: float = 0
    energy: float = 0


@dataclass(frozen=True)
class Metal:
    """The layers' `pitches`, and the `usable` fraction of their tracks between CNs or tiles.

    Real layers each run one way. The paper's are `two_way`. A signal's wire has this
    `capacitance` and `resistance` per µm.
    """

    pitches: tuple[float, ...]
    usable: float
    two_way: bool
    capacitance: float
    resistance: float

    @cached_property
    def tracks(self) -> float:
        """Wires per µm in each direction: eq 41's m_l/m_w."""
        return self.usable * sum(1 / pitch for pitch in self.pitches) / (1 if self.two_way else 2)


@dataclass(frozen=True)
class Constraints:
    """The cell that is the `driver` of each input, if known, and the `load` on each output.

    `capacitance_unit` is the fF in the library's unit.
    """

    driver: str = ""
    load: float = 10
    capacitance_unit: float = CAPACITANCE_UNITS["1pf"]


@dataclass(frozen=True)
class LibreLane:
    """LibreLane's name for the `pdk`, and the width and height of a cell's `site`.

    A macro's power pins are on `power_layer`. If they run the same way as the power grid's lower
    stripes, straps on `strap_layer` cross both. `gds`, `lef` and each corner's `lib` are paths as
    LibreLane reads them, in which {macro} stands for a macro's name. `macros_from` tells the data
    sheet's reader where to get those files.
    """

    pdk: str
    site: tuple[float, float]
    power_layer: str
    strap_layer: str
    gds: str
    lef: str
    lib: Mapping[str, str] = field(hash=False)
    macros_from: str = ""


@dataclass(frozen=True, eq=False)
class Technology:
    """`cells` are areas by kind. The whole library builds the same logic in `gate_scale` times the
    area of those gates. Layout adds the fraction `buffers` to the cells, which then fill the
    fraction `density` of their region.

    RAM is either a list of `macros` or the formula `ram`, and each macro keeps a `halo` free.
    Its pins are on its `pin_edge`, and each of its outputs may `drive` that load.
    Memories may add `energy_weight` % to a die for each 1% of its energy that they save.
    Synthesis uses `liberty`'s text, if any. It leaves out cells whose names match `dont_use`.
    `time_unit` is the library's, as Liberty spells it. With a `clock_gate`, synthesis stops the
    clock of registers that hold. Without one, each bit holds through a multiplexer.
    """

    name: str
    description: str
    cells: Mapping[str, float]
    gate_scale: float
    density: float
    buffers: float
    dont_use: tuple[str, ...]
    ram: RamFormula | None
    macros: tuple[Macro, ...]
    halo: float
    metal: Metal
    sources: Mapping[str, Citation]
    # The keywords that give this technology, as pairs, since `liberty` and `dont_use` may repeat.
    keywords: tuple[tuple[str, str], ...]
    time_unit: str
    clock_gate: ClockGate | None = None
    timing: Timing | None = None
    power: Power | None = None
    liberty: bytes | None = None
    pin_edge: str = PIN_EDGES[0]
    drive: float = DEFAULT_DRIVE
    energy_weight: float = DEFAULT_ENERGY_WEIGHT
    constraints: Constraints = field(default_factory=Constraints)
    librelane: LibreLane | None = None

    def __repr__(self) -> str:
        return f"<Technology {self.name}: {self.description}>"

    @property
    def has_exportable_macros(self) -> bool:
        return bool(self.macros) and all(macro.pins for macro in self.macros)

    @cached_property
    def pins_at_side(self) -> bool:
        return self.pin_edge in ("left", "right")

    @property
    def macro_reach(self) -> float:
        """The longest wire that a macro's output may drive. A longer one needs a buffer."""
        return self.drive / self.metal.capacitance if self.metal.capacitance else math.inf

    @property
    def weighs_energy(self) -> bool:
        """Whether a mesh may have larger memories to save energy."""
        return bool(self.energy_weight) and "energy" not in self.lacks()

    def lacks(self, macros: Iterable[Macro] | None = None) -> dict[str, str]:
        """Why there is no "clock rate" or no "energy" for hardware that has these `macros`.

        By default that is any hardware.
        """
        rams = [(macro.access, macro.read) for macro in (self.macros if macros is None else macros)]
        if macros is None and self.ram:
            rams.append((self.ram.access, self.ram.energy))
        if not self.timing or not all(access for access, _ in rams):
            data = "timing data" if self.timing or self.power else "timing or power data"
            cause = f"{self.name} has no {data}{' for its RAM' * bool(self.timing)}"
            return dict.fromkeys(("clock rate", "energy"), cause)
        if not self.power or not all(energy for _, energy in rams):
            return {"energy": f"{self.name} has no power data{' for its RAM' * bool(self.power)}"}
        return {}

    @cached_property
    def time_measure(self) -> str:
        """What hardware is compared by: "ns" if all of it has a clock rate, or else "clocks"."""
        return "clocks" if "clock rate" in self.lacks() else "ns"

    @cached_property
    def placement_overhead(self) -> float:
        """The die area that a unit of synthesised cells takes."""
        return (1 + self.buffers) / self.density

    @cached_property
    def scaled_cells(self) -> dict[str, float]:
        """The areas at which the thirteen kinds of cell stand for the whole library."""
        gates = {kind: self.cells[kind] * self.gate_scale for kind in GATES}
        return gates | {"dff": self.cells["dff"]}
