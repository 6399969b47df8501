"""Energy: the events of one vector, times their costs.

Macros and wires are priced from the technology alone. For standard cells, weights that were fitted
to gate-level runs say how many flip-flops each event clocks, and how many gates it switches.
`python -m calibration energy` writes the weights.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from codonmesh.floorplan.cost.logic import Terms
from codonmesh.floorplan.cost.technology import Technology

WEIGHTS_FILE = Path(__file__).with_name("energy.json")
ENERGY_PARTS = {
    "tables": "Tables",
    "taps": "Taps",
    "logic": "Logic",
    "clock": "Clock",
    "links": "Links and long wires",
    "leakage": "Leakage",
}


@cache
def weights() -> dict[str, dict[str, dict[str, float]]]:
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Work:
    """What one `part` of some hardware does for a vector. Its `kind` has the weights.

    `clocked` are events that clock flip-flops, and `switched` those that change gates' outputs.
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


def dynamic_energy(works: Iterable[Work], tech: Technology) -> dict[str, float]:
    """The pJ of each part but leakage."""
    power, parts = tech.power, dict.fromkeys(ENERGY_PARTS, 0.0)
    assert power
    for work in works:
        clocked = weighted("clocked", work.kind, work.clocked)
        parts["clock"] += power.clock * (clocked if tech.clock_gate else work.flip_flop_clocks)
        parts["clock"] += work.idling
        switched = weighted("switched", work.kind, work.switched)
        parts[work.part] += power.gate * power.scale * switched + work.accesses
        parts["links"] += work.wire * tech.metal.capacitance * 1e-3 * power.voltage**2 / 2
    return parts


def weighted(effect: str, kind: str, events: Terms) -> float:
    return sum(count * weights()[effect][kind][event] for event, count in events.items())
