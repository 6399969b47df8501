"""Reading and writing numpy's `.npy` and `.npz` files: no pickle, bounded size, stable bytes."""

import io
import math
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike

from codonmesh.model.errors import InputError, naming
from codonmesh.model.files import PathLike, write_marked
from codonmesh.model.support import limits

# What zipfile and numpy raise on damaged bytes. RuntimeError covers encryption and odd codecs.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)
_BAD_HEADER = (TokenError, SyntaxError, TypeError, *_DAMAGE)


def _declared_bytes(file: IO[bytes], stored: int, name: str, limit: limits.Limit) -> int:
    """The size that an array's header declares, refused if the file does not hold that much."""
    try:
        wide = npy.read_magic(file) > (1, 0)
        shape, _, dtype = (npy.read_array_header_2_0 if wide else npy.read_array_header_1_0)(file)
    except _BAD_HEADER as error:
        raise InputError(f"{name} is not a numpy array ({error})") from None
    if dtype.hasobject:
        raise InputError(f"{name} holds pickled objects, which are never read; use numbers or text")
    # An axis of length 0 hides the others from the size, and numpy fails on huge ones.
    if min(shape, default=0) < 0 or (0 in shape and math.prod(filter(None, shape)) >> 32):
        raise InputError(f"{name} cannot have the shape {shape}")
    size = math.prod(shape) * max(dtype.itemsize, 1)
    limit.check(size, f"{name}, of shape {shape}")
    if dtype.itemsize and size > stored - file.tell():
        raise InputError(f"{name} is cut off: shape {shape} needs {size:,} bytes")
    return size


def read_npy(path: PathLike) -> np.ndarray:
    """The array in a `.npy` file."""
    with Path(path).open("rb") as file:
        _declared_bytes(file, Path(path).stat().st_size, str(path), limits.FILE_BYTES)
        file.seek(0)
        try:
            return npy.read_array(file, allow_pickle=False)
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is damaged ({error})") from None


def read_npz(path: PathLike, limit: limits.Limit = limits.FILE_BYTES) -> dict[str, np.ndarray]:
    """Every array in an `.npz` file, by key. Sizes are checked before any array is read."""
    with Path(path).open("rb") as file:
        try:
            with naming(path), zipfile.ZipFile(file) as archive:
                return _read_members(archive, limit)
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(f"{path} is cut off, damaged or not an .npz file ({error})") from None


def _read_members(archive: zipfile.ZipFile, limit: limits.Limit) -> dict[str, np.ndarray]:
    members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
    total = 0
    for key, info in members.items():
        with archive.open(info) as member:
            total += _declared_bytes(member, info.file_size, key, limit)
    limit.check(total)
    arrays = {}
    for key, info in members.items():
        with archive.open(info) as member:
            arrays[key] = npy.read_array(member, allow_pickle=False)
    return arrays


def npz_mark(kind: str) -> bytes:
    """The zip comment by which an `.npz` of this kind is known to be ours."""
    return f"codonmesh {kind} file".encode()


class _Member(zipfile.ZipInfo):
    """Before 3.11.4, Python wrote another header, which would change a chip's SIGNATURE."""

    def FileHeader(self, zip64: bool | None = None) -> bytes:
        self.create_version = self.extract_version = 45
        header = super().FileHeader(zip64)
        # Version 4.5 is ZIP64, whose sizes stand in the extra field and not in these eight bytes.
        return header[:18] + b"\xff" * 8 + header[26:]


def npz_bytes(arrays: Mapping[str, ArrayLike], kind: str) -> bytes:
    """The contents of an `.npz` of this `kind`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = npz_mark(kind)
        for key, array in arrays.items():
            # A bare ZipInfo has a fixed date, so equal arrays give equal bytes.
            with archive.open(_Member(f"{key}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, np.asarray(array), allow_pickle=False)
    return buffer.getvalue()


def write_npz(path: PathLike, arrays: Mapping[str, ArrayLike], kind: str) -> None:
    """Write an `.npz` that may replace only an earlier one of the same `kind`."""
    write_marked(path, npz_bytes(arrays, kind), npz_mark(kind))


def checked_vector(value: ArrayLike, key: str, kinds: str) -> np.ndarray:
    """The array of a `key`, which must have one axis and one of these `kinds` of dtype."""
    array = np.asarray(value)
    if array.ndim != 1 or array.dtype.kind not in kinds:
        raise InputError(f"{key} cannot be {array.dtype} of shape {array.shape}")
    return array
