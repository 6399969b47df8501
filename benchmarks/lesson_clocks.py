"""Lesson clocks

Counted in the RTL, on chips with `--learning` and 8-bit entries, from a command's first word to its
status. The margin is so large that every lesson moves entries, which in a memory is the worst case.
The classifier has the shape of the MNIST network, 204 codons of order 6, and random tables, on
which its clocks do not depend. A memory's vectors are its noisy patterns. In a stream, a lesson is
fed while the one before it is taught. The tables have one port, so a lesson takes three clocks for
each lookup where a vector takes one, and the ratio grows as a chip has fewer lanes.
"""

import numpy as np

from benchmarks.page import table
from codonmesh import ChipOptions, Level, Network, Shape
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.mesh.clocks import lesson_clocks
from codonmesh.floorplan.workload import Workload
from codonmesh.hdl.verilog import generate
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.memory import shape_network
from codonmesh.sim.driver.lessons import random_targets
from codonmesh.sim.simulate import simulate_design
from codonmesh.sim.stimulus import noisy_patterns
from codonmesh.sim.teaching import teach_rtl

ROWS, ALONE = 32, 8


def classifier(rng):
    taps, tables = rng.integers(784, size=(1, 204, 6)), rng.integers(-2, 2, (10, 204, 64))
    return Network(784, [Level(taps, tables, winners=1)])


def cells(network, rows, lanes):
    design = fit(ready_to_learn(network, 8, 1 << 20), ChipOptions(lanes=lanes, learning=True))
    rtl, targets = generate(design), random_targets(design.network, rows)
    run = teach_rtl(design, rows, targets, rtl=rtl)
    assert run.updated.all() and not run.fault
    vector = np.mean([simulate_design(design, [row], rtl=rtl).clocks for row in rows[:ALONE]])
    alone, stream = run.lesson_clocks[0], np.diff(run.lesson_clocks).mean()
    predicted = lesson_clocks(design, Workload(None, design.network, rows).activity)
    clocks = (f"{each:.0f} ({each / vector:.2f}×)" for each in (alone, stream))
    return [design.summary.removesuffix(", learning"), f"{vector:.0f}", *clocks, f"{predicted:.0f}"]


def figures():
    rng = np.random.default_rng(0)
    mnist, images = classifier(rng), rng.integers(2, size=(ROWS, 784))
    memory = shape_network(Shape(256, 64))
    probes = noisy_patterns(memory, ROWS, 0)
    rows = [["MNIST", *cells(mnist, images, lanes)] for lanes in (None, 10, 5, 1)]
    rows += [["256 CNs of fan-in 64", *cells(memory, probes, lanes)] for lanes in (None, 1)]
    header = "Network | Chip | A vector alone | A lesson alone | A lesson in a stream | Predicted"
    yield table(header, rows)
