"""Measuring a front: each point is simulated and synthesised, here or on a cluster."""

from concurrent.futures import Executor, as_completed
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.styles import price_of
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.workload import Workload
from codonmesh.flow.area import synthesized, workload_of
from codonmesh.flow.exploring.executors import executor
from codonmesh.flow.exploring.explore import Exploration
from codonmesh.flow.exploring.results import CachedResult
from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.model.netfile import network_bytes
from codonmesh.sim.simulate import simulate_design
from codonmesh.sim.stimulus import default_vectors

VECTORS = 32
_LAYERS = ("model", "floorplan", "hdl", "sim", "flow")


def verify_front(
    found: Exploration, *, jobs: int | None = None, scheduler: str | None = None
) -> Exploration:
    """The exploration with its front measured, by local processes or a Dask cluster.

    Each result is kept as soon as it is known, so an interrupted run goes on where it stopped.
    """
    with executor(jobs, scheduler) as pool:
        return verify_with(found, pool)


def verify_with(found: Exploration, pool: Executor) -> Exploration:
    checks: dict[Price, dict[str, Any]] = {}
    pending = {}
    # The points that were named best come first, since they matter most if the run is cut short.
    for point in sorted(found.notable, key=lambda point: point not in found.best.values()):
        workload, kept = point.workload, _kept(point, found.tech)
        if reason := point.obstacle:
            checks[point] = {"skipped": reason}
        elif result := kept.load():
            checks[point] = result | {"reused": True}
        else:
            bare = Workload(workload.shape, workload.network, workload.inputs)
            pending[pool.submit(measure_point, bare, point.hardware, found.tech)] = point, kept
    with progress.task("Simulating and synthesising the Pareto front", len(pending)) as advance:
        for future in as_completed(pending):
            point, kept = pending[future]
            result = future.result()
            if not result.get("mismatches"):
                kept.save(result)
            checks[point] = result | {"reused": False}
            advance(1)
    return replace(found, checks=checks)


def measure_point(workload: Workload, hardware: ChipOptions, tech: Technology) -> dict[str, Any]:
    """What the RTL and Yosys say of one point. A limit of size ends the work on that point only."""
    result: dict[str, Any] = {}
    try:
        workload = workload if workload.network else workload_of(workload.nearest_shape, build=True)
        priced = price_of(workload, hardware, tech)
        assert priced.design
        simulation = simulate_design(priced.design, _vectors(workload))
        cycles = int(simulation.expected.cycles.sum())
        result["mismatches"] = simulation.mismatches
        result["simulated_clocks_per_cycle"] = simulation.clocks / cycles
        measured = synthesized(priced, with_memories=False)
        result["synthesized_logic_mm2"] = measured.synthesized_logic_mm2
    except InputError as error:
        result["skipped"] = str(error)
    return result


def _vectors(workload: Workload) -> np.ndarray:
    assert workload.network
    if (inputs := workload.inputs) is None:
        return default_vectors(workload.network, None, VECTORS, 0)
    return inputs[np.linspace(0, len(inputs) - 1, min(VECTORS, len(inputs))).astype(int)]


def _kept(point: Price, tech: Technology) -> CachedResult:
    workload = point.workload
    network = (
        [network_bytes(workload.network), _vectors(workload).tobytes()] if workload.network else []
    )
    causes = repr((workload.shape, point.hardware, tech.scaled_cells, point.chip))
    return CachedResult(*_toolkit(), causes, tech.liberty or b"", *network)


@cache
def _toolkit() -> list[str | bytes]:
    """The code that a result depends on."""
    root = Path(__file__).parents[1]
    files = [path for layer in _LAYERS for path in sorted((root / layer).rglob("*.py"))]
    return [version("amaranth"), version("pyosys"), *(path.read_bytes() for path in files)]
