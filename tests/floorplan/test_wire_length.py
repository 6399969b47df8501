"""Wire length and period beyond the sizes of the fit. `tests/sim` sets them against layouts."""

from dataclasses import replace

import numpy as np
import pytest

from calibration.fitting import Equation, fit
from codonmesh.floorplan.cost.direct_period import adder_steps
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price
from codonmesh.flow.wording import fit_words
from codonmesh.model.shape import Shape

DIRECT = ChipOptions(direct=True)


def test_the_fit_finds_the_weights_of_paths_that_hide_each_other():
    rng, real = np.random.default_rng(0), {"a": (9, 2), "b": (2, 5)}
    equations = []
    for sizes in rng.uniform(0, 6, (60, 2)):
        paths = dict(zip(real, sizes, strict=True))
        longest = max(0.5 + real[kind][0] + real[kind][1] * size for kind, size in paths.items())
        sums = [(0.5, {(kind, "fixed"): 1, (kind, "levels"): n}) for kind, n in paths.items()]
        equations.append(Equation(sums, longest, longest / 10))
    assert list(fit(equations).values()) == pytest.approx([9, 2, 2, 5], rel=0.03)


def test_a_large_direct_array_has_its_taps_and_no_more_wire_than_its_tracks():
    small, large = (price(Shape(cns, 256), DIRECT, tech="sg13g2") for cns in (10**4, 10**6))
    for part in ("cells", "taps", "clock"):
        assert large.wire_parts_mm[part] == pytest.approx(100 * small.wire_parts_mm[part], rel=0.15)
    # Each source reaches 255 other CNs, so its tree has at least as many steps of the grid.
    least = 10**6 * 255 * large.floorplan.width / 1e6
    assert least < large.wire_parts_mm["taps"] < 1.5 * least
    tracks = sum(1e3 * large.total_mm2 / pitch for pitch in large.tech.metal.pitches)
    assert large.wire_mm - large.wire_parts_mm["port"] < tracks


def test_each_link_of_a_large_mesh_crosses_a_tile():
    found = price(Shape(10**5, 64), ChipOptions("20x20", 1))
    plan, wires = found.floorplan, 2 * found.chip.flit_bits
    least = 20 * 19 * (plan.tile_width + plan.tile_height) * wires / 1e3
    assert least < found.wire_parts_mm["links"] < 2 * least


def test_wires_shrink_with_the_cells_and_the_fit_is_said_to_be_carried():
    tech = load_technology("sg13g2")
    quarter = replace(
        tech,
        cells={kind: area / 4 for kind, area in tech.cells.items()},
        clock_gate=replace(tech.clock_gate, area=tech.clock_gate.area / 4),
    )
    own, shrunk = (price(Shape(64, 16), DIRECT, tech=each) for each in (tech, quarter))
    assert shrunk.wire_mm == pytest.approx(own.wire_mm / 2)
    assert "carried" not in fit_words(own) and "carried" in fit_words(shrunk)
    assert fit_words(own.in_technology("sky130")).endswith("sg13g2, and carried over to sky130.")


@pytest.mark.parametrize("hardware", [DIRECT, ChipOptions("1x1", 2)])
def test_the_slow_corner_slows_cells_and_macros_by_their_own_factors(hardware):
    tech = load_technology("sg13g2")
    tech = replace(tech, timing=replace(tech.timing, slow=2, slow_access=5))
    found = price(Shape(128, 16), hardware, tech=tech)
    access = found.longest_path.access
    assert bool(access) == bool(found.chip)
    assert found.period_slow_ns == pytest.approx(2 * (found.period_ns - access) + 5 * access)


def test_adders_that_share_a_clock_overlap_their_carries():
    def depth(adder, is_pipelined):
        steps = adder_steps(adder, (True, *[is_pipelined] * adder.steps))
        return sum(step.terms["adder levels"] for step in steps)

    many = AdderPlan((255,) * 30, 13)
    assert np.log2(30) < depth(many, False) < depth(many, True)
    assert depth(AdderPlan((1, 1), 2), True) == 1


def test_a_state_with_many_read_ports_has_longer_wires():
    few, many = (
        price(Shape(512, 256), ChipOptions("1x1", lanes), tech="sg13g2") for lanes in (1, 16)
    )
    assert many.pin_wire_um > 1.5 * few.pin_wire_um
