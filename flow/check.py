"""Checking RTL against the model, from whatever the user names: a network, a shape, an export."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, Unpack

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.building import design_to_build
from codonmesh.flow.check_keywords import CheckKeywords
from codonmesh.flow.data import Data, load_inputs
from codonmesh.flow.exploring.executors import cores, executor
from codonmesh.flow.player import Playback, check_watch_path, save_watch
from codonmesh.flow.readers.keywords import ReadKeywords, check_no_reading
from codonmesh.model.errors import InputError, naming
from codonmesh.model.evaluate import RESULT_KIND
from codonmesh.model.files import PathLike, check_replaceable
from codonmesh.model.netfile import network_bytes
from codonmesh.model.shape import Shape
from codonmesh.model.sources import Source, network_of
from codonmesh.model.support.arguments import checked_arguments, those_of
from codonmesh.model.support.arrays import npz_mark
from codonmesh.sim.budget import Budget
from codonmesh.sim.driver import Driver, driver_for
from codonmesh.sim.export import needed_stand_ins, read_export
from codonmesh.sim.includes import model_files
from codonmesh.sim.recording import MOST_VECTORS
from codonmesh.sim.simulate import MOST_PARTS, simulate_design
from codonmesh.sim.simulation import Simulation, simulation_facts
from codonmesh.sim.simulators import check_simulator
from codonmesh.sim.simulators.waves import check_waves_path, layout_path
from codonmesh.sim.stimulus import VECTORS

# What the vectors may cost to simulate, when neither they nor their number is given.
STIMULUS_SECONDS = 2.0


@checked_arguments
def check_rtl(
    network: Source | Design | None = None,
    hardware: ChipOptions | None = None,
    *,
    inputs: Data | None = None,
    vectors: int | None = None,
    **options: Unpack[CheckKeywords],
) -> Simulation:
    """Run a network's Verilog, and compare its bits, sums and number of updates with the model.

    Parameters
    ----------
    network
        A `Network`, the path of its file, a `Shape`, or the `design` of an earlier result.
        By default the network of the export in `rtl`, or else `Shape()`.
    hardware
        The chip. By default, a mesh that suits the network.
    inputs
        Data or bits to run. By default, vectors that cover the tables, after a memory's
        patterns with noise.
    vectors
        Without `inputs`: how many to run. Default: about 2 seconds' worth.
    """
    simulator, reading = check_simulator(options.get("simulator")), those_of(ReadKeywords, options)
    rtl, output, vcd = options.get("rtl"), options.get("output"), options.get("vcd")
    only, pauses, seed = options.get("only"), options.get("pauses", 0.0), options.get("seed", 0)
    jobs, scheduler = options.get("jobs"), options.get("scheduler")
    _check_stimulus(inputs, vectors, pauses, reading)
    _check_outputs(output, vcd, watch := options.get("watch"))
    if (vcd is not None or pauses) and (scheduler or jobs not in (None, 1)):
        raise InputError("`vcd` and `pauses` need one unbroken run, without `jobs` or `scheduler`")
    models = model_files(options.get("models", ()))
    if models and rtl is None:
        raise InputError("`models` applies only to an export, given as `rtl`")
    exported: dict[str, Any] = {}
    stand_ins: list[Path] = []
    with executor(jobs, scheduler, threads=True) as pool:
        if rtl is None:
            network = network or Shape()
            driver = driver_for(design_to_build(network, hardware))
        else:
            driver, exported = from_export(Path(rtl), network, hardware or ChipOptions())
            stand_ins = [] if models else needed_stand_ins(Path(rtl), exported["rtl"])
        built, data, brief = driver.design.network, None, None
        if inputs is None:
            budget = Budget(driver, simulator, STIMULUS_SECONDS)
            bits = budget.choose(vectors, seed)
            most_cycles = budget.most_cycles(bits)
            brief = None if only else budget.brief_vectors(bits, seed, vectors is not None)
        else:
            data = load_inputs(inputs, built, features=driver.fixed_point, **reading)
            bits, most_cycles = data.vectors, built.cycles
        simulation = simulate_design(
            driver.design,
            bits,
            simulator=simulator,
            **exported,
            models=models or stand_ins,
            image=driver.load,
            idle=pauses,
            stall=pauses,
            seed=seed,
            only=only,
            most_cycles=most_cycles,
            brief_inputs=brief,
            vcd=vcd,
            record_among=0 if watch is None else len(data) if data else MOST_VECTORS,
            executor=pool,
            parts=MOST_PARTS if scheduler else jobs or cores(),
        )
    if output is not None:
        simulation.result.save(output)
    simulation = replace(simulation.of_data(data, only), stand_ins=bool(stand_ins))
    if watch is not None:
        rows = data.take(slice(only.start, only.stop)) if data and only else data
        facts = simulation_facts(simulation.summary())
        save_watch(watch, Playback.of(simulation, rows), facts, simulation.fault)
    return simulation


def _check_stimulus(
    inputs: object, vectors: int | None, pauses: float, reading: dict[str, Any]
) -> None:
    if not 0 <= pauses < 1:
        raise InputError(f"`pauses` must be at least 0 and below 1, not {pauses}")
    if vectors is not None:
        VECTORS.check(vectors, "`vectors`")
        if inputs is not None:
            raise InputError("`vectors` does not apply to `inputs`; `only` picks some of those")
    if inputs is None:
        check_no_reading(reading)


def _check_outputs(output: PathLike | None, vcd: PathLike | None, watch: PathLike | None) -> None:
    if output is not None:
        check_replaceable(output, npz_mark(RESULT_KIND))
    if vcd is not None:
        check_waves_path(vcd)
    if watch is not None:
        check_watch_path(watch)
    named = {"`output`": output, "`vcd`": vcd, "`watch`": watch}
    named["the viewer's layout"] = vcd and layout_path(vcd)
    for (name, path), (other, same) in combinations(named.items(), 2):
        if path and same and Path(path).resolve() == Path(same).resolve():
            raise InputError(f"{name} and {other} are both {path}")


def from_export(
    folder: Path, source: Source | Design | None, hardware: ChipOptions
) -> tuple[Driver, dict[str, Any]]:
    """The driver that runs `source`, or else the export's own network, on the export's Verilog.

    With it come the keywords that give that Verilog to `simulate_design`.
    """
    export = read_export(folder)
    source = source.network if isinstance(source, Design) else source
    network = None if source is None else network_of(source)
    if network and network_bytes(network) == network_bytes(export.design.network):
        network = None
    with naming(folder):
        driver = driver_for(export.design, export.image).for_network(network, hardware)
    return driver, {
        "rtl": export.rtl,
        "rtl_folder": folder / "rtl",
        "check_reset": export.quiet_in_reset,
    }
