"""The direct style's Verilog against the model."""

from dataclasses import replace

import numpy as np
import pytest

from checks.samples import random_classifier, random_network
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.direct.layout import direct_words
from codonmesh.hdl.verilog import generate
from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import fit_encoder
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.metadata import to_extras
from codonmesh.model.network import Level, Network
from codonmesh.sim.driver import driver_for
from codonmesh.sim.simulate import simulate_design
from codonmesh.sim.simulators import build_simulator
from codonmesh.sim.simulators.interface import Job
from codonmesh.sim.stimulus import default_vectors

DIRECT = ChipOptions(direct=True)
LOW, HIGH = -(2**31), 2**31 - 1


def check(network, simulator="icarus", vectors=24, **options):
    """No mismatch with pauses or without, and exactly the clocks that the design promises.

    Icarus starts every register as X, and an X at a port is a fault.
    """
    design = fit(network, ChipOptions(direct=True, **options))
    rtl = generate(design)
    inputs = np.random.default_rng(0).integers(2, size=(vectors, design.input_bits))
    if design.fixed_point:
        inputs = default_vectors(network, None, vectors, 0, fixed=design.fixed_point)
    inputs[0], inputs[1] = 0, 1
    for pauses in ({"idle": 0.3, "stall": 0.6}, {}):
        run = simulate_design(design, inputs, simulator=simulator, rtl=rtl, **pauses)
        assert (run.mismatches, run.fault) == (0, None)
    for key in ("bits",) if "winner" in design.gives else ("bits", "sums", "cycles"):
        assert np.array_equal(getattr(run.result, key), getattr(run.expected, key))
    assert design.latency(network.cycles) <= options.get("latency", np.inf)
    assert run.clocks == design.clocks(run.expected.cycles)
    return run


def level(cns, reach, codons=2, order=2, half=2, **rest):
    rng = np.random.default_rng([cns, reach, codons, order])
    taps = rng.integers(reach, size=(cns, codons, order))
    return Level(taps, rng.integers(-half, half, (cns, codons, 1 << order)), **rest)


def lut_classifier(hidden=96, classes=3):
    groups = 20 + np.arange(hidden).reshape(classes, -1, 1)
    counts = Level(groups, np.tile([0, 1], (classes, hidden // classes, 1)), winners=1)
    return Network(20, [level(hidden, 20, codons=1, order=6, half=1), counts])


def toggler(cycles):
    """One CN that inverts itself while the input is 1, and so never settles."""
    return Network(1, [Level([[[0, 1]]], [[[-1, -1, 0, -1]]])], cycles)


CORNERS = {
    "one CN of order 1": Network(1, [Level([[[0]]], [[[0, -1]]])]),
    "constant sums, all tied": Network(2, [Level([[[0, 1]]], np.full((6, 1, 4), 3), winners=2)]),
    "sums of 32 bits": Network(
        2,
        [
            Level([[[0]], [[1]], [[1]]], [[[LOW, HIGH]], [[HIGH, LOW]], [[-1, 0]]], winners=1),
            Level([[[2], [3]]], [[[LOW, HIGH], [0, 0]], [[HIGH, 0], [LOW, 0]]], [0, 0]),
        ],
    ),
    "a bias that cancels wide tables": Network(
        1, [Level([[[0], [0]]], [[[HIGH, HIGH - 5], [HIGH, 3]]], [LOW])]
    ),
    "narrow and unsigned tables": Network(
        1,
        [
            Level([[[0]]], np.array([[[-128, 127]]], np.int8), np.array([-100], np.int8)),
            Level([[[1], [0]]], np.array([[[255, 0], [1, 200]]], np.uint8), np.array([9], "u8")),
        ],
    ),
    "a table that is split": Network(12, [level(1, 12, codons=1, order=11, half=9)]),
    "many codons": Network(9, [level(2, 9, codons=130, half=4)]),
    "a radix select in a stream": Network(8, [level(40, 8, winners=7, pool=20)], 2),
    "a radix select with feedback": Network(35, [level(35, 70, winners=17, preload=True)], 3),
    "every CN wins": Network(3, [level(4, 3, winners=2, pool=2), level(3, 7, winners=3)], 3),
    "taps that skip levels": Network(
        5, [level(5, 5, preload=True), level(34, 10, winners=1), level(3, 5), level(4, 47)], 4
    ),
    "a single cycle with feedback": Network(4, [level(3, 11), level(4, 11, preload=True)]),
    "a cycle count of nine bits": toggler(256),
}


@pytest.mark.parametrize("seed", range(8))
def test_random_networks(seed):
    check(random_network(np.random.default_rng(seed), most_cns=12))


@pytest.mark.parametrize("seed", range(6))
def test_random_networks_in_few_clocks(seed):
    rng = np.random.default_rng(100 + seed)
    network = random_network(rng, most_cns=12)
    least = 1 if fit(network, DIRECT).streaming else 2 * network.cycles + 1
    check(network, latency=least + seed % 3 * network.cycles)


@pytest.mark.parametrize("seed", range(6))
def test_random_classifiers_that_give_only_the_class(seed):
    network = random_classifier(np.random.default_rng(seed), most_cns=12)
    options = {"latency": 1 + seed // 2} if seed < 4 else {}
    check(network, outputs="class", port=("plain", "stream")[seed % 2], **options)


def test_the_class_of_a_network_with_feedback():
    check(Network(4, [level(5, 9, codons=3, winners=1)], 4), outputs="class", latency=13)


def test_a_lone_threshold_is_a_class():
    for codons in (1, 5):
        check(Network(4, [level(1, 4, codons)]), outputs="class", port="plain")


@pytest.mark.parametrize(
    ("simulator", "options"),
    [
        ("icarus", {"features": 1}),
        ("icarus", {"features": 32, "port": "plain", "latency": 2}),
        ("builtin", {"features": 8, "port": "plain", "outputs": "class", "latency": 1}),
        ("verilator", {"features": 5, "port": "plain", "outputs": "class"}),
    ],
)
def test_the_encoder_follows_the_model(simulator, options):
    """Each output is one input bit, or with `class` their count decides, so no fault is hidden."""
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=(60, 2)), rng.integers(5, size=60), np.ones(60)])
    values[:9, 1:3] = np.nan
    encoder = fit_encoder(Dataset(values, categories={2: list("abcde")}), 5)
    taps = np.arange(encoder.inputs).reshape(-1, 1, 1)
    last = Level(taps, np.tile([-1, 0], (encoder.inputs, 1, 1)))
    if "outputs" in options:
        last = Level(taps.reshape(1, -1, 1), rng.integers(9, size=(7, len(taps), 2)), winners=1)
    network = Network(encoder.inputs, [last], extras=to_extras(encoder=encoder))
    assert len(np.unique(check(network, simulator, 200, **options).result.bits, axis=0)) > 2


def test_a_wrong_class_is_reported_as_such():
    design = fit(lut_classifier(12), ChipOptions(direct=True, outputs="class", port="plain"))
    rtl, name = generate(design), "codonmesh__datapath.v"
    broken = rtl.files[name].replace("assign winner = ", "assign winner = 2'd1 | ")
    inputs = np.random.default_rng(0).integers(2, size=(30, 20))
    rtl = replace(rtl, files={**rtl.files, name: broken})
    run = simulate_design(design, inputs, simulator="icarus", rtl=rtl)
    classes = run.expected.bits.argmax(axis=1)
    assert run.mismatches == np.count_nonzero(classes != 1) > 0
    first = int(np.argmax(classes != 1))
    given = "1" if classes[first] == 0 else "out of range"
    assert (
        run.fault
        == f"vector {first}: the class is {given} in the RTL and {classes[first]} in the model"
    )


@pytest.mark.parametrize("name", CORNERS)
def test_corners(name):
    check(CORNERS[name], vectors=8)


@pytest.mark.parametrize("streaming", [True, False])
def test_under_cxxrtl(streaming):
    reach = 4 if streaming else 10
    levels = [level(4, reach, winners=2, preload=True), level(3, reach + 1, codons=8, winners=1)]
    assert check(Network(4, levels, 3), "builtin", vectors=300).design.streaming == streaming


def test_a_feed_forward_network_takes_a_vector_per_clock():
    run = check(lut_classifier(), vectors=200)
    assert run.clocks < 220
    assert len(np.unique(run.result.bits, axis=0)) == 3


def test_a_stream_counts_a_second_cycle_only_after_a_change():
    copy = Level([[[0]], [[0]]], [[[-1, 0]]] * 2, preload=True)
    run = check(Network(2, [copy], cycles=5))
    assert set(run.result.cycles) == {1, 2}
    assert run.design.streaming and run.utilisation <= 1


@pytest.mark.parametrize("name", ["a radix select in a stream", "a radix select with feedback"])
def test_the_published_layout_is_enough_to_drive_the_chip(name):
    """Plain integers in and out, with junk in the spare input bits and TLAST as it comes."""
    network = CORNERS[name]
    design, rng = fit(network, DIRECT), np.random.default_rng(1)
    layout = direct_words(design)
    sent = rng.integers(2, size=(8, layout["input"]["width"]))
    numbers = [sum(int(bit) << place for place, bit in enumerate(row)) for row in sent]
    chunks = [[n >> low & 2**32 - 1 for low in range(0, sent.shape[1], 32)] for n in numbers]
    words = Words(np.array(chunks, np.uint32), rng.random(8) < 0.5)
    reply = build_simulator(generate(design), "icarus").run(Job(words, 8, 10_000))
    assert np.array_equal(reply.words.last, words.last)

    expected = evaluate(network, sent[:, : network.inputs])
    for key, field in layout["output"]["fields"].items():
        width = field["width"]
        for row, wanted in zip(reply.words.data, getattr(expected, key), strict=True):
            word = int.from_bytes(row.tobytes(), "little") >> field["offset"]
            items = [word >> width * item & 2**width - 1 for item in range(field["count"])]
            items = [item - field["signed"] * (item >> width - 1 << width) for item in items]
            assert items == np.ravel(wanted).tolist()
    assert reply.clocks[0] == 1 + design.latency(int(expected.cycles[0]))


def test_a_load_image_is_refused():
    with pytest.raises(InputError, match="no load image"):
        driver_for(fit(toggler(1), DIRECT), Words.packet([1]))
