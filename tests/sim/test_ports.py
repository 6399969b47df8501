"""Every kind of port in the table, through all that an export offers. A new kind is tested here."""

import re
import subprocess

import numpy as np
import pytest

from checks import mesh_checks
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.ports import PORTS
from codonmesh.flow.area import price
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.verilog import check_top
from codonmesh.model.errors import InputError
from codonmesh.model.network import Network

NETWORK = Network(40, [mesh_checks.level(np.random.default_rng(2), 4, 40, 2, 2, winners=1)])


@pytest.fixture(scope="module", params=PORTS)
def export(request, tmp_path_factory):
    hardware = ChipOptions(direct=True, port=request.param)
    return export_verilog(NETWORK, tmp_path_factory.mktemp("export"), hardware, name="chip")


def run(command, export):
    done = subprocess.run(command, shell=True, cwd=export.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_top_module_has_the_wrappers_pins_and_no_warning(export):
    text = export.rtl.files["chip.v"]
    found = re.findall(r"^  (in|out)put \w+ (?:\[(\d+):0\] )?(\w+)", text, re.M)
    pins = [(name, f"{flow}put", int(top or 0) + 1) for flow, top, name in found]
    assert pins == [("clk", "input", 1), ("rst", "input", 1), *wrapper_of(export.rtl.ports).pins()]
    assert run("verilator --lint-only -Wall --top-module chip rtl/*.v", export) == ""


def test_the_testbench_and_the_driver_pass(export):
    sheet = (export.folder / "DATASHEET.md").read_text()
    assert "PASS" in run(re.search(r"^    (iverilog .*)", sheet, re.M)[1], export)
    assert "PASS" in run("make -s -C driver", export)


def test_sim_checks_the_export_under_pauses(cli, export):
    command = ("sim", "--rtl", export.folder, "--simulator", "icarus", "--vectors", 4)
    assert cli(*command, "--pauses", 0.5, "--json").json["mismatches"] == 0


@pytest.mark.parametrize("kind", PORTS)
def test_a_bridge_has_a_price(kind):
    ported, bare = (price(NETWORK, ChipOptions(direct=True, port=k)) for k in (kind, "stream"))
    assert (ported.logic_mm2 > bare.logic_mm2) == bool(PORTS[kind].bridge)


@pytest.mark.parametrize("kind", PORTS)
def test_the_top_module_cannot_have_the_name_of_a_pin(kind):
    for name, _, _ in wrapper_of(Ports(8, 8, kind=kind)).pins():
        with pytest.raises(InputError, match="one of its ports"):
            check_top(name)
