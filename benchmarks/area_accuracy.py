"""Estimated logic area against Yosys, on designs that the calibration has never seen.

Usage: python benchmarks/area_accuracy.py [mesh] [direct] [technologies]
"""

import sys
from pathlib import Path

import numpy as np
from area_calibration import measure, random_networks

from codonmesh.floorplan.cost.technology import built_in
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price, technology
from codonmesh.flow.console import print_table
from codonmesh.flow.train import train
from codonmesh.hdl.verilog import generate
from codonmesh.model.shape import Shape

# Debian's qflow-tech-osu018 has a real cell library.
LIBERTY = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
DIRECT = ChipOptions(direct=True)


def digits(**recipe):
    return f"digits {recipe}", train("digits", epochs=3, seed=1, **recipe).network


def shape(*sizes, **more):
    return f"shape {sizes} {more or ''}", Shape(*sizes, seed=1, **more)


def drawn(seed, count):
    return [(f"random network {n}", one) for n, one in enumerate(random_networks(seed, count))]


def meshes():
    sources = [
        digits(hidden=96),
        digits(codons=48),
        shape(400, 80),
        shape(900, 40, order=2, bits=7),
        shape(120, 36, order=6, bits=3),
        shape(2500, 20, order=3, redundancy=2),
        *drawn(201, 6),
    ]
    sizes = [(3, 3, 1), (1, 2, 5), (5, 4, 2), (8, 8, 4), (1, 1, 1), (12, 7, 12)]
    sizes += [(1, 1, 3), (2, 2, 1), (4, 1, 2), (1, 3, 1), (3, 2, 6), (4, 4, 1)]
    pairs = zip(sources, sizes, strict=True)
    return [(*source, ChipOptions((x, y), lanes)) for source, (x, y, lanes) in pairs]


def directs():
    sources = [
        digits(codons=12, order=5, bits=3),
        digits(hidden=28, codons=3, output_codons=10),
        digits(luts=160),
        shape(24, 16),
        shape(30, 10, order=2, bits=5),
        shape(18, 14, order=5, redundancy=2, bits=3),
        *drawn(202, 8),
    ]
    return [(*source, DIRECT) for source in sources]


def technologies():
    pairs = [(*shape(64, 16), ChipOptions((2, 2), 2)), (*shape(18, 9), DIRECT)]
    others = [technology(name) for name in built_in() if name != "sky130"]
    others += [technology(liberty=LIBERTY)] if LIBERTY.exists() else []
    return [(tech.name, source, hardware, tech) for tech in others for _, source, hardware in pairs]


def compare(title, cases):
    rows, errors = [], []
    for name, source, hardware, *other in cases:
        tech = other[0] if other else "sky130"
        area = price(source, hardware, tech=tech, build=True)
        measured = measure(generate(area.design), area.tech)["logic_mm2"]
        estimates = [area.logic_mm2]
        if isinstance(source, Shape):
            estimates += [price(source, hardware, tech=tech).logic_mm2]
        errors.append(abs(estimates[0] / measured - 1))
        off = [f"{estimate / measured - 1:+.1%}" for estimate in estimates]
        rows.append([name, area.description, f"{measured:.4g}", *off, ""][:5])
    print_table(["Network", "Hardware", "Yosys mm²", "Error", "In closed form"], rows, title)
    print(f"mean {np.mean(errors):.1%}, worst {max(errors):.1%}")
    return errors


if __name__ == "__main__":
    groups = {"mesh": meshes, "direct": directs, "technologies": technologies}
    found = {name: compare(name, groups[name]()) for name in sys.argv[1:] or groups}
    if held_out := found.get("mesh", []) + found.get("direct", []):
        print(
            f"\n{len(held_out)} designs in sky130: mean {np.mean(held_out):.1%} (target 4%), "
            f"worst {max(held_out):.1%} (target 10%)"
        )
