"""Lesson energy

A vector and a lesson on four chips that learn, which no fit has seen, against OpenSTA and a
gate-level run as in [the other estimates](#period-and-energy-error). Each of 12 lessons moves all
the entries that it can, and its answer must be right.
"""

from benchmarks.page import table
from calibration.energy_designs import learning, memory, taught, trained
from calibration.energy_measure import compared, measured_all


def figures(pdk):
    cases = [
        (*taught(trained("digits", 7, codons=64, order=6), 6), learning("1x1", 3), "sg13g2"),
        (*taught(trained("breast_cancer", 7, codons=24), 8, 2), learning("2x1", 1), "sky130"),
        (*taught(memory(100, 20, 7, order=3), 8), learning("2x2", 2), "sky130"),
        (*taught(memory(48, 16, 7, share=4), 4), learning("1x1", 2), "sg13g2"),
    ]
    rows = []
    for title, priced, result in measured_all(cases, pdk):
        gates, clocks = compared(priced, result), result["clocks"]
        period, energy = (f"{error:+.1%}" for error in gates.errors)
        timed = f"{clocks:.0f}", f"{priced.clocks_per_vector / clocks - 1:+.1%}"
        rows.append([title, priced.tech.name, *timed, f"{gates.energy_nj:.3g}", energy, period])
    yield table("Work | Process | Clocks | Their error | nJ | Its error | The period's", rows)
