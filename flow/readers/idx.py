"""Folders of IDX files, the format of MNIST, plain or gzipped."""

import gzip
import math
import re
import struct
import zlib
from pathlib import Path

import numpy as np

from codonmesh.model.dataset import Dataset, from_arrays
from codonmesh.model.errors import InputError, naming
from codonmesh.model.support import limits

_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_GZIP_MARK = b"\x1f\x8b"
_NAME = re.compile(r"(train|t10k|test)[-_. ](images|labels)[-_. ]idx", re.IGNORECASE)


def read_idx(path: Path) -> np.ndarray:
    """The array in one IDX file."""
    try:
        with path.open("rb") as raw:
            # Browsers unpack a download and keep its .gz, so the name is no guide.
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP_MARK) else raw
            zero, kind, axes = struct.unpack(">HBB", file.read(4))
            if zero or kind not in _TYPES or not 1 <= axes <= 4:
                raise InputError(f"{path} is not an IDX file of one to four axes")
            shape, dtype = struct.unpack(f">{axes}I", file.read(4 * axes)), np.dtype(_TYPES[kind])
            size = math.prod(shape) * dtype.itemsize
            if not size:
                raise InputError(f"{path} is empty: its shape is {shape}")
            limits.FILE_BYTES.check(size, f"{path}, of shape {shape}")
            # In pieces, so that memory follows what the file holds and not what it declares.
            content = b"".join(file.read(1 << 24) for _ in range(1 + (size >> 24)))
    except (gzip.BadGzipFile, zlib.error, EOFError, struct.error) as error:
        raise InputError(f"{path} is cut off or damaged ({error})") from None
    if len(content) != size:
        fault = "is cut off" if len(content) < size else "is too long"
        raise InputError(f"{path} {fault}: shape {shape} needs {size:,} bytes")
    return np.frombuffer(content, dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)


def idx_parts(folder: Path) -> dict[str, dict[str, Path]]:
    """The "images" and "labels" files of the "train" and "test" parts that a folder has."""
    parts: dict[str, dict[str, Path]] = {}
    for path in sorted(folder.iterdir()):
        if path.is_file() and not path.name.startswith(".") and (match := _NAME.search(path.name)):
            files = parts.setdefault("train" if match[1].lower() == "train" else "test", {})
            first = files.setdefault(match[2].lower(), path)
            if path != first and path.stem != first.name:
                raise InputError(f"{folder} has both {first.name} and {path.name}; keep one set")
    for part, files in parts.items():
        if lacking := {"images", "labels"} - set(files):
            raise InputError(f"{folder} has no {part} {min(lacking)} file")
    return parts


def read_idx_part(files: dict[str, Path]) -> Dataset:
    images, labels = read_idx(files["images"]), read_idx(files["labels"])
    with naming(f"{files['images']} (x) and {files['labels'].name} (y)"):
        return from_arrays(images, labels)
