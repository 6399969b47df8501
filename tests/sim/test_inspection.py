"""An entry counts as covered only if a wrong value there would show."""

from dataclasses import replace

import numpy as np
import pytest

from checks import table_flips
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.check import check_rtl
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.image import load_image
from codonmesh.hdl.verilog import generate
from codonmesh.model.network import Level, Network
from codonmesh.sim.coverage import table_coverage
from codonmesh.sim.simulate import simulate_design

CLASS = ChipOptions(direct=True, outputs="class")


def level(rng, cns, first, reach, codons, order, **rest):
    taps = first + rng.permuted(np.tile(np.arange(reach), (cns, codons, 1)), axis=2)[..., :order]
    return Level(taps, rng.integers(-7, 8, (cns, codons, 1 << order)), **rest)


def classifier(hidden_codons=2):
    rng = np.random.default_rng(0)
    hidden = level(rng, 4, 0, 10, hidden_codons, 3)
    return Network(10, [hidden, level(rng, 3, 10, 4, 2, 2, winners=1)])


def memory():
    return Network(6, [level(np.random.default_rng(1), 6, 6, 6, 2, 3, preload=True)], cycles=4)


def vectors(network, count):
    return np.random.default_rng(2).integers(2, size=(count, network.inputs))


@pytest.mark.parametrize("network", [classifier(), memory()], ids=["hidden", "cycles"])
def test_a_mesh_catches_a_flip_in_just_the_entries_that_it_counts(network):
    design, inputs = fit(network, ChipOptions(mesh=(1, 1))), vectors(network, 3)
    image, coverage = load_image(design), simulate_design(design, inputs).coverage
    # The lowest bit of each entry, which changes a sum least.
    places = table_flips.image_bits(design)[:: design.chip.entry_bits].tolist()
    images = (table_flips.flipped_image(image, place) for place in places)
    rtl = generate(design)
    found = (simulate_design(design, inputs, rtl=rtl, image=each) for each in images)
    caught = sum(bool(each.fault) for each in found)
    assert (caught, len(places)) == (coverage.read, coverage.entries)
    # With feedback, a late update may take too long to reach.
    assert 0 <= table_coverage(network, inputs).read - coverage.read <= (network.cycles > 1)
    assert 0.2 < coverage.fraction < 0.9


def test_direct_wiring_catches_a_flip_in_just_the_entries_that_it_counts():
    design = fit(network := classifier(), CLASS)
    rtl, inputs = generate(design), vectors(network, 3)
    bits = table_flips.verilog_bits(rtl)
    flips = [flip for flip in bits if flip[1] % 4 == 0]
    rtl, caught = table_flips.with_every_flip(rtl, flips), 0
    for number in range(-1, len(flips)):
        with table_flips.choosing_flip(number):
            found = simulate_design(design, inputs, rtl=rtl)
        assert number >= 0 or not found.fault
        caught += bool(found.fault)
    assert (caught, len(flips)) == (found.coverage.read, found.coverage.entries)
    assert 0.2 < found.coverage.fraction < 0.9


def with_flip(export, name, bit):
    text = table_flips.flipped_verilog(export.rtl, name, bit).files[table_flips.DATAPATH]
    (export.folder / "rtl" / table_flips.DATAPATH).write_text(text)


@pytest.mark.parametrize(
    ("simulator", "options"),
    [
        ("icarus", {"port": "plain", "latency": 1}),
        ("icarus", {"latency": 1}),
        ("builtin", {"port": "axi-lite"}),
        ("verilator", {}),
    ],
)
def test_a_flip_that_changes_no_class_fails_an_export(cli, tmp_path, simulator, options):
    export = export_verilog(classifier(), tmp_path, replace(CLASS, **options))
    with_flip(export, *table_flips.verilog_bits(export.rtl)[0])
    found = cli("sim", "--rtl", tmp_path, "--simulator", simulator, "--json", status=1).json
    assert (found["mismatches"], found["first_mismatch"]["level"]) == (1, 0)
    assert "bit 0 of codon" in found["fault"]
    if simulator == "builtin":
        assert "bit 0 of codon" in cli(*found["replay"].split()[1:], status=1).out


@pytest.mark.parametrize("port", ["stream", "axi-lite"])
def test_brief_vectors_check_what_whole_ones_leave(port):
    design = fit(network := memory(), ChipOptions(direct=True, port=port))
    rtl, zeros = generate(design), np.zeros((1, 6), int)
    every = np.arange(64)[:, None] >> np.arange(6) & 1
    for simulator in ("icarus", "builtin"):
        sound = simulate_design(design, zeros, brief_inputs=every, simulator=simulator)
        assert (sound.fault, sound.coverage.fraction) == (None, 1)
    assert table_coverage(network, zeros).is_weak
    broken = table_flips.flipped_verilog(rtl, "LEVEL0_CN0_0", 4 * 5)
    found = simulate_design(design, zeros, brief_inputs=every, rtl=broken, simulator="icarus")
    assert "64 further vectors, level 0, CN 0" in found.fault


@pytest.mark.parametrize("outputs", ["class", "all"])
def test_verilog_with_other_names_gets_credit_only_for_the_sums_that_it_gives(tmp_path, outputs):
    export = export_verilog(classifier(1), tmp_path, replace(CLASS, outputs=outputs))
    whole = check_rtl(rtl=tmp_path, simulator="icarus")
    path = export.folder / "rtl" / table_flips.DATAPATH
    path.write_text(path.read_text().replace("level0_bits", "renamed"))
    edited = check_rtl(rtl=tmp_path, simulator="icarus")
    assert (whole.fault, edited.fault) == (None, None)
    assert (edited.coverage.read > 0) == (outputs == "all")
    assert edited.coverage.read <= whole.coverage.read - 8


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (", s_axis_tlast}", ", 1'b1}"),
        (".o_ready(m_axis_tready)", ".o_ready(1'b1)"),
        ("s_axis_tready = queue_i_ready &", "s_axis_tready ="),
        (".word(s_axis_tdata)", ".word(s_axis_tdata ^ {16{s_axis_tdata[15]}})"),
    ],
)
def test_a_pin_that_plain_vectors_leave_still_is_checked(right, wrong):
    design = fit(network := classifier(), ChipOptions(direct=True))
    rtl = generate(design)
    top = rtl.files["codonmesh.v"].replace(right, wrong)
    broken = replace(rtl, files={**rtl.files, "codonmesh.v": top})
    found = simulate_design(design, vectors(network, 4), rtl=broken, simulator="icarus")
    assert "the results agree, but not with pauses" in found.fault
