"""What a run of the RTL showed."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.traffic import Traffic
from codonmesh.hdl.asic.memories import STAND_INS
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.evaluate import Result
from codonmesh.model.metadata import metadata_of
from codonmesh.model.support.words import counted
from codonmesh.sim.compare import Comparison
from codonmesh.sim.coverage import Coverage
from codonmesh.sim.driver import Driver
from codonmesh.sim.driver.lessons import checked_lessons
from codonmesh.sim.mismatch import Mismatch
from codonmesh.sim.recording import Clip


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """The RTL's answers beside the model's. `activity` is the count of each bit of that port.

    `mismatch` locates the first wrong vector. It is None if the chip never got as far as one.
    `coverage` counts the table entries in which a wrong value would have shown.
    `most_cycles` is set if vectors were ended before the network's own limit on cycles.
    `predicted_traffic` is what the routes and the model say that a mesh's `traffic` should be.
    `advice` tells of a known flaw of an old export, which is not counted as a mismatch.
    `stand_ins` says that an export's macros were simulated by its own plain models.
    `data` is set if the chip has an encoder, and the vectors were rows of data.
    `first` is the first vector's number, and `clips` are any vectors that were recorded.
    If the image went straight into the memories, `proved_pns` are the (x, y) of the PNs that were
    to show that the port loads the same.
    """

    driver: Driver
    simulator: str
    inputs: np.ndarray
    expected: Result
    comparison: Comparison
    mismatch: Mismatch | None
    coverage: Coverage
    activity: np.ndarray
    predicted_traffic: Traffic | None
    advice: str | None
    one_pass: bool
    most_cycles: int | None
    build_seconds: float
    run_seconds: float
    first: int
    clips: list[Clip]
    proved_pns: list[tuple[int, int]]
    stand_ins: bool = False
    data: Inputs | None = None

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

    def of_data(self, data: Inputs | None, only: range | None) -> "Simulation":
        """With the rows that were run, or of which `only` some were, if the chip encoded them."""
        if data is None or not self.driver.fixed_point:
            return self
        return replace(self, data=data.take(slice(only.start, only.stop)) if only else data)

    @property
    def accuracy(self) -> float | None:
        """The fraction of the labelled rows of `data` to which the RTL gave the right class."""
        return self.data.accuracy(self.result) if self.data and not self.mismatches else None

    @cached_property
    def _recalls(self) -> np.ndarray:
        memory = metadata_of(self.design.network).memory
        if memory is None or self.mismatches:
            return np.zeros(0, bool)
        return memory.recalled(self.inputs, self.result.bits)

    @property
    def recalled(self) -> float | None:
        """For a memory: the fraction of the noisy patterns among `inputs` that came back whole."""
        return float(self._recalls.mean()) if len(self._recalls) else None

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
        return self.driver.traffic(self.activity)

    @property
    def phases(self) -> dict[str, float]:
        """The fraction of all PNs' clocks spent computing, selecting, sending and waiting."""
        clocks = self.driver.phase_clocks(self.activity)
        if not clocks or self.mismatches:
            return {}
        fractions = {name: spent / self.clocks for name, spent in clocks.items()}
        return fractions | {"waiting": 1 - sum(fractions.values())}

    def _traffic_summary(self) -> dict[str, Any]:
        if self.mismatches or not (predicted := self.predicted_traffic):
            return {}
        measured = replace(predicted, links=self.traffic).summary()
        return measured | {"as_predicted": np.array_equal(self.traffic, predicted.links)}

    def _load_summary(self) -> dict[str, Any]:
        if not (words := len(self.driver.load)):
            return {}
        proved = [] if self.mismatches else self.proved_pns
        return {
            "way": "direct" if self.proved_pns else "port",
            "words": words,
            "proved_pns": proved,
        }

    def summary(self) -> dict[str, Any]:
        recall = {"recalled": self.recalled, "probes": len(self._recalls)}
        return {
            "design": self.design.summary,
            "simulator": self.simulator,
            "vectors": self.vectors,
            "mismatches": self.mismatches,
            "fault": self.fault,
            "advice": self.advice,
            **({} if self.accuracy is None else {"rtl_accuracy": self.accuracy}),
            **({} if self.recalled is None else recall),
            **({"lessons": checked_lessons(self.vectors)} if self.design.options.learning else {}),
            "first_mismatch": self.mismatch and asdict(self.mismatch),
            **self.coverage.summary(),
            "cycles": int(self.expected.cycles.sum()),
            "most_cycles": self.most_cycles,
            "clocks": self.clocks,
            "clocks_per_vector": self.clocks / self.vectors,
            "load": self._load_summary(),
            "load_clocks": self.comparison.load_clocks,
            "utilisation": self.utilisation,
            "phases": self.phases,
            "traffic": self._traffic_summary(),
            "stand_ins": self.stand_ins,
            "one_pass": self.one_pass,
            "build_seconds": self.build_seconds,
            "run_seconds": self.run_seconds,
        }


def simulation_facts(summary: dict[str, Any]) -> dict[str, str]:
    """The main lines to print for `Simulation.summary()`."""
    vectors = counted(summary["vectors"], "vector")
    if tests := summary.get("test_vectors"):
        vectors += f" ({tests:,} of test data)"
    if summary["most_cycles"]:
        vectors += f" of at most {summary['most_cycles']:,} network updates"
    mismatches = counted(summary["mismatches"], "mismatch", "mismatches")
    check = f"{vectors}, {mismatches}, under {summary['simulator']}"
    facts = {"Hardware": summary["design"], "RTL check": check}
    if summary["stand_ins"]:
        facts["Macros"] = f"simulated by the stand-ins in {STAND_INS}, not by the makers' models"
    if summary["fault"]:
        return facts | {"First fault": summary["fault"]}
    if "rtl_accuracy" in summary:
        facts["Accuracy"] = f"{summary['rtl_accuracy']:.2%} on these rows, in the RTL"
    if probes := summary.get("probes"):
        whole = round(summary["recalled"] * probes)
        facts["Recall"] = f"{whole:,} of {counted(probes, 'noisy pattern')} came back whole"
    if lessons := summary.get("lessons"):
        facts["Learning"] = f"after {lessons} lessons, every entry was read back as the model's"
    # Rounded down, so that 100% means every entry.
    entries = summary["entries"]
    fraction = summary["entries_read"] * 1000 // entries / 1000 if entries else 1
    coverage = f"{fraction:.1%} of {entries:,} table entries checked"
    if summary["weak"]:
        coverage += "; a WEAK check, which says nothing of the others"
    clocks = f"{summary['clocks_per_vector']:,.0f} per vector"
    if summary["phases"]:
        clocks += f", lanes {summary['utilisation']:.1%} busy"
    return facts | {"Coverage": coverage, "Clocks": clocks}
