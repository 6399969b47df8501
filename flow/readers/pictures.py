"""Files that each hold one picture."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from codonmesh.flow.readers.opening import damaged
from codonmesh.model import progress
from codonmesh.model.data.schema import Schema
from codonmesh.model.dataset import Dataset, from_arrays
from codonmesh.model.errors import InputError, naming
from codonmesh.model.support import limits

# Pillow reads many more, some of them by running other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")


def read_pictures(
    files: Sequence[Path], labels: Sequence[str] | None, like: Schema | None
) -> Dataset:
    """A row for each file. It has colours if the data that it is `like` had, or else if any has."""
    pictures: list[np.ndarray] = []
    for at in progress.track(range(len(files)), "Reading pictures"):
        with naming(files[at]):
            pictures.append(_pixels(files[at], len(files)))
            (height, width), first = pictures[at].shape[:2], pictures[0].shape
            if (height, width) != first[:2]:
                raise InputError(
                    f"it is {width} × {height} pixels, but {files[0]} is {first[1]} × {first[0]}; "
                    "bring the pictures to one size"
                )
            if pictures[at].dtype != pictures[0].dtype:
                raise InputError(f"its pixels have another number of bits than those of {files[0]}")
    coloured = any(each.ndim == 3 for each in pictures)
    if coloured or (like and like.width == 3 * math.prod(first)):
        pictures = [each if each.ndim == 3 else np.dstack([each] * 3) for each in pictures]
    dataset = from_arrays(np.stack(pictures), labels).as_images(pictures[0].shape)
    names = np.array([f"{file.parent.name}/" * bool(labels) + file.name for file in files], object)
    reading = replace(dataset.reading, identifiers=("file",))
    return replace(dataset, reading=reading, identifiers={"file": names} if like else {})


def _pixels(path: Path, count: int) -> np.ndarray:
    """One of `count` pictures as a viewer shows it: upright, on white, and grey if it looks so."""
    from PIL import Image, ImageOps

    with damaged("a picture"), Image.open(path, formats=_FORMATS) as stored:
        limits.INPUTS.check(math.prod(stored.size), "the pixels")
        limits.FILE_BYTES.check(count * math.prod(stored.size) * len(stored.mode), "the pictures")
        picture = ImageOps.exif_transpose(stored)
        if picture.has_transparency_data:
            white = Image.new("RGBA", picture.size, "white")
            picture = Image.alpha_composite(white, picture.convert("RGBA"))
        pixels = np.asarray(picture if picture.mode[0] in "LIF" else picture.convert("RGB"))
    return pixels[..., 0] if pixels.ndim == 3 and (pixels == pixels[..., :1]).all() else pixels
