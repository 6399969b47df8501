"""Checking RTL against the model, from whatever the user names: a network, a shape, an export."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from codonmesh.floorplan.design import Design, MeshDesign, fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.data import Data, load_inputs
from codonmesh.flow.executors import cores, executor
from codonmesh.flow.sources import Source, design_to_build, network_of
from codonmesh.model.arrays import npz_mark
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import RESULT_KIND
from codonmesh.model.files import PathLike, check_replaceable
from codonmesh.model.netfile import network_bytes
from codonmesh.model.shape import Shape
from codonmesh.sim.export import read_export
from codonmesh.sim.simulate import MOST_PARTS, Simulation, simulate_design
from codonmesh.sim.simulators import check_simulator, cycle_seconds
from codonmesh.sim.simulators.waves import check_waves_path
from codonmesh.sim.stimulus import VECTORS, default_vectors

LEAST_VECTORS = 4
# What the vectors may cost to simulate, when neither they nor their number is given.
STIMULUS_SECONDS = 2.0


def check_rtl(
    source: Source | None,
    hardware: ChipOptions | None = None,
    *,
    inputs: Data | None = None,
    vectors: int | None = None,
    only: range | None = None,
    rtl: PathLike | None = None,
    output: PathLike | None = None,
    vcd: PathLike | None = None,
    simulator: str | None = None,
    pauses: float = 0.0,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **csv: Any,
) -> Simulation:
    """Simulate a network's Verilog, or the export in the folder `rtl` as it is on disk.

    With `rtl`, no `source` means the exported network; another one is loaded into that mesh.
    Without `inputs`, so many `vectors` are chosen, or as many as are worth their time.
    `output` gets the RTL's bits, sums and cycles. The host idles and stalls in the share `pauses`
    of clocks. See `simulate_design` for `only` and `vcd`, and `executor` for the rest.
    """
    simulator = check_simulator(simulator)
    _check_stimulus(inputs, vectors, pauses, csv)
    _check_outputs(output, vcd)
    if (vcd is not None or pauses) and (scheduler or jobs not in (None, 1)):
        raise InputError("--vcd and --pauses need one unbroken run, without --jobs or --scheduler")
    with executor(jobs, scheduler, threads=True) as pool:
        design, on_disk = _design(source, hardware or ChipOptions(), rtl)
        if inputs is None:
            shape = (source or Shape()) if rtl is None else source
            cycles = 0 if vectors else STIMULUS_SECONDS / cycle_seconds(design, simulator)
            bits = default_vectors(
                design.network,
                shape if isinstance(shape, Shape) else None,
                vectors or LEAST_VECTORS,
                seed,
                cycles=cycles,
            )
        else:
            bits = load_inputs(inputs, design.network, **csv).bits
        simulation = simulate_design(
            design,
            bits,
            simulator=simulator,
            idle=pauses,
            stall=pauses,
            seed=seed,
            only=only,
            vcd=vcd,
            executor=pool,
            parts=MOST_PARTS if scheduler else jobs or cores(),
            **on_disk,
        )
    if output is not None:
        simulation.result.save(output)
    return simulation


def _check_stimulus(
    inputs: Data | None, vectors: int | None, pauses: float, csv: dict[str, Any]
) -> None:
    if not 0 <= pauses < 1:
        raise InputError(f"--pauses must be at least 0 and below 1, not {pauses}")
    if vectors is not None:
        VECTORS.check(vectors, "--vectors")
        if inputs is not None:
            raise InputError("--vectors does not apply to --inputs; --only picks some of those")
    if csv and inputs is None:
        raise InputError(f"--{next(iter(csv))} applies only to a CSV given as --inputs")


def _check_outputs(output: PathLike | None, vcd: PathLike | None) -> None:
    if output is not None:
        check_replaceable(output, npz_mark(RESULT_KIND))
    if vcd is not None:
        check_waves_path(vcd)
        if output is not None and Path(output).resolve() == Path(vcd).resolve():
            raise InputError(f"--output and --vcd are both {vcd}")


def _design(
    source: Source | None, hardware: ChipOptions, rtl: PathLike | None
) -> tuple[Design, dict[str, Any]]:
    """The design to check, and whichever of its Verilog and load image come from an export."""
    if rtl is None:
        return design_to_build(source or Shape(), hardware), {}
    export = read_export(rtl)
    design, image = export.design, export.image
    network = design.network if source is None else network_of(source)
    same = network_bytes(network) == network_bytes(design.network)
    if isinstance(design, MeshDesign):
        if hardware.chip not in (None, design.chip):
            raise InputError(f"--chip is not the chip that {rtl} holds")
        hardware = replace(hardware, chip=design.chip, dead=hardware.dead + design.dead)
        if not same or hardware.dead != design.dead:
            design, image = fit(network, hardware), None
    elif hardware not in (ChipOptions(), ChipOptions(direct=True)):
        raise InputError(f"{rtl} is a direct design, so the options of a mesh do not apply")
    elif not same:
        raise InputError(f"{rtl} is a direct design, which runs only the network that it holds")
    return design, {"rtl": export.rtl, "image": image}
