"""Simulator speed

Probes of a memory of 256 CNs on a 4×4 mesh, under each simulator, with g++ 12, Verilator 5.006 and
Icarus 11. Rates leave out start-up and loading, in which most tiles sleep. Icarus is driven by
cocotb, which samples the ports in every clock. A build grows with the lanes and banks of a tile.
"""

from benchmarks.measure import empty_the_cache, measure
from benchmarks.page import table
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.verilog import generate
from codonmesh.model.evaluate import evaluate
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape
from codonmesh.sim.compare import compare
from codonmesh.sim.driver import driver_for
from codonmesh.sim.jobs import Host
from codonmesh.sim.simulators import build_simulator
from codonmesh.sim.stimulus import default_vectors


def timed(function, *arguments):
    result, cost = measure(function, *arguments)
    return result, cost.cpu


class Case:
    """The paper's memory with 16 CNs to a PN, and some probes."""

    def __init__(self, side, probes):
        shape = Shape(cns=16 * side * side, fan_in=16)
        self.design = fit(shape_network(shape), ChipOptions((side, side), 1))
        self.rtl, self.host = generate(self.design), Host(driver_for(self.design))
        self.inputs = default_vectors(self.design.network, shape, probes, 0)
        self.expected = evaluate(self.design.network, self.inputs)
        self.job = self.host.vector_job(self.inputs, self.expected.cycles)

    def build(self, simulator):
        return build_simulator(self.rtl, simulator, tiled=True)

    def rate(self, simulator, repeats):
        """Clocks per CPU second while vectors run. The load, when tiles sleep, is taken off."""
        loads = [
            timed(simulator.run, self.host.job(self.job.words[:0], 0, 1)) for _ in range(repeats)
        ]
        runs = [timed(simulator.run, self.job) for _ in range(repeats)]
        symptom = compare(self.host.driver, self.expected, runs[0][0]).symptom
        assert not symptom, symptom
        clocks = runs[0][0].clocks[-1] - loads[0][0].clocks[-1]
        return clocks / (min(run[1] for run in runs) - min(load[1] for load in loads))


def figures():
    empty_the_cache()
    # A slow simulator gets fewer probes, which take the same clocks each.
    many, few, found = Case(4, 256), Case(4, 6), {}
    for name, case, repeats in (("cxxrtl", many, 3), ("verilator", many, 3), ("icarus", few, 1)):
        simulator, seconds = timed(case.build, name)
        found[name] = seconds, case.rate(simulator, repeats)
    rows = [
        [f"`{name}`", f"{seconds:.1f}", int(round(rate, -2)), f"{found['cxxrtl'][1] / rate:.1f}"]
        for name, (seconds, rate) in found.items()
    ]
    yield table(
        "Simulator | CPU s to build | Clocks per CPU second | Times slower than `cxxrtl`", rows
    )
