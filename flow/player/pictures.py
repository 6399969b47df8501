"""Bits, and rows of data, as small pictures and cells of text."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from codonmesh.model.data.pictures import pixel_columns
from codonmesh.model.dataset import Dataset
from codonmesh.model.fields import grid_positions
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network

MOST_SIDE, MOST_COLUMNS, LONGEST_TEXT = 256, 12, 60
_SHADES = 16
# The colours of a 0 and a 1: plain, where it is not the stored pattern's, and not the model's.
_TONES = np.array(
    [
        [(22, 32, 50), (232, 241, 252)],
        [(122, 74, 16), (255, 184, 64)],
        [(158, 22, 58), (255, 92, 128)],
    ]
)
_PALETTE = np.linspace(_TONES[:, 0], _TONES[:, 1], _SHADES, axis=1).round().astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Grid:
    """The pixel of each of some bits, in a picture of this `shape`. Several may have one pixel."""

    pixels: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def of(cls, network: Network, level: int | None = None) -> "Grid":
        """For a level, or else the inputs: the picture's own shape if any, and else a square."""
        metadata = metadata_of(network)
        own = slice(network.inputs) if level is None else slice(*network.starts[level : level + 2])
        places = grid_positions(own.stop - (own.start or 0))
        if level is None and (encoder := metadata.encoder) and encoder.image.size:
            columns = pixel_columns(encoder.image.tolist())
            found = np.unravel_index(np.argsort(columns, axis=None)[encoder.source], columns.shape)
            return cls._at(np.column_stack(found[:2]), np.array(columns.shape[:2]))
        if metadata.positions is not None:
            given = metadata.positions[own] - metadata.positions[own].min(axis=0)
            if (given % 1 == 0).all() and 0.9 <= np.prod(given.max(axis=0) + 1.0) / len(given) <= 2:
                places = given
        return cls._at(places.astype(int), places.max(axis=0).astype(int) + 1)

    @classmethod
    def _at(cls, places: np.ndarray, extent: np.ndarray) -> "Grid":
        step = -(-extent.max() // MOST_SIDE)
        rows, columns = (-(-extent // step)).tolist()
        return cls(places // step @ [columns, 1], (rows, columns))

    def image(
        self, bits: np.ndarray, stored: np.ndarray | None = None, model: np.ndarray | None = None
    ) -> Image.Image:
        """A pixel is coloured if any of its `bits` differs from `stored`, or from the `model`'s."""
        size = self.shape[0] * self.shape[1]
        counts = np.bincount(self.pixels, minlength=size).clip(min=1)
        shades = (np.bincount(self.pixels, bits, size) / counts * (_SHADES - 1)).round()
        tones = np.zeros(size)
        for tone, other in enumerate((stored, model), start=1):
            if other is not None:
                tones[self.pixels[bits != other]] = tone
        image = Image.fromarray((tones * _SHADES + shades).astype(np.uint8).reshape(self.shape))
        image.putpalette(_PALETTE.tobytes())
        return image

    def place(self, bit: int) -> list[float]:
        """The centre of a bit's pixel, as fractions of the height and the width."""
        return ((np.array(divmod(self.pixels[bit], self.shape[1])) + 0.5) / self.shape).tolist()


def data_url(image: Image.Image) -> str:
    image.save(file := io.BytesIO(), "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def row_picture(dataset: Dataset, row: int, shape: list[int]) -> Image.Image:
    """A row that is a picture of this `shape`, from its darkest value to its lightest."""
    values = np.nan_to_num(dataset.values[row].astype(np.float64), posinf=0, neginf=0)
    pixels = ((values - values.min()) / (np.ptp(values) or 1))[pixel_columns(shape)]
    pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., :1]
    image = Image.fromarray(
        (_TONES[0, 0] + pixels * (_TONES[0, 1] - _TONES[0, 0])).astype(np.uint8)
    )
    image.thumbnail((MOST_SIDE // 2, MOST_SIDE // 2))
    return image


def row_cells(dataset: Dataset, row: int) -> list[tuple[str, str]]:
    """The titles of a row's first columns, each with its value."""
    cells = []
    for column, title in enumerate(dataset.titles()[:MOST_COLUMNS]):
        value, words = dataset.values[row, column], dataset.categories.get(column)
        text = "–" if np.isnan(value) else f"{value:.6g}" if words is None else words[int(value)]
        cells.append((shortened(title), shortened(text)))
    return cells


def shortened(text: str) -> str:
    return str(text) if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"
