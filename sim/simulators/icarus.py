"""cocotb with Icarus Verilog: slow, but four-valued, so it shows any reliance on power-up state."""

import os
import pickle
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import find_libpython
from cocotb_tools import config

from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.tools.programs import find_tool, run_tool, workspace
from codonmesh.hdl.verilog import Rtl
from codonmesh.model import progress
from codonmesh.sim.simulators.interface import HEARTBEAT, Job, Reply, Simulator, last_heartbeat
from codonmesh.sim.simulators.messages import check_finished, check_log
from codonmesh.sim.simulators.waves import WAVES, keep_waves

# Settings that a user has made for a cocotb testbench of their own, and that would steer ours.
_FOREIGN_SETTING = re.compile(
    r"(COCOTB|GPI|PYGPI|IVERILOG)_.*|MODULE|TESTCASE|TOPLEVEL(_LANG)?|RANDOM_SEED|COVERAGE(_.*)?"
)
_DUMP = """module {name};
  reg [63:0] watch_from [0:0], taken = 0;
  always @(posedge {top}.clk)
    if (!{top}.rst && {top}.s_axis_tvalid && {top}.s_axis_tready) taken <= taken + 1;
  initial begin
    $readmemh("watch_from.hex", watch_from);
    $dumpfile("{file}");
    wait (taken >= watch_from[0]) $dumpvars(0, {top});
  end
endmodule
"""


def compile_verilog(
    files: Mapping[str, str], *tops: str, included: Mapping[str, str] | None = None
) -> str:
    """The text that `vvp` runs."""
    iverilog = find_tool("iverilog", "Icarus", "iverilog")
    with workspace({**files, **(included or {})}) as folder:
        command = [iverilog, "-g2005", *(f"-s{top}" for top in tops), "-o", "design.vvp", *files]
        run_tool("Icarus", command, folder, check_log=check_log)
        return (folder / "design.vvp").read_text(encoding="utf-8")


def run_cocotb(folder: Path, top: str, module: str, log_level: str = "INFO") -> str:
    """Run the cocotb tests of `module` on `design.vvp` in `folder`, and give the log."""
    environment = {
        **{name: text for name, text in os.environ.items() if not _FOREIGN_SETTING.fullmatch(name)},
        "COCOTB_TOPLEVEL": top,
        "COCOTB_TEST_MODULES": module,
        "COCOTB_LOG_LEVEL": log_level,
        "GPI_LOG_LEVEL": log_level,
        # By default cocotb starts pytest and recompiles every module, for the sake of its asserts.
        "COCOTB_REWRITE_ASSERTION_FILES": "",
        "PYGPI_PYTHON_BIN": sys.executable,
        "GPI_USERS": f"{find_libpython.find_libpython()};{config.pygpi_entry_point()}",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    vvp = find_tool("vvp", "Icarus", "iverilog")
    command = [vvp, "-n", "-m", config.lib_entry("vpi", "icarus"), "design.vvp"]
    (folder / HEARTBEAT).touch()
    heartbeat = partial(last_heartbeat, folder)
    return run_tool("Icarus", command, folder, environment=environment, heartbeat=heartbeat)


@dataclass(frozen=True)
class IcarusSimulator(Simulator):
    """`files` are the compiled design, and those that it may read as it runs."""

    files: Mapping[str, str]
    top: str

    def run(self, job: Job) -> Reply:
        with workspace(self.files) as folder, progress.task("Running the RTL"):
            (folder / "job").write_bytes(pickle.dumps(job))
            (folder / "watch_from.hex").write_text(f"{job.watch_from:x}\n", encoding="utf-8")
            # cocotb's own report would bury what the Verilog prints.
            log = run_cocotb(folder, self.top, "codonmesh.sim.simulators.cocotb_host", "CRITICAL")
            check_finished((folder / "reply").exists(), log)
            keep_waves(folder, job.vcd)
            return pickle.loads((folder / "reply").read_bytes())


def build(rtl: Rtl, waves: bool, tiled: bool) -> IcarusSimulator:
    files, tops = rtl.numbered_files, [rtl.top]
    if waves:
        tops.append(module_name("waves", rtl.top))
        files["waves.v"] = _DUMP.format(name=tops[-1], top=rtl.top, file=WAVES)
    # cocotb's clocks need a unit of time, which edited Verilog and exports of 0.1.0 may lack.
    files = {"timescale.v": "`timescale 1ns/1ns\n"} | files
    compiled = compile_verilog(files, *tops, included=rtl.included)
    return IcarusSimulator({**rtl.included, "design.vvp": compiled}, rtl.top)
