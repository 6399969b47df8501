"""The designs that the models of wire length, period and energy are fitted to.

Each is (title, network, inputs, hardware, technology), and is small enough to lay out in seconds.
"""

from functools import cache

import numpy as np
from sklearn import datasets
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from codonmesh.floorplan.cost.technology import ROUTED_TECHNOLOGY
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.train import train
from codonmesh.model.importing.trees import from_trees
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.settings import MARGIN
from codonmesh.model.memory import shape_network
from codonmesh.model.network import Level, Network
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


def forest(trees, depth, seed=0):
    return RandomForestClassifier(trees, max_depth=depth, random_state=seed)


def memory(cns, fan_in, seed=0, **more):
    shape = Shape(cns, fan_in, seed=seed, **more)
    network = shape_network(shape)
    title = f"memory, {_words({'cns': cns, 'fan-in': fan_in} | more)}"
    return title, network, default_vectors(network, shape, VECTORS // 2, seed)


def random_network(rng, table_bits=16_000):
    """One to three levels of about this many table bits in all, with or without feedback."""
    depth, inputs = int(rng.integers(1, 4)), int(rng.integers(8, 100))
    cycles, bits = int(rng.choice([1, 1, 1, 6])), int(rng.integers(1, 9))
    sizes = [int(rng.choice([4, 6, 10, 12, 16, 24, 32])) for _ in range(depth)]
    levels = []
    for number, cns in enumerate(sizes):
        order = int(rng.choice([1, 2, 3, 4, 4, 5, 6, 6, 7]))
        most = table_bits // (depth * cns * bits * max(16, 1 << order))
        codons = int(np.clip(most * rng.uniform(0.3, 1.2), 1, 64))
        reach = inputs + sum(sizes if cycles > 1 else sizes[:number])
        first = reach - sizes[number - 1] if number and cycles == 1 and rng.random() < 0.7 else 0
        taps = rng.integers(first, reach, (rng.choice([cns, cns, cns // 2, 1]), codons, order))
        half, size = 1 << bits - 1, (cns, codons, 1 << order)
        values = rng.uniform(-1, 1, size) if rng.random() < 0.5 else rng.normal(0, 0.35, size)
        tables = np.clip(np.floor(values * half), -half, half - 1).astype(int)
        pool = int(rng.choice([cns, cns // 2]))
        winners = int(rng.choice([0, 0, 1, pool // 2]))
        levels.append(Level(taps, tables, rng.integers(-half, half + 1, cns), winners, pool))
    return Network(inputs, levels, cycles)


def drawn(seed, density=0.5, table_bits=1500):
    rng = np.random.default_rng(seed)
    network = random_network(rng, table_bits)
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


def in_routed_technology(pairs):
    return [(*work, hardware, ROUTED_TECHNOLOGY) for work, hardware in pairs]


def learning_designs():
    return in_routed_technology(
        [
            (taught(trained("wine", codons=16), 4, 2), learning("1x1", 1)),
            (taught(trained("digits", codons=48, order=5), 8), learning("1x1", 1)),
            (taught(trained("iris", codons=8, order=3), 6), learning("2x1", 1)),
            (taught(memory(16, 6, order=2), 5, 3), learning("1x1", 2)),
        ]
    )


def fitted_designs():
    lean = {"outputs": "class", "port": "plain"}
    tree = DecisionTreeClassifier(max_depth=4, random_state=0)
    boosted = GradientBoostingClassifier(n_estimators=2, max_depth=2, random_state=0)
    wired = [
        (trained("wine", luts=24), direct(**lean, latency=1)),
        (trained("wine", luts=24), direct()),
        (trained("wine", luts=24), direct(**lean, features=4, latency=1)),
        (trained("iris", luts=12), direct(**lean, features=6, latency=2)),
        (trained("iris", luts=30), direct(outputs="class", port="axi-lite")),
        (trained("wine", luts=60), direct(**lean, latency=1)),
        (trained("wine", luts=60), direct(features=6, port="plain")),
        (trained("wine", luts=45), direct(port="plain", latency=3)),
        (trained("digits", luts=60), direct(outputs="class", latency=4)),
        (trained("digits", luts=100), direct(**lean, latency=1)),
        (trained("digits", luts=100), direct(outputs="class")),
        (trained("digits", luts=80), direct(**lean, latency=2)),
        (trained("digits", codons=3, order=3), direct(outputs="class")),
        (trained("wine", codons=8, order=4), direct(features=8, outputs="class")),
        (trained("wine", codons=8, order=4), direct(**lean, latency=2)),
        (trained("wine", codons=6, order=5, bits=3), direct(latency=3)),
        (trained("iris", codons=8, order=3), direct(features=12, port="plain", latency=1)),
        (trained("iris", codons=4, order=3), direct(features=8, port="axi-lite", latency=2)),
        (trained("iris", codons=16, order=2, bits=3), direct()),
        (trained("iris", hidden=8, codons=3, output_codons=4, order=3), direct(**lean, latency=2)),
        (memory(9, 6, order=3, redundancy=1, bits=3, patterns=3), direct()),
        (memory(16, 6, order=2, redundancy=1, bits=2), direct()),
        (memory(8, 8, redundancy=2, patterns=4), direct()),
        (drawn(11), direct()),
        (drawn(12, 0.15), direct()),
        (drawn(15), direct()),
        (imported("wine", tree), direct()),
        (imported("iris", tree), direct(**lean, features=8, latency=1)),
        (imported("wine", forest(4, 3)), direct(features=16, latency=2)),
        (imported("wine", forest(8, 3)), direct(**lean, latency=1)),
        (imported("iris", boosted), direct()),
        (trained("wine", 1, codons=64, order=3, bits=4), direct(port="plain", latency=2)),
        (trained("digits", 1, codons=8, order=4, bits=4), direct(**lean, latency=1)),
    ]
    meshes = [
        (trained("wine", codons=16), ChipOptions("1x1", 1)),
        (trained("iris", codons=8, order=3), ChipOptions("2x1", 1)),
        (trained("digits", codons=24), ChipOptions("2x1", 1, bank=1)),
        (trained("digits", codons=200, order=6, bits=2), ChipOptions("1x1", 3)),
        (trained("iris", luts=12), ChipOptions("1x2", 1)),
        (trained("iris", codons=4, order=3), ChipOptions("2x2", 1, bank=1)),
        (memory(64, 16, order=2, bits=6), ChipOptions("1x1", 2)),
        (memory(128, 16, share=4), ChipOptions("1x1", 1)),
        (drawn(2, 0.15, 8000), ChipOptions("1x1", 2)),
    ]
    return in_routed_technology(wired + meshes)


def more_designs():
    """Wires and period vary more from one small design to the next than energy does."""
    lean = {"outputs": "class", "port": "plain"}
    tree = DecisionTreeClassifier(max_depth=4, random_state=0)
    return in_routed_technology(
        [
            (trained("iris", 1, luts=18), direct(**lean, latency=1)),
            (trained("wine", 1, luts=12), direct(**lean, latency=1)),
            (trained("wine", 1, luts=36), direct(**lean, features=5, latency=2)),
            (trained("wine", 1, codons=12, order=3, bits=2), direct(**lean, latency=1)),
            (trained("wine", 1, codons=20, order=4, bits=4), direct(**lean, latency=1)),
            (trained("iris", 1, codons=24, order=5, bits=3), direct(**lean, latency=1)),
            (trained("wine", 1, codons=10, order=4, bits=3), direct(features=10, port="axi-lite")),
            (trained("digits", 1, codons=2, order=4, bits=3), direct(latency=4)),
            (trained("digits", 1, codons=4, order=3, bits=2), direct(**lean, latency=1)),
            (trained("digits", 1, luts=40), direct(**lean, latency=1)),
            (trained("digits", 1, luts=50), direct(port="plain", latency=2)),
            (memory(12, 6, 1, order=3, redundancy=1, bits=2, patterns=3), direct()),
            (drawn(16), direct()),
            (imported("wine", tree), direct(**lean, latency=1)),
            (imported("wine", forest(3, 2)), direct(features=6, latency=3)),
            (imported("iris", forest(5, 3)), direct(outputs="class", features=8, latency=4)),
            (imported("iris", tree), direct(outputs="class")),
        ]
    )


def large_designs():
    """These show how wires grow. They are only placed, since routing would be slow."""
    lean = {"outputs": "class", "port": "plain"}
    return in_routed_technology(
        [
            (trained("digits", 1, codons=12, order=4, bits=4), direct(**lean, latency=1)),
            (trained("digits", 1, luts=300), direct(**lean, latency=1)),
            (trained("digits", 1, codons=16, order=5, bits=3), direct(outputs="class")),
            (memory(32, 16, 1, order=2), direct()),
            (drawn(22), direct()),
        ]
    )
