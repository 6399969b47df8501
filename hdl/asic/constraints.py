"""The timing constraints that every export has."""

from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import DEFAULT_TIME_UNIT, TIME_UNITS
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.verilog import Rtl

CONSTRAINTS = "syn/constraints.sdc"
_STARTING_PERIOD_NS = 10
# For a technology with no timing data.
_GATE_NS = 0.1


def clock_period_ns(priced: Price | None) -> float:
    """The estimate for the slow corner, if there is one, to three figures."""
    return float(f"{(priced and priced.period_slow_ns) or _STARTING_PERIOD_NS:.3g}")


def constraints(rtl: Rtl, priced: Price | None) -> str:
    """The clock and the ports' delays. For a technology, also the uncertainty, drive and load."""
    tech = priced.tech if priced else None
    unit = tech.time_unit if tech else DEFAULT_TIME_UNIT
    per_ns = 1000 / TIME_UNITS[unit]
    return render(
        __package__,
        "constraints.sdc.j2",
        unit=unit,
        period=clock_period_ns(priced) * per_ns,
        is_estimate=bool(priced and priced.period_ns),
        gate=(tech.timing.gate if tech and tech.timing else _GATE_NS) * per_ns,
        outside=tech and tech.constraints,
        pins=wrapper_of(rtl.ports).pins(),
    )
