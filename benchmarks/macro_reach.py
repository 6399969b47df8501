"""Macro reach

How far a macro's signal pins are from the nearest room for cells, along x and y. The pins are those
of the makers' LEF files, at the places and orientations of an export's `syn/macros.tcl`. A macro's
*reach* is the least `max_capacitance` of its outputs in Liberty, over the wire's capacitance.
The longest wire is estimated, to the middle of a tile's cells; past the reach it needs a buffer in
the channel. *Gaps* are the part of the die that holds no macro, halo or needed cell.
"""

import re
from functools import cache

import numpy as np

from benchmarks.measure import report
from benchmarks.mnist_in_memory import SMALL
from benchmarks.page import table
from calibration.macro_pins import signal_pins
from calibration.pdk import TECHNOLOGIES, macro_lef, macro_library
from codonmesh import ChipOptions, Shape, load_network, price
from codonmesh.hdl.asic.places import places_script
from codonmesh.hdl.tools.liberty import read_cells

SHAPES = [
    (Shape(cns=64, fan_in=16), ChipOptions("1x1", 1)),
    (Shape(cns=256, fan_in=64), ChipOptions("2x2", 2, learning=True)),
    (Shape(cns=1024, fan_in=256), ChipOptions("4x4", 12)),
    (Shape(cns=40_000, fan_in=8), ChipOptions("8x1", 4)),
]
MIRRORED = {"R0": (False, False), "MX": (False, True), "MY": (True, False)}


@cache
def from_the_maker(pdk, tech, macro):
    """A macro's size, its pins, and the fF that its weakest output may drive."""
    (cell,) = read_cells(macro_library(pdk, tech, macro))
    return *signal_pins(macro_lef(pdk, tech, macro)), 1e3 * min(map(cell.max_load, cell.outputs))


def distances(pdk, priced):
    """For each macro, the µm from its farthest pin to cells, and its reach."""
    regions = np.array(list(priced.floorplan.cell_regions()))
    low, high = regions[:, :2], regions[:, :2] + regions[:, 2:]
    places = re.findall(r"^put \S+ (\S+) (\S+) (\w+) ;# (\w+)", places_script(priced, ""), re.M)
    for x, y, orientation, macro in places:
        size, pins, drive = from_the_maker(pdk, priced.tech.name, macro)
        corner = np.array([x, y], float)
        pins = (corner + np.where(MIRRORED[orientation], size - pins, pins))[:, None]
        apart = np.abs(pins - pins.clip(low, high)).sum(axis=2)
        yield apart.min(axis=1).max(), drive / priced.tech.metal.capacitance


def row(pdk, name, priced):
    farthest, reach = np.array(list(distances(pdk, priced))).T
    longest = max(wire.longest for wire in priced.floorplan.macro_wires.values())
    die = f"{priced.total_mm2:.3g}", f"{priced.parts_mm2['gaps'] / priced.total_mm2:.1%}"
    counts = len(reach), int((farthest > reach).sum())
    lengths = map(round, (farthest.max(), reach.min(), longest))
    return [f"{name}: {priced.description}", priced.tech.name, *die, *counts, *lengths]


def figures(mnist, pdk):
    report("train", mnist, *SMALL.split(), "-o", "net.npz")
    designs = [("MNIST", load_network("net.npz"), ChipOptions("1x1", 7))]
    designs += [(f"{s.cns:,} CNs of fan-in {s.fan_in}", s, hardware) for s, hardware in SHAPES]
    rows = [
        row(pdk, name, price(network, hardware, tech=tech))
        for tech in TECHNOLOGIES
        for name, network, hardware in designs
    ]
    header = "Design | Process | mm² | Gaps | Macros | Out of reach"
    yield table(f"{header} | Farthest pin, µm | Least reach, µm | Longest wire, µm", rows)
