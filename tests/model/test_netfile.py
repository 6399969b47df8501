import io
import pickle
import zipfile

import numpy as np
import pytest

from checks.samples import random_network
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.netfile import load_network, save_network
from codonmesh.model.network import Level, Network

GOOD = {
    "format": 1,
    "inputs": 4,
    "taps0": np.array([[[0, 1], [2, 3]]] * 2),
    "tables0": np.arange(-16, 16).reshape(4, 2, 4),
}


def write(folder, **changes):
    arrays = {key: value for key, value in (GOOD | changes).items() if value is not None}
    np.savez(folder / "net.npz", **arrays)
    return folder / "net.npz"


def test_a_file_from_plain_savez_gets_the_defaults(tmp_path):
    network = load_network(write(tmp_path, note="kept"))
    (level,) = network.levels
    assert (network.cycles, level.winners, level.pool, level.preload) == (1, 0, 4, False)
    assert not level.bias.any()
    assert network.extras["note"] == "kept"


def test_saving_keeps_the_behaviour_and_gives_the_same_bytes(tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(10):
        network = random_network(rng)
        save_network(network, tmp_path / "a")
        save_network(load_network(tmp_path / "a"), tmp_path / "b")
        assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
        inputs = rng.integers(2, size=(4, network.inputs))
        loaded = evaluate(load_network(tmp_path / "b"), inputs)
        assert np.array_equal(loaded.sums, evaluate(network, inputs).sums)
    assert np.load(tmp_path / "a")["format"] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "format is 2.*newer"),
        ({"format": None}, "format is missing"),
        ({"tables0": None}, "tables0 is missing"),
        ({"inputs": 2.5}, "inputs must be a whole number, not 2.5"),
        ({"inputs": [4, 4]}, r"inputs .* shape \(2,\)"),
        ({"cycles": 0}, "cycles.* at least 1, not 0"),
        ({"taps0": np.array([[[0, 1], [8, 3]]])}, r"taps0\[0, 1, 0\] is 8"),
        ({"taps0": np.array([[[0, -1], [2, 3]]])}, r"taps0\[0, 0, 1\] is -1"),
        ({"taps0": np.zeros((3, 2, 2), int)}, "taps0 has 3 groups"),
        ({"taps0": np.zeros((1, 2, 2))}, "taps0 must hold integers, not float64"),
        ({"taps0": np.zeros((1, 2, 17), int)}, "order is 17, past the limit of 16"),
        ({"tables0": np.zeros((4, 2, 8), int)}, r"tables0 has shape \(4, 2, 8\)"),
        ({"tables0": np.zeros((4, 2, 4))}, "tables0 must hold integers, not float64"),
        ({"tables0": np.full((4, 2, 4), 1 << 30)}, "could reach 2147483648"),
        ({"tables0": np.full((4, 2, 4), 1 << 63, np.uint64)}, "passes 32 signed bits"),
        ({"bias0": np.zeros(3, int)}, r"bias0 must have shape \(4,\), not \(3,\)"),
        ({"pool0": 3}, "pool0 is 3"),
        ({"pool0": 2, "winners0": 3}, "winners0 is 3"),
        ({"inputs": 5, "preload0": True}, "preload0 needs as many CNs"),
        ({"taps2": GOOD["taps0"]}, "taps2 belongs to no level"),
        ({"winner0": 1}, "did you mean winners"),
        ({"bias": np.zeros(4, int)}, "did you mean bias and a level number"),
        ({"cycle": 5}, "did you mean cycles"),
        ({"bias0": np.array([{}], object)}, "bias0 holds pickled objects"),
    ],
)
def test_a_malformed_network_is_refused_with_key_and_value(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load_network(write(tmp_path, **changes))


def test_a_pickle_and_a_cut_off_file_are_refused(tmp_path):
    whole = write(tmp_path).read_bytes()
    for content in (pickle.dumps(GOOD), whole[: len(whole) // 2], b""):
        (tmp_path / "net.npz").write_bytes(content)
        with pytest.raises(InputError, match="cut off, damaged or not an"):
            load_network(tmp_path / "net.npz")


def test_a_small_file_that_declares_a_huge_array_is_refused(tmp_path):
    header = io.BytesIO()
    layout = {"descr": "<i8", "fortran_order": False, "shape": (1 << 20, 1 << 20)}
    np.lib.format.write_array_header_1_0(header, layout)
    with zipfile.ZipFile(tmp_path / "net.npz", "w") as archive:
        archive.writestr("tables0.npy", header.getvalue())
    with pytest.raises(InputError, match=r"tables0.*past the limit"):
        load_network(tmp_path / "net.npz")


def test_damaged_bytes_are_refused_or_harmless(tmp_path):
    rng = np.random.default_rng(0)
    np.savez_compressed(tmp_path / "small.npz", **GOOD)
    originals = [write(tmp_path).read_bytes(), (tmp_path / "small.npz").read_bytes()]
    for trial in range(1500):
        content = bytearray(originals[trial % 2])
        content[rng.integers(len(content))] = rng.integers(256)
        (tmp_path / "net.npz").write_bytes(content)
        try:
            level = load_network(tmp_path / "net.npz").levels[0]
        except InputError:
            continue
        assert np.array_equal(level.tables, GOOD["tables0"])


def test_other_files_are_never_overwritten(tmp_path):
    theirs = write(tmp_path)
    before, network = theirs.read_bytes(), load_network(theirs)
    with pytest.raises(InputError, match="not an earlier output"):
        save_network(network, theirs)
    assert theirs.read_bytes() == before
    save_network(network, tmp_path / "ours.npz")
    with pytest.raises(InputError, match="not an earlier output"):
        evaluate(network, [[0, 0, 0, 0]]).save(tmp_path / "ours.npz")


def test_real_valued_tables_are_not_saved(tmp_path):
    with pytest.raises(InputError, match="quantise"):
        save_network(Network(1, [Level([[[0]]], [[[0.5, 1.0]]])]), tmp_path / "net.npz")
    assert not list(tmp_path.iterdir())
