"""One tile's PN is broken in the Verilog, and its router is left alone."""

import re
from dataclasses import astuple, replace

import numpy as np
import pytest
from wirings import chip_for_all, grid_fields, random_level, recurrent

from codonmesh.floorplan.design import fit, fit_placed
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.placement import place
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.verilog import mesh_rtl
from codonmesh.model.evaluate import evaluate
from codonmesh.model.network import Network
from codonmesh.sim.simulate import simulate_design

NETWORK = recurrent(grid_fields(5, 4, 6), winners=8)
INPUTS = np.random.default_rng(0).integers(2, size=(2, NETWORK.inputs))
GARBAGE = {"noise": "{4{noise}}", "ones": "{128{1'b1}}", "unknown": "{128{1'bx}}"}


def with_broken_pn(rtl, x, y, garbage):
    """The same Verilog, except that every output of the PN at (x, y) is `garbage`."""
    name, pn = f"{module_name('tile')}.v", f"{module_name('tile')}__pn"
    text = rtl.files[name]
    instance = re.search(rf"^  {pn} pn \(.*?^  \);", text, re.M | re.S)[0]
    outputs = re.findall(r"^  output \w+ (\[\d+:0\] )?(\w+)", rtl.files[f"{pn}.v"], re.M)
    assert len(outputs) >= 4
    lines = [
        "reg [31:0] noise;",
        "always @(posedge clk) noise <= rst ? 1 : noise >> 1 ^ (noise[0] ? 32'hEDB88320 : 0);",
    ]
    cut = instance
    for number, (width, port) in enumerate(outputs):
        wire = re.search(rf"\.{re.escape(port)}\((.+)\)", instance)
        cut = cut.replace(wire[0], f".{port}(sound{number})")
        lines += [
            f"wire {width}sound{number};",
            f"assign {wire[1]} = x == {x} && y == {y + 1} ? {garbage} : sound{number};",
        ]
    return replace(rtl, files={**rtl.files, name: text.replace(instance, "\n".join([*lines, cut]))})


@pytest.fixture(scope="module")
def built():
    chip = chip_for_all(
        (NETWORK, ChipOptions((2, 2), dead=dead)) for dead in ([], [(0, 0)], [(1, 0)], [(0, 1)])
    )
    return chip, mesh_rtl(chip)


@pytest.mark.parametrize(
    ("dead", "garbage", "simulator"),
    [((0, 0), "noise", "builtin"), ((1, 0), "unknown", "icarus"), ((0, 1), "ones", "icarus")],
)
def test_a_broken_pn_does_harm_only_if_it_is_not_declared_dead(built, dead, garbage, simulator):
    chip, rtl = built
    settings = {"rtl": with_broken_pn(rtl, *dead, GARBAGE[garbage]), "simulator": simulator}
    around = simulate_design(fit(NETWORK, ChipOptions(chip=chip, dead=[dead])), INPUTS, **settings)
    assert (around.mismatches, around.fault) == (0, None)
    expected = evaluate(NETWORK, INPUTS)
    np.testing.assert_array_equal(around.result.bits, expected.bits)
    np.testing.assert_array_equal(around.result.sums, expected.sums)
    assert simulate_design(fit(NETWORK, ChipOptions(chip=chip)), INPUTS, **settings).mismatches


@pytest.mark.parametrize("garbage", ["noise", "unknown"])
def test_a_dead_pn_adds_nothing_to_the_sums_and_words_on_the_tree(garbage):
    rng = np.random.default_rng(0)
    classes = random_level(rng, rng.integers(20, size=(1, 6, 2)), 3, winners=1)
    networks = [Network(20, [classes]), Network(20, [random_level(rng, [[[3]], [[9]]])])]
    options, organisation = ChipOptions(dead=[(1, 0)]), Organisation(1, 3, 1, 2, True)
    designs = [
        fit_placed(
            each, place(each, (3, 1), organisation, options.dead), options, None, organisation
        )
        for each in networks
    ]
    chip = Chip(*np.max([astuple(design.chip) for design in designs], axis=0).tolist())
    settings = {
        "rtl": with_broken_pn(mesh_rtl(chip), 1, 0, GARBAGE[garbage]),
        "simulator": "icarus",
    }
    assert designs[0].layout.is_distributed(0)
    for design in designs:
        assert simulate_design(replace(design, chip=chip), INPUTS, **settings).fault is None
