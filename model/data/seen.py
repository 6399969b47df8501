"""How a network knows rows that it has seen, whose scores would flatter it."""

import zlib

import numpy as np

from codonmesh.model.data.inputs import Inputs, digest
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network

SEEN_BEFORE = ", but that includes the rows trained on"
# A file keeps only the lowest hashes, which are a sample of its lessons in any order and number.
_MOST_HASHES = 1024


def taught_hashes(rows: np.ndarray, earlier: np.ndarray | None) -> np.ndarray:
    """What a network keeps of these `rows` of input bits, and of those it was taught `earlier`."""
    hashes = _hashes(rows)
    return np.unique(hashes if earlier is None else np.r_[hashes, earlier])[:_MOST_HASHES]


def was_trained_from(network: Network, inputs: Inputs) -> bool:
    """Whether these are the very data that `train` split."""
    known = metadata_of(network).data_digest
    return bool(known) and known == digest([_bits(inputs)], inputs.labels, inputs.task)


def has_seen(network: Network, inputs: Inputs) -> bool:
    """Whether these are the data that it was trained from, or are all rows that it was taught."""
    return was_trained_from(network, inputs) or _was_taught(network, inputs)


def _was_taught(network: Network, inputs: Inputs) -> bool:
    if (taught := metadata_of(network).taught_rows) is None or inputs.labels is None:
        return False
    hashes = _hashes(_bits(inputs))[inputs.labels != ""]
    distinct = np.unique(hashes)
    sample = distinct if len(taught) < _MOST_HASHES else distinct[distinct <= taught.max()]
    # Where rows mostly repeat each other, new ones repeat the lessons too.
    return (
        2 * len(distinct) > len(hashes) and len(sample) > 0 and bool(np.isin(sample, taught).all())
    )


def _bits(inputs: Inputs) -> np.ndarray:
    return inputs.bits if inputs.unrounded is None else inputs.unrounded


def _hashes(rows: np.ndarray) -> np.ndarray:
    return np.array([zlib.crc32(row.tobytes()) for row in np.packbits(rows, axis=1)], np.uint32)
