"""Plants single faults in an exported 3x3 mesh, and counts those that the directed checks catch.

Yosys chooses the faults: one bit of one port of one cell is inverted, stuck, or XORed with its
neighbour. A fault in the tile is in all nine. One build serves all mutants, since the first word
of a job selects one. A survivor counts as harmless only if ABC proves it equivalent.
"""

import argparse
import re
import sys
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from codonmesh.flow.executors import executor
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.tools.programs import run_tool, workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import mesh_rtl
from codonmesh.sim.simulators import build_simulator
from codonmesh.sim.simulators.interface import Simulator

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import mesh_checks

SELECT_BITS = 12
EQUIVALENT, SURVIVED = "equivalent", "survived"
# Induction merges the signals that are always equal. Then the miter must be unable to rise.
PROOF = "miter original.aig mutant.aig; scorr; dc2; scorr; scleanup; comb; orpos; dsat -C 1000"
TILE = module_name("tile")
# The mutant powers up, gets its number, and only then is reset, so that a fault in a reset shows.
WRAPPER = """
module mutants(input clk, input rst, output [{activity}:0] activity,
    input [31:0] s_axis_tdata, input s_axis_tlast, input s_axis_tvalid, output s_axis_tready,
    output [31:0] m_axis_tdata, output m_axis_tlast, output m_axis_tvalid, input m_axis_tready);
  reg [{select}:0] number;
  reg [3:0] age;
  wire running = age == 8, ready, valid;
  wire [{activity}:0] seen;
  always @(posedge clk)
    if (rst) age <= 0;
    else if (age == 0) begin if (s_axis_tvalid) begin number <= s_axis_tdata; age <= 1; end end
    else if (!running) age <= age + 1;
  assign s_axis_tready = age == 0 || running && ready, m_axis_tvalid = running && valid;
  assign activity = running ? seen : 0;
  codonmesh chip(.clk(clk), .rst(age[2]), .mutant(number), .activity(seen),
    .s_axis_tdata(s_axis_tdata), .s_axis_tlast(s_axis_tlast),
    .s_axis_tvalid(running && s_axis_tvalid), .s_axis_tready(ready), .m_axis_tdata(m_axis_tdata),
    .m_axis_tlast(m_axis_tlast), .m_axis_tvalid(valid), .m_axis_tready(running && m_axis_tready));
endmodule
"""


@dataclass
class Mutant:
    simulator: Simulator
    number: int

    def run(self, job):
        return self.simulator.run(
            replace(job, words=Words.join([Words.packet(self.number), job.words]))
        )


def netlist_and_mutations(rtl, count, seed):
    """The design without its dead logic, and Yosys's commands that each plant a fault in it."""
    script = [
        f"read_verilog {' '.join(rtl.files)}",
        f"hierarchy -top {rtl.top}",
        "proc",
        f"setattr -mod -set keep_hierarchy 1 {TILE}",
        "flatten -noscopeinfo",
        "opt -nodffe -nosdff",
        "wreduce",
        "opt -nodffe -nosdff -purge",
        "write_rtlil design.il",
        f"mutate -list {2 * count} -seed {seed} -o list",
    ]
    with workspace(rtl.files) as folder:
        run_yosys(script, folder)
        netlist, lines = ((folder / name).read_text() for name in ("design.il", "list"))
    # A cycle-based simulation has no clock to break, and an unclocked read port has no enable.
    unfit = re.compile(r"-port (CLK|clk) |\$memrd.* -port EN ")
    return netlist, [line for line in lines.splitlines() if not unfit.search(line)][:count]


def all_mutants(rtl, netlist, mutations):
    """One design that holds every mutant. Number 0 is the original."""
    script = [
        "read_rtlil design.il",
        *(f"{line} -ctrl mutant {SELECT_BITS} {n}" for n, line in enumerate(mutations, start=1)),
        "opt_clean",
        "write_verilog -noattr mutants.v",
    ]
    with workspace({"design.il": netlist}) as folder:
        run_yosys(script, folder)
        text = (folder / "mutants.v").read_text()
    # With the number in a register, the tile's outputs still depend on no input of the same clock.
    before, tile = text.split(f"module {TILE}(")
    width = f"[{SELECT_BITS - 1}:0]"
    held = f"reg {width} held; always @(posedge clk) held <= mutant;"
    tile = re.sub(r"\bmutant\b(?!\);|;)", "held", tile).replace(f"wire {width} mutant;", held)
    text = f"{before}module {TILE}({tile}".replace(TILE, module_name("tile", "mutants"))
    wrapper = WRAPPER.format(activity=rtl.ports.activity_bits - 1, select=SELECT_BITS - 1)
    return replace(rtl, top="mutants", files={"mutants.v": text, "wrapper.v": wrapper})


def is_equivalent(netlist, mutation):
    """Whether the mutated module's outputs, and all that goes into its RAMs, provably never differ.

    Both copies start at zero. Their inputs, reset among them, and what RAMs return are free.
    """
    module = re.search(r"-module (\S+)", mutation)[1]
    script = []
    for name, change in (("original", []), ("mutant", [mutation])):
        script += [
            *("design -reset", "read_rtlil design.il", *change, "memory_collect"),
            f"expose -evert {module}/t:$mem_v2 {module}/t:{TILE}",
            f"hierarchy -top {module}",
            *("techmap", "setundef -zero -undriven -init", "aigmap", "opt_clean"),
            f"write_aiger -symbols {name}.aig",
        ]
    abc = str(distribution("pyosys").locate_file("pyosys/yosys-abc"))
    with workspace({"design.il": netlist}) as folder:
        run_yosys(script, folder)
        log = run_tool("ABC", [abc, "-c", PROOF], folder)
    return "UNSATISFIABLE" in log


def verdict(simulator, netlist, number, mutation):
    """The name of the check that catches a mutant, or EQUIVALENT, or SURVIVED."""
    mutant = Mutant(simulator, number)
    if failed := next(
        (name for name, check in mesh_checks.checks().items() if check(mutant)), None
    ):
        return failed
    if mutation and is_equivalent(netlist, mutation):
        return EQUIVALENT
    return "longest run" if mesh_checks.longest_run_check()(mutant) else SURVIVED


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=110)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=int, nargs="+", help="judge only the mutants so numbered")
    options = parser.parse_args()
    rtl = mesh_rtl(mesh_checks.chip())
    netlist, mutations = netlist_and_mutations(rtl, options.mutants, options.seed)
    simulator = build_simulator(all_mutants(rtl, netlist, mutations))
    judge = partial(verdict, simulator, netlist)
    if (failed := judge(0, None)) != SURVIVED:
        sys.exit(f"The original fails the check {failed!r}")
    numbers, counts = options.only or range(1, len(mutations) + 1), Counter()
    with executor(threads=True) as pool:
        verdicts = pool.map(lambda number: judge(number, mutations[number - 1]), numbers)
        for number, found in zip(numbers, verdicts, strict=True):
            counts[found] += 1
            if found in (EQUIVALENT, SURVIVED):
                print(f"{number} {found}: {mutations[number - 1]}", flush=True)
    equivalent, survived = counts.pop(EQUIVALENT, 0), counts.pop(SURVIVED, 0)
    print("First caught by:", ", ".join(f"{name} {n}" for name, n in counts.most_common()))
    caught = counts.total()
    print(f"{len(numbers)} mutants: {caught} caught, {equivalent} equivalent, {survived} survived")
    print(f"Caught, of all that may differ: {caught / max(1, caught + survived):.1%} (target 95%)")


if __name__ == "__main__":
    main()
