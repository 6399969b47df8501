"""The length of all wires: counts that follow the RTL and the floorplan, times fitted weights.

Each *term* is a length in µm that some wires grow with, so that its weight has no unit and carries
over from the technology of the fit to any other. `python -m calibration period` writes the weights.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from codonmesh.floorplan.cost.logic import Terms, calibration, cells_of, prices_in
from codonmesh.floorplan.cost.period import weights
from codonmesh.floorplan.cost.technology import GATES, Technology

WIRE_PARTS = {
    "cells": "between cells",
    "taps": "taps",
    "links": "links",
    "macros": "to macros",
    "clock": "clock tree",
    "port": "port",
}
_INPUTS = {kind: len(set("ABCD") & set(gate.function)) for kind, gate in GATES.items()}


class Region(NamedTuple):
    """Standard cells with this many input `pins` for signals, which take `area` once placed."""

    pins: float
    flip_flops: float
    area: float

    @property
    def side(self) -> float:
        return math.sqrt(self.area)

    @property
    def steps(self) -> float:
        """The length of a wire from each pin to its neighbour, if all were evenly spread."""
        return math.sqrt(self.pins * self.area)

    @property
    def clock_steps(self) -> float:
        return math.sqrt(self.flip_flops * self.area)


def region_of(block: str, terms: Terms, tech: Technology) -> Region:
    cells, mix = cells_of(block, terms), calibration()["blocks"][block]["mix"]
    pins = cells.gates * sum(mix[kind] * _INPUTS[kind] for kind in mix) + cells.flip_flops
    area = prices_in(tech).area(block, terms) * tech.placement_overhead
    return Region(max(0, pins), max(0, cells.flip_flops), max(0, area))


def together(regions: Iterable[Region]) -> Region:
    return Region(*map(sum, zip(Region(0, 0, 0), *regions, strict=True)))


def lengths(parts: Mapping[str, Terms]) -> dict[str, float]:
    """The µm of each part."""
    each = weights()["wires"]
    return {
        part: sum(count * each[part][term] for term, count in terms.items())
        for part, terms in parts.items()
    }
