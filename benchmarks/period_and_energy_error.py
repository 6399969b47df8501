"""Period and energy error

The estimates against OpenSTA and a gate-level run, for 18 designs that no fit has seen: eight
meshes and ten direct, half in sky130 and half in sg13g2. Each is mapped by its export's own script
onto the makers' library, and runs 12 to 24 vectors whose answers must be right. The tools see no
floorplan, so long wires are left out on both sides. Both sides price a macro's accesses by the same
figures, so only their number is checked.
"""

from itertools import cycle

from benchmarks.page import mean_and_worst, table
from calibration.energy_designs import direct, drawn, forest, imported, memory, trained
from calibration.energy_measure import compared, measured_all
from calibration.pdk import TECHNOLOGIES
from codonmesh import ChipOptions


def unseen_designs():
    pairs = [
        (trained("digits", 7, hidden=96, codons=6, output_codons=48), ChipOptions("2x1", 2)),
        (trained("digits", 7, codons=120, order=5, bits=3), ChipOptions("2x2", 1)),
        (trained("breast_cancer", 7, codons=40), ChipOptions("1x1", 2)),
        (trained("digits", 7, luts=300), ChipOptions("1x1", 2)),
        (memory(192, 40, 7, share=4), ChipOptions("3x2", 1)),
        (memory(144, 20, 7, order=3), ChipOptions("3x3", 2)),
        (drawn(71), ChipOptions("2x1", 2)),
        (drawn(72, 0.3), ChipOptions("2x2", 1)),
        (trained("digits", 7, luts=300), direct(outputs="class")),
        (trained("digits", 7, luts=160), direct(port="plain", latency=3)),
        (trained("breast_cancer", 7, codons=20), direct()),
        (
            trained("breast_cancer", 7, luts=80),
            direct(features=8, outputs="class", port="plain"),
        ),
        (memory(28, 14, 7), direct()),
        (memory(18, 10, 7, order=5, bits=3), direct()),
        (drawn(73), direct()),
        (drawn(74, 0.3), direct()),
        (imported("breast_cancer", forest(12, 4)), direct(features=8, latency=3)),
        (imported("digits", forest(3, 5)), direct(outputs="class")),
    ]
    return [(*work, hardware, tech) for (work, hardware), tech in zip(pairs, cycle(TECHNOLOGIES))]


def figures(pdk):
    found = measured_all(unseen_designs(), pdk)
    errors = [(title, compared(priced, result).errors) for title, priced, result in found]
    rows = []
    for index, name in enumerate(("The period", "The energy")):
        ranked = sorted(((abs(both[index]), title) for title, both in errors), reverse=True)
        sizes, titles = zip(*ranked, strict=True)
        rows.append([name, *mean_and_worst(sizes), titles[0], f"{sizes[1]:.1%}"])
    yield table("Error of | Mean | Worst | Its design | Next worst", rows)
