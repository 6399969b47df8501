"""`port="axi-lite"`: the registers, and every command on the Verilog that has them."""

import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from benches.axi_lite import design

from codonmesh.flow.area import price
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.verilog import generate
from codonmesh.sim.simulate import simulate_design
from codonmesh.sim.simulators.icarus import compile_verilog, run_cocotb

INPUTS = np.random.default_rng(0).integers(2, size=(3, 70))
REGISTERS = "codonmesh__registers.v"


@pytest.fixture(scope="module", params=["mesh", "direct"])
def export(request, tmp_path_factory):
    built = design(request.param)
    return export_verilog(built.network, tmp_path_factory.mktemp("export"), built.options)


def test_cocotbext_axi_finds_no_fault(export, monkeypatch):
    monkeypatch.setenv("STYLE", export.design.options.style)
    with workspace({"design.vvp": compile_verilog(export.rtl.files, "codonmesh")}) as folder:
        print(run_cocotb(folder, "codonmesh", "benches.axi_lite"))
        cases = list(ElementTree.parse(folder / "results.xml").iter("testcase"))
    assert [case.find("failure") for case in cases] == [None] * 5


def test_the_exports_testbench_goes_through_the_registers(export):
    sheet = (export.folder / "DATASHEET.md").read_text()
    assert "| SEND_LAST |" in sheet
    assert "s_axis_t" not in export.rtl.files["codonmesh.v"].partition(");")[0]
    command = re.search(r"^    (iverilog .*)", sheet, re.M)[1]
    done = subprocess.run(command, shell=True, cwd=export.folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[-1:]) == (0, ["PASS"])


@pytest.mark.parametrize("export", ["mesh"], indirect=True)
def test_sim_checks_the_export_under_pauses(cli, export):
    found = cli("sim", "--rtl", export.folder, "--vectors", 8, "--pauses", 0.7, "--json").json
    assert (found["mismatches"], found["one_pass"]) == (0, True)


@pytest.mark.parametrize(
    ("right", "wrong", "fault"),
    [
        ("? s_axi_wdata :", "? ~s_axi_wdata :", "in the RTL and"),
        ("read_refused <= read_refused_next", "read_refused <= 1", "hangs"),
        ("arready = ~read_done & ~rst", "arready = ~read_done", "in reset"),
        ("irq = interrupt & ~rst", "irq = 0", "a clock later irq is 1"),
        ("irq = interrupt & ~rst", "irq = interrupt_next & ~rst", "a clock later"),
        ("& irq_enable)", "& irq_enable & 5)", "IRQ_ENABLE takes 0x2"),
        ("at_id ? ", "at_id ? 2 + ", "ID is"),
        ("at_signature ? ", "at_signature ? 0 & ", "SIGNATURE is"),
        ("&s_axi_wstrb)", "&s_axi_wstrb[2:0])", "3 bytes"),
        ("awaddr_7_2 ==", "awaddr_7_2[4:0] ==", "a write at 0x8c"),
        ("is_send & ~o_valid", "is_send", "without CAN_SEND"),
        ("reset_core <= reset_core_next", "reset_core <= 0", "RESET takes 0x1"),
        ("& s_axi_wvalid & ~writing", "& ~writing", "AXI4-Lite port fails"),
        ("(read_done & ~s_axi_rready)", "1'b0", "AXI4-Lite port fails"),
    ],
)
def test_sim_notices_a_fault_in_the_registers(right, wrong, fault):
    rtl = generate(built := design("direct"))
    broken = replace(
        rtl, files={**rtl.files, REGISTERS: rtl.files[REGISTERS].replace(right, wrong)}
    )
    assert fault in simulate_design(built, INPUTS, rtl=broken, simulator="icarus").fault


def test_both_checks_of_an_export_fail_if_irq_is_tied_low(cli, export, tmp_path):
    folder = shutil.copytree(export.folder, tmp_path / "copy")
    text = export.rtl.files[REGISTERS].replace("irq = interrupt & ~rst", "irq = 0")
    (folder / "rtl" / REGISTERS).write_text(text)
    found = cli("sim", "--rtl", folder, "--simulator", "icarus", "--vectors", 1, status=1)
    assert "irq is 1" in found.out
    command = re.search(r"^    (iverilog .*)", (folder / "DATASHEET.md").read_text(), re.M)[1]
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode
    assert "check of the registers" in done.stdout


def test_the_price_counts_the_registers_as_synthesis_does():
    areas = []
    for port in ("axi-lite", "stream"):
        built = design("direct")
        priced = price(built.network, replace(built.options, port=port), synth=True)
        areas.append([priced.logic_mm2, priced.synthesized_logic_mm2])
    estimated, measured = np.subtract(*areas)
    assert estimated == pytest.approx(measured, rel=0.15)


def test_the_predicted_clocks_are_those_of_the_bus():
    built, inputs = design("direct"), np.tile(INPUTS, (10, 1))
    measured = simulate_design(built, inputs, simulator="icarus").clocks / len(inputs)
    assert price(built).clocks_per_cycle == pytest.approx(measured, rel=0.05)
