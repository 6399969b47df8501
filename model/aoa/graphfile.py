"""The graph file: an `.npz` with `B`, `C` and `F`, and optionally `blocks` and `zones`.

A large matrix X is given by its arcs instead: `X_shape`, `X_rows`, `X_columns` and `X_weights`.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from codonmesh.model.aoa.graph import VERTICES, Graph, Matrix, make_graph
from codonmesh.model.errors import InputError, naming
from codonmesh.model.files import PathLike, check_replaceable
from codonmesh.model.support.arrays import npz_mark, read_npz, write_npz

_KIND = "graph"
_PARTS = ("shape", "rows", "columns", "weights")
_MOST_DENSE_ELEMENTS = 1 << 22


def load_graph(path: PathLike) -> Graph:
    """Read and check a graph file."""
    arrays = read_npz(path)
    with naming(path):
        return graph_from_arrays(arrays)


def save_graph(graph: Graph, path: PathLike, extras: Mapping[str, ArrayLike] | None = None) -> None:
    """Write a graph file, with any further keys. It replaces only one that codonmesh wrote."""
    arrays = {**(extras or {}), "F": graph.patterns}
    if graph.blocks is not None:
        arrays["blocks"] = graph.blocks
    dense = math.prod(graph.weights.shape) <= _MOST_DENSE_ELEMENTS
    for name, matrix in (("B", graph.B), ("C", graph.C)):
        if dense:
            arrays[name] = matrix.toarray()
        else:
            arcs = matrix.tocoo()
            parts = zip(_PARTS, (arcs.shape, arcs.row, arcs.col, arcs.data), strict=True)
            arrays |= {f"{name}_{part}": value for part, value in parts}
    write_npz(path, arrays, _KIND)


def check_graph_path(path: PathLike) -> None:
    """Refuse now, before long work, a path that `save_graph` would refuse."""
    check_replaceable(path, npz_mark(_KIND))


def graph_from_arrays(arrays: Mapping[str, np.ndarray]) -> Graph:
    """The graph that a file's arrays describe."""
    B, C = _matrix(arrays, "B"), _matrix(arrays, "C")
    return make_graph(B, C, _key(arrays, "F"), arrays.get("blocks"))


def _key(arrays: Mapping[str, np.ndarray], key: str) -> np.ndarray:
    if key not in arrays:
        found = ", ".join(map(repr, list(arrays)[:12])) or "nothing"
        raise InputError(
            f"the key {key} is missing; a graph needs B, C and F, and this has {found}"
        )
    return arrays[key]


def _matrix(arrays: Mapping[str, np.ndarray], name: str) -> Matrix:
    keys = [f"{name}_{part}" for part in _PARTS]
    if not any(key in arrays for key in keys[1:]):
        return _key(arrays, name)
    if name in arrays:
        raise InputError(f"{name} is given twice: as a matrix and by its arcs")
    shape, rows, columns, weights = (_key(arrays, key) for key in keys)
    if shape.shape != (2,) or shape.dtype.kind not in "iu" or shape.min() < 0:
        raise InputError(f"{keys[0]} must be two whole numbers: the rows and the columns")
    VERTICES.check(max(1, int(shape.max())), keys[0])
    if weights.dtype.kind not in "biuf":
        raise InputError(f"{keys[3]} must hold real numbers, not {weights.dtype}")
    for key, places, size in zip(keys[1:3], (rows, columns), shape, strict=True):
        if places.ndim != 1 or places.shape != weights.shape:
            raise InputError(f"{key} has shape {places.shape}, but {keys[3]} has {weights.shape}")
        if places.size and places.dtype.kind not in "iu":
            raise InputError(f"{key} must hold integers, not {places.dtype}")
        if (outside := places[(places < 0) | (places >= size)]).size:
            raise InputError(f"{key} holds {outside[0]}, outside 0 to {int(size) - 1}")
    ends = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.coo_array((weights.astype(np.float64), ends), shape=tuple(shape.tolist()))
