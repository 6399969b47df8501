"""Every reader of data, on damaged and odd files: it gives a result or an InputError."""

import gzip
import io
import struct
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

from codonmesh.flow.data import load_dataset, load_inputs
from codonmesh.flow.papers.aoa_study import study
from codonmesh.flow.readers.idx import read_idx
from codonmesh.flow.train import train
from codonmesh.model.aoa.graphfile import load_graph
from codonmesh.model.encoding.encoder import fit_encoder
from codonmesh.model.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TABLE = "id,size,soil,kind\n" + "".join(
    f"{row},{row * 1.5},{('clay', 'sand')[row % 2]},{'ab'[row % 3 == 0]}\n" for row in range(8)
)
TOKENS = [*(bytes([byte]) for byte in b",;|\t \n\r\"'\0\xff.-#(){}09"), b"", b"NA", b"1e999"]
TOKENS += [text.encode() for text in ("\ufeff", "²", "٣", "Total", "9" * 30, "True", "-1")]
KINDS = ["?", "u1", "i1", ">i4", "u8", "f2", "f8", "c8", "U2", "S2", "M8[s]", "m8[s]", "i1,i1"]


def mutants(content, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        mutant = bytearray(content)
        for _ in range(rng.integers(1, 4)):
            at, token = rng.integers(len(mutant) + 1), TOKENS[rng.integers(len(TOKENS))]
            if rng.random() < 0.3:
                token = rng.bytes(1)
            mutant[at : at + rng.choice([0, len(token), len(token), 12, 1000])] = token
        yield bytes(mutant)


def odd_arrays(good, count):
    """Sound files with the wrong contents, which a checksum does not stop."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        arrays = {key: np.array(value) for key, value in good.items()}
        key = rng.choice(list(arrays))
        change, array = rng.integers(4), arrays.pop(key)
        if change == 0:
            arrays[key] = array.astype(int).astype(rng.choice(KINDS))
        elif change == 1:
            arrays[key] = np.resize(array, rng.integers(4, size=rng.integers(5)))
        elif change == 2:
            value = rng.choice(np.array([-1, 0, 2**62, 1e-300, 1e300, np.nan, np.inf], object))
            arrays[key] = array.astype(type(value))
            arrays[key].flat[rng.integers(array.size)] = value
        yield saved(np.savez, **arrays)


def saved(save, *arguments, **arrays):
    file = io.BytesIO()
    save(file, *arguments, **arrays)
    return file.getvalue()


def read_all(path, contents, read):
    """Some files must be read and some refused, or the damage tests little."""
    outcomes = []
    for content in contents:
        path.write_bytes(content)
        outcomes.append(False)
        with suppress(InputError):
            read(path)
            outcomes[-1] = True
    assert set(outcomes) == {True, False}


def encode(path):
    dataset = load_dataset(path)
    fit_encoder(dataset).encode(dataset)


def idx(code, shape, data):
    return struct.pack(f">HBB{len(shape)}I", 0, code, len(shape), *shape) + data


@pytest.fixture
def network(tmp_path):
    (tmp_path / "sound.csv").write_text(TABLE)
    return train(tmp_path / "sound.csv", method="hc", codons=2).network


@pytest.mark.parametrize(
    "text",
    [TABLE, TABLE.replace(",", ";").replace(".", ","), TABLE.partition("\n")[2], "a,b\n1,x\n"],
    ids=["plain", "semicolons", "no header", "one row"],
)
def test_damaged_csvs(tmp_path, network, text):
    def read(path):
        with suppress(InputError):
            load_inputs(path, network)
        encode(path)

    read_all(tmp_path / "data.csv", mutants(text.encode(), 300), read)


@pytest.mark.parametrize("pack", [bytes, lambda content: gzip.compress(content, mtime=0)])
def test_damaged_idx_files(tmp_path, pack):
    images = idx(8, (4, 2, 2), bytes(range(16)))
    (tmp_path / "train-labels-idx1-ubyte").write_bytes(idx(8, (4,), bytes([0, 1, 0, 1])))
    contents = [*map(pack, mutants(images, 300)), *mutants(pack(images), 200)]
    read_all(tmp_path / "train-images-idx3-ubyte", contents, lambda path: encode(path.parent))


@pytest.mark.parametrize("shape", [(4, 6), (4, 2, 3)])
def test_damaged_data_archives(tmp_path, shape):
    good = {"x": np.arange(24).reshape(shape), "y": [0, 1, 0, 1]}
    contents = [*odd_arrays(good, 300), *mutants(saved(np.savez_compressed, **good), 200)]
    read_all(tmp_path / "data.npz", contents, encode)


@pytest.mark.filterwarnings("ignore:Reading .* required additional header parsing")
def test_damaged_arrays_of_bits(tmp_path, network):
    good = saved(np.save, np.eye(2, network.inputs, dtype=np.uint8))
    shapes = [good.replace(b"(2, ", start) for start in (b"(-2,", b"(0, ", b"(2.,")]
    shapes += [good.replace(b"\x01\x00v", b"\x09\x00v"), good.replace(b"(2, ", b"(True,")]
    header = {"descr": "u1", "fortran_order": False, "shape": (0, 10**30)}
    shapes.append(saved(np.lib.format.write_array_header_1_0, header))
    contents = [*shapes, *mutants(good, 1000)]
    read_all(tmp_path / "bits.npy", contents, lambda path: load_inputs(path, network))


@pytest.mark.parametrize(
    "b",
    [
        {"B": [[1, 2], [1, 0]]},
        {"B_shape": [2, 2], "B_rows": [0, 0, 1], "B_columns": [0, 1, 0], "B_weights": [1, 2, 1]},
    ],
    ids=["dense", "arcs"],
)
def test_damaged_graphs(tmp_path, b):
    good = b | {"C": [[0, 1], [1, 1]], "F": [1, 2], "blocks": [0, 0, 1, 1], "zones": [0, 0, 1, 1]}
    read_all(tmp_path / "graph.npz", mutants(saved(np.savez, **good), 200), load_graph)
    read_all(tmp_path / "graph.npz", odd_arrays(good, 300), lambda path: study(path, steps=2))


@pytest.mark.parametrize(
    ("code", "letter", "values"),
    [
        (0x08, "B", [0, 1, 2, 3, 128, 255]),
        (0x09, "b", [0, 1, 2, 3, -128, 127]),
        (0x0B, "h", [0, 1, 2, 3, -300, 258]),
        (0x0C, "i", [0, 1, 2, 3, -70_000, 1 << 30]),
        (0x0D, "f", [0, 1, 2, 3, -0.5, 1.25]),
        (0x0E, "d", [0, 1, 2, 3, -0.1, 1e200]),
    ],
)
def test_idx_elements_are_big_endian_with_the_last_axis_fastest(tmp_path, code, letter, values):
    (tmp_path / "file").write_bytes(idx(code, (2, 3), struct.pack(f">6{letter}", *values)))
    assert read_idx(tmp_path / "file").tolist() == [values[:3], values[3:]]


@pytest.mark.parametrize(("name", "pack"), [("file.gz", bytes), ("file", gzip.compress)])
def test_an_idx_file_is_read_whatever_its_name_says(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(idx(8, (2,), b"\7\11")))
    assert read_idx(tmp_path / name).tolist() == [7, 9]


@pytest.mark.parametrize(
    ("shape", "mebibytes", "message"),
    [((4,), 512, "too long"), ((1 << 30,), 0, "cut off"), ((0, *[0xFFFFFFFF] * 3), 0, "empty")],
)
def test_an_idx_file_that_belies_its_header_costs_little(tmp_path, shape, mebibytes, message):
    zeros = gzip.compress(bytes(1 << 20))
    (tmp_path / "file.gz").write_bytes(gzip.compress(idx(8, shape, b"")) + zeros * mebibytes)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read_idx(tmp_path / "file.gz")
        assert tracemalloc.get_traced_memory()[1] < 64 << 20
    finally:
        tracemalloc.stop()
