from xml.etree import ElementTree

import pytest
from benches import own_encoder
from benches.host_port import design

from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.verilog import generate
from codonmesh.sim.simulators.icarus import compile_verilog, run_cocotb


@pytest.mark.parametrize(
    ("bench", "style", "tests"),
    [
        ("host_port", "mesh", 6),
        ("host_port", "direct", 5),
        ("own_bench", "mesh", 1),
        ("own_encoder", "direct", 1),
    ],
)
def test_the_bench_passes(bench, style, tests, monkeypatch):
    monkeypatch.setenv("STYLE", style)
    rtl = generate(own_encoder.design() if bench == "own_encoder" else design(style == "direct"))
    with workspace({"design.vvp": compile_verilog(rtl.files, rtl.top)}) as folder:
        print(run_cocotb(folder, rtl.top, f"benches.{bench}"))
        cases = list(ElementTree.parse(folder / "results.xml").iter("testcase"))
    assert [case.find("failure") for case in cases] == [None] * tests
