"""Data in an `.npz`, under the keys that numpy's, scikit-learn's and Keras's users give it."""

import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from codonmesh.model.arrays import read_npz
from codonmesh.model.dataset import Dataset, from_arrays
from codonmesh.model.errors import InputError, naming
from codonmesh.model.words import listed

_NAMES = (("x", "y"), ("images", "labels"), ("data", "target"), ("data", "labels"))


def _keys(keys: Iterable[str], part: str) -> tuple[str, str] | None:
    """The keys of the rows and of their labels. `part` is "train", "test", or empty for x and y."""
    spelt = {key.lower().replace("_", ""): key for key in keys}
    pairs = [(f"{a}{x}{b}", f"{a}{y}{b}") for x, y in _NAMES for a, b in ((part, ""), ("", part))]
    found = [(spelt[x], spelt.get(y, "")) for x, y in pairs if x in spelt]
    return max(found, key=lambda pair: bool(pair[1]), default=None)


def has_test_keys(path: Path) -> bool:
    """Whether the file has labelled test rows beside its training rows."""
    with suppress(zipfile.BadZipFile, ValueError, RuntimeError), zipfile.ZipFile(path) as archive:
        keys = [name.removesuffix(".npy") for name in archive.namelist()]
        return all(_keys(keys, "test") or [""]) and _keys(keys, "train") is not None
    return False


def read_archive(path: Path, part: str) -> Dataset:
    """The rows of `part`, "train" or "test", or else whichever rows the file has."""
    arrays = read_npz(path)
    with naming(path):
        keys = _keys(arrays, part) or _keys(arrays, "") or _keys(arrays, "train")
        if keys is None:
            raise InputError(
                f"the key x or x_train is missing; the keys are {listed(list(arrays))}"
            )
        return from_arrays(arrays[keys[0]], arrays.get(keys[1]))
