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
    "taps": "long taps",
    "links": "links",
    "macros": "to macros",
    "clock": "clock tree",
    "port": "port",
}
_INPUTS = {kind: len(set("ABCD") & set(gate.function)) for kind, gate in GATES.items()}
# By Rent's rule the mean wire grows as this power of the pins, which are counted in thousands.
_GROWTH = 0.3
# It stops growing at about this many, where logic falls into clusters that only taps join.
_CLUSTER_PINS = 20_000


class Region(NamedTuple):
    """Gates with this many input `gate_pins`, and `flip_flops`. Areas are those once placed."""

    gate_pins: float = 0
    gate_area: float = 0
    flip_flops: float = 0
    flip_flop_area: float = 0

    @property
    def pins(self) -> float:
        """The input pins for signals."""
        return self.gate_pins + self.flip_flops

    @property
    def area(self) -> float:
        return self.gate_area + self.flip_flop_area

    @property
    def beyond_a_cluster(self) -> float:
        """The fraction of the gates that lie outside any one cluster."""
        return self.gate_pins / (self.gate_pins + _CLUSTER_PINS)

    @property
    def gate_wire(self) -> float:
        """A step from each gate's pin to its neighbour, stretched by Rent's rule."""
        stretch = (self.beyond_a_cluster * _CLUSTER_PINS / 1000) ** _GROWTH
        return math.sqrt(self.gate_pins * self.gate_area) * stretch

    @property
    def flip_flop_wire(self) -> float:
        """A step across each flip-flop."""
        return math.sqrt(self.flip_flops * self.flip_flop_area)

    def times(self, count: float) -> "Region":
        return Region(*(count * size for size in self))


def placed(gates: Mapping[str, float], flip_flops: float, area: float, tech: Technology) -> Region:
    """These `gates` by kind and `flip_flops`, whose cells have this `area` together."""
    pins = sum(count * _INPUTS[kind] for kind, count in gates.items())
    stored, overhead = flip_flops * tech.cells["dff"], tech.placement_overhead
    sizes = pins, (area - stored) * overhead, flip_flops, stored * overhead
    return Region(*(max(0, size) for size in sizes))


def region_of(block: str, terms: Terms, tech: Technology) -> Region:
    cells, mix = cells_of(block, terms), calibration()["blocks"][block]["mix"]
    gates = {kind: cells.gates * count for kind, count in mix.items()}
    return placed(gates, cells.flip_flops, prices_in(tech).area(block, terms), tech)


def together(regions: Iterable[Region]) -> Region:
    return Region(*map(sum, zip(*regions, strict=True)))


def lengths(parts: Mapping[str, Terms]) -> dict[str, float]:
    """The µm of each part."""
    each = weights()["wires"]
    return {
        part: sum(count * each[part][term] for term, count in terms.items())
        for part, terms in parts.items()
    }
