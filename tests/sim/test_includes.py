"""Files that the Verilog names are found as tools find them, and are all seen by the cache."""

import pytest

from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import ToolError
from codonmesh.sim.includes import with_includes
from codonmesh.sim.simulators import SIMULATORS, build_simulator
from codonmesh.sim.simulators.interface import Job

TOP = """
// `include "commented out.v"
`ifdef NEVER `include "missing.v"
`endif
`include "../my macros/outer.vh"
`include "rom.v"
module top(input clk, input rst, input [31:0] s_axis_tdata, input s_axis_tlast,
    input s_axis_tvalid, output s_axis_tready, output [31:0] m_axis_tdata,
    output m_axis_tlast, output m_axis_tvalid, input m_axis_tready);
  wire [31:0] row;
  rom rom(s_axis_tdata[0], row);
  assign m_axis_tdata = row + `STEP, m_axis_tlast = s_axis_tlast;
  assign m_axis_tvalid = s_axis_tvalid, s_axis_tready = m_axis_tready;
endmodule
"""
FILES = {
    "rtl/top.v": TOP,
    "rtl/rom.v": """module rom(input a, output [31:0] q);
        reg [31:0] rows [0:1]; initial $readmemh("rom.hex", rows); assign q = rows[a];
        endmodule""",
    "rom.hex": "10 20\n",
    "my macros/outer.vh": '`ifndef STEP\n`include "inner.vh"\n`include "outer.vh"\n`endif\n',
    "my macros/inner.vh": "`define STEP 1\n",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def gathered(folder):
    files = {path.name: path.read_text() for path in folder.glob("rtl/*.v")}
    return with_includes(Rtl("top", Ports(32, 32), files), folder / "rtl")


def answers(folder, simulator):
    reply = build_simulator(gathered(folder), simulator).run(Job(Words.packet([0, 1]), 2, 50))
    return reply.words.data.ravel().tolist()


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_nested_includes_and_memory_files_are_read_afresh(folder, simulator):
    assert answers(folder, simulator) == [0x11, 0x21]
    (folder / "my macros/inner.vh").write_text("`define STEP 2\n")
    (folder / "rom.hex").write_text("30 40\n")
    assert answers(folder, simulator) == [0x32, 0x42]


def test_a_name_that_is_computed_is_found_and_never_cached(folder):
    assert gathered(folder) == gathered(folder)
    (folder / "my macros/outer.vh").write_text('`define NAME "inner.vh"\n`include `NAME\n')
    assert answers(folder, "icarus") == [0x11, 0x21]
    assert gathered(folder) != gathered(folder)


@pytest.mark.slow
@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_missing_include_is_named(folder, simulator):
    (folder / "my macros/outer.vh").unlink()
    with pytest.raises(ToolError, match=r"[ `:/]outer\.vh"):
        answers(folder, simulator)


@pytest.mark.slow
@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_file_whose_include_is_switched_off_is_still_built(folder, simulator):
    switched_off = '`ifdef NEVER\n`include "rom.v"\n`endif'
    (folder / "rtl/top.v").write_text(TOP.replace('`include "rom.v"', switched_off))
    assert answers(folder, simulator) == [0x11, 0x21]


@pytest.mark.slow
@pytest.mark.parametrize("simulator", SIMULATORS)
@pytest.mark.parametrize("name", ['"gone.hex"', '{"gone", ".hex"}'])
def test_a_memory_file_that_is_not_found_is_named(folder, simulator, name):
    (folder / "rtl/rom.v").write_text(FILES["rtl/rom.v"].replace('"rom.hex"', name))
    with pytest.raises(ToolError, match=r"gone\.hex"):
        answers(folder, simulator)


@pytest.mark.slow
@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_backup_that_defines_a_module_again_is_refused(folder, simulator):
    (folder / "rtl/rom.orig.v").write_text(FILES["rtl/rom.v"])
    with pytest.raises(ToolError, match="rom"):
        answers(folder, simulator)


@pytest.mark.slow
@pytest.mark.parametrize("simulator", SIMULATORS)
def test_every_simulator_reads_what_is_meant_for_simulation(folder, simulator):
    (folder / "my macros/inner.vh").write_text(
        "`ifdef SYNTHESIS\n`define STEP 1\n`else\n`define STEP 2\n`endif\n"
    )
    hidden = "\n// synopsys translate_off\n + 256\n// synopsys translate_on\n"
    (folder / "rtl/top.v").write_text(TOP.replace("`STEP", "`STEP" + hidden))
    assert answers(folder, simulator) == [0x112, 0x122]


MAKERS_MODEL = """module rom(input a, output reg [31:0] q);
`ifdef FUNCTIONAL
  real asked_at;
  initial if (q === 9) $stop;
  always @* begin asked_at = $realtime; q = a ? 7 : 5; end
`else
  always @* q = 0;
  specify $setuphold(posedge a, negedge a, 1.0, 1.0, notifier,,, a_late, a_later); endspecify
`endif
endmodule
"""


@pytest.mark.slow
@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_makers_model_runs_without_its_timing_checks(tmp_path, simulator):
    (tmp_path / "rom").mkdir()
    (tmp_path / "rom/rom.v").write_text(MAKERS_MODEL)
    top = TOP[TOP.index("module top") :].replace("`STEP", "0")
    rtl = with_includes(Rtl("top", Ports(32, 32), {"top.v": top}), tmp_path / "rtl", tmp_path)
    reply = build_simulator(rtl, simulator).run(Job(Words.packet([0, 1]), 2, 50))
    assert reply.words.data.ravel().tolist() == [5, 7]
