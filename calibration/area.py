"""Fits logic area to Yosys, and a shape's recall to the model, and rewrites calibration.json.

Synthesis results are cached by the Verilog's content. The benchmark `area_error` judges the fit.
"""

import json
from dataclasses import asdict, astuple, replace

import numpy as np
from scipy.optimize import least_squares, nnls
from sklearn import datasets

from calibration.energy_designs import drawn, fitted_designs, random_network
from codonmesh.floorplan.cost.direct_logic import direct_terms
from codonmesh.floorplan.cost.logic import CALIBRATION_FILE, Prices, mix_area
from codonmesh.floorplan.cost.macro_search import arrange
from codonmesh.floorplan.cost.mesh_memories import blocks_in
from codonmesh.floorplan.cost.technology import GATES
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import Chip, Memory
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.ports import PORTS
from codonmesh.floorplan.typical import recall_by
from codonmesh.flow.area import technology, workload_of
from codonmesh.flow.console import print_table
from codonmesh.flow.exploring.results import CachedResult
from codonmesh.flow.train import train
from codonmesh.hdl.asic.memories import stand_ins, with_macros
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.clock_gate import gate_files
from codonmesh.hdl.common.names import DEFAULT_TOP, module_name
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.tools import synthesis
from codonmesh.hdl.verilog import Rtl, generate, mesh_rtl
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape

TECH = replace(load_technology("sky130"), gate_scale=1)
CHIPS, LEARNING_CHIPS, MEMORIES, RECALLS = 44, 28, 24, 80
RANDOM_NETWORKS = 14
# The seeds of tiny ones, each of which gets the shortest latency or the next.
HURRIED = range(20, 31)
SHAPES = [
    Shape(16, 8),
    Shape(16, 16, order=2, redundancy=2, bits=3),
    Shape(25, 9, order=3, bits=2),
    Shape(9, 9, order=6, redundancy=4),
    Shape(36, 12, order=1, redundancy=1, bits=5),
    Shape(20, 12, patterns=2),
    Shape(20, 12, patterns=3),
    Shape(20, 12, patterns=300),
]
CLASSIFIERS = [
    {"codons": 16, "order": 4, "method": "hc"},
    {"codons": 6, "order": 6, "epochs": 3},
    {"codons": 32, "order": 2, "bits": 3, "epochs": 3},
    {"hidden": 24, "codons": 4, "output_codons": 6, "epochs": 3},
]
# Small tables of measurements, whose trained tables are sparser than those of the digits.
TABLE_CLASSIFIERS = [
    ("iris", {}),
    ("iris", {"codons": 48, "order": 5}),
    ("iris", {"codons": 64, "method": "hc"}),
    ("iris", {"hidden": 12}),
    ("iris", {"luts": 30}),
    ("wine", {"codons": 96}),
    ("wine", {"codons": 10, "bits": 3}),
    ("wine", {"codons": 64, "order": 4, "bits": 2}),
]

# Classifiers with the interface options. Some are mostly their encoder.
_LEAN = {"outputs": "class", "port": "plain"}
INTERFACES = [
    ("digits", {"luts": 100, "epochs": 3}, _LEAN),
    ("digits", {"luts": 60, "epochs": 3}, _LEAN | {"features": 5, "latency": 2}),
    ("digits", {"codons": 4, "order": 3, "epochs": 3}, {"outputs": "class", "latency": 4}),
    ("wine", {"luts": 30}, _LEAN | {"features": 16, "latency": 1}),
    ("wine", {"luts": 60}, _LEAN | {"features": 8, "latency": 3}),
    ("wine", {"codons": 12, "order": 4}, {"features": 12}),
    ("iris", {"codons": 8, "order": 3}, {"features": 8, "port": "plain"}),
    ("iris", {"luts": 24}, {"features": 4, "outputs": "class"}),
    *(("wine", {"luts": 24}, _LEAN | {"features": bits, "latency": 1}) for bits in (4, 8, 16)),
    ("wine", {"luts": 24}, _LEAN | {"features": 8}),
    ("wine", {"luts": 24}, {"latency": 1}),
    ("iris", {"luts": 12}, _LEAN | {"latency": 1}),
    ("iris", {"luts": 12}, _LEAN | {"features": 8, "latency": 1}),
    ("iris", {"luts": 12}, _LEAN | {"features": 8}),
]


def measure(rtl, tech=TECH, macros=None):
    script = synthesis.synthesis_script(rtl.top, "", with_memories=macros is not None)
    library = tech.liberty or synthesis.area_liberty(tech)
    cached = CachedResult(json.dumps([dict(rtl.files), script, macros]), library)
    if (result := cached.load()) is None:
        cached.save(result := asdict(synthesis.synthesize(rtl, tech, macros)))
    return result


def trained_on(x, y, **recipe):
    return train((x, y), **recipe).network


def random_chip(rng):
    """Sizes that vary apart from each other, so that each term's weight shows."""

    def between(least, most):
        return int(np.exp(rng.uniform(np.log(least), np.log(most + 1))))

    level_rows, codons, entry_bits = between(1, 4096), between(1, 2048), between(1, 16)
    order, rows = int(rng.integers(1, 9)), level_rows * between(1, 3)
    bank, split = (between(1, most) if rng.random() < 0.7 else 1 for most in (16, 12))
    elements = between(1, min(8 // split + 1, 32 // bank))
    # Wide banks of wide entries would only make synthesis slow.
    entry_bits = min(entry_bits, max(1, 64 // bank))
    return Chip(
        width=between(1, 20),
        height=between(1, 20),
        lanes=elements * split,
        order=order,
        codons=codons,
        entry_bits=entry_bits,
        sum_bits=min(32, entry_bits + codons.bit_length() + between(1, 6)),
        pool=between(1, 1 << 18),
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
        bank=bank,
        split=split,
        buffers=int(rng.choice([1, 2, 2])),
        classes=between(2, 200) if rng.random() < 0.5 else 1,
    )


def random_networks(seed, count):
    rng = np.random.default_rng(seed)
    return [random_network(rng) for _ in range(count)]


def mesh_samples():
    rng = np.random.default_rng(0)
    return chip_samples([random_chip(rng) for _ in range(CHIPS)])


def learning_samples():
    rng = np.random.default_rng(1)
    chips = [random_chip(rng) for _ in range(LEARNING_CHIPS)]
    labels = [chip.classes if chip.classes > 1 else int(rng.choice([1, 1, 40])) for chip in chips]
    return chip_samples(
        [replace(chip, learning=1, labels=n) for chip, n in zip(chips, labels, strict=True)]
    )


def chip_samples(chips):
    samples = {}
    for chip in chips:
        blocks = measure(mesh_rtl(chip, TECH))["blocks"]
        for block, (_, terms) in blocks_in(chip, TECH).items():
            samples.setdefault(block, []).append((terms, blocks[block]))
    reference = replace(
        chips[0], width=2, height=3, lanes=4, order=3, bank=3, split=2, buffers=2, classes=6
    )
    return samples, {
        "chip": reference.sizes,
        "logic_mm2": measure(mesh_rtl(reference, TECH))["logic_mm2"],
    }


def memory_samples():
    """Memories on their own: small ones of flip-flops, and deep ones in several banks of macros."""
    rng, pairs = np.random.default_rng(0), []
    for number in range(MEMORIES):
        is_deep = number % 4 == 3
        depth = rng.integers(2100, 12_000) if is_deep else 2 ** rng.uniform(1, 6)
        ports = 0 if is_deep else rng.choice([0, 0, 1, 1, 2, 4, 6, 12])
        built = arrange(Memory(int(rng.integers(1, 41)), int(depth), int(ports)), TECH)
        rtl = with_macros(memory_alone(built.memory), [built])
        cells = measure(rtl, macros=stand_ins(built.macros))["blocks"]["memory"]
        pairs.append((built.terms, cells))
    return {"memory": pairs}, None


def memory_alone(memory):
    """A top module that has only this memory, which synthesis keeps although it is unconnected."""
    sizes = [memory.width, max(2, memory.depth), memory.address_bits]
    kind, sizes = (
        ("register_file", [*sizes, memory.read_ports]) if memory.read_ports else ("ram", sizes)
    )
    instance = f"(* keep *) {module_name(kind)} #({', '.join(map(str, sizes))}) memory ();"
    top = {"top.v": f"module {DEFAULT_TOP}; {instance} endmodule"}
    return Rtl(DEFAULT_TOP, Ports(1, 1), top | MEMORY_FILES | gate_files(TECH.clock_gate))


def direct_designs():
    networks = random_networks(0, RANDOM_NETWORKS)
    networks += [shape_network(shape) for shape in SHAPES]
    networks += [train("digits", **recipe).network for recipe in CLASSIFIERS]
    networks += [
        trained_on(*getattr(datasets, f"load_{name}")(return_X_y=True), **recipe)
        for name, recipe in TABLE_CLASSIFIERS
    ]
    designs = [*map(DirectDesign, networks)]
    for name, recipe, options in INTERFACES:
        network = trained_on(*getattr(datasets, f"load_{name}")(return_X_y=True), **recipe)
        designs.append(DirectDesign(network, ChipOptions(direct=True, **options)))
    designs.append(DirectDesign(networks[0], ChipOptions(direct=True, latency=1)))
    for seed in HURRIED:
        network = drawn(seed, table_bits=700)[1]
        latency = 1 + seed % 2 + 2 * network.cycles * (network.cycles > 1)
        designs.append(DirectDesign(network, ChipOptions(direct=True, latency=latency)))
    # A bridge's cells are counted from its RTL, and not fitted.
    designs += [
        DirectDesign(network, hardware)
        for _, network, _, hardware, _ in fitted_designs()
        if hardware.direct and not PORTS[hardware.port].bridge
    ]
    return designs


def direct_samples():
    designs = direct_designs()
    pairs = [
        (direct_terms(one), measure(generate(one, tech=TECH))["blocks"]["direct"])
        for one in designs
    ]
    rtl = generate(DirectDesign(shape_network(SHAPES[0], "hc")), tech=TECH)
    return {"direct": pairs}, {"shape": asdict(SHAPES[0]), "logic_mm2": measure(rtl)["logic_mm2"]}


def weights_near(guess, terms, wanted, pull):
    leash = pull * np.eye(len(guess))
    return nnls(np.vstack([terms, leash]), np.concatenate([wanted, leash @ guess]))[0]


def fit(block, samples, known=None):
    """Weights of at least 0 that make the squared relative errors least, and those errors.

    `known` is an earlier fit, whose weights and mix are kept.
    """
    samples = [(terms, cells) for terms, cells in samples if cells]
    names = list({name: None for terms, _ in samples for name in terms})
    counts = np.array([[terms.get(name, 0) for name in names] for terms, _ in samples], float)
    nand, dff = TECH.cells["nand2"], TECH.cells["dff"]
    gate_cells = [{kind: cells.get(kind, 0) for kind in GATES} for _, cells in samples]
    gates = np.array([[*cells.values()] for cells in gate_cells]) @ [
        TECH.cells[k] / nand for k in GATES
    ]
    flops, gated, clock_gates = (
        np.array([cells.get(kind, 0) for _, cells in samples])
        for kind in ("dff", synthesis.GATED, TECH.clock_gate.name)
    )
    area = gates * nand + flops * dff + clock_gates * TECH.clock_gate.area
    given = np.array([(known or {}).get("weights", {}).get(name, [0] * 4) for name in names])
    is_free = [not known or name not in known["weights"] for name in names]
    shares = counts * is_free / area[:, None]
    rests = np.array([flops, gates, gated, clock_gates]) - (counts @ given).T
    if block == "direct":
        # Its terms say which are flip-flops. Rare ones lean to a guess: one of those, or two gates.
        stores = np.array([name.endswith("registers") for name in names])
        flop_weights = weights_near(stores, shares * stores, flops / area, pull=0.005)
        gate_weights = weights_near(2 * ~stores, shares * ~stores, gates / area, pull=0.002)
    else:
        flop_weights, gate_weights = (nnls(shares, each / area)[0] for each in rests[:2])
    holding = [nnls(shares, each / area)[0] for each in rests[2:]]
    weights = (given + np.column_stack([flop_weights, gate_weights, *holding])).round(4)
    errors = counts @ weights @ [dff, nand, 0, TECH.clock_gate.area] / area - 1
    # One gate of the weights is this mix of cells, which here takes the area of a NAND2.
    mix = {kind: np.mean([cells[kind] for cells in gate_cells] / gates) for kind in GATES}
    mix = {kind: round(mix[kind] * nand / mix_area(mix, TECH.cells), 5) for kind in mix}
    found = dict(zip(names, weights.tolist(), strict=True))
    return {"mix": known["mix"] if known else mix, "weights": found}, abs(errors)


def gate_scale(name, paths):
    """The factor on a technology's gates by which some fitted designs match its whole library.

    Memories are left out: their few kinds of gate map far better than logic does.
    """
    real, rng = technology(name, paths), np.random.default_rng(0)
    bare, flops = (replace(load_technology(name), gate_scale=scale) for scale in (1, 0))
    flops = replace(flops, cells={**flops.cells, "dff": real.cells["dff"]})
    samples = [
        (mesh_rtl(chip, real), blocks_in(chip, real))
        for chip in [random_chip(rng) for _ in range(3)]
    ]
    for network in [*random_networks(0, 4), shape_network(SHAPES[0]), shape_network(SHAPES[2])]:
        design = DirectDesign(network)
        samples.append((generate(design, tech=real), {"direct": (1, direct_terms(design))}))
    scales = {}
    for rtl, blocks in samples:
        whole, stored, base = (
            sum(n * Prices(tech).area(block, terms) for block, (n, terms) in blocks.items())
            for tech in (bare, flops, replace(bare, gate_scale=0))
        )
        gates = measure(rtl, real)["cells_mm2"] * 1e6 - stored
        scales.setdefault(next(iter(blocks)), []).append(gates / (whole - base))
    for block, each in scales.items():
        print(block, *(f"{scale:.3f}" for scale in each))
    print(f"gate_scale = {np.mean([np.mean(each) for each in scales.values()]):.2f}")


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
    """The weights of `recall_by`, and its errors in the search steps of a cycle."""
    rng = np.random.default_rng(0)
    shapes = [random_shape(rng) for _ in range(RECALLS)]
    works = [workload_of(shape, build=True).activity for shape in shapes]
    seen = np.array([(work.cycles_per_vector, work.search_steps[0].mean()) for work in works])

    def errors(weights):
        return np.array([astuple(recall_by(weights, shape)) for shape in shapes]) / seen - 1

    start = [0, 0.6, -0.4, 0.2, 0.1, 0.1, 1.5, 0.5, 0.6, 0.5]
    found = least_squares(
        lambda weights: errors(weights).ravel(), start, loss="soft_l1", f_scale=0.2
    )
    return found.x.round(4).tolist(), abs(errors(found.x)[:, 1])


def plain_part(calibration, block):
    """A block's fit, with only the terms of a chip that cannot learn."""
    terms = blocks_in(Chip(**calibration["references"]["mesh"]["chip"]), TECH)[block][1]
    found = calibration["blocks"][block]
    return found | {"weights": {term: found["weights"][term] for term in terms}}


def calibrate(parts):
    calibration = {"blocks": {}, "references": {}}
    if CALIBRATION_FILE.exists():
        calibration = json.loads(CALIBRATION_FILE.read_text())
    errors = {}
    # The terms of learning are fitted to what those of a plain mesh leave.
    for part in (
        each for each in PARTS if each in parts or (each == "learning" and "mesh" in parts)
    ):
        if part == "recall":
            calibration["recall"], errors["recall"] = fit_recall()
            continue
        samples, reference = SAMPLERS[part]()
        calibration["references"] |= {part: reference} if reference else {}
        for block, pairs in samples.items():
            known = plain_part(calibration, block) if part == "learning" else None
            name = f"{block}, learning" if known else block
            calibration["blocks"][block], errors[name] = fit(block, pairs, known)
    CALIBRATION_FILE.write_text(json.dumps(calibration, indent=1) + "\n")
    print_table(
        ["Fitted", "Designs", "Mean error", "Worst"],
        [[name, f"{len(e)}", f"{e.mean():.1%}", f"{e.max():.1%}"] for name, e in errors.items()],
    )


SAMPLERS = {
    "mesh": mesh_samples,
    "learning": learning_samples,
    "memory": memory_samples,
    "direct": direct_samples,
}
PARTS = (*SAMPLERS, "recall")
