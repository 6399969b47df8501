"""The clock period: the longest of some paths that follow the RTL's structure.

A path's *terms* count the levels of logic in it. Weights that were fitted to OpenSTA's timing of
layouts say how many typical gates each level takes, with its wires, its buffers and the clock's
skew. `python -m calibration period` writes the weights.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from codonmesh.floorplan.cost.logic import Terms
from codonmesh.floorplan.cost.technology import Technology

WEIGHTS_FILE = Path(__file__).with_name("period.json")
# With the best repeaters, a wire takes this times √(resistance × capacitance × a gate's delay).
_REPEATED = 1.2
# The fraction of the period that an export's constraints leave to the logic outside each port.
OUTSIDE_FRACTION = 0.2


@cache
def weights() -> dict[str, Any]:
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


@dataclass(frozen=True)
class LogicPath:
    """Logic between two registers, with a long `wire` of this many µm. Its `kind` has its weights.

    A path from a macro begins with that one's time of `access`. One `from_a_port` has no flip-flop
    at its start, and only a fraction of the period.
    """

    name: str
    kind: str
    terms: Terms
    wire: float = 0
    access: float = 0
    from_a_port: bool = False

    @property
    def stretch(self) -> float:
        """The period that the path needs, over its delay."""
        return 1 / (1 - OUTSIDE_FRACTION * self.from_a_port)

    def fixed_delay(self, tech: Technology) -> float:
        """The ns that it takes beside its logic."""
        assert tech.timing
        per_micron = tech.metal.resistance * tech.metal.capacitance * 1e-6 * tech.timing.gate
        start = self.access or tech.timing.flip_flop * (not self.from_a_port)
        return start + _REPEATED * math.sqrt(per_micron) * self.wire

    def period(self, tech: Technology) -> float:
        """The least that this path allows, in ns."""
        assert tech.timing
        each = weights()["paths"][self.kind]
        gates = sum(count * each[term] for term, count in self.terms.items())
        logic = gates * tech.timing.gate * tech.timing.scale
        return (self.fixed_delay(tech) + logic) * self.stretch

    def slow_period(self, tech: Technology) -> float:
        """The same in the slow corner."""
        timing = tech.timing
        assert timing
        slower_macro = self.access * ((timing.slow_access or timing.slow) - timing.slow)
        return self.period(tech) * timing.slow + slower_macro * self.stretch


def levels(count: float) -> float:
    """The depth of a tree that joins `count` signals, or that brings one signal to as many."""
    return math.log2(max(1, count))
