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

    def rate(self, simulator, repeats=1):
        """Clocks per CPU second over the load and the probes, less the simulator's start-up."""
        idle = self.host.job(self.job.words[:0], 0, 1, load=False)
        start_up = min(timed(simulator.run, idle)[1] for _ in range(2))
        runs = [timed(simulator.run, self.job) for _ in range(repeats)]
        comparison = compare(self.host.driver, self.expected, runs[0][0])
        assert not comparison.symptom, comparison.symptom
        clocks = comparison.clocks + comparison.load_clocks
        return clocks / (min(seconds for _, seconds in runs) - start_up)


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
    case, rates = Case(4, 6), {}
    print("4x4 mesh, a load and 6 probes\nsimulator           build s    clocks/s")

    def record(name, build, *arguments, repeats=5):
        simulator, seconds = timed(build, *arguments)
        rates[name] = case.rate(simulator, repeats)
        print(f"{name:<18} {seconds:8.1f} {rates[name]:11,.0f}", flush=True)

    record("cxxrtl", build_simulator, case.rtl, "cxxrtl")
    record("verilator", build_simulator, case.rtl, "verilator")
    record("cocotb + Icarus", build_simulator, case.rtl, "icarus", repeats=1)
    targets = [("cxxrtl", "cocotb + Icarus", 50), ("verilator", "cocotb + Icarus", 100)]
    if newer_verilator:
        with first_on_path(newer_verilator):
            record("cocotb + Verilator", CocotbVerilator, case.rtl, folder, repeats=2)
        targets += [(ours, "cocotb + Verilator", 2) for ours in ("cxxrtl", "verilator")]
    for ours, theirs, target in targets:
        print(f"{ours} against {theirs}: {rates[ours] / rates[theirs]:,.1f}x (target {target}x)")


def python_share():
    case = Case(4, 2048)
    build_simulator(case.rtl)
    own = time.process_time()
    summary, seconds = timed(
        lambda: simulate_design(case.design, case.inputs, rtl=case.rtl).summary()
    )
    own = time.process_time() - own
    share = own / (seconds - own)
    print(f"\nPython adds {share:.1%} to a run of {summary['clocks']:,} clocks (target 10%)")


def scaling(sides):
    print("\nmesh    build s   loading, clocks/s   running, clocks/s")
    for side in sides:
        case = Case(side, max(8, 1024 // side**2))
        simulator, built = timed(build_simulator, case.rtl)
        load, load_seconds = timed(simulator.run, case.host.job(case.job.words[:0], 0, 1))
        whole, seconds = timed(simulator.run, case.job)
        assert not compare(case.host.driver, case.expected, whole).symptom
        loading = load.clocks[-1] / load_seconds
        running = (whole.clocks[-1] - load.clocks[-1]) / (seconds - load_seconds)
        print(f"{f'{side}x{side}':<6} {built:8.1f} {loading:19,.0f} {running:19,.0f}", flush=True)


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
