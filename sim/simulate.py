"""Running exported Verilog and checking it against the model: bits, sums and cycle counts."""

import os
import time
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.floorplan.design import Design, design_of
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.verilog import Rtl, generate
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.sources import Source
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.arrays import read_npy
from codonmesh.model.support.limits import CYCLES
from codonmesh.sim.compare import AWAKE_IN_RESET, compare, traffic_fault
from codonmesh.sim.diagnosis import diagnose
from codonmesh.sim.driver import Driver, driver_for
from codonmesh.sim.includes import Models, with_includes
from codonmesh.sim.jobs import Host, run_parallel, split
from codonmesh.sim.mismatch import Mismatch
from codonmesh.sim.pin_check import pin_fault
from codonmesh.sim.preload import check_loadable, preload_for
from codonmesh.sim.recording import record, record_waves
from codonmesh.sim.simulation import Simulation
from codonmesh.sim.simulators import SPEEDS, build_simulator, check_simulator
from codonmesh.sim.simulators.messages import naming_files
from codonmesh.sim.simulators.waves import check_waves_path
from codonmesh.sim.stimulus import check_size

MOST_PARTS = 256
_EXPORT_AGAIN = f"{AWAKE_IN_RESET}, as in every export of release 0.1.0; export again to mend it"


@checked_arguments
def simulate(
    network: Source | Design,
    inputs: ArrayLike | PathLike,
    hardware: ChipOptions | None = None,
    *,
    simulator: str | None = None,
    rtl: Rtl | None = None,
    rtl_folder: PathLike = ".",
    models: Models = (),
    check_reset: bool = True,
    image: Words | None = None,
    idle: float = 0.0,
    stall: float = 0.0,
    seed: int = 0,
    only: range | None = None,
    most_cycles: int = CYCLES.most,
    brief_inputs: ArrayLike | None = None,
    vcd: PathLike | None = None,
    record_among: int = 0,
    executor: Executor | None = None,
    parts: int = MOST_PARTS,
) -> Simulation:
    """Run `inputs` through a design's Verilog, or through the given `rtl` and load `image`.

    `inputs` are bits, or for hardware with `features` the words that `FixedPoint.encode` gives.
    A `network` is first fitted to the `hardware`, unless it is a design already.
    The host idles in the fraction `idle` of clocks, and
    holds the output back in the fraction `stall`. `only` picks a run of vectors, which keep their
    numbers. A mesh ends each after `most_cycles`. `vcd` gets waveforms. A long run is divided over
    the `executor` in at most this many `parts`, with the same results and clocks. A direct design
    with feedback also runs `brief_inputs`, each only until its tables have been read once.
    A few of the first `record_among` vectors run again, for the result's `clips`.

    The files that `rtl` names are looked for from `rtl_folder`, and `models` are read with it.
    Since it may have been edited, its pins and registers are checked too.
    Without `check_reset`, streams that are not held in reset get advice and are no mismatch.
    """
    simulator = check_simulator(simulator)
    CYCLES.check(most_cycles, "`most_cycles`")
    if vcd is not None:
        check_waves_path(vcd)
    design = design_of(network, hardware)
    driver = driver_for(design, image).with_most_cycles(most_cycles)
    check_loadable(driver, simulator)
    bits, first = _pick(_bits(inputs, driver), only)
    check_size(design.network, len(bits), "`inputs`")
    brief = None if brief_inputs is None else driver.checked(brief_inputs, "brief_inputs")
    host, cycles = Host(driver, idle, stall, seed), driver.design.network.cycles
    expected = driver.expected(bits)

    started = time.perf_counter()
    may_be_edited = rtl is not None
    rtl = with_includes(rtl, Path(rtl_folder), models) if rtl else generate(design)
    inspection = driver.inspection(rtl, bits, expected, brief)
    build = partial(build_simulator, inspection.rtl, simulator, tiled=driver.tiled)
    built = build()
    ready = time.perf_counter()
    host = replace(host, preload=preload_for(driver, built, seed))
    spans = split(host, expected.cycles, SPEEDS[simulator], parts if executor and not vcd else 1)
    with naming_files(rtl):
        if executor and len(spans) > 1:
            reply = run_parallel(build, host, bits, expected.cycles, spans, executor)
        else:
            reply = built.run(host.vector_job(bits, expected.cycles))
        comparison, inside = compare(driver, expected, reply), None
        if not comparison.symptom:
            inside = inspection.first_difference(host.exchange(built), reply)
            inside = inside or host.preload_fault(built)
    advice = _EXPORT_AGAIN if reply.awake_in_reset and not check_reset else None
    if vcd is not None:
        checked = bits, expected.cycles, reply, comparison.loaded
        with naming_files(rtl):
            advice = record_waves(Path(vcd), host, build(waves=True), *checked) or advice
    ended = time.perf_counter()

    mismatch = inside if isinstance(inside, Mismatch) else None
    if inside:
        comparison = comparison.with_fault(str(inside), mismatch.vector if mismatch else -1)
    elif comparison.symptom and comparison.loaded:
        mismatch = diagnose(host, built, bits, expected, comparison)
    clips = []
    if record_among and comparison.loaded:
        shown = driver.showing_states(rtl)
        again = build_simulator(shown, simulator) if shown else built
        run = bits, expected, comparison, mismatch, record_among
        clips = record(host, again, (shown or rtl).ports, SPEEDS[simulator], *run)
    if mismatch:
        start = max(mismatch.replay_from, *(s.start for s in spans if s.start <= mismatch.vector))
        mismatch = replace(mismatch, vector=first + mismatch.vector, replay_from=first + start)
    if not comparison.symptom and reply.awake_in_reset and check_reset:
        comparison = comparison.with_fault(AWAKE_IN_RESET)
    predicted = driver.predict_traffic(bits)
    if predicted and not comparison.symptom:
        fault = traffic_fault(driver.traffic(reply.activity), predicted.links * len(driver.passes))
        comparison = comparison.with_fault(fault) if fault else comparison
    if may_be_edited and not comparison.symptom:
        fault = pin_fault(host, built, rtl.ports, bits, int(expected.cycles.max()))
        comparison = comparison.with_fault(fault) if fault else comparison
    return Simulation(
        driver=driver,
        simulator=simulator,
        inputs=bits,
        expected=expected,
        comparison=comparison,
        mismatch=mismatch,
        coverage=inspection.coverage,
        activity=reply.activity // len(driver.passes),
        predicted_traffic=predicted,
        advice=advice,
        one_pass=reply.one_pass,
        most_cycles=cycles if cycles < design.network.cycles else None,
        build_seconds=ready - started,
        run_seconds=ended - ready,
        first=first,
        clips=clips,
        proved_pns=host.preload.proved if host.preload else [],
    )


# The manual gives the function under both names.
simulate_design = simulate


def _bits(inputs: ArrayLike | PathLike, driver: Driver) -> np.ndarray:
    if not isinstance(inputs, str | os.PathLike):
        return driver.checked(inputs)
    if Path(inputs).suffix.lower() != ".npy":
        raise InputError(f"`inputs` must be bits or a .npy of them; check_rtl takes {inputs}")
    return driver.checked(read_npy(Path(inputs)), str(inputs))


def _pick(bits: np.ndarray, only: range | None) -> tuple[np.ndarray, int]:
    """The vectors to run, and the number of the first."""
    if only is None:
        return bits, 0
    if only.step != 1 or not 0 <= only.start < only.stop <= len(bits):
        raise InputError(
            f"`only` must name a run of the vectors 0 to {len(bits) - 1}, "
            f"not {only.start} to {only.stop - 1}"
        )
    return bits[only.start : only.stop], only.start
