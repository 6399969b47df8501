"""Keeping a check that the user did not size, such as an export's testbench, to a bounded work."""

from dataclasses import dataclass, replace

import numpy as np

from codonmesh.model.evaluate import evaluate
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.sim.driver import Driver
from codonmesh.sim.simulators import SPEEDS
from codonmesh.sim.stimulus import LEAST_PROBES, check_size, default_vectors, noisy_patterns

LEAST_VECTORS = 4
# No vector is ended sooner than this, however slow the design is to simulate.
_LEAST_CYCLES = 32
# A vector that never settles may take this fraction of a budget.
_LARGEST_FRACTION = 1 / 16
# About the cycles that a noisy pattern runs, and what a memory's probes may take of a budget.
_PROBE_CYCLES, _PROBE_FRACTION = 3, 0.5
# A probe settles at once, so it reads fewer entries than the random vector in whose place it runs.
# This many brief vectors read more.
_BRIEF_PER_PROBE = 4


@dataclass(frozen=True)
class Budget:
    """About `seconds` of a `simulator`, by a fixed formula, for the `driver`'s design."""

    driver: Driver
    simulator: str
    seconds: float

    @property
    def cycles(self) -> float:
        """What all vectors may run together."""
        return self.seconds / self.driver.cycle_seconds(SPEEDS[self.simulator])

    @property
    def _cycles_each(self) -> int:
        return max(_LEAST_CYCLES, int(self.cycles * _LARGEST_FRACTION))

    def choose(self, count: int | None, seed: int) -> np.ndarray:
        """This many default vectors, or with None as many as are worth their time.

        A memory's start with noisy patterns, which are up to half of them.
        """
        network = self.driver.with_most_cycles(self._cycles_each).design.network
        fixed = self.driver.fixed_point
        if count is None:
            most = max(LEAST_VECTORS, int(self.cycles * _PROBE_FRACTION / _PROBE_CYCLES))
            count = LEAST_VECTORS if network.cycles <= self._cycles_each else 1
            cycles = self.cycles
        else:
            check_size(network, count, "`vectors`")
            most, cycles = min(count, max(LEAST_PROBES, count // 2)), 0
        if not len(probes := noisy_patterns(network, most, seed)):
            return default_vectors(network, None, count, seed, cycles=cycles, fixed=fixed)
        count = max(0, count - len(probes))
        return np.vstack(
            [probes, default_vectors(network, None, count, seed, cycles=cycles, after=probes)]
        )

    def brief_vectors(self, after: np.ndarray, seed: int, is_counted: bool) -> np.ndarray | None:
        """Vectors whose first cycle reads entries that those `after` leave.

        They are run if that saves time, unless the user has counted the vectors, and to make up
        for a memory's probes.
        """
        driver = self.driver
        if not driver.brief_fraction:
            return None
        network = replace(driver.design.network, cycles=1)
        cycles = self.cycles / driver.brief_fraction
        if is_counted or driver.brief_fraction >= 1:
            memory = metadata_of(network).memory
            probes = int((memory.nearest(after) >= 0).sum()) if memory else 0
            if (cycles := min(cycles, _BRIEF_PER_PROBE * probes)) < 1:
                return None
        return default_vectors(
            network, None, 1, seed + 1, cycles=cycles, after=after, fixed=driver.fixed_point
        )

    def most_cycles(self, inputs: np.ndarray) -> int:
        """Where to end each of `inputs`: at the network's own limit, unless some run too long."""
        each, network = self._cycles_each, self.driver.design.network
        too_long = network.cycles > each and self._cycles_run(network, inputs).max() > each
        return each if too_long else network.cycles

    def trim(self, inputs: np.ndarray) -> tuple[Driver, np.ndarray]:
        """A driver that ends long vectors if it can, and the shortest `inputs` that fit, or one."""
        driver = self.driver.with_most_cycles(self.most_cycles(inputs))
        cycles = self._cycles_run(driver.design.network, inputs)
        order = np.argsort(cycles, kind="stable")
        count = max(1, np.count_nonzero(cycles[order].cumsum() <= self.cycles))
        return driver, inputs[np.sort(order[:count])]

    def _cycles_run(self, network: Network, inputs: np.ndarray) -> np.ndarray:
        """Each vector's cycles. One that outlasts its budget is taken to run to the end."""
        tried = replace(network, cycles=min(network.cycles, self._cycles_each + 1))
        cycles = evaluate(tried, self.driver.network_bits(inputs)).cycles
        return np.where(cycles > self._cycles_each, network.cycles, cycles)
