"""Energy: the events of one vector, times their costs.

Weights say how many flip-flops each event clocks, how many gates it switches, for good or in a
glitch, and how much long wire it charges. They are fitted to gate-level runs of designs that were
laid out in sg13g2, with the cells' delays, buffers and a clock tree: `python -m calibration energy`
writes them. They have no unit, so any technology prices them by its own flip-flop and gate, and by
the length and the capacitance of its own wires. Macros are priced from the technology alone.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from codonmesh.floorplan.cost.logic import Terms

WEIGHTS_FILE = Path(__file__).with_name("energy.json")
ENERGY_PARTS = {
    "tables": "Tables",
    "taps": "Taps",
    "logic": "Logic",
    "clock": "Clock and its tree",
    "links": "Links and long wires",
    "leakage": "Leakage",
}
# The pins that a typical gate drives.
FAN_OUT = 2
# A wire between cells takes this times the energy of its own charge, with the buffers on it.
BUFFERED = 2
# These terms count the clock pins that no gate shields.
_ON_THE_TRUNK = ("flip-flops with no gate", "clock gates", "control")

# By effect, by kind of work and by term.
Weights = Mapping[str, Mapping[str, Terms]]


@cache
def weights() -> Weights:
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Work:
    """What one `part` of some hardware does for a vector. Its `kind` has the weights.

    `clocked` are events that clock flip-flops, and `switched` those that change gates' outputs.
    `glitches` change them and change them back. Where the depth of the logic is fixed there are
    none, and the weights of `switched` cover them. `wires` are µm of long wire that change.
    `flip_flop_clocks` counts all its flip-flops in every clock, as without clock gates.
    Macros take `accesses` and `idling` pJ.
    """

    name: str
    kind: str
    part: str
    clocked: Terms = field(default_factory=dict)
    switched: Terms = field(default_factory=dict)
    flip_flop_clocks: float = 0
    accesses: float = 0
    idling: float = 0
    glitches: Terms = field(default_factory=dict)
    wires: Terms = field(default_factory=dict)


class Costs(NamedTuple):
    """The pJ of a flip-flop's `clock` pulse, and of a change of a `bare_gate` and of 1 µm of
    `wire`. There are `pin_wire` µm for each pin of a signal, and `clock_wire` for each flip-flop.

    A vector takes `clocks`, on a die of this `area` in µm². It `has_gates` that stop the clock.
    """

    clock: float
    bare_gate: float
    wire: float
    pin_wire: float
    clock_wire: float
    clocks: float
    area: float
    has_gates: bool

    @property
    def gate(self) -> float:
        return self.bare_gate + FAN_OUT * self.pin_wire * self.wire * BUFFERED

    def clock_tree(self, works: Sequence[Work], pulses: float) -> Terms:
        """The pJ of each term, for this many `pulses` at flip-flops.

        Branches pulse when their flip-flops do. The trunk reaches every gate in every clock.
        """
        always = sum(work.clocked.get(term, 0) for work in works for term in _ON_THE_TRUNK)
        return {
            "buffers": pulses * self.clock,
            "branches": 2 * self.wire * pulses * self.clock_wire,
            "trunk": 2 * self.wire * math.sqrt(always * self.clocks * self.area),
        }


def dynamic_energy(works: Sequence[Work], costs: Costs, each: Weights) -> dict[str, float]:
    """The pJ of each part but leakage."""

    def weighted(effect: str, kind: str, terms: Terms) -> float:
        return sum(count * each[effect][kind][term] for term, count in terms.items())

    parts, pulses = dict.fromkeys(ENERGY_PARTS, 0.0), 0.0
    for work in works:
        gated = weighted("clocked", work.kind, work.clocked)
        pulses += gated if costs.has_gates else work.flip_flop_clocks
        changes = weighted("switched", work.kind, work.switched)
        changes += weighted("glitches", work.kind, work.glitches)
        parts[work.part] += costs.gate * changes + work.accesses
        parts["links"] += costs.wire * weighted("wires", "long", work.wires)
        parts["clock"] += work.idling
    tree = weighted("clocked", "tree", costs.clock_tree(works, pulses))
    parts["clock"] += costs.clock * pulses + tree
    return parts
