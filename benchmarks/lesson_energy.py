"""Lesson energy

A vector and a lesson on three chips that learn, which no fit has seen. Each is placed in sg13g2,
timed and run at gate level as for [the other estimates](#period-and-energy-error). Each of 12
lessons moves all the entries that it can, and its answer must be right.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.page import table
from calibration.energy_designs import in_routed_technology, learning, memory, taught, trained
from calibration.energy_measure import compared, measured_all


def figures(pdk: Path) -> Iterator[str]:
    cases = [
        (taught(trained("digits", 7, codons=64, order=6), 6), learning("1x1", 3)),
        (taught(trained("breast_cancer", 7, codons=24), 8, 2), learning("2x1", 1)),
        (taught(memory(48, 16, 7, share=4), 4), learning("1x1", 2)),
    ]
    rows = []
    for title, priced, result in measured_all(in_routed_technology(cases), pdk):
        gates, clocks = compared(priced, result), result["clocks"]
        period, energy = (f"{error:+.1%}" for error in gates.errors)
        timed = f"{clocks:.0f}", f"{priced.clocks_per_vector / clocks - 1:+.1%}"
        rows.append([title, priced.description, *timed, f"{gates.energy_nj:.3g}", energy, period])
    yield table("Work | Hardware | Clocks | Their error | nJ | Its error | The period's", rows)
