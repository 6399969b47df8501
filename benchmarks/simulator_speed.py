"""Simulator speed

Probes of a memory on two 4×4 meshes, checked against the model. The *plain* one has 256 CNs and one
lane to a PN. The *wide* one has 1,024 CNs, and 8 lanes with banks of 8. Rates are in wall time, so
they need an idle machine, and leave out start-up and loading, in which most tiles sleep.

Every simulator runs the same exported Verilog, and the compiled ones share a clock loop and a
compiler. *Tuned* Verilator is whichever is on the PATH, at the best settings that we found for the
plain mesh: its own `-O3` with no assertions, no random start and the tile not inlined, and the C++
compiler's `-O3 -march=native`. `python -m benchmarks.simulator_speed` tries the others, two threads
among them. Icarus is driven by cocotb, which samples the ports in every clock. The default's lead
depends on the width of the processor's vectors, which is 512 bits here. The *large* mesh, 16×16
with 2 lanes and banks of 32, shows what threads add.
"""

import os
import re
import shlex
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.measure import empty_the_cache, measure
from benchmarks.page import table
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.tools.programs import run_tool
from codonmesh.hdl.verilog import generate
from codonmesh.model.evaluate import evaluate
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape
from codonmesh.sim.compare import compare
from codonmesh.sim.driver import driver_for
from codonmesh.sim.jobs import Host
from codonmesh.sim.simulators import build_simulator
from codonmesh.sim.simulators.native import NativeSimulator, compiler, definitions, source
from codonmesh.sim.stimulus import default_vectors

MESHES = {
    "Plain": (Shape(cns=256, fan_in=16), ChipOptions(mesh=(4, 4), lanes=1)),
    "Wide": (Shape(cns=1024, fan_in=64, share=8), ChipOptions(mesh=(4, 4), lanes=8, bank=8)),
    "Large": (
        Shape(cns=16384, fan_in=64, share=32, order=2, redundancy=1),
        ChipOptions(mesh=(16, 16), lanes=2, bank=32),
    ),
}
QUICKEST = "-O3 --x-assign fast --x-initial fast --no-assert --no-timing -Wno-fatal -Wno-lint"
# Verilator's further options, its directive for the tile, and the C++ compiler's flags.
SETTINGS = {
    "-O3": ("", "", "-O3"),
    "-Os": ("", "", "-Os"),
    "flattened": ("--flatten", "", "-O3"),
    "tile not inlined": ("", "no_inline", "-O3"),
    "hierarchical": ("--hierarchical", "hier_block", "-O3"),
    "two threads": ("--threads 2", "", "-O3"),
    "profiled": ("", "", "-O3 -fprofile-use"),
    "profiled, tile not inlined": ("", "no_inline", "-O3 -fprofile-use"),
}
BEST = "tile not inlined"


class Case:
    """A mesh, and a job of some probes."""

    def __init__(self, mesh, probes):
        shape, options = MESHES[mesh]
        self.design = fit(shape_network(shape), options)
        self.rtl, self.host = generate(self.design), Host(driver_for(self.design))
        self.inputs = default_vectors(self.design.network, shape, probes, 0)
        self.expected = evaluate(self.design.network, self.inputs)
        self.job = self.host.vector_job(self.inputs, self.expected.cycles)

    def build(self, simulator):
        return build_simulator(self.rtl, simulator, tiled=True)

    def tuned(self, setting):
        """Verilator with one of the `SETTINGS`."""
        (options, directive, flags), rtl = SETTINGS[setting], self.rtl
        folder = Path(mkdtemp(dir=Path.cwd()))
        threads = "threads(2)" if "--threads" in options else "threads(1)"
        files = rtl.numbered_files | {
            "tile.vlt": "`verilator_config\n"
            + f'{directive} -module "{rtl.top}__tile"\n' * bool(directive),
            "main.cpp": source("clock_loop.cc"),
            "pins.h": source("pins.cc"),
            "device.h": source("verilator_device.cc").replace("threads(1)", threads),
        }
        for name, text in files.items():
            (folder / name).write_text(text)
        cxx, built = shlex.join(compiler()), NativeSimulator(folder / "program", rtl.ports, {})

        def compile_with(flags):
            command = ["verilator", "--cc", "--exe", "--build", "-j", "2", "--prefix", "Vtop"]
            command += [*QUICKEST.split(), *options.split(), "--top-module", rtl.top]
            command += [
                "-CFLAGS",
                " ".join(definitions(rtl.ports, False)),
                "-o",
                str(built.program),
            ]
            make = ["-B", f"CXX={cxx}", f"LINK={cxx}", "AR=ar", f"OPT_FAST={flags} -march=native"]
            command += ["-MAKEFLAGS", shlex.join(make), "-LDFLAGS", flags]
            run_tool("Verilator", [*command, "tile.vlt", *rtl.numbered_files, "main.cpp"], folder)

        if "-fprofile-use" in flags:
            compile_with(flags.replace("-use", "-generate"))
            built.run(self.job)
        compile_with(flags)
        return built

    def rates(self, simulator, repeats=3):
        """Clocks in a second and in a CPU second while vectors run. The load is taken off."""
        jobs = self.host.job(self.job.words[:0], 0, 1), self.job
        loads, runs = ([measure(simulator.run, job) for _ in range(repeats)] for job in jobs)
        symptom = compare(self.host.driver, self.expected, runs[0][0]).symptom
        assert not symptom, symptom
        clocks = runs[0][0].clocks[-1] - loads[0][0].clocks[-1]

        def least(results, kind):
            return min(getattr(cost, kind) for _, cost in results)

        return [clocks / (least(runs, kind) - least(loads, kind)) for kind in ("wall", "cpu")]


def figures():
    empty_the_cache()
    version = re.search(r"Verilator \S+", run_tool("Verilator", ["verilator", "-V"], Path()))[0]
    rows = []
    for mesh in ("Plain", "Wide"):
        many = Case(mesh, 256)
        trials = [
            ("`builtin`", many, many.build, "builtin", 3),
            (f"{version}, tuned", many, many.tuned, BEST, 3),
            ("`verilator`", many, many.build, "verilator", 3),
        ]
        if mesh == "Plain":
            # A slow simulator gets fewer probes, which take the same clocks each.
            trials.append(("`icarus`", Case(mesh, 6), many.build, "icarus", 1))
        rates = []
        for name, case, build, setting, repeats in trials:
            simulator, cost = measure(build, setting)
            rates.append(case.rates(simulator, repeats)[0])
            speed = int(round(rates[-1], -2)), f"{rates[0] / rates[-1]:.1f}"
            rows.append([mesh, name, f"{cost.cpu:.1f}", *speed])
    yield table("Mesh | Simulator | CPU s to build | Clocks a second | Times slower", rows)

    large, cores, rows = Case("Large", 16), sorted(os.sched_getaffinity(0)), []
    simulator = large.build("builtin")
    for count in (1, len(cores)):
        os.sched_setaffinity(0, cores[:count])
        rows.append([count, *(int(round(rate, -2)) for rate in large.rates(simulator))])
    yield table("Cores for the large mesh | Clocks a second | Clocks per CPU second", rows)


def try_settings(mesh="Plain", *settings):
    case = Case(mesh, 64)
    print(
        "builtin", *map(round, case.rates(case.build("builtin"))), "clocks a second, a CPU second"
    )
    for setting in settings or SETTINGS:
        simulator, cost = measure(case.tuned, setting)
        print(setting, *map(round, case.rates(simulator)), f"{cost.cpu:.0f} s to build", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        try_settings(*sys.argv[1:])
