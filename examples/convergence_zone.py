"""Two feature networks and a convergence zone (Wells's eq 24), from a coarse graph to the RTL.

An object is a shape and a sound. Each sense has a left and a right field, and only the side that
is attended to carries the object; the other is noise. Each side is one of Wells's patterns F, so
adaptation gives each its own dynamic links, and one chip switches sides by loading other taps.

Usage: python examples/convergence_zone.py [FOLDER]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from codonmesh import ChipOptions, save_network, simulate
from codonmesh.flow.figures import save_figure
from codonmesh.flow.papers.aoa_plot import plot_adaptation
from codonmesh.model.aoa.damasio import damasio_graph
from codonmesh.model.aoa.links import dynamic_links
from codonmesh.model.aoa.probe import measure_objectives
from codonmesh.model.aoa.wiring import program, to_network
from codonmesh.model.noise import corrupt

SIDES = ("left", "right")
KINDS, FIELD, MCU = 3, 12, 9  # kinds of each feature, bits in a field, neurons in a feature MCU
OBJECTS = KINDS * KINDS
ATTENTION = np.repeat([[1.0, 0.2], [0.2, 1.0]], FIELD, axis=1)

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/convergence_zone")
rng = np.random.default_rng(0)
# For each sense, a prototype of each kind. Each bit is set in just one of them.
prototypes = rng.permuted(np.tile(np.arange(FIELD) % KINDS, (2, 1)), axis=1)


def coarse(receptors, donors):
    return rng.uniform(0.5, 1.5, (receptors, donors))


def scenes(side, count):
    """Input bits, and the bits that all neurons should settle to: each kind, then the object."""
    kinds = rng.integers(KINDS, size=(count, 2))
    fields = rng.integers(2, size=(count, 2, len(SIDES), FIELD))
    clean = (prototypes == kinds[:, :, None]).reshape(count, -1)
    fields[:, :, side] = corrupt(clean, 0.05, rng).reshape(count, 2, FIELD)
    features = (np.arange(MCU) % KINDS == kinds[:, :, None]).reshape(count, -1)
    objects = np.arange(OBJECTS) == (kinds @ [KINDS, 1])[:, None]
    return fields.reshape(count, -1), np.hstack([features, objects])


def programmed(graph, side):
    blank = to_network(graph)
    features, zone = blank.levels
    return program(replace(blank, levels=[features, replace(zone, winners=1)]), *scenes(side, 2000))


# The feature MCUs hear their own sense and the zone's binding codes; the zone hears both MCUs.
graph = damasio_graph(
    B=[coarse(MCU, 2 * FIELD), coarse(MCU, 2 * FIELD)],
    C=[
        [None, None, coarse(MCU, OBJECTS)],
        [None, None, coarse(MCU, OBJECTS)],
        [coarse(OBJECTS, MCU), coarse(OBJECTS, MCU), None],
    ],
    F=[ATTENTION, ATTENTION],
)
links = dynamic_links(graph, keep=7)
save_figure(plot_adaptation(links.shared), folder / "adaptation.png")
print(f"{graph.arcs} arcs adapted to {links.graphs[0].arcs}; converged: {links.converged}")

networks = [programmed(linked, side) for side, linked in enumerate(links.graphs)]
for name, network in zip(SIDES, networks, strict=True):
    save_network(network, folder / f"{name}.npz")
tests = [scenes(side, 200) for side in range(len(SIDES))]
inputs, targets = (np.vstack(part) for part in zip(*tests, strict=True))

chip, mismatches = None, 0
for name, attention in zip(SIDES, ATTENTION, strict=True):
    felt = np.tile(attention, 2) * rng.uniform(0.5, 1.5, graph.inputs)
    network = networks[links.match(felt)[0]]
    run = simulate(network, inputs, ChipOptions(chip=chip))
    right = (run.result.bits == targets[:, -OBJECTS:]).all(axis=1).reshape(len(SIDES), -1).mean(1)
    print(
        f"Attending {name}, on {'the same' if chip else 'a new'} chip: {run.mismatches} mismatches "
        f"in {run.vectors} vectors; names {right[0]:.0%} of objects on the left "
        f"and {right[1]:.0%} on the right"
    )
    chip, mismatches = run.design.chip, mismatches + run.mismatches

found = measure_objectives(networks[0], tests[0][0])
print("Output entropy in bits: features {:.1f}, zone {:.1f}".format(*found.output_entropies))
sys.exit(1 if mismatches else 0)
