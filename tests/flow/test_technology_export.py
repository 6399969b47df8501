import pytest

from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.tools.synthesis import area_liberty
from codonmesh.model.shape import Shape
from codonmesh.sim.simulators import SIMULATORS

SHAPE = ("--cns", 32, "--fan-in", 8, "--mesh", "1x1", "--lanes", 1)


def test_a_later_export_keeps_the_users_files_and_says_what_it_outdates(cli, tmp_path):
    export = ("verilog", *SHAPE, "-o", tmp_path)
    cli(*export, "--tech", "sky130")
    own = [tmp_path / "syn" / name for name in ("constraints.sdc", "cells.lib", "netlist.v")]
    for path in own:
        path.write_text("mine")
    same = cli(*export, "--tech", "sky130").out
    assert "your own syn/constraints.sdc and syn/cells.lib" in same and "Out of date" not in same
    other = cli(*export, "--tech", "sg13g2").out
    assert "Out of date" in other and "Removed" not in other
    assert "the earlier macros and script" in cli(*export).out
    assert {path: path.read_text() for path in tmp_path.glob("syn/*")} == dict.fromkeys(own, "mine")


def test_an_edited_clock_gate_stays_but_not_in_another_technology(cli, tmp_path):
    export = ("verilog", "--cns", 16, "--fan-in", 8, "--direct", "-o", tmp_path)
    cli(*export, "--tech", "sg13g2")
    gate = tmp_path / "rtl/codonmesh__clock_gate.v"
    gate.write_text(edited := gate.read_text() + "// mine\n")
    for _ in range(2):
        assert "your own rtl/codonmesh__clock_gate.v" in cli(*export, "--tech", "sg13g2").out
    assert "made for another technology" in cli(*export, "--tech", "sky130", status=2).err
    assert gate.read_text() == edited and "sky130" not in (tmp_path / "DATASHEET.md").read_text()


@pytest.mark.slow
def test_a_users_whole_library_stays_and_its_banned_cells_are_still_left_out(tmp_path):
    (library := tmp_path / "a.lib").write_bytes(area_liberty(load_technology()))
    syn = tmp_path / "chip/syn"
    syn.mkdir(parents=True)
    (syn / "cells.lib").write_text("mine")
    export_verilog(Shape(16, 8), syn.parent, liberty=library, dont_use=["mux2"])
    assert (syn / "cells.lib").read_text() == "mine"
    assert "-dont_use mux2" in (syn / "synth.ys").read_text()


@pytest.mark.slow
def test_sim_takes_the_stand_ins_only_where_there_is_no_other_model(cli, tmp_path):
    assert cli("verilog", *SHAPE, "--tech", "sky130", "-o", tmp_path, "--json").json["macros"]
    sim = ("sim", "--rtl", tmp_path, "--vectors", 2, "--simulator", "icarus")
    assert "stand-ins in syn/macros.v" in cli(*sim).out
    assert "stand-ins" not in cli(*sim, "--models", tmp_path / "syn/macros.v").out
    (tmp_path / "rtl/makers.v").write_bytes((tmp_path / "syn/macros.v").read_bytes())
    assert "stand-ins" not in cli(*sim).out


@pytest.mark.slow
def test_run_exports_and_checks_the_macros_that_it_prices(cli, tmp_path):
    small = ("--hidden", 0, "--codons", 16, "--epochs", 1, "--mesh", "1x1")
    found = cli("run", *small, "--tech", "sg13g2", "-o", tmp_path, "--json").json
    assert (found["mismatches"], found["stand_ins"]) == (0, True)
    area = cli("area", tmp_path / "network.npz", *small[-2:], "--tech", "sg13g2", "--json").json
    macros = [name for memory in area["memories"] for name in memory["macros"]]
    assert area["total_mm2"] == found["total_mm2"] and macros
    for file in ("rtl/codonmesh__ram.v", "syn/macros.tcl", "report.html"):
        assert all(name in (tmp_path / file).read_text("utf-8") for name in macros)


@pytest.mark.slow
@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_macro_that_is_never_reset_fails_with_its_stand_in(cli, tmp_path, simulator):
    cli("verilog", *SHAPE, "--tech", "sky130", "-o", tmp_path)
    ram = tmp_path / "rtl/codonmesh__ram.v"
    ram.write_text(ram.read_text().replace(".rstb(~rst)", ".rstb(1'b1)"))
    cli("sim", "--rtl", tmp_path, "--vectors", 2, "--simulator", simulator, status=1)


@pytest.mark.parametrize("tech", ["sky130", "sg13g2"])
def test_a_chip_learns_in_the_macros_that_it_is_priced_with(cli, tmp_path, tech):
    cli("verilog", *SHAPE, "--learning", "--tech", tech, "-o", tmp_path)
    priced = cli(
        "area", "--chip", tmp_path / "chip.json", *SHAPE[:4], "--tech", tech, "--json"
    ).json
    assert priced["memories"][0]["macros"] and priced["lesson_nj"] > priced["energy_nj"] / 2
    assert "A lesson that moves entries takes about" in (tmp_path / "DATASHEET.md").read_text()
    assert cli("sim", "--rtl", tmp_path, "--vectors", 4, "--json").json["mismatches"] == 0
