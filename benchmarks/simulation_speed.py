"""Clocks per CPU second of each simulator, against cocotb, and how the default scales.

cocotb needs a newer Verilator than Debian's: give the folder of one with --cocotb-verilator.
"""

import argparse
import os
import pickle
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from cocotb_tools.runner import get_runner
from measure import measure

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.verilog import generate
from codonmesh.model.evaluate import evaluate
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape
from codonmesh.sim.compare import compare
from codonmesh.sim.driver import driver_for
from codonmesh.sim.jobs import Host
from codonmesh.sim.simulate import simulate_design
from codonmesh.sim.simulators import build_simulator
from codonmesh.sim.stimulus import default_vectors


def timed(function, *arguments):
    result, cost = measure(function, *arguments)
    return result, cost.cpu


class Case:
    """The paper's memory with 16 CNs to a PN, and some probes."""

    def __init__(self, side, probes):
        shape = Shape(cns=16 * side * side, fan_in=16)
        self.design = fit(shape_network(shape), ChipOptions(mesh=(side, side)))
        self.rtl, self.host = generate(self.design), Host(driver_for(self.design))
        self.inputs = default_vectors(self.design.network, shape, probes, 0)
        self.expected = evaluate(self.design.network, self.inputs)
        self.job = self.host.vector_job(self.inputs, self.expected.cycles)

    def build(self, simulator="cxxrtl"):
        return build_simulator(self.rtl, simulator, tiled=True)

    def rate(self, simulator, repeats=1):
        """Clocks per CPU second while vectors run. The load, when tiles sleep, is taken off."""
        loads = [
            timed(simulator.run, self.host.job(self.job.words[:0], 0, 1)) for _ in range(repeats)
        ]
        runs = [timed(simulator.run, self.job) for _ in range(repeats)]
        symptom = compare(self.host.driver, self.expected, runs[0][0]).symptom
        assert not symptom, symptom
        clocks = runs[0][0].clocks[-1] - loads[0][0].clocks[-1]
        return clocks / (min(run[1] for run in runs) - min(load[1] for load in loads))


class CocotbVerilator:
    """The same cocotb test that Icarus runs, built by cocotb's own runner."""

    def __init__(self, rtl, folder):
        self.folder, self.top, self.runner = folder, rtl.top, get_runner("verilator")
        for name, text in rtl.files.items():
            (folder / name).write_text(text)
        self.runner.build(
            sources=[folder / name for name in rtl.files],
            hdl_toplevel=rtl.top,
            build_args=["-O3", "-Wno-fatal"],
            build_dir=folder,
            log_file=folder / "build.log",
        )

    def run(self, job):
        (self.folder / "job").write_bytes(pickle.dumps(job))
        self.runner.test(
            "codonmesh.sim.simulators.cocotb_host", self.top, log_file=self.folder / "run.log"
        )
        return pickle.loads((self.folder / "reply").read_bytes())


@contextmanager
def first_on_path(folder):
    before = os.environ["PATH"]
    os.environ["PATH"] = f"{folder}{os.pathsep}{before}"
    yield
    os.environ["PATH"] = before


def against_cocotb(newer_verilator, folder):
    # A slow simulator gets fewer probes, which take the same clocks each.
    many, few = Case(4, 256), Case(4, 6)
    print("4x4 mesh, without loading\nsimulator           build s    clocks/s")

    def record(name, case, build, *arguments):
        simulator, seconds = timed(build, *arguments)
        rate = case.rate(simulator, 3 if case is many else 1)
        print(f"{name:<18} {seconds:8.1f} {rate:11,.0f}", flush=True)

    record("cxxrtl", many, many.build, "cxxrtl")
    record("verilator", many, many.build, "verilator")
    record("cocotb + Icarus", few, few.build, "icarus")
    if newer_verilator:
        with first_on_path(newer_verilator):
            record("cocotb + Verilator", few, CocotbVerilator, few.rtl, folder)


def python_share():
    case = Case(4, 2048)
    case.build()
    own = time.process_time()
    summary, seconds = timed(
        lambda: simulate_design(case.design, case.inputs, rtl=case.rtl).summary()
    )
    own = time.process_time() - own
    share = own / (seconds - own)
    print(f"\nPython adds {share:.1%} to a run of {summary['clocks']:,} clocks")


def scaling(sides):
    print("\nmesh    build s   clocks/s without loading")
    for side in sides:
        case = Case(side, max(8, 1024 // side**2))
        simulator, built = timed(case.build)
        print(f"{f'{side}x{side}':<6} {built:8.1f} {case.rate(simulator):26,.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="cocotb, python or scaling (default: all)")
    parser.add_argument("--cocotb-verilator", type=Path, metavar="BIN")
    parser.add_argument("--sides", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    options = parser.parse_args()
    parts = options.parts or ["cocotb", "python", "scaling"]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CODONMESH_CACHE"] = str(Path(folder, "cache"))
        if "scaling" in parts:
            scaling(options.sides)
        if "cocotb" in parts:
            os.environ["CODONMESH_CACHE"] = str(Path(folder, "another cache"))
            against_cocotb(options.cocotb_verilator, Path(folder))
        if "python" in parts:
            python_share()


if __name__ == "__main__":
    main()
