from dataclasses import replace

import numpy as np
import pytest

from codonmesh import InputError, Level, Network, load_network, save_network
from codonmesh.model.data.reading import Reading
from codonmesh.model.dataset import from_arrays
from codonmesh.model.encoding.encoder import fit_encoder
from codonmesh.model.metadata import HeldOut, metadata_of, to_extras
from codonmesh.model.tasks.classes import Classes

LEVEL = Level([[[0, 1]]], np.zeros((2, 1, 4), int), winners=1)


def test_every_part_comes_back_from_the_documented_keys(tmp_path):
    encoder = fit_encoder(from_arrays([[0.0, 1.0], [1.0, 0.0]]))
    reading, positions = Reading(decimal=",", units={1: "# cm"}), np.arange(8.0).reshape(4, 2)
    extras = to_extras(
        Network(2, [LEVEL], extras={"note": np.array("mine")}),
        encoder=encoder,
        reading=reading,
        task=Classes(np.array(["a", "b"])),
        label="kind",
        positions=positions,
        rounding_losses={"4": (0.1, 0.2, 0.3)},
        held_out=HeldOut("abc", np.packbits([1, 0])),
    )
    save_network(Network(2, [LEVEL], extras=extras), tmp_path / "n.npz")
    network = load_network(tmp_path / "n.npz")
    keys = [key for key in network.extras if not key.startswith("encoder_")]
    expected = "note reading classes label positions rounding_losses data_digest held_out"
    assert keys == expected.split() and network.extras["note"] == "mine"
    read = metadata_of(network)
    assert (read.reading, read.label, read.task.names.tolist()) == (reading, "kind", ["a", "b"])
    assert (read.rounding_losses, read.held_out.digest) == ({"4": (0.1, 0.2, 0.3)}, "abc")
    assert np.array_equal(read.positions, positions)
    assert np.array_equal(read.encoder.threshold, encoder.threshold)


def test_keys_are_read_once_unless_the_user_changes_them():
    network = Network(2, [LEVEL])
    assert metadata_of(network).task is metadata_of(network).task
    for names in (["a", "b"], ["c", "d"]):
        network.extras["classes"] = np.array(names)
        assert metadata_of(network).task.names.tolist() == names


def test_a_key_of_another_form_stops_only_the_work_that_needs_it():
    network = Network(2, [LEVEL], extras={key: np.array("x") for key in ("positions", "held_out")})
    read = metadata_of(replace(network, extras={**network.extras, "reading": np.array("[1]")}))
    assert (read.positions, read.held_out, read.encoder) == (None, None, None)
    with pytest.raises(InputError, match="key reading is damaged"):
        _ = read.reading
