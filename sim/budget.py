"""Keeping a check that the user did not size, such as an export's testbench, to a bounded work."""

from dataclasses import dataclass, replace

import numpy as np

from codonmesh.model.evaluate import evaluate
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape
from codonmesh.sim.driver import Driver
from codonmesh.sim.simulators import SPEEDS
from codonmesh.sim.stimulus import default_vectors

LEAST_VECTORS = 4
# No vector is ended sooner than this, however slow the design is to simulate.
_LEAST_CYCLES = 32
# A vector that never settles may take this fraction of a budget.
_LARGEST_FRACTION = 1 / 16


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

    def choose(self, shape: Shape | None, count: int | None, seed: int) -> np.ndarray:
        """This many default vectors, or with None as many as are worth their time."""
        network = self.driver.with_most_cycles(self._cycles_each).design.network
        fixed = self.driver.fixed_point
        if count is not None:
            return default_vectors(network, shape, count, seed, fixed=fixed)
        least = LEAST_VECTORS if network.cycles <= self._cycles_each else 1
        return default_vectors(network, shape, least, seed, cycles=self.cycles, fixed=fixed)

    def brief_vectors(self, after: np.ndarray, seed: int) -> np.ndarray | None:
        """Vectors whose first cycle reads entries that those `after` leave, if that saves time."""
        driver = self.driver
        if not driver.brief_fraction:
            return None
        network = replace(driver.design.network, cycles=1)
        cycles = self.cycles / driver.brief_fraction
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
