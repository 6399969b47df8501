"""A memory keeps its patterns, and a check probes it with them."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest

from codonmesh import (
    ChipOptions,
    Shape,
    check_rtl,
    export_verilog,
    load_network,
    save_network,
    train_memory,
)
from codonmesh.floorplan.design import fit
from codonmesh.hdl.image import load_image
from codonmesh.model.memory import shape_network, shape_patterns, store
from codonmesh.model.metadata import metadata_of
from codonmesh.model.recall import measure_recall
from codonmesh.model.tasks.bits import Memory
from codonmesh.sim.simulate import simulate_design

ONE_PN, DIRECT = ChipOptions((1, 1), 1), ChipOptions(direct=True)
PICTURES = np.random.default_rng(0).integers(2, size=(3, 5, 7), dtype=np.uint8)
ROWS = PICTURES.reshape(3, -1)


def without_patterns(network):
    keys = {key: array for key, array in network.extras.items() if not key.startswith("memory_")}
    return replace(network, extras=keys)


@pytest.mark.parametrize("targets", [None, np.eye(3, dtype=int), ROWS[::-1, :9]])
def test_the_file_keeps_the_patterns_and_the_rtl_recalls_them(tmp_path, targets):
    path = tmp_path / "memory.npz"
    train_memory(PICTURES, targets, output=path, noise=0.05, method="least-squares", codons=12)
    memory, wanted = metadata_of(load_network(path)).memory, ROWS if targets is None else targets
    assert (memory.picture, memory.noise) == ((5, 7), 0.05)
    assert np.array_equal(memory.patterns, ROWS) and np.array_equal(memory.targets, wanted)
    run = check_rtl(path, DIRECT, vectors=6, simulator="icarus")
    assert (run.vectors, run.mismatches, run.recalled, run.summary()["probes"]) == (6, 0, 1, 3)
    assert (run.inputs[:3] != ROWS).any()
    assert np.array_equal(run.result.bits[:3], wanted)


def test_a_pattern_that_does_not_come_back_is_counted():
    network = store(ROWS[:2], method="least-squares")
    claimed = replace(network, extras=Memory(ROWS, ROWS).keys())
    run = check_rtl(claimed, DIRECT, inputs=ROWS, simulator="icarus")
    assert (run.mismatches, run.recalled) == (0, 2 / 3)


def test_random_vectors_are_not_taken_for_noisy_copies_of_sparse_patterns():
    rng = np.random.default_rng(0)
    patterns = (rng.random((4, 400)) < 0.04).view(np.uint8)
    memory = Memory(patterns, patterns)
    assert memory.nearest(memory.probes(np.arange(8), rng)).tolist() == [0, 1, 2, 3] * 2
    assert (memory.nearest((rng.random((50, 400)) < 0.1).view(np.uint8)) == -1).all()


@pytest.mark.parametrize(
    "damage",
    [
        {"memory_shape": np.array([5, 8])},
        {"memory_shape": np.array([-5, -7])},
        {"memory_noise": np.array("much")},
        {"memory_patterns": np.zeros((0, 5), np.uint8)},
        {"memory_patterns": ROWS},
        {"memory_targets": np.zeros((2, 5), np.uint8)},
    ],
)
def test_keys_that_do_not_fit_count_as_absent(damage):
    network = store(PICTURES, method="hc")
    assert metadata_of(replace(network, extras=network.extras | damage)).memory is None


@pytest.mark.parametrize("shape", [Shape(), Shape(seed=1), Shape(1024, share=16)])
def test_the_default_shapes_recall(shape):
    network = shape_network(shape)
    assert np.array_equal(metadata_of(network).memory.patterns, shape_patterns(shape))
    assert measure_recall(network, shape_patterns(shape), probes=64).exact == 1


def test_an_export_and_its_testbench_recall(tmp_path, cli):
    export_verilog(Shape(32, 16, patterns=2), tmp_path, ONE_PN)
    printed = cli("sim", "--rtl", tmp_path, "--vectors", 2, "--simulator", "icarus").out
    assert "2 of 2 noisy patterns came back whole" in printed
    command = "iverilog -o bench tb/testbench.v rtl/*.v && vvp bench"
    printed = subprocess.check_output(command, shell=True, cwd=tmp_path, text=True)
    assert printed.endswith("2 of 2 noisy patterns came back whole\nPASS\n")


@pytest.mark.parametrize("hardware", [ONE_PN, DIRECT])
@pytest.mark.parametrize("vectors", [2, 8])
def test_probes_cost_no_coverage(tmp_path, hardware, vectors):
    network = shape_network(Shape(16, 8, patterns=4))
    save_network(without_patterns(network), tmp_path / "earlier.npz")
    probed = check_rtl(network, hardware, vectors=vectors)
    plain = check_rtl(tmp_path / "earlier.npz", hardware, vectors=vectors)
    assert (probed.fault, plain.fault, plain.recalled) == (None, None, None)
    assert "recalled" not in plain.summary()
    assert probed.coverage.read >= plain.coverage.read


@pytest.mark.parametrize("targets", [None, ROWS[:, :4]])
def test_a_mesh_catches_a_wrong_entry_that_only_a_brief_vector_reads(targets):
    design = fit(store(ROWS[:, :6], targets, order=2, method="hc"), ONE_PN)
    zeros, every = np.zeros((1, 6), int), np.arange(64)[:, None] >> np.arange(6) & 1
    sound = simulate_design(design, zeros, brief_inputs=every)
    assert (sound.fault, sound.coverage.fraction) == (None, 1)
    # The vector of zeros reads only the first entry of each table.
    network, level = design.network, design.network.levels[0]
    tables = level.tables.copy()
    tables[0, 0, 1] += 1 if tables[0, 0, 1] < tables[0, 0].max() else -1
    wrong = replace(network, levels=[replace(level, tables=tables)])
    image = load_image(fit(wrong, ChipOptions(chip=design.chip)))
    assert not simulate_design(design, zeros, image=image).fault
    found = simulate_design(design, zeros, image=image, brief_inputs=every)
    assert "in further vector" in found.fault and "CN 0" in found.fault
