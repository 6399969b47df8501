"""Period and energy error

The estimates of wire length, period and energy against layouts in sg13g2, for 16 designs that are
drawn from a seed, and that no fit has seen. Each export is placed on its estimated die with
buffers and a clock tree. Direct designs are routed too; a mesh's wires are estimated from where its
cells lie. OpenSTA times each with those wires, and a gate-level run with glitches takes 12 to 24
vectors, whose answers must be right. No layout has a power grid or hold repair. Both sides price a
macro's accesses by the same figures, so only their number is checked.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from benchmarks.page import mean_and_worst, table
from calibration.energy_designs import (
    direct,
    drawn,
    forest,
    imported,
    in_routed_technology,
    memory,
    trained,
)
from calibration.energy_measure import compared, measured_all
from codonmesh import ChipOptions, Price

SEED = 23
FIGURES = ("Wire length", "Period", "Energy")


def unseen_designs(seed: int = SEED) -> list[tuple[Any, ...]]:
    """The kinds are fixed. The seed draws their data, sizes, tables and options."""
    rng = np.random.default_rng(seed)

    def one_of(*choices: Any) -> Any:
        return choices[rng.integers(len(choices))]

    def between(least: int, most: int) -> int:
        return int(rng.integers(least, most + 1))

    def classifier(**recipe: int) -> tuple[Any, ...]:
        return trained(one_of("breast_cancer", "wine"), seed, **recipe)

    def codons(least: int, most: int) -> dict[str, int]:
        return {"codons": between(least, most), "order": between(3, 5), "bits": between(2, 4)}

    def recall(cns: int, fan_in: int) -> tuple[Any, ...]:
        return memory(cns, fan_in, seed, order=between(2, 3), redundancy=2, bits=3, patterns=4)

    lean, cancer = {"outputs": "class", "port": "plain"}, "breast_cancer"
    tree = DecisionTreeClassifier(max_depth=between(4, 6), random_state=seed)
    pairs = [
        (classifier(luts=between(12, 20)), direct(**lean, latency=1)),
        (classifier(luts=between(21, 50)), direct(**lean, features=between(4, 8), latency=2)),
        (classifier(luts=between(51, 90)), direct(outputs="class")),
        (classifier(**codons(6, 14)), direct(features=between(6, 12), port="axi-lite")),
        (classifier(**codons(10, 24)), direct(**lean, latency=1)),
        (trained("digits", seed, luts=10 * between(9, 12)), direct(port="plain", latency=3)),
        (trained("digits", seed, luts=10 * between(4, 8)), direct(**lean, latency=between(1, 2))),
        (trained("digits", seed, **codons(2, 4)), direct(latency=one_of(None, 4))),
        (recall(between(10, 12), between(6, 8)), direct()),
        (drawn(between(1000, 9999)), direct()),
        (imported(cancer, forest(between(3, 6), 3, seed)), direct(features=8, latency=3)),
        (imported(one_of(cancer, "digits"), tree), direct(outputs="class")),
        (classifier(**codons(16, 48)), ChipOptions("1x1", between(1, 2))),
        (classifier(luts=between(24, 60)), ChipOptions(one_of("2x1", "1x2"), 1)),
        (trained("digits", seed, **codons(64, 128)), ChipOptions("1x1", between(1, 2))),
        (recall(between(48, 96), between(12, 20)), ChipOptions("1x1", 1)),
    ]
    return in_routed_technology(pairs)


def scores(found: Iterable[tuple[str, Price, dict[str, Any]]]) -> Iterator[str]:
    """A table of the errors over all designs, and one of each design."""
    rows, errors, routed = [], [], []
    for title, priced, result in found:
        gates, failed = compared(priced, result), result["unrouted"]
        errors.append((priced.wire_mm / result["wire_mm"] - 1, *gates.errors))
        routed += [failed == 0] * (not priced.chip)
        how = "Placed only" if failed is None else f"{failed:,} nets fail" if failed else "Yes"
        sizes = result["wire_mm"], gates.period_ns, 1e3 * gates.energy_nj
        pairs = zip(sizes, errors[-1], strict=True)
        cells = (f"{float(f'{size:.3g}'):,g} ({error:+.0%})" for size, error in pairs)
        rows.append([title, priced.description, how, *cells])
    yield table(
        "Error of | Mean | Worst",
        [[name, *mean_and_worst(each)] for name, *each in zip(FIGURES, *errors, strict=True)],
    )
    yield (
        f"{sum(routed)} of the {len(routed)} direct designs route on their estimated dice. "
        "Below, the estimate's error follows each measurement."
    )
    yield table("Network | Hardware | Routes | mm of wire | ns | pJ for a vector", rows)


def figures(pdk: Path) -> Iterator[str]:
    yield from scores(measured_all(unseen_designs(), pdk))
