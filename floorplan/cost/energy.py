"""Energy: the events of one vector, times their costs.

Weights say how many flip-flops each event clocks, and how many gates it switches, for good or in
a glitch. They are fitted to gate-level runs of designs that were laid out in sg13g2, with the
cells' delays, buffers and a clock tree: `python -m calibration energy` writes them. They have no
unit, so any technology prices them by its own flip-flop and gate, and by the length and the
capacitance of its own wires. Macros are priced from the technology alone.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from codonmesh.floorplan.cost.logic import Terms
from codonmesh.floorplan.cost.technology import Technology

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


@cache
def weights() -> dict[str, dict[str, dict[str, float]]]:
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Work:
    """What one `part` of some hardware does for a vector. Its `kind` has the weights.

    `clocked` are events that clock flip-flops and the tree to them, and `switched` those that
    change gates' outputs. `glitches` change them and change them back. Where the depth of the
    logic is fixed there are none, and the weights of `switched` cover them.
    `flip_flop_clocks` counts all its flip-flops in every clock, as without clock gates.
    `wire` is the µm of long wire that change. Macros take `accesses` and `idling` pJ.
    """

    name: str
    kind: str
    part: str
    clocked: Terms = field(default_factory=dict)
    switched: Terms = field(default_factory=dict)
    flip_flop_clocks: float = 0
    wire: float = 0
    accesses: float = 0
    idling: float = 0
    glitches: Terms = field(default_factory=dict)


class Costs(NamedTuple):
    """The pJ of a flip-flop's `clock` pulse and of a change of a `gate`, each with its wires, and
    of a change of one µm of `wire`."""

    clock: float
    gate: float
    wire: float


def costs_in(tech: Technology, pin_wire: float, clock_wire: float) -> Costs:
    """There are `pin_wire` µm for each pin of a signal, and `clock_wire` for each flip-flop."""
    power = tech.power
    assert power
    wire = tech.metal.capacitance * 1e-3 * power.voltage**2 / 2
    gate = power.gate * power.scale + FAN_OUT * pin_wire * wire
    return Costs(power.clock + 2 * clock_wire * wire, gate, wire)


def dynamic_energy(works: Iterable[Work], costs: Costs, has_gates: bool) -> dict[str, float]:
    """The pJ of each part but leakage. A technology `has_gates` if it can stop a clock."""
    parts = dict.fromkeys(ENERGY_PARTS, 0.0)
    for work in works:
        # Without clock gates, any flip-flop has its part of the tree as one of direct wiring does.
        clocked = work.clocked if has_gates else {"flip-flops": work.flip_flop_clocks}
        pulses = weighted("clocked", work.kind if has_gates else "direct", clocked)
        parts["clock"] += costs.clock * pulses + work.idling
        changes = weighted("switched", work.kind, work.switched)
        changes += weighted("glitches", work.kind, work.glitches)
        parts[work.part] += costs.gate * changes + work.accesses
        parts["links"] += costs.wire * work.wire
    return parts


def weighted(effect: str, kind: str, events: Terms) -> float:
    return sum(count * weights()[effect][kind][event] for event, count in events.items())
