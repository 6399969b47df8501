"""The timing constraints that every export has."""

import math

from codonmesh.floorplan.cost.period import OUTSIDE_FRACTION
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import DEFAULT_TIME_UNIT, TIME_UNITS
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.verilog import Rtl

CONSTRAINTS = "syn/constraints.sdc"
_STARTING_PERIOD_NS = 10
# For a technology with no timing data.
_GATE_NS = 0.1
# The typical gates' delays that a clock tree takes, over the cube root of its flip-flops. A tree's
# levels alone would grow more slowly, but its wires lengthen too. See the benchmark `hold_repair`.
_TREE_GATES = 0.72


def clock_period_ns(priced: Price | None) -> float:
    """The estimate for the slow corner, if there is one, to three figures."""
    return float(f"{(priced and priced.period_slow_ns) or _STARTING_PERIOD_NS:.3g}")


def clock_latency_ns(priced: Price) -> float:
    """From `clk` to the registers, in the typical corner. It is 0 with no timing data."""
    timing = priced.tech.timing
    return _TREE_GATES * timing.gate * math.cbrt(priced.cell_region.flip_flops) if timing else 0


def constraints(rtl: Rtl, priced: Price | None) -> str:
    """The clock and the ports' delays. For a technology, also the uncertainty, drive and load."""
    tech = priced.tech if priced else None
    unit = tech.time_unit if tech else DEFAULT_TIME_UNIT
    per_ns, timing = 1000 / TIME_UNITS[unit], tech and tech.timing
    return render(
        __package__,
        "constraints.sdc.j2",
        unit=unit,
        period=clock_period_ns(priced) * per_ns,
        is_estimate=bool(priced and priced.period_ns),
        latency=clock_latency_ns(priced) * timing.slow * per_ns if priced and timing else 0,
        fraction=OUTSIDE_FRACTION,
        gate=(timing.gate if timing else _GATE_NS) * per_ns,
        outside=tech and tech.constraints,
        pins=wrapper_of(rtl.ports).pins(),
    )
