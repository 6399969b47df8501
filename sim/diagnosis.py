"""Finding where a wrong vector first leaves the model, through the chip's own ports."""

from dataclasses import replace

import numpy as np

from codonmesh.model import progress
from codonmesh.model.evaluate import Result
from codonmesh.sim.compare import Comparison, compare
from codonmesh.sim.driver import Driver
from codonmesh.sim.jobs import Host
from codonmesh.sim.mismatch import Mismatch, first_wrong_cn
from codonmesh.sim.simulators.interface import Simulator


def diagnose(
    host: Host, simulator: Simulator, inputs: np.ndarray, expected: Result, comparison: Comparison
) -> Mismatch:
    """Look into the first wrong vector of a comparison, by running it again."""
    vector = int(comparison.wrong.argmax())
    with progress.task("Looking for the first difference"):
        first = _replay_from(host, simulator, inputs, vector)
        # A fault that needs a history gets the vector before, ahead of every stop.
        seen = first_wrong_update(host, simulator, inputs[max(first, vector - 1) : vector + 1])
    seen = seen or _at_outputs(host.driver, vector, comparison, expected)
    return replace(seen, vector=vector, replay_from=first)


def first_wrong_update(host: Host, simulator: Simulator, inputs: np.ndarray) -> Mismatch | None:
    """Compare the updates of one vector with the model's. Of two, the first only runs before it."""
    return host.driver.first_wrong_update(host.exchange(simulator), inputs)


def _replay_from(host: Host, simulator: Simulator, inputs: np.ndarray, vector: int) -> int:
    """The vector itself if it fails alone, or the one before if that is enough, or else 0."""
    for first in range(vector, max(0, vector - 2), -1):
        some = inputs[first : vector + 1]
        expected = host.driver.expected(some)
        reply = simulator.run(host.vector_job(some, expected.cycles))
        if compare(host.driver, expected, reply).wrong[-1]:
            return first
    return 0


def _at_outputs(driver: Driver, vector: int, comparison: Comparison, expected: Result) -> Mismatch:
    got, level = comparison.result, len(driver.design.network.levels) - 1
    if vector < got.cycles.size and got.cycles[vector] == expected.cycles[vector]:
        sums, bits = (
            np.stack([getattr(result, name)[vector] for result in (got, expected)])
            for name in ("sums", "bits")
        )
        cycle = int(expected.cycles[vector])
        if found := first_wrong_cn(cycle, level, sums, bits, driver.pn_of):
            hidden = level or cycle > 1
            note = "seen at the outputs, so it may have begun earlier" if hidden else ""
            return replace(found, symptom=note)
    return Mismatch(vector, symptom=comparison.symptom or "")
