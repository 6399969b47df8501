"""What a run of the RTL showed."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.mesh.chip import SIDES
from codonmesh.floorplan.traffic import Traffic
from codonmesh.hdl.mesh.protocol import ACTIVITY, PHASES
from codonmesh.model.evaluate import Result
from codonmesh.model.words import counted
from codonmesh.sim.compare import Comparison
from codonmesh.sim.coverage import Coverage, table_coverage
from codonmesh.sim.driver import Driver
from codonmesh.sim.mismatch import Mismatch


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """The RTL's answers beside the model's. `activity` is the count of each bit of that port.

    `mismatch` locates the first wrong vector. It is None if the chip never got as far as one.
    `most_cycles` is set if vectors were ended before the network's own limit on cycles.
    """

    driver: Driver
    simulator: str
    inputs: np.ndarray
    expected: Result
    comparison: Comparison
    mismatch: Mismatch | None
    activity: np.ndarray
    one_pass: bool
    most_cycles: int | None
    build_seconds: float
    run_seconds: float

    def __repr__(self) -> str:
        wrong = counted(self.mismatches, "mismatch", "mismatches")
        found = f"{counted(self.vectors, 'vector')}, {wrong}"
        fault = f"; {self.fault}" if self.fault else ""
        return f"<Simulation of {self.design.summary} under {self.simulator}: {found}{fault}>"

    @property
    def design(self) -> Design:
        return self.driver.design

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
        return self.driver.predict_traffic(self.inputs)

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
        measured = replace(predicted, links=self.traffic).summary()
        return measured | {"as_predicted": np.array_equal(self.traffic, predicted.links)}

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
            "most_cycles": self.most_cycles,
            "clocks": self.clocks,
            "clocks_per_vector": self.clocks / self.vectors,
            "load_clocks": self.comparison.load_clocks,
            "utilisation": self.utilisation,
            "phases": self.phases,
            "traffic": self._traffic_summary(),
            "one_pass": self.one_pass,
            "build_seconds": self.build_seconds,
            "run_seconds": self.run_seconds,
        }
