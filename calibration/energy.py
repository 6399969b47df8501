"""Fits the energy to gate-level runs of laid-out designs, and rewrites energy.json.

The benchmarks `period_and_energy_error` and `lesson_energy` judge the fit.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import nnls

from calibration.energy_designs import fitted_designs, learning_designs
from calibration.energy_measure import measured_all
from calibration.fitting import block_of, is_in
from codonmesh.floorplan.cost import energy
from codonmesh.floorplan.cost.price import Price
from codonmesh.flow.console import print_table

# An effect, a kind of work and one of its terms.
Key = tuple[str, str, str]
# What a weight leans to where the designs say little, and how strongly.
GUESS, PULL = 1.0, 0.03
# The causes in a gate-level run that each effect stands for.
CAUSES = {
    "clocked": ("clock", "clock wires"),
    "switched": ("switching", "wires"),
    "glitches": ("glitches",),
}


class Equation(NamedTuple):
    """The pJ of some `terms` at a weight of 1, and those that they should have together."""

    terms: dict[Key, float]
    wanted: float

    def error(self, weights: dict[Key, float]) -> float:
        return sum(pj * weights.get(key, GUESS) for key, pj in self.terms.items()) - self.wanted


class Sample:
    """A design's equations: `parts` for each effect in each block, and one for the `whole`.

    They leave out macros, which no weight prices. All else takes `cells` pJ.
    """

    def __init__(self, title: str, priced: Price, result: dict[str, Any]) -> None:
        self.title, self.priced, self._blocks = title, priced, result["energy"]
        self.parts = list(self._parts())
        self.macros = self.measured(["macros"])
        self.cells = self.measured([cause for each in CAUSES.values() for cause in each])
        terms: dict[Key, float] = defaultdict(float)
        for key, pj in (pair for part in self.parts for pair in part.terms.items()):
            terms[key] += pj
        wires = priced.energy_costs.wire * sum(work.wire for work in priced.work())
        self.whole = Equation(terms, self.cells - wires)

    def measured(self, causes: Sequence[str], block: str | None = None) -> float:
        return sum(
            each.get(cause, 0)
            for name, each in self._blocks.items()
            if block is None or is_in(name, block, self.priced)
            for cause in causes
        )

    def error(self, weights: dict[Key, float]) -> float:
        """Of all its energy but leakage."""
        macros = sum(work.accesses + work.idling for work in self.priced.work())
        return (self.whole.error(weights) + macros - self.macros) / (self.cells + self.macros)

    def _parts(self) -> Iterator[Equation]:
        costs, blocks = self.priced.energy_costs, defaultdict(list)
        for work in self.priced.work():
            blocks[block_of(work.name, self.priced) if self.priced.chip else None].append(work)
        for block, works in blocks.items():
            wanted = {effect: self.measured(causes, block) for effect, causes in CAUSES.items()}
            wanted["switched"] -= costs.wire * sum(work.wire for work in works)
            if not any(work.glitches for work in works):
                wanted["switched"] += wanted.pop("glitches")
            for effect, pj in wanted.items():
                unit = costs.clock if effect == "clocked" else costs.gate
                terms: dict[Key, float] = defaultdict(float)
                for work in works:
                    for term, count in getattr(work, effect).items():
                        terms[effect, work.kind, term] += unit * count
                yield Equation(terms, pj)


def fit(samples: Sequence[Sample], is_free: Callable[[Key], bool]) -> dict[Key, float]:
    """Weights of at least 0, for the least relative errors. Those that are not free stay."""
    fixed = {
        (effect, kind, term): weight
        for effect, kinds in energy.weights().items()
        for kind, terms in kinds.items()
        for term, weight in terms.items()
        if not is_free((effect, kind, term))
    }
    free = list(dict.fromkeys(key for each in samples for key in each.whole.terms if is_free(key)))
    unfitted = fixed | dict.fromkeys(free, 0.0)
    rows = [
        np.array([*(each.terms.get(key, 0) for key in free), -each.error(unfitted)]) / sample.cells
        for sample in samples
        for each in (*sample.parts, sample.whole)
    ]
    leash = PULL * np.column_stack([np.eye(len(free)), np.full(len(free), GUESS)])
    system = np.vstack([rows, leash])
    return fixed | dict(zip(free, nnls(system[:, :-1], system[:, -1])[0].tolist(), strict=True))


def _calibrate(cases: list[Any], pdk: Path, is_free: Callable[[Key], bool]) -> None:
    samples = [Sample(*each) for each in measured_all(cases, pdk)]
    found, nested = fit(samples, is_free), defaultdict(lambda: defaultdict(dict))
    for (effect, kind, term), weight in sorted(found.items(), key=lambda pair: pair[0][:2]):
        nested[effect][kind][term] = round(weight, 4)
    energy.WEIGHTS_FILE.write_text(json.dumps(nested, indent=1) + "\n")
    energy.weights.cache_clear()
    rows, errors = [], []
    for one in samples:
        # A lesson has the same design as its vector, so both are left out.
        others = [each for each in samples if each.priced.design is not one.priced.design]
        errors.append([one.error(found), one.error(fit(others, is_free))])
        glitches = one.measured(["glitches"]) / (one.cells + one.macros)
        shown = f"{one.cells + one.macros:.1f}", f"{glitches:.0%}"
        rows.append([one.title, one.priced.description, *shown, *(f"{e:+.1%}" for e in errors[-1])])
    for name, each in (
        ("Mean", np.abs(errors).mean(axis=0)),
        ("Worst", np.abs(errors).max(axis=0)),
    ):
        rows.append([name, "", "", "", *(f"{error:.1%}" for error in each)])
    print_table(["Network", "Hardware", "pJ", "Glitches", "Error", "If left out"], rows)


def calibrate(pdk: Path) -> None:
    _calibrate(fitted_designs(), pdk, lambda key: key[1] != "learning")


def calibrate_learning(pdk: Path) -> None:
    """Add the weights of learning to those of the other designs, which stay as they are."""
    _calibrate(learning_designs(), pdk, lambda key: key[1] == "learning")
