"""Period and energy error

The estimates of wire length, period and energy against layouts in sg13g2, for 16 designs that no
fit has seen. Each is mapped by its export's own script, and placed on its estimated die with
buffers and a clock tree. Direct designs are routed too; a mesh's wires are estimated from where its
cells lie. OpenSTA times each with those wires, and a gate-level run with glitches takes 12 to 24
vectors, whose answers must be right. No layout has a power grid or hold repair. Both sides price a
macro's accesses by the same figures, so only their number is checked.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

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


def unseen_designs() -> list[tuple[Any, ...]]:
    lean, cancer = {"outputs": "class", "port": "plain"}, "breast_cancer"
    tree = DecisionTreeClassifier(max_depth=5, random_state=SEED)
    pairs = [
        (trained(cancer, SEED, luts=16), direct(**lean, latency=1)),
        (trained(cancer, SEED, luts=50), direct(**lean, features=8, latency=2)),
        (trained(cancer, SEED, luts=80), direct(outputs="class")),
        (trained(cancer, SEED, codons=12, order=4), direct(features=8, port="axi-lite")),
        (trained(cancer, SEED, codons=20, order=3), direct(**lean, latency=1)),
        (trained("digits", SEED, luts=120), direct(port="plain", latency=3)),
        (trained("digits", SEED, luts=70), direct(**lean, latency=2)),
        (trained("digits", SEED, codons=6, order=4, bits=3), direct()),
        (memory(12, 8, SEED, order=3, redundancy=2, bits=3, patterns=4), direct()),
        (drawn(233), direct()),
        (imported(cancer, forest(6, 3)), direct(features=8, latency=3)),
        (imported("digits", tree), direct(outputs="class")),
        (trained(cancer, SEED, codons=40), ChipOptions("1x1", 2)),
        (trained(cancer, SEED, luts=40), ChipOptions("2x1", 1)),
        (trained("digits", SEED, codons=96, order=5, bits=3), ChipOptions("1x1", 2)),
        (memory(96, 20, SEED, order=3), ChipOptions("1x2", 1)),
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
