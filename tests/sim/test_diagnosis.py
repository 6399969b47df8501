"""A fault is planted at a known place, and the diagnosis must name that place."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from checks import mesh_checks
from checks.mesh_checks import on_chip, vectors
from codonmesh.floorplan.design import fit, fit_placed
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.image import load_image
from codonmesh.hdl.verilog import generate, mesh_rtl
from codonmesh.model.evaluate import updates
from codonmesh.model.network import Level, Network
from codonmesh.sim.simulate import simulate_design


@cache
def rtl():
    return mesh_rtl(mesh_checks.chip())


def changed(network, number, **changes):
    fields = {name: getattr(network.levels[number], name) for name in Level.__annotations__}
    levels = list(network.levels)
    levels[number] = Level(**fields | changes)
    return replace(network, levels=levels)


def with_wrong_entry(network, number, cn, address):
    tables = network.levels[number].tables.copy()
    tables[cn, 0, address] = 7 if tables[cn, 0, address] < 0 else -8
    return changed(network, number, tables=tables)


def run_instead(design, wrong, inputs, **settings):
    """Check `design` against a chip that has been given the network `wrong`."""
    loaded = fit_placed(wrong, design.layout.placement, ChipOptions(chip=design.chip))
    return simulate_design(design, inputs, rtl=rtl(), image=load_image(loaded), **settings)


def first_parting(wrong, network, vector):
    """Where two models first part: (cycle, level, CN, both sums)."""
    for got, wanted in zip(updates(wrong, [vector]), updates(network, [vector]), strict=False):
        for cn in np.flatnonzero(got.sums != wanted.sums):
            return got.cycle, got.level, cn, (got.sums[cn, 0], wanted.sums[cn, 0])


@pytest.mark.parametrize(("level", "cn", "address"), [(0, 33, 5), (1, 7, 2), (3, 50, 1)])
def test_a_wrong_entry_is_traced_to_its_first_lookup(level, cn, address):
    design = mesh_checks.designs()["deep, strewn"]
    wrong, inputs = (
        with_wrong_entry(design.network, level, cn, address),
        vectors(design.network, 24),
    )
    run = run_instead(design, wrong, inputs)
    found = run.mismatch
    assert found.vector == found.replay_from == run.comparison.wrong.argmax()
    assert (found.level, found.cn) == (level, cn)
    parting = first_parting(wrong, design.network, inputs[found.vector])
    assert (found.cycle, found.level, found.cn, found.sums) == parting
    assert found.pn == divmod(design.layout.placement.pns[level][cn], 3)[::-1]
    assert f"level {level}, CN {cn}, PN " in run.fault

    again = run_instead(design, wrong, inputs, only=range(found.vector, found.vector + 1))
    assert (again.vectors, again.mismatch) == (1, found)


def test_a_late_fault_is_found_among_hundreds_of_updates():
    """A one walks along a shift register, and reaches the wrong entry in cycle 81."""
    cns = 100
    taps = cns + np.roll(np.arange(cns), 1).reshape(cns, 1, 1)
    network = Network(cns, [Level(taps, [[[-1, 0]]] * cns, preload=True)], cycles=cns)
    inputs = [np.arange(cns) == 0]
    found = run_instead(on_chip(network), with_wrong_entry(network, 0, 81, 1), inputs).mismatch
    assert (found.cycle, found.cn, found.sums, found.bits) == (81, 81, (-8, 0), (0, 1))


def test_a_wrong_choice_of_winners_shows_as_a_bit_with_equal_sums():
    design = mesh_checks.designs()["small"]
    run = run_instead(design, changed(design.network, 1, winners=6), vectors(design.network, 1))
    found = run.mismatch
    assert (found.cycle, found.level, found.bits) == (1, 1, (1, 0))
    assert found.sums[0] == found.sums[1]


def test_a_wrong_count_of_cycles_is_named():
    design = on_chip(mesh_checks.blinker(3))
    run = run_instead(design, mesh_checks.blinker(5), [[0]])
    assert run.fault == "vector 0: the number of network updates is 5 in the RTL and 3 in the model"


def test_a_damaged_image_is_refused_by_the_chip():
    design = mesh_checks.designs()["small"]
    image = load_image(design)
    data = image.data.copy()
    data[len(data) - 4] ^= 1
    run = simulate_design(
        design, vectors(design.network, 2), rtl=rtl(), image=Words(data, image.last)
    )
    assert (run.mismatches, run.mismatch) == (2, None)
    assert "BAD_CHECKSUM" in run.fault


def test_a_fault_that_needs_the_vector_before_replays_both():
    """In this chip, an input that was 1 stays 1 for the next vector."""
    network = Network(1, [Level([[[0]]], [[[-1, 1]]])])
    design = fit(network, ChipOptions(direct=True))
    sound = generate(design, "inner")
    wrapper = f"""
        module top(input clk, input rst, input [7:0] s_axis_tdata, input s_axis_tlast,
            input s_axis_tvalid, output s_axis_tready, output [7:0] m_axis_tdata,
            output m_axis_tlast, output m_axis_tvalid, input m_axis_tready);
          reg stale;
          always @(posedge clk) stale <= !rst && s_axis_tvalid && s_axis_tdata[0];
          inner inner(.clk(clk), .rst(rst), .s_axis_tdata(s_axis_tdata | stale),
            {", ".join(f".{name}({name})" for name in list(sound.ports.members())[1:])});
        endmodule
    """
    sticky = replace(sound, top="top", files={**sound.files, "top.v": wrapper})
    found = simulate_design(design, [[0], [0], [1], [0]], rtl=sticky).mismatch
    assert (found.replay_from, found.vector, found.cn, found.sums) == (2, 3, 0, (1, -1))


@pytest.fixture(scope="module")
def distributed():
    rng = np.random.default_rng(1)
    network = Network(40, [mesh_checks.level(rng, 5, 40, 72, 2, groups=1, magnitude=2, winners=1)])
    return on_chip(network, mesh_checks.wide_chip())


def test_a_wrong_entry_of_a_distributed_level_is_traced_to_the_pn_that_holds_it(distributed):
    tables = distributed.network.levels[0].tables.copy()
    # Only the order of the entries changes, so the table's least stays in the bias.
    tables[3, 50] = [-2, -1, 0, 1]
    network = changed(distributed.network, 0, tables=tables.copy())
    tables[3, 50] = [1, 0, -1, -2]
    design, loaded = (
        on_chip(each, distributed.chip) for each in (network, changed(network, 0, tables=tables))
    )
    found = simulate_design(design, vectors(network, 3), image=load_image(loaded)).mismatch
    # Each of the nine PNs holds eight codons.
    assert (found.vector, found.level, found.cn, found.pn) == (0, 0, 3, (0, 2))
    assert "its part of the sum" in found.symptom


def test_a_fault_that_needs_vectors_to_overlap_is_found(distributed):
    """In this image, the next vector's inputs land in the slots that are being read."""
    feeds = distributed.layout.feeds.copy()
    feeds["slot"] -= 1
    both = np.concatenate([feeds, distributed.layout.feeds])
    both = both[np.argsort(both["word"], kind="stable")]
    long = Network(
        40, [mesh_checks.level(np.random.default_rng(2), 60, 40, 72, 2, 1, 2, winners=1)]
    )
    design = on_chip(long, distributed.chip)
    image = load_image(replace(design, layout=replace(design.layout, feeds=both)))
    run = simulate_design(design, vectors(long, 8), image=image)
    assert "not when vectors overlap" in run.fault
