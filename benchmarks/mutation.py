"""Mutation

Yosys plants single faults in an exported 3×3 mesh with banks and two buffers, from a fresh seed:
one bit of one cell is inverted, stuck, or XORed with its neighbour. The directed checks of
`checks/mesh_checks.py` then run on each. A fault is left out of the count only if ABC proves that
it changes no output, for any inputs and RAM contents, from tiles that have been reset and a host
port at zero. A second run plants them in the lines that learning adds to that chip, for the checks
of `checks/learning_checks.py`. `python -m benchmarks.mutation --help` shows how to look into a
survivor.
"""

import argparse
import re
import secrets
import sys
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

from benchmarks.equivalence import Circuit, is_harmless_anywhere, is_harmless_nearby
from benchmarks.page import table
from checks import learning_checks, mesh_checks
from checks.timed_reset import with_timed_reset
from codonmesh.flow.exploring.executors import executor
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.mesh.protocol import ACTIVITY
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import mesh_rtl
from codonmesh.sim.simulators import build_simulator
from codonmesh.sim.simulators.interface import Job, Simulator

SELECT_BITS = 12
EQUIVALENT, SURVIVED = "equivalent", "survived"
# The checks that run before a proof is tried.
QUICK_CHECKS = 8
TILE = module_name("tile")
# The mutant powers up, gets its number, and only then is reset, so that a fault in a reset shows.
# A chip that is ready or valid during its reset (age 4 to 7) gives a stray word.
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
  assign s_axis_tready = age == 0 || running && ready;
  assign m_axis_tvalid = running && valid || age[2] && (ready || valid);
  assign activity = running ? seen : 0;
  codonmesh chip(.clk(clk), .rst(age[2]), .mutant(number), .activity(seen),
    .s_axis_tdata(s_axis_tdata), .s_axis_tlast(s_axis_tlast),
    .s_axis_tvalid(running && s_axis_tvalid), .s_axis_tready(ready), .m_axis_tdata(m_axis_tdata),
    .m_axis_tlast(m_axis_tlast), .m_axis_tvalid(valid), .m_axis_tready(running && m_axis_tready));
endmodule
"""
# What a proof must keep. A word that is not valid may be anything.
OBSERVED = """
module observed(input clk, input rst, input [{select}:0] mutant, output [{activity}:0] activity,
    input [32:0] in, input in_valid, output in_ready,
    output [32:0] out, output out_valid, input out_ready);
  wire [32:0] word;
  assign out = out_valid ? word : 0;
  codonmesh chip(.clk(clk), .rst(rst), .mutant(mutant), .activity(activity),
    .s_axis_tdata(in[31:0]), .s_axis_tlast(in[32]), .s_axis_tvalid(in_valid),
    .s_axis_tready(in_ready), .m_axis_tdata(word[31:0]), .m_axis_tlast(word[32]),
    .m_axis_tvalid(out_valid), .m_axis_tready(out_ready));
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


def netlist_and_mutations(rtl, count, seed, without=None):
    """The design without its dead logic, and Yosys's commands that each plant a fault in it.

    They leave out the lines that the Verilog `without` has too.
    """
    script = [
        f"read_verilog {' '.join(rtl.files)}",
        f"hierarchy -top {rtl.top}",
        "proc",
        f"setattr -mod -set keep_hierarchy 1 {TILE}",
        "flatten -noscopeinfo",
        "opt -nodffe -nosdff -mux_undef",
        "wreduce",
        "opt -nodffe -nosdff -purge",
        "write_rtlil design.il",
        f"mutate -list {(12 if without else 2) * count} -seed {seed} -o list",
    ]
    with workspace(rtl.files) as folder:
        run_yosys(script, folder)
        netlist, lines = ((folder / name).read_text() for name in ("design.il", "list"))
    # A cycle-based simulation has no clock to break, and an unclocked read port has no enable.
    unfit = re.compile(r"-port (CLK|clk) |\$memrd.* -port EN ")
    found = [line for line in lines.splitlines() if not unfit.search(line)]
    if without:
        old = {form(line) for text in without.files.values() for line in text.splitlines()}
        found = [line for line in found if {form(each) for each in sources(rtl, line)} - old]
    return netlist, found[:count]


def form(line):
    """A line of Verilog, whatever its widths."""
    return re.sub(r"'h[0-9a-f]+|\d+", "", line).strip()


def sources(rtl, mutation):
    """The lines of Verilog of the cell that a command changes."""
    name, number = re.search(r"-cell \S*?([\w]+\.v):(\d+)|$", mutation).groups()
    return rtl.files[name].splitlines()[int(number) - 1 :][:1] if name else []


def selectable(mutations):
    """The commands that plant all faults at once, each to act when the input `mutant` names it."""
    return [f"{line} -ctrl mutant {SELECT_BITS} {n}" for n, line in enumerate(mutations, start=1)]


def all_mutants(rtl, netlist, mutations, learning):
    """One design that holds every mutant, chosen by a job's first word. 0 is the original."""
    script = ["read_rtlil design.il", *selectable(mutations), "opt_clean"]
    script.append("write_verilog -noattr mutants.v")
    with workspace({"design.il": netlist}) as folder:
        run_yosys(script, folder)
        text = (folder / "mutants.v").read_text()
    # With the number in a register, the tile's outputs still depend on no input of the same clock.
    before, tile = text.split(f"module {TILE}(")
    width = f"[{SELECT_BITS - 1}:0]"
    held = f"reg {width} held; always @(posedge clk) held <= mutant;"
    tile = re.sub(r"\bmutant\b(?!\);|;)", "held", tile).replace(f"wire {width} mutant;", held)
    # A fault may read one bit of a link to drive another. At a port, that can look like a loop.
    header, body = tile.split(";", 1)
    for top_bit, port in re.findall(r"output \[(\d+):0\] (\w+_out);", body):
        body = re.sub(rf"\b{port}\b", f"{port}_inside", body).replace(
            f"output [{top_bit}:0] {port}_inside;", f"output [{top_bit}:0] {port};"
        )
        body = body.replace("endmodule", f"assign {port} = &held ? 0 : {port}_inside; endmodule")
    tile = f"{header};{body}"
    text = f"{before}module {TILE}({tile}".replace(TILE, module_name("tile", "mutants"))
    wrapper = WRAPPER.format(activity=rtl.ports.activity_bits - 1, select=SELECT_BITS - 1)
    rtl = replace(rtl, top="mutants", files={"mutants.v": text, "wrapper.v": wrapper})
    return with_timed_reset(rtl, f"input {width} mutant,", ".mutant(mutant),") if learning else rtl


def is_in_tile(mutation):
    return f"-module {TILE} " in mutation


def circuit(netlist, mutations, top, tiles=True):
    """The module `top` as gates that hold every mutant.

    Tiles start as after a reset, and all else at zero. The inputs, reset among them, and what RAMs
    return are free. The pins of the RAMs become further ports. Without `tiles`, so do theirs.
    """
    script = [
        "read_rtlil design.il",
        f"sim -clock clk -reset rst -rstlen 2 -n 2 -zinit -w {TILE}",
        *[f"blackbox {TILE}"] * (not tiles),
        *(line for line in selectable(mutations) if tiles or not is_in_tile(line)),
        "memory_collect",
        "read_verilog observed.v",
        f"hierarchy -top {top}",
        *("techmap", "aigmap", "opt_clean"),
        *("setattr -mod -unset keep_hierarchy", "flatten -noscopeinfo"),
        f"expose -evert t:$mem_v2 t:{TILE}",
        "setundef -zero -undriven -init",
        "write_aiger -ascii -zinit -symbols gates.aag",
    ]
    activity = mesh_checks.chip().pns * ACTIVITY.size - 1
    observed = OBSERVED.format(activity=activity, select=SELECT_BITS - 1)
    with workspace({"design.il": netlist, "observed.v": observed}) as folder:
        run_yosys(script, folder)
        return Circuit((folder / "gates.aag").read_text())


def checks_of(built):
    return (learning_checks if built.learning else mesh_checks).checks(built)


def verdict(built, simulator, part, chip, number, in_tile):
    """The name of the check that catches a mutant, or EQUIVALENT, or SURVIVED.

    Checks and proofs take turns, the cheapest first. `part` is the circuit that the fault is in:
    a tile, or the `chip` without its tiles.
    """
    mutant, checks = Mutant(simulator, number), list(checks_of(built).items())
    for name, check in checks[:QUICK_CHECKS]:
        if check(mutant):
            return name
    if is_harmless_nearby(part, number, (1,)):
        return EQUIVALENT
    for name, check in checks[QUICK_CHECKS:]:
        if check(mutant):
            return name
    tries = [(part, (2, 3, 6)), (chip, (1, 3))] if in_tile else [(chip, (1, 2, 4)), (part, (3,))]
    nearby = any(is_harmless_nearby(circuit, number, reaches) for circuit, reaches in tries)
    if nearby or is_harmless_anywhere(chip, number):
        return EQUIVALENT
    # Only the top counts cycles.
    counts_cycles = not in_tile and not built.learning
    return (
        "longest run"
        if counts_cycles and mesh_checks.longest_run_check(built)(mutant)
        else SURVIVED
    )


def judge_mutants(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=300)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="default: fresh")
    parser.add_argument("--only", type=int, nargs="+", help="judge only the mutants so numbered")
    parser.add_argument("--plain", action="store_true", help="a chip with no banks or overlap")
    parser.add_argument("--learning", action="store_true", help="faults in what learning adds")
    parser.add_argument("--jobs", type=int, help="default: one per core")
    options = parser.parse_args(arguments)
    print(f"Seed {options.seed}", flush=True)
    built = mesh_checks.chip() if options.plain else mesh_checks.wide_chip()
    without = mesh_rtl(built) if options.learning else None
    built = learning_checks.learning_chip(options.plain) if options.learning else built
    rtl = mesh_rtl(built)
    netlist, mutations = netlist_and_mutations(rtl, options.mutants, options.seed, without)
    simulator = build_simulator(all_mutants(rtl, netlist, mutations, options.learning), tiled=True)
    if not Mutant(simulator, 0).run(Job(Words.packet(0), 1, 100)).one_pass:
        print("These mutants rule out one pass a clock, so this will be slow", flush=True)
    checks = dict(checks_of(built))
    if not options.learning:
        checks["longest run"] = mesh_checks.longest_run_check(built)
    if failed := [name for name, check in checks.items() if check(Mutant(simulator, 0))]:
        sys.exit(f"The original fails the checks {failed}")
    tile, chip = (circuit(netlist, mutations, top) for top in (TILE, "observed"))
    outside_tiles = circuit(netlist, mutations, "observed", tiles=False)
    parts = {n: tile if is_in_tile(line) else outside_tiles for n, line in enumerate(mutations, 1)}
    for gates in (tile, outside_tiles, chip):
        held = (n for n, part in parts.items() if gates in (part, chip))
        harmful = (n for n in held if checks["first light"](Mutant(simulator, n)))
        if any(is_harmless_nearby(gates, number, (2,)) for number in islice(harmful, 2)):
            sys.exit("A mutant that a check catches was proved harmless, so the proofs are unsound")

    def judge(number):
        return verdict(built, simulator, parts[number], chip, number, parts[number] is tile)

    numbers, counts = options.only or range(1, len(mutations) + 1), Counter()
    with executor(options.jobs, threads=True) as pool:
        verdicts = pool.map(judge, numbers)
        for number, found in zip(numbers, verdicts, strict=True):
            counts[found] += 1
            if found in (EQUIVALENT, SURVIVED):
                print(
                    f"{number} {found}: {mutations[number - 1].partition(' -src')[0]}",
                    *sources(rtl, mutations[number - 1]),
                    sep="\n",
                    flush=True,
                )

    equivalent, survived = counts.pop(EQUIVALENT, 0), counts.pop(SURVIVED, 0)
    print("First caught by:", ", ".join(f"{name} {n}" for name, n in counts.most_common()))
    caught = counts.total()
    rate = f"{caught / max(1, caught + survived):.1%}"
    return table(
        "Logic | Seed | Faults | Caught | Proved harmless | Neither | "
        "Caught, of those that may matter",
        [
            [
                "Learning" if options.learning else "A mesh",
                str(options.seed),
                len(numbers),
                caught,
                equivalent,
                survived,
                rate,
            ]
        ],
    )


def figures():
    yield judge_mutants([])
    yield judge_mutants(["--learning", "--mutants", "150"])


if __name__ == "__main__":
    print(judge_mutants(sys.argv[1:]))
