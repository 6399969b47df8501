"""The floorplan, checked on its rectangles alone, with none of the code that made them."""

import gzip
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from calibration.macro_pins import pin_edge
from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.packing import MacroGroup, plan_die
from codonmesh.floorplan.cost.technology import PIN_EDGES
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price
from codonmesh.flow.plots.area import draw_floorplan
from codonmesh.hdl.asic.places import places_script
from codonmesh.model.shape import Shape

# Macros are moved on to the grid by up to this much.
SLACK = 0.011
OUTWARD = {"bottom": (0, -1), "top": (0, 1), "left": (-1, 0), "right": (1, 0)}
MIRRORS = {"N": (1, 1), "FS": (1, -1), "FN": (-1, 1)}


def corners(rectangles):
    found = np.array(list(rectangles), float).reshape(-1, 4)
    return found[:, :2], found[:, :2] + found[:, 2:]


def shared(low, high, other_low, other_high):
    """The width and height that each of some rectangles shares with each of some others."""
    return np.maximum(
        0, np.minimum(high[:, None], other_high) - np.maximum(low[:, None], other_low)
    )


def pins_of(plan, tech):
    """The ends of each macro's edge of pins, and the way that it faces, from its orientation."""
    macros = list(plan.placed_macros())
    low, high = corners(place for *_, place, _ in macros)
    out = np.array([MIRRORS[each[-1]] for each in macros]).reshape(-1, 2) * OUTWARD[tech.pin_edge]
    return np.where(out > 0, high, low), np.where(out < 0, low, high), out


def check(plan, tech):
    macros, halo = list(plan.placed_macros()), tech.halo
    low, high = corners(place for *_, place, _ in macros)
    assert np.allclose(high - low, np.reshape([(m[2].width, m[2].height) for m in macros], (-1, 2)))
    assert np.allclose(low / 0.005, np.round(low / 0.005), rtol=0, atol=1e-3)
    cells = corners(plan.cell_regions())
    taken = np.vstack([low - halo, cells[0]]), np.vstack([high + halo, cells[1]])
    assert taken[0].min() > -SLACK and (taken[1] < np.add((plan.width, plan.height), SLACK)).all()
    overlaps = shared(*taken, *taken).min(axis=2)
    np.fill_diagonal(overlaps, 0)
    assert overlaps.max() < SLACK and overlaps[: len(low), : len(low)].max(initial=0) < 1e-6

    # Beyond the halo there are only cells, in which a flip-flop for each pin fits within reach.
    start, end, out = pins_of(plan, tech)
    flip_flops = np.array([2 * each[2].bits for each in macros]) * tech.cells["dff"]
    along = (end - start).sum(axis=1) + 2 * halo
    depth = np.maximum(flip_flops * tech.placement_overhead / along, 5 * tech.cells["dff"] ** 0.5)
    near, far = out * (halo + SLACK), out * (halo + depth[:, None] - SLACK)
    before = start + np.minimum(near, far) + SLACK * (out == 0), end + np.maximum(near, far)
    assert shared(*before, *cells).prod(axis=2).sum(axis=1) == pytest.approx(
        (before[1] - before[0]).prod(axis=1), rel=1e-3
    )
    assert (halo + depth < tech.macro_reach).all()


def random_die(seed):
    rng = np.random.default_rng(seed)
    tech = load_technology(("sg13g2", "sky130")[seed % 2])
    tech = replace(tech, pin_edge=PIN_EDGES[seed // 2 % 4], halo=rng.choice([0, 12.5, 40]))

    def groups(name, kinds, most):
        found = []
        for kind in range(kinds):
            own = Macro("own", 64, 8, *rng.uniform(20, 900, 2))
            macro = own if rng.random() < 0.3 else tech.macros[rng.integers(len(tech.macros))]
            found.append(MacroGroup(f"{name}{kind}", macro, int(most ** rng.random())))
        return found

    return tech, {
        "cells": 10 ** rng.uniform(3.5, 7),
        "wires": 10 ** rng.uniform(3, 7),
        "mesh": tuple(map(int, rng.integers(1, 3, 2))),
        "macros": groups("tile", rng.integers(6), 40),
        "host_cells": 10 ** rng.uniform(3, 6),
        "host_macros": groups("host", rng.integers(4), 12),
    }


@pytest.mark.parametrize("seed", range(96))
def test_any_macros_lie_apart_in_the_die_with_their_pins_to_cells(seed):
    tech, wanted = random_die(seed)
    plan = plan_die(tech, **wanted)
    check(plan, tech)
    placed = Counter((tile, memory) for tile, memory, *_ in plan.placed_macros())
    tiles = list(np.ndindex(wanted["mesh"]))
    expected = {(tile, each.memory): each.count for each in wanted["macros"] for tile in tiles}
    assert placed == expected | {(None, each.memory): each.count for each in wanted["host_macros"]}
    for packing, cells in ((plan.tile, wanted["cells"]), (plan.host, wanted["host_cells"])):
        room = sum(region.area for region in packing.regions)
        assert room > cells * tech.placement_overhead * (1 - 1e-9)


@pytest.mark.parametrize("name", ["sg13g2", "sky130", "nangate45", "asap7", "1988"])
@pytest.mark.parametrize(
    ("shape", "hardware"),
    [
        (Shape(256, 64), ChipOptions("1x1", 4)),
        (Shape(2000, 30, order=6, bits=3), ChipOptions("2x2", 1)),
        (Shape(40_000, 8), ChipOptions("1x1", 2)),
    ],
)
def test_a_priced_mesh_can_be_built(name, shape, hardware):
    area = price(shape, hardware, tech=name)
    check(area.floorplan, area.tech)
    with_macros = {item.name for item in area.memories if item.arrangement.macros}
    assert area.floorplan.macro_wires.keys() == with_macros
    assert 0.5 <= area.floorplan.tile.width / area.floorplan.tile.height <= 2


@pytest.mark.parametrize("seed", range(24))
def test_wires_are_as_long_as_from_each_pin_to_the_middle_of_the_cells(seed):
    tech, wanted = random_die(seed)
    plan = plan_die(tech, cells=1e7, wires=0, macros=wanted["macros"])
    low, high = corners(plan.cell_regions())
    middle = np.average((low + high) / 2, axis=0, weights=(high - low).prod(axis=1))
    start, end, out = pins_of(plan, tech)
    pins = np.linspace(start, end, 200) + out * tech.halo
    lengths = tech.halo + np.abs(pins - middle).sum(axis=2)
    names = np.array([memory for _, memory, *_ in plan.placed_macros()])
    for name, wire in plan.macro_wires.items():
        own = lengths[:, names == name]
        assert wire == pytest.approx((own.mean(), own.max()), rel=0.03)


@pytest.mark.parametrize("edge", PIN_EDGES)
def test_the_script_and_the_plot_have_the_pins_where_they_face_cells(edge):
    tech = replace(load_technology("sg13g2"), pin_edge=edge)
    area = price(Shape(2000, 30), ChipOptions("1x1", 2), tech=tech)
    macros, pins = {macro.name: macro for macro in tech.macros}, []
    lines = re.findall(r"^put \S+ (\S+) (\S+) (\w+) ;# (\w+)", places_script(area, ""), re.M)
    low, high = corners(area.floorplan.cell_regions())
    for x, y, orientation, name in lines:
        # MX mirrors about the x axis, and so changes y.
        out = np.multiply(OUTWARD[edge], {"R0": (1, 1), "MX": (1, -1), "MY": (-1, 1)}[orientation])
        pins.append(
            (float(x), float(y)) + (1 + out) / 2 * (macros[name].width, macros[name].height)
        )
        beyond = pins[-1] + out * (tech.halo + 1)
        assert ((low < beyond) & (beyond < high)).all(axis=1).any()
    assert area.floorplan.host.macro_count and len({line[2] for line in lines}) == 2

    draw_floorplan(axes := Figure().subplots(), area)
    drawn = 1e3 * np.mean(axes.collections[-1].get_segments(), axis=1)
    assert len(drawn) == len(pins)
    assert np.abs(drawn[:, None] - pins).max(axis=2).min(axis=0).max() < 2 * SLACK


def test_the_check_sees_pins_that_face_away():
    area = price(Shape(256, 64), ChipOptions("1x1", 4), tech="sg13g2")
    with pytest.raises(AssertionError):
        check(area.floorplan, replace(area.tech, pin_edge="top"))


@pytest.mark.parametrize("count", [3000, 10**12])
def test_very_many_macros_waste_little_and_are_not_listed(count):
    tech = load_technology("sg13g2")
    macro = max(tech.macros, key=lambda macro: macro.area)
    plan = plan_die(tech, cells=1e5, wires=0, macros=[MacroGroup("tables", macro, count)])
    assert 1 < plan.tile.area / (count * macro.footprint(tech.halo)) < 1.07
    assert 0.45 < plan.width / plan.height < 2.2
    # From anywhere in a rectangle to its middle is a quarter of each side.
    wire = plan.macro_wires["tables"]
    assert wire.mean == pytest.approx((plan.width + plan.height) / 4, rel=0.03)
    assert wire.longest == pytest.approx((plan.width + plan.height) / 2, rel=0.05)
    assert sum(each.count for each in plan.tile.coarse_macros(10)) == count
    if count < 10**4:
        assert len(list(plan.placed_macros())) == count


@pytest.mark.parametrize(
    ("lef", "found"),
    [
        ({}, "bottom"),
        ({"a": "0 20 0.3 21", "b": "0 30 0.3 31"}, "left"),
        ({"b": "40 49.7 41 50"}, "on one edge"),
        ({"symmetry": "Y R90"}, "no SYMMETRY X"),
    ],
)
def test_the_edge_of_the_pins_is_read_from_lef(tmp_path, lef, found):
    given = {"a": "10 0 11 0.3", "b": "80 0 81 0.3", "symmetry": "X Y"} | lef
    pins = {"D[0]": f"RECT {given['a']}", "Q": f"RECT {given['b']}"}
    pins["VDD"] = "USE POWER ; RECT 0 49 100 50"
    text = f"MACRO m\nSIZE 100 BY 50 ;\nSYMMETRY {given['symmetry']} ;\n"
    text += "".join(f"PIN {name}\n{body} ;\nEND {name}\n" for name, body in pins.items())
    (path := tmp_path / "m.lef.gz").write_bytes(gzip.compress(text.encode()))
    if found in PIN_EDGES:
        assert pin_edge(path) == found
    else:
        with pytest.raises(SystemExit, match=found):
            pin_edge(path)
