"""Fits the energy to gate-level runs of laid-out designs, and rewrites energy.json.

The benchmarks `period_and_energy_error` and `lesson_energy` judge the fit.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import nnls

from calibration.energy_designs import fitted_designs, learning_designs
from calibration.energy_measure import measured_all
from calibration.fitting import block_of, is_in
from codonmesh.floorplan.cost import energy
from codonmesh.floorplan.cost.energy import Weights, Work, dynamic_energy
from codonmesh.floorplan.cost.price import Price
from codonmesh.flow.console import print_table

# An effect, a kind of work and one of its terms.
Key = tuple[str, str, str]
# What a weight leans to where the designs say little, and how strongly.
GUESS, PULL = 1.0, 0.03
# Flip-flops can be counted, so their weights are known better.
CLOCK_PULL = 0.1
TO_MACROS = "wires", "long", "macros"
# No design that can be routed has enough of these to fit them, and a large one has little else.
KNOWN = {("wires", "long", "taps"): energy.BUFFERED}


class Equation(NamedTuple):
    """The pJ of some `terms` at a weight of 1, and those that they should have together."""

    terms: dict[Key, float]
    wanted: float


class Sample:
    """A design's `equations`: one for each cause in each block, and one for the whole.

    They leave out the insides of macros, which no weight prices. All else takes `cells` pJ.
    """

    def __init__(self, title: str, priced: Price, result: dict[str, Any]) -> None:
        self.title, self.priced, self._blocks = title, priced, result["energy"]
        self._works, self._costs = list(priced.work()), priced.energy_costs
        self.total = sum(sum(each.values()) for each in self._blocks.values())
        self.cells = self.total - self.measured("macros")
        parts, terms = [*self._of_blocks(), *self._of_the_die()], Counter()
        for part in parts:
            terms.update(part.terms)
        self.whole = Equation(terms, self.cells)
        self.equations = [*parts, self.whole]

    def measured(self, cause: str, block: str | None = None) -> float:
        return sum(
            each.get(cause, 0)
            for name, each in self._blocks.items()
            if block is None or is_in(name, block, self.priced)
        )

    def error(self, weights: Weights) -> float:
        """Of all its energy but leakage."""
        return sum(dynamic_energy(self._works, self._costs, weights).values()) / self.total - 1

    def _terms(self, works: Sequence[Work], *effects: str) -> dict[Key, float]:
        costs, terms = self._costs, Counter()
        for work, effect in product(works, effects):
            unit = {"clocked": costs.clock, "wires": costs.wire}.get(effect, costs.gate)
            kind = "long" if effect == "wires" else work.kind
            terms.update({(effect, kind, k): unit * n for k, n in getattr(work, effect).items()})
        return terms

    def _of_blocks(self) -> Iterator[Equation]:
        blocks = defaultdict(list)
        for work in self._works:
            blocks[block_of(work.name, self.priced) if self.priced.chip else None].append(work)
        for block, works in blocks.items():
            yield Equation(self._terms(works, "clocked"), self.measured("clock", block))
            lasting, glitches = (self.measured(cause, block) for cause in ("switching", "glitches"))
            if terms := self._terms(works, "glitches"):
                yield Equation(terms, glitches)
            else:
                lasting += glitches
            terms = self._terms(works, "switched", "wires")
            yield Equation({key: pj for key, pj in terms.items() if key != TO_MACROS}, lasting)

    def _of_the_die(self) -> Iterator[Equation]:
        tree = self._costs.clock_tree(self._works, self.measured("clock") / self._costs.clock)
        terms = {("clocked", "tree", term): pj for term, pj in tree.items()}
        yield Equation(terms, self.measured("clock tree"))
        if pj := self._terms(self._works, "wires")[TO_MACROS]:
            yield Equation({TO_MACROS: pj}, self.measured("wires to macros"))


def fit(samples: Sequence[Sample], is_free: Callable[[Key], bool]) -> Weights:
    """Weights of at least 0, for the least relative errors. Those that are not free stay."""
    found = {
        (effect, kind, term): weight
        for effect, kinds in energy.weights().items()
        for kind, terms in kinds.items()
        for term, weight in terms.items()
        if not is_free((effect, kind, term))
    } | KNOWN
    keys = dict.fromkeys(key for each in samples for key in each.whole.terms)
    free = [key for key in keys if is_free(key) and key not in KNOWN]
    rows = []
    for sample in samples:
        for terms, wanted in sample.equations:
            left = wanted - sum(pj * found.get(key, 0) for key, pj in terms.items())
            rows.append(np.array([*(terms.get(key, 0) for key in free), left]) / sample.cells)
    pulls = np.array([CLOCK_PULL if effect == "clocked" else PULL for effect, _, _ in free])
    leash = np.column_stack([np.diag(pulls), GUESS * pulls])
    system = np.vstack([rows, leash])
    found |= zip(free, nnls(system[:, :-1], system[:, -1])[0].round(4).tolist(), strict=True)
    nested = defaultdict(lambda: defaultdict(lambda: defaultdict(lambda: GUESS)))
    for (effect, kind, term), weight in sorted(found.items(), key=lambda pair: pair[0][:2]):
        nested[effect][kind][term] = weight
    return nested


def _calibrate(cases: list[Any], pdk: Path, is_free: Callable[[Key], bool]) -> None:
    samples = [Sample(*each) for each in measured_all(cases, pdk)]
    found = fit(samples, is_free)
    energy.WEIGHTS_FILE.write_text(json.dumps(found, indent=1) + "\n")
    energy.weights.cache_clear()
    rows, errors = [], []
    for one in samples:
        # A lesson has the same design as its vector, so both are left out.
        others = [each for each in samples if each.priced.design is not one.priced.design]
        errors.append([one.error(found), one.error(fit(others, is_free))])
        shown = f"{one.total:.1f}", f"{one.measured('glitches') / one.total:.0%}"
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
