import gzip
import re
from dataclasses import replace
from pathlib import Path

import pytest

from calibration.area import memory_alone
from codonmesh.floorplan.cost.logic import calibration, prices_in
from codonmesh.floorplan.cost.macro_search import arrange
from codonmesh.floorplan.cost.mesh_memories import blocks_in
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import Chip, Memory
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price, technology
from codonmesh.hdl.asic.memories import with_macros
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.tools.synthesis import area_liberty, synthesize, with_liberty
from codonmesh.hdl.verilog import Rtl, generate, mesh_rtl
from codonmesh.model.errors import InputError
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape

TECH = replace(load_technology(), gate_scale=1)
# Debian's qflow-tech-osu018.
OSU018 = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
DRIFTED = "the RTL has drifted from the calibration: run python -m calibration area"


def alone(verilog):
    return Rtl("top", Ports(8, 8), {"top.v": verilog})


@pytest.mark.parametrize("part", ["mesh", "learning"])
def test_the_mesh_has_not_drifted_from_the_calibration(part):
    reference = calibration()["references"][part]
    chip = Chip(**reference["chip"])
    measured = synthesize(mesh_rtl(chip, TECH), TECH).logic_mm2
    assert measured == pytest.approx(reference["logic_mm2"], rel=0.015), DRIFTED
    blocks = blocks_in(chip, TECH).items()
    estimate = sum(n * prices_in(TECH).area(block, terms) for block, (n, terms) in blocks) / 1e6
    assert estimate == pytest.approx(measured, rel=0.04)


def test_the_direct_style_has_not_drifted_from_the_calibration():
    reference = calibration()["references"]["direct"]
    design = DirectDesign(shape_network(Shape(**reference["shape"]), "hc"))
    measured = synthesize(generate(design, tech=TECH), TECH).logic_mm2
    assert measured == pytest.approx(reference["logic_mm2"], rel=0.015), DRIFTED
    assert price(design, tech=TECH).logic_mm2 == pytest.approx(measured, rel=0.05)


def test_a_circuit_that_can_be_counted_by_hand():
    verilog = "module top(input c, input [7:0] a, b, output reg [7:0] q);"
    verilog += "always @(posedge c) q <= ~(a & b); endmodule"
    found = synthesize(alone(verilog), TECH)
    assert found.blocks == {"direct": {"dff": 8, "nand2": 8}}
    assert found.logic_mm2 == pytest.approx(8 * (20.02 + 3.754) / 1e6)


@pytest.mark.parametrize(("depth", "ports"), [(4, 1), (16, 4)])
def test_a_memory_of_flip_flops_is_priced_as_yosys_builds_it(depth, ports):
    memory = Memory(16, depth, ports)
    built = arrange(memory, TECH)
    assert not built.macros
    measured = synthesize(with_macros(memory_alone(memory), [built]), TECH, "").cells_mm2 * 1e6
    assert built.cell_area == pytest.approx(measured, rel=0.1)


def test_a_real_liberty_file_gives_the_cells_and_the_measurement():
    cells = with_liberty(TECH, [OSU018]).cells
    assert (cells["inv"], cells["nand2"], cells["dff"]) == (16, 24, 96)
    area = price(Shape(12, 8), ChipOptions(direct=True), liberty=OSU018, synth=True)
    assert area.logic_mm2 == pytest.approx(area.synthesized_logic_mm2, rel=0.1)
    assert area.synthesized_logic_mm2 > 4 * area.in_technology(TECH).logic_mm2


def test_a_liberty_file_may_have_any_name(tmp_path):
    path = tmp_path / "my cells; $x.lib"
    doubled = replace(TECH, cells={kind: 2 * area for kind, area in TECH.cells.items()})
    path.write_bytes(b"\xef\xbb\xbf" + area_liberty(doubled).replace(b"\n", b"\r\n"))
    assert with_liberty(TECH, [path]).cells["dff"] == pytest.approx(40.04)


def test_a_library_is_taken_as_it_ships(tmp_path):
    lines = area_liberty(TECH).splitlines()
    # Legal Liberty that ABC cannot read, and small cells that must not be used.
    extras = rb"""/* cell(no) { */
    cell ("lat") { area : 1; latch (IQ, IQN) { data_in : "D"; enable : (CK); }
      pin (D, CK) { direction : input; } pin (Q) { direction : output; function : "IQ"; } }
    cell (marked) { area : 1; dont_use : TRUE; pin (A) { direction : input }
      pin (Y) { direction : output; function : "A'"; timing () { values ("1, 2", \
      "3, 4"); } } }
    cell (weak_inv) { area : 2; pin (A) { direction : input; }
      pin (Y) { direction : output; function : "!A"; } }"""
    paths = [tmp_path / "gates.lib.gz", tmp_path / "flops.lib"]
    paths[0].write_bytes(gzip.compress(b"\n".join([*lines[:-2], extras, b"}"])))
    paths[1].write_bytes(b"\n".join([lines[0], *lines[-2:]]))
    assert technology(liberty=paths).cells["inv"] == 2
    assert technology(liberty=paths, dont_use=["weak_*"]).cells["inv"] == TECH.cells["inv"]
    with pytest.raises(InputError, match=r"'waek_\*' matches no cell"):
        technology(liberty=paths, dont_use=["marked", "waek_*"])
    with pytest.raises(InputError, match="several files"):
        technology(liberty=paths[0])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: b"", "not a Liberty file"),
        (lambda text: text[: text.index(b"cell(dff)")], "cut off: it ends inside the group"),
        (lambda text: text.replace(b"cell(nor2)", b"cell nor2"), "line 4 is not Liberty"),
        (lambda text: text + b"}", "is not Liberty: '}'"),
        (lambda text: gzip.compress(text)[:-30], "gzipped file is cut off"),
        (lambda text: text[: text.index(b"cell(dff)")] + b"}", "no usable flip-flop"),
        (lambda text: text.replace(b"area: 20.020000;", b""), "flip-flop that has an area"),
        (lambda text: text.replace(b"20.020000", b"wide"), "area of the cell dff is not a number"),
        (lambda text: re.sub(rb"cell\((?!dff|xor2|buf).*", b"", text), "must include an inverter"),
    ],
)
def test_a_useless_liberty_file_is_refused(tmp_path, spoil, message):
    (tmp_path / "bad.lib").write_bytes(spoil(area_liberty(TECH)))
    with pytest.raises(InputError, match=message):
        with_liberty(TECH, [tmp_path / "bad.lib"])
