"""The designs that the models of period and energy are fitted to.

Each is (title, network, inputs, hardware, technology).
"""

from functools import cache

import numpy as np
from sklearn import datasets
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from calibration.area import random_network
from calibration.pdk import TECHNOLOGIES
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.train import train
from codonmesh.model.importing.trees import from_trees
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.settings import MARGIN
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape
from codonmesh.sim.stimulus import default_vectors

VECTORS = 24


def _words(keywords):
    return ", ".join(f"{name} {value}" for name, value in keywords.items())


@cache
def trained(data, seed=0, **recipe):
    rows = data if data == "digits" else getattr(datasets, f"load_{data}")(return_X_y=True)
    found = train(rows, seed=seed, epochs=2, **recipe)
    inputs = found.test.bits if data == "digits" else rows[0]
    inputs = np.random.default_rng(seed).permutation(inputs)[:VECTORS]
    return f"{data}, {_words(recipe)}", found.network, inputs


def imported(data, model):
    x, y = getattr(datasets, f"load_{data}")(return_X_y=True)
    rows = np.random.default_rng(0).permutation(x)[:VECTORS]
    return f"{data}, {type(model).__name__}", from_trees(model.fit(x, y)), rows


def forest(trees, depth):
    return RandomForestClassifier(trees, max_depth=depth, random_state=0)


def memory(cns, fan_in, seed=0, **more):
    shape = Shape(cns, fan_in, seed=seed, **more)
    network = shape_network(shape)
    title = f"memory, {_words({'cns': cns, 'fan-in': fan_in} | more)}"
    return title, network, default_vectors(network, shape, VECTORS // 2, seed)


def drawn(seed, density=0.5):
    rng = np.random.default_rng(seed)
    network = random_network(rng, table_bits=8000)
    inputs = (rng.random((VECTORS, network.inputs)) < density).astype(np.uint8)
    return f"random network {seed}", network, inputs


def direct(**options):
    return ChipOptions(direct=True, **options)


def taught(work, bits, move_one_in=1):
    """The same work, with a margin so wide that every lesson moves all that it can."""
    title, network, inputs = work
    network = ready_to_learn(network, bits, move_one_in=move_one_in)
    return (
        f"{title}, {bits} bits",
        ready_to_learn(network, margin=MARGIN.most),
        inputs[: VECTORS // 2],
    )


def learning(mesh, lanes):
    return ChipOptions(mesh, lanes, learning=True)


def learning_designs():
    return [
        (*taught(trained("digits", codons=48, order=5), 8), learning("1x1", 2), "sky130"),
        (*taught(trained("wine", codons=16), 4, 2), learning("1x1", 1), "sg13g2"),
        (*taught(trained("digits", luts=120), 6), learning("2x1", 2), "sg13g2"),
        (*taught(memory(64, 16), 8), learning("2x1", 2), "sg13g2"),
        (*taught(memory(64, 24, share=8), 5, 3), learning("1x1", 2), "sky130"),
        (*taught(memory(32, 12, order=2), 6), learning("1x1", 4), "sky130"),
    ]


def fitted_designs():
    sky130 = [
        (trained("digits", hidden=64, codons=4, output_codons=64), ChipOptions("2x2", 2)),
        (trained("digits", codons=96, order=6, bits=2), ChipOptions("1x1", 2)),
        (trained("digits", codons=24), ChipOptions("1x1", 2, bank=1)),
        (trained("wine", codons=16), ChipOptions("1x1", 1)),
        (memory(256, 32), ChipOptions("3x3", 1)),
        (memory(256, 24, share=8), ChipOptions("2x2", 2)),
        (memory(64, 16, order=2, bits=6), ChipOptions("1x1", 4)),
        (trained("digits", luts=200), direct()),
        (trained("digits", luts=120), direct(outputs="class", latency=4)),
        (trained("wine", codons=16), direct(features=8, outputs="class")),
        (trained("wine", luts=60), direct(features=6, port="plain")),
        (memory(16, 8), direct()),
        (memory(36, 12, order=2, redundancy=2, bits=5), direct()),
        (drawn(11), direct()),
        (drawn(13), direct()),
        (trained("wine", codons=16), direct(latency=3)),
        (trained("wine", luts=60), direct(outputs="class", port="plain", latency=1)),
        (trained("iris", codons=32, order=2, bits=3), direct(port="plain", latency=2)),
        (imported("wine", DecisionTreeClassifier(max_depth=4, random_state=0)), direct()),
        (imported("wine", forest(8, 3)), direct(features=16, latency=2)),
    ]
    sg13g2 = [
        (trained("digits", hidden=128, share=1, codons=4), ChipOptions("2x1", 2)),
        (trained("digits", codons=200, order=6, bits=2), ChipOptions("1x1", 3)),
        (trained("digits", luts=200), ChipOptions("2x2", 1)),
        (trained("iris", codons=8, order=3), ChipOptions("2x1", 1)),
        (drawn(2, 0.15), ChipOptions("1x1", 2)),
        (trained("digits", luts=120), direct()),
        (trained("digits", luts=200), direct(outputs="class", port="plain", latency=2)),
        (trained("digits", codons=12, order=4), direct(outputs="class")),
        (trained("iris", codons=8, order=3), direct(features=12, port="plain", latency=1)),
        (trained("iris", codons=32, order=2, bits=3), direct()),
        (memory(24, 12, order=3, bits=2), direct()),
        (memory(20, 12, order=6, redundancy=2, patterns=20), direct()),
        (drawn(12, 0.15), direct()),
        (drawn(14), direct()),
        (trained("wine", codons=16), direct(outputs="class", port="plain", latency=2)),
        (trained("wine", luts=60), direct(port="plain", latency=3)),
        (trained("iris", codons=8, order=3), direct(latency=4)),
        (imported("wine", forest(8, 3)), direct(outputs="class", port="plain", latency=1)),
        (imported("iris", GradientBoostingClassifier(n_estimators=3, random_state=0)), direct()),
    ]
    return [
        (*work, hardware, tech)
        for tech, pairs in zip(TECHNOLOGIES, (sky130, sg13g2), strict=True)
        for work, hardware in pairs
    ]
