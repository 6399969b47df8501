"""Files of named arrays, under the keys that numpy's, MATLAB's and Keras's users give them."""

import math
import re
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from codonmesh.flow.readers.opening import damaged, library
from codonmesh.model.dataset import Dataset, as_array, from_arrays, label_text
from codonmesh.model.errors import InputError, naming
from codonmesh.model.support import limits
from codonmesh.model.support.arrays import read_npy, read_npz
from codonmesh.model.support.words import listed

# For each key, a function that reads its array.
Arrays = Mapping[str, Callable[[], np.ndarray]]
_ROWS, _LABELS = ("x", "images", "data", "features"), ("y", "labels", "label", "target")


def npy_arrays(path: Path) -> Arrays:
    return {"x": partial(read_npy, path)}


def npz_arrays(path: Path) -> Arrays:
    whole = cache(partial(read_npz, path))
    keys = None
    with suppress(zipfile.BadZipFile, ValueError, RuntimeError), zipfile.ZipFile(path) as archive:
        keys = [name.removesuffix(".npy") for name in archive.namelist()]
    return {key: partial(lambda key: whole()[key], key) for key in keys or whole()}


def hdf5_arrays(path: Path) -> Arrays:
    h5py, keys = library("h5py", "HDF5", "hdf5"), []

    def read(key: str) -> np.ndarray:
        with naming(path), damaged("HDF5"), h5py.File(path) as file:
            stored = file[key]
            limits.FILE_BYTES.check(stored.nbytes, key)
            if stored.external or stored.is_virtual:
                raise InputError(f"{key} is stored in other files, which are not read")
            if (kind := stored.attrs.get("MATLAB_class")) is None:
                return np.asarray(stored[()])
            if kind in (b"cell", b"char") or "MATLAB_object_decode" in stored.attrs:
                raise InputError(f"{key} is not numbers; in MATLAB, save it with -v7")
            return _from_matlab(np.asarray(stored[()]).T)

    with naming(path), damaged("HDF5"), h5py.File(path) as file:
        file.visititems(lambda key, each: keys.append(key) if hasattr(each, "dtype") else None)
    return {key: partial(read, key) for key in keys}


def matlab_arrays(path: Path) -> Arrays:
    from scipy import io

    def read(key: str, shape: tuple[int, ...], kind: str) -> np.ndarray:
        if kind == "struct":
            raise InputError(f"{path}: {key} is a struct; save its fields as arrays, with -struct")
        with naming(path), damaged("a MATLAB file"):
            limits.FILE_BYTES.check(math.prod(shape) * (8 if kind == "double" else 1), key)
            return _from_matlab(as_array(io.loadmat(path, variable_names=[key])[key], key))

    with naming(path), damaged("a MATLAB file"):
        if io.matlab.matfile_version(path)[0] < 2:
            return {key: partial(read, key, *rest) for key, *rest in io.whosmat(path)}
    return hdf5_arrays(path)


def _from_matlab(array: np.ndarray) -> np.ndarray:
    """Text is padded with spaces, or is in cells that each hold an array."""
    if array.dtype == object:
        cells = [each.item() if each.size else None for each in array.ravel()]
        return np.array(cells, object).reshape(array.shape)
    return np.strings.rstrip(array) if array.dtype.kind == "U" else array


def _key(keys: Iterable[str], names: Iterable[str], part: str) -> str | None:
    """The key for one of `names` in `part`, such as X_train or train/x. `part` may be empty."""

    def plain(key: str) -> str:
        return re.sub("[_/]", "", key.lower())

    spelt = {plain(key): key for key in keys}
    wanted = (plain(each) for name in names for each in (part + name, name + part))
    return next((spelt[each] for each in wanted if each in spelt), None)


def has_test_keys(arrays: Arrays) -> bool:
    """Whether the file has labelled test rows beside its training rows."""
    needed = ((_ROWS, "train"), (_ROWS, "test"), (_LABELS, "test"))
    return all(_key(arrays, names, part) for names, part in needed)


def read_archive(
    path: Path, arrays: Arrays, part: str, label: str | None, groups: Sequence[str]
) -> Dataset:
    """The rows of `part`, "train" or "test", or else whichever rows the file has.

    `label` and `groups` name keys that have a value for each row.
    """
    found = next((each for each in (part, "", "train") if _key(arrays, _ROWS, each)), "")

    def read(names: Sequence[str], lacking: str) -> np.ndarray:
        if key := _key(arrays, names, found) or _key(arrays, names, ""):
            return arrays[key]()
        raise InputError(f"{path}: {lacking}; the keys are {listed(list(arrays))}")

    x, y = read(_ROWS, "the key x or x_train is missing"), None
    if label is not None:
        # The training data may have been a table, whose label had a name of its own.
        y = read([label, *_LABELS * (part == "test")], f"`label`: there is no key {label!r}")
    elif key := _key(arrays, _LABELS, found):
        y = arrays[key]()
    if y is not None and x.ndim > 1 and y.ndim:
        x, y = _in_rows(x, y)
    together = {name: read([name], f"`group`: there is no key {name!r}") for name in groups}
    with naming(path):
        dataset = from_arrays(x, y)
        codes = {name: _codes(name, values, len(x)) for name, values in together.items()}
    return replace(dataset, groups=codes)


def _in_rows(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """MATLAB's users often keep an example, or its label, in each column."""
    if y.ndim == 2 and y.shape[1] > 1:
        hot = y == 1
        if len(y) == 1 < len(x) or hot.sum(axis=1).max(initial=0) > 1 == hot.sum(axis=0).max():
            y = y.T
    return np.moveaxis(x, -1, 0) if len(x) != len(y) == x.shape[-1] else x, y


def _codes(name: str, values: Any, rows: int) -> np.ndarray:
    if not values.size == max(values.shape, default=1) == rows:
        raise InputError(
            f"`group`: {name} must hold one value for each of {rows:,} rows, not {values.shape}"
        )
    words = np.array(list(map(label_text, values.ravel().tolist())))
    return np.where(words == "", np.nan, np.unique(words, return_inverse=True)[1])
