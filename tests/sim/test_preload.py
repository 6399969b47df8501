"""A large image goes straight into the memories, and a sample proves that the port agrees."""

import re
from dataclasses import replace

import numpy as np
import pytest

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.image import load_image
from codonmesh.hdl.mesh.protocol import Target
from codonmesh.hdl.verilog import generate
from codonmesh.model.errors import InputError
from codonmesh.model.memory import shape_network
from codonmesh.model.netfile import save_network
from codonmesh.model.shape import Shape
from codonmesh.sim import preload
from codonmesh.sim.simulate import simulate

INPUTS = np.random.default_rng(0).integers(2, size=(2, 120))


@pytest.fixture(scope="module")
def design():
    """Two elements of two lanes, rows of tables wider than a word, and a dead PN."""
    network = shape_network(Shape(120, 32, order=2, redundancy=1, bits=5, share=12))
    return fit(network, ChipOptions("3x2", 4, dead=((2, 1),)))


@pytest.fixture
def directly(monkeypatch):
    monkeypatch.setattr(preload, "LARGE_IMAGE_WORDS", 0)


def test_a_direct_load_gives_the_results_and_clocks_of_the_port(design, request):
    assert design.chip.elements == 2 and design.chip.lane_memories["tables"].width > 32
    by_port = simulate(design, INPUTS).summary()
    request.getfixturevalue("directly")
    direct = simulate(design, INPUTS).summary()
    assert (direct["mismatches"], direct["clocks"]) == (0, by_port["clocks"])
    assert direct["load_clocks"] < by_port["load_clocks"]
    words = len(load_image(design))
    assert by_port["load"] == {"way": "port", "words": words, "proved_pns": []}
    assert (direct["load"]["way"], direct["load"]["words"]) == ("direct", words)
    assert len(set(direct["load"]["proved_pns"])) == 2


def test_the_command_says_how_the_image_was_loaded(design, cli, tmp_path, request):
    save_network(design.network, tmp_path / "net.npz")
    command = "sim", tmp_path / "net.npz", "--mesh", "3x2", "--lanes", 4, "--dead", "2,1"
    assert " words, through the port" in cli(*command, "--vectors", 1).out
    request.getfixturevalue("directly")
    assert "straight into the memories, and checked against" in cli(*command, "--vectors", 1).out


def test_a_port_that_loads_a_row_wrongly_fails_though_the_results_are_right(design, directly):
    rtl, right = generate(design), "rows[address] <= write_data"
    wrong = f"{right} ^ (WIDTH == {design.chip.lane_memories['tables'].width} && address == 9)"
    files = {name: text.replace(right, wrong) for name, text in rtl.files.items()}
    run = simulate(design, INPUTS, rtl=replace(rtl, files=files))
    assert np.array_equal(run.result.sums, run.expected.sums)
    assert run.mismatches and "the port loads row 9 of" in run.fault and ".tables0." in run.fault


def test_a_pn_outside_the_sample_that_the_port_cannot_load_fails(design, directly):
    rtl = generate(design)
    edits = {
        "module codonmesh__tile__pn (": "module codonmesh__tile__pn (input wire deaf,",
        "__pn pn (": "__pn pn (.deaf(x == 0 && y == 1),",
        ".load(loader_row)": f".load(deaf && loader_row_target == {Target.TAPS} ? 0 : loader_row)",
    }
    files = rtl.files
    for right, wrong in edits.items():
        files = {name: text.replace(right, wrong) for name, text in files.items()}
    run = simulate(design, INPUTS, rtl=replace(rtl, files=files))
    assert run.proved_pns and (0, 0) not in run.proved_pns
    assert run.mismatches and run.mismatch.pn == (0, 0)


def test_waveforms_do_not_rule_out_a_direct_load(design, directly, tmp_path):
    run = simulate(design, INPUTS[:1], vcd=tmp_path / "waves.vcd")
    assert (run.fault, run.advice, run.one_pass, len(run.proved_pns)) == (None, None, True, 2)
    start = re.search(r"^#([1-9]\d*)", (tmp_path / "waves.vcd").read_text(), re.M)[1]
    assert int(start) < 10 * len(load_image(design))


def test_a_damaged_image_gets_no_new_checksum(design, directly):
    image = load_image(design)
    image.data[len(image) // 2] ^= 1
    with pytest.raises(InputError, match="does not match its checksum"):
        simulate(design, INPUTS, image=image)


def test_too_long_a_load_through_the_port_is_refused(design, directly, monkeypatch):
    monkeypatch.setattr(preload, "PORT_WORDS", replace(preload.PORT_WORDS, most=100))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="that a simulation loads through the port is"):
        simulate(design, INPUTS, simulator="icarus")


def test_the_proof_waits_for_words_on_their_way_to_a_distant_pn(directly):
    run = simulate(Shape(120, 4, order=2, redundancy=1), INPUTS, ChipOptions("60x1", 1))
    assert (run.fault, run.proved_pns[-1]) == (None, (59, 0))
