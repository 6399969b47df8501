"""Two feature networks and a convergence zone (Wells's eq 24), from a coarse graph to the RTL.

Each object has a look and a sound, and each sense has a feature network with a pattern for it. The
zone binds the two patterns. When one sense is blank, the other wakes the zone, and the zone's
feedback restores the missing pattern. The same graph without that feedback can only guess.

Usage: python examples/convergence_zone.py [FOLDER [SEED]]
"""

import sys
from pathlib import Path

import numpy as np

from codonmesh import ChipOptions, save_network, simulate
from codonmesh.flow.figures import save_figure
from codonmesh.flow.papers.aoa_plot import plot_adaptation
from codonmesh.model.aoa.adapt import adapt
from codonmesh.model.aoa.damasio import damasio_graph
from codonmesh.model.aoa.wiring import program, to_network
from codonmesh.model.memory import balanced_codes
from codonmesh.model.noise import corrupt

SENSES = ("look", "sound")
# The bits of a sense, the neurons of its feature network, and those of the zone.
FIELD, MCU, ZONE = 32, 24, 24
OBJECTS, NOISE = 4, 0.03

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/convergence_zone")
rng = np.random.default_rng(int(sys.argv[2]) if len(sys.argv) > 2 else 0)
stimuli = np.stack([balanced_codes(OBJECTS, FIELD, rng) for _ in SENSES], axis=1)
patterns = np.stack([balanced_codes(OBJECTS, MCU, rng) for _ in SENSES], axis=1)
bindings = np.arange(ZONE) % OBJECTS == np.arange(OBJECTS)[:, None]


def coarse(receptors, donors):
    return rng.uniform(0.5, 1.5, (receptors, donors))


def scenes(count, blank=None):
    """Objects, and their noisy input bits. The sense `blank` is all 0."""
    objects = np.arange(count) % OBJECTS
    senses = corrupt(stimuli[objects].reshape(count, -1), NOISE, rng).reshape(count, 2, FIELD)
    if blank is not None:
        senses[:, blank] = 0
    return objects, senses.reshape(count, -1)


def adapted(has_feedback):
    """The feature networks hear their own sense and perhaps the zone. The zone hears them both."""
    features = [[None, None, coarse(MCU, ZONE) if has_feedback else None] for _ in SENSES]
    graph = damasio_graph(
        B=[coarse(MCU, FIELD) for _ in SENSES],
        C=[*features, [coarse(ZONE, MCU), coarse(ZONE, MCU), None]],
        F=[np.ones(FIELD) for _ in SENSES],
    )
    return adapt(graph, keep=16)


def programmed(graph):
    """The feature networks are the last level, so that the chip gives their bits."""
    lessons = [scenes(300, blank) for blank in (None, 0, 1)]
    objects, inputs = map(np.concatenate, zip(*lessons, strict=True))
    targets = np.hstack([patterns.reshape(OBJECTS, -1), bindings])[objects]
    blank = to_network(graph, levels=np.repeat([1, 0], [2 * MCU, ZONE]), cycles=8)
    return program(blank, inputs, targets)


chip, mismatches = None, 0
for name, has_feedback in {"with": True, "without": False}.items():
    run = adapted(has_feedback)
    network = programmed(run.graph)
    save_network(network, folder / f"{name}_feedback.npz")
    save_figure(plot_adaptation(run), folder / f"{name}_feedback.png")
    print(f"{name.title()} feedback, {run.first.arcs:,} arcs adapted to {run.graph.arcs:,}")
    objects, inputs = zip(scenes(60, blank=0), scenes(60, blank=1), strict=True)
    rtl = simulate(network, np.vstack(inputs), ChipOptions(chip=chip))
    chip, mismatches = rtl.design.chip, mismatches + rtl.mismatches
    for blank, bits in enumerate(rtl.result.bits.reshape(2, -1, 2, MCU)):
        sense, whole = SENSES[blank], (bits == patterns[objects[blank]]).all(axis=2).mean(axis=0)
        print(
            f"  No {sense}: the RTL restores {whole[blank]:.0%} of its patterns, "
            f"and gives {whole[1 - blank]:.0%} of the other's"
        )
print(f"{mismatches} mismatches with the model")
sys.exit(1 if mismatches else 0)
