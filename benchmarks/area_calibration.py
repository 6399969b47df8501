"""Rewrite calibration.json: fit logic area to Yosys, and a shape's recall to the model.

Usage: python benchmarks/area_calibration.py [mesh] [direct] [recall]
Synthesis results are cached by the Verilog's content. area_accuracy.py judges the fit.
"""

import inspect
import json
import sys
from dataclasses import asdict, astuple, replace

import numpy as np
from scipy.optimize import least_squares, nnls

from codonmesh.floorplan.cost.direct_logic import direct_terms
from codonmesh.floorplan.cost.logic import CALIBRATION_FILE, mesh_blocks, mix_area
from codonmesh.floorplan.cost.technology import GATES, load_technology
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.typical import recall_by
from codonmesh.flow.area import workload_of
from codonmesh.flow.console import print_table
from codonmesh.flow.results import CachedResult
from codonmesh.flow.train import train
from codonmesh.hdl.tools import synthesis
from codonmesh.hdl.verilog import generate, mesh_rtl
from codonmesh.model.memory import shape_network
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import Shape

TECH = load_technology("sky130")
CHIPS, RECALLS = 22, 80
# How many to draw from each seed.
RANDOM_NETWORKS = {0: 26, 102: 8}
SHAPES = [
    Shape(16, 8),
    Shape(16, 16, order=2, redundancy=2, bits=3),
    Shape(25, 9, order=3, bits=2),
    Shape(9, 9, order=6, redundancy=4),
    Shape(36, 12, order=1, redundancy=1, bits=5),
    Shape(12, 12, order=5, redundancy=6, bits=6),
    Shape(64, 8, redundancy=2),
    Shape(20, 20, order=4, redundancy=4),
    Shape(14, 12, order=6, redundancy=2, bits=3, seed=1),
]
CLASSIFIERS = [
    {"codons": 16, "order": 4, "method": "hc"},
    {"codons": 6, "order": 6, "epochs": 3},
    {"codons": 32, "order": 2, "bits": 3, "epochs": 3},
    {"hidden": 24, "codons": 4, "output_codons": 6, "epochs": 3},
    {"luts": 120, "epochs": 3},
]


def measure(rtl, tech=TECH):
    kept = CachedResult(json.dumps(dict(rtl.files)), repr(tech), inspect.getsource(synthesis))
    if (result := kept.load()) is None:
        kept.save(result := asdict(synthesis.synthesize(rtl, tech)))
    return result


def random_chip(rng):
    """Capacities that vary apart from each other, so that each term's weight shows."""

    def between(least, most):
        return int(np.exp(rng.uniform(np.log(least), np.log(most + 1))))

    level_rows, codons, entry_bits = between(1, 4096), between(1, 2048), between(1, 16)
    order, rows = int(rng.integers(1, 9)), level_rows * between(1, 3)
    return Chip(
        width=between(1, 20),
        height=between(1, 20),
        lanes=between(1, 8),
        order=order,
        codons=codons,
        entry_bits=entry_bits,
        sum_bits=min(32, entry_bits + codons.bit_length() + between(1, 6)),
        pool=between(8, 1 << 18),
        level_rows=level_rows,
        rows=rows,
        tap_rows=rows * codons,
        table_entries=min(1 << 30, rows * codons << order),
        state_words=between(2, 512),
        own_words=1 + rows // 16,
        sends=between(2, 2048),
        steps=between(16, 64),
        feeds=between(2, 1 << 14),
        output_words=between(2, 4096),
    )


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


def random_networks(seed, count):
    rng = np.random.default_rng(seed)
    return [random_network(rng) for _ in range(count)]


def mesh_samples():
    rng, samples = np.random.default_rng(0), {}
    chips = [random_chip(rng) for _ in range(CHIPS)]
    for chip in chips:
        blocks = measure(mesh_rtl(chip))["blocks"]
        for block, (_, terms) in mesh_blocks(chip).items():
            samples.setdefault(block, []).append((terms, blocks[block]))
    reference = replace(chips[0], width=2, height=3, lanes=2, order=3)
    return samples, {
        "chip": asdict(reference),
        "logic_mm2": measure(mesh_rtl(reference))["logic_mm2"],
    }


def direct_samples():
    networks = [
        one for seed, count in RANDOM_NETWORKS.items() for one in random_networks(seed, count)
    ]
    networks += [shape_network(shape) for shape in SHAPES]
    networks += [train("digits", **recipe).network for recipe in CLASSIFIERS]
    designs = map(DirectDesign, networks)
    pairs = [(direct_terms(one), measure(generate(one))["blocks"]["direct"]) for one in designs]
    rtl = generate(DirectDesign(shape_network(SHAPES[0], "hc")))
    return {"direct": pairs}, {"shape": asdict(SHAPES[0]), "logic_mm2": measure(rtl)["logic_mm2"]}


def weights_near(guess, terms, wanted, pull):
    leash = pull * np.eye(len(guess))
    return nnls(np.vstack([terms, leash]), np.concatenate([wanted, leash @ guess]))[0]


def fit(block, samples):
    """Weights of at least 0 that make the squared relative errors least, and those errors."""
    samples = [(terms, cells) for terms, cells in samples if cells]
    names = list({name: None for terms, _ in samples for name in terms})
    counts = np.array([[terms.get(name, 0) for name in names] for terms, _ in samples], float)
    nand, dff = TECH.cells["nand2"], TECH.cells["dff"]
    gate_cells = [{kind: cells.get(kind, 0) for kind in GATES} for _, cells in samples]
    gates = np.array([[*cells.values()] for cells in gate_cells]) @ [
        TECH.cells[k] / nand for k in GATES
    ]
    flops = np.array([cells["dff"] for _, cells in samples])
    area = gates * nand + flops * dff
    shares = counts / area[:, None]
    if block == "direct":
        # Its terms say which are flip-flops. Rare ones lean to a guess: one of those, or two gates.
        stores = np.array([name.endswith("registers") for name in names])
        flop_weights = weights_near(stores, shares * stores, flops / area, pull=0.005)
        gate_weights = weights_near(2 * ~stores, shares * ~stores, gates / area, pull=0.002)
    else:
        flop_weights, gate_weights = (nnls(shares, each / area)[0] for each in (flops, gates))
    errors = counts @ (flop_weights * dff + gate_weights * nand) / area - 1
    # One gate of the weights is this mix of cells, which here takes the area of a NAND2.
    mix = {kind: np.mean([cells[kind] for cells in gate_cells] / gates) for kind in GATES}
    mix = {kind: round(mix[kind] * nand / mix_area(mix, TECH.cells), 5) for kind in mix}
    weights = np.column_stack([flop_weights, gate_weights]).round(4).tolist()
    return {"mix": mix, "weights": dict(zip(names, weights, strict=True))}, abs(errors)


def random_shape(rng):
    fan_in = int(rng.choice([8, 12, 16, 24, 32, 48, 64, 128]))
    return Shape(
        cns=max(fan_in, int(rng.choice([32, 64, 128, 256, 512, 1024]))),
        fan_in=fan_in,
        order=int(rng.choice([1, 2, 3, 4, 4, 4, 5, 6])),
        redundancy=int(rng.choice([1, 2, 3, 3, 4])),
        bits=int(rng.choice([2, 3, 4, 4, 4, 6])),
        patterns=int(rng.choice([4, 8, 8, 8, 16, 32])),
    )


def fit_recall():
    """The weights of `recall_by`, and its errors in the tries of a cycle."""
    rng = np.random.default_rng(0)
    shapes = [random_shape(rng) for _ in range(RECALLS)]
    works = [workload_of(shape, build=True).activity for shape in shapes]
    seen = np.array([(work.cycles_per_vector, work.tries[0].mean()) for work in works])

    def errors(weights):
        return np.array([astuple(recall_by(weights, shape)) for shape in shapes]) / seen - 1

    start = [0, 0.6, -0.4, 0.2, 0.1, 0.1, 1.5, 0.5, 0.6, 0.5]
    found = least_squares(
        lambda weights: errors(weights).ravel(), start, loss="soft_l1", f_scale=0.2
    )
    return found.x.round(4).tolist(), abs(errors(found.x)[:, 1])


def main(parts):
    calibration = {"blocks": {}, "references": {}}
    if CALIBRATION_FILE.exists():
        calibration = json.loads(CALIBRATION_FILE.read_text())
    errors = {}
    for part in parts:
        if part == "recall":
            calibration["recall"], errors["recall"] = fit_recall()
            continue
        samples, calibration["references"][part] = SAMPLERS[part]()
        for block, pairs in samples.items():
            calibration["blocks"][block], errors[block] = fit(block, pairs)
    CALIBRATION_FILE.write_text(json.dumps(calibration, indent=1) + "\n")
    print_table(
        ["Fitted", "Designs", "Mean error", "Worst"],
        [[name, f"{len(e)}", f"{e.mean():.1%}", f"{e.max():.1%}"] for name, e in errors.items()],
    )


SAMPLERS = {"mesh": mesh_samples, "direct": direct_samples}

if __name__ == "__main__":
    main(sys.argv[1:] or [*SAMPLERS, "recall"])
