"""Running exported Verilog and checking it against the model: bits, sums and cycle counts."""

import time
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.floorplan.design import Design, MeshDesign, fit
from codonmesh.floorplan.mesh.chip import SIDES
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.traffic import Traffic, predict_traffic
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.mesh.protocol import ACTIVITY, PHASES
from codonmesh.hdl.verilog import Rtl, generate
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result, as_bits, evaluate
from codonmesh.model.files import PathLike
from codonmesh.model.network import Network
from codonmesh.sim.compare import Comparison, compare
from codonmesh.sim.coverage import Coverage, table_coverage
from codonmesh.sim.diagnosis import Mismatch, diagnose
from codonmesh.sim.driver import driver_for
from codonmesh.sim.jobs import Host, run_spread, split
from codonmesh.sim.simulators import (
    build_simulator,
    check_simulator,
)
from codonmesh.sim.simulators.interface import BrokenRtlError, Reply
from codonmesh.sim.simulators.waves import check_waves_path

MOST_PARTS = 256


@dataclass(frozen=True, eq=False)
class Simulation:
    """What a run of the RTL showed. `activity` is the count of each bit of that port.

    `mismatch` locates the first wrong vector. It is None if the chip never got as far as one.
    """

    design: Design
    simulator: str
    inputs: np.ndarray
    expected: Result
    comparison: Comparison
    mismatch: Mismatch | None
    activity: np.ndarray
    build_seconds: float
    run_seconds: float

    @property
    def result(self) -> Result:
        """What the RTL gave."""
        return self.comparison.result

    @property
    def vectors(self) -> int:
        return len(self.expected.cycles)

    @property
    def mismatches(self) -> int:
        """How many vectors differ from the model or got no answer."""
        return int(self.comparison.wrong.sum())

    @property
    def fault(self) -> str | None:
        """What went wrong first, if anything did."""
        return str(self.mismatch) if self.mismatch else self.comparison.symptom

    @cached_property
    def coverage(self) -> Coverage:
        return table_coverage(self.design.network, self.inputs)

    @property
    def clocks(self) -> int:
        """The total over all vectors, without loading and without reading back sums."""
        return self.comparison.clocks

    @property
    def utilisation(self) -> float:
        """Lookups done ÷ (clocks × lanes × PNs)."""
        cycles = int(self.expected.cycles[: len(self.result.cycles)].sum())
        offered = self.clocks * self.design.lookups_per_clock
        return cycles * self.design.network.lookups / offered if offered else 0.0

    @property
    def traffic(self) -> np.ndarray:
        """State words that left each tile by each side, (PNs, sides), as the RTL counted them."""
        return self.activity.reshape(-1, ACTIVITY.size)[:, : len(SIDES)]

    @cached_property
    def predicted_traffic(self) -> Traffic | None:
        """What the routes and the model say that a mesh's `traffic` should be."""
        design = self.design
        return predict_traffic(design, self.inputs) if isinstance(design, MeshDesign) else None

    @property
    def phases(self) -> dict[str, float]:
        """The share of all PNs' clocks that went on computing, selecting, sending and waiting."""
        counts = self.activity.reshape(-1, ACTIVITY.size)[:, len(SIDES) :]
        if not counts.size or self.mismatches:
            return {}
        shares = (counts.mean(axis=0) / self.clocks).tolist()
        return dict(zip(PHASES, shares, strict=True)) | {"waiting": 1 - sum(shares)}

    def _traffic_summary(self) -> dict[str, Any]:
        if self.mismatches or not (predicted := self.predicted_traffic):
            return {}
        counted = replace(predicted, links=self.traffic).summary()
        return counted | {"as_predicted": np.array_equal(self.traffic, predicted.links)}

    def summary(self) -> dict[str, Any]:
        return {
            "design": self.design.summary,
            "simulator": self.simulator,
            "vectors": self.vectors,
            "mismatches": self.mismatches,
            "fault": self.fault,
            "first_mismatch": self.mismatch and asdict(self.mismatch),
            **self.coverage.summary(),
            "cycles": int(self.expected.cycles.sum()),
            "clocks": self.clocks,
            "clocks_per_vector": self.clocks / self.vectors,
            "load_clocks": self.comparison.load_clocks,
            "utilisation": self.utilisation,
            "phases": self.phases,
            "traffic": self._traffic_summary(),
            "build_seconds": self.build_seconds,
            "run_seconds": self.run_seconds,
        }


def simulate(
    network: Network, inputs: ArrayLike, options: ChipOptions | None = None, **settings: Any
) -> Simulation:
    """Fit a network to a chip, and run `inputs` (vectors, inputs) through that chip's Verilog.

    For a second network on the same build, give `ChipOptions(chip=first.design.chip)`. `settings`
    are those of `simulate_design`.
    """
    return simulate_design(fit(network, options), inputs, **settings)


def simulate_design(
    design: Design,
    inputs: ArrayLike,
    *,
    simulator: str | None = None,
    rtl: Rtl | None = None,
    image: Words | None = None,
    idle: float = 0.0,
    stall: float = 0.0,
    seed: int = 0,
    only: range | None = None,
    vcd: PathLike | None = None,
    executor: Executor | None = None,
    parts: int = MOST_PARTS,
) -> Simulation:
    """Run `inputs` through a design's Verilog, or through the given `rtl` and load `image`.

    The host idles in the share `idle` of clocks, and holds the output back in the share `stall`.
    `only` picks a run of vectors, which keep their numbers. `vcd` gets waveforms. A long run is
    spread over the `executor` in at most so many `parts`, with the same results and clocks.
    """
    simulator = check_simulator(simulator)
    if vcd is not None:
        check_waves_path(vcd)
    bits, first = _pick(as_bits(inputs, design.network.inputs), only)
    host = Host(driver_for(design, image), idle, stall, seed)
    expected = evaluate(design.network, bits)
    most = parts if executor and vcd is None else 1
    spans = split(design, host, expected.cycles, simulator, most)
    jobs = [host.vector_job(bits[span], expected.cycles[span]) for span in spans]

    started = time.perf_counter()
    rtl = rtl or generate(design)
    try:
        built = build_simulator(rtl, simulator, vcd is not None)
    except BrokenRtlError as error:
        built, fault = None, f"the RTL does not build. {error}"
    ready = time.perf_counter()
    if built is None:
        reply = Reply(host.driver.load_answers[:0], np.zeros(0, np.int64), fault=fault)
    elif executor and len(jobs) > 1:
        reply = run_spread(rtl, simulator, jobs, len(host.driver.load_answers), executor)
    else:
        reply = built.run(replace(jobs[0], vcd=None if vcd is None else Path(vcd)))
    seconds = ready - started, time.perf_counter() - ready

    comparison, mismatch = compare(host.driver, expected, reply), None
    if built and comparison.symptom and comparison.loaded:
        found = diagnose(design, host, built, bits, expected, comparison)
        start = max(found.replay_from, *(s.start for s in spans if s.start <= found.vector))
        mismatch = replace(found, vector=first + found.vector, replay_from=first + start)
    return Simulation(
        design, simulator, bits, expected, comparison, mismatch, reply.activity, *seconds
    )


def _pick(bits: np.ndarray, only: range | None) -> tuple[np.ndarray, int]:
    """The vectors to run, and the number of the first."""
    if only is None:
        return bits, 0
    if only.step != 1 or not 0 <= only.start < only.stop <= len(bits):
        raise InputError(
            f"--only must name a run of the vectors 0 to {len(bits) - 1}, "
            f"not {only.start} to {only.stop - 1}"
        )
    return bits[only.start : only.stop], only.start
