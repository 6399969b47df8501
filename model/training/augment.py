"""Training pictures, slightly moved, turned, stretched and bent afresh at every use.

A warp is a sparse matrix from pixels to pixels, so it costs one product for a run of pictures.
"""

import numpy as np
from scipy import ndimage, sparse

from codonmesh.model.data.pictures import pixel_columns
from codonmesh.model.encoding.encoder import Encoder

_WARPS = 1024
_WARP_PIXELS = 1 << 21
# A batch is cut into this many runs, each with one warp.
_RUNS, _LEAST_RUN = 32, 32
# At strength 1, the standard deviations of a shift and a bend, as fractions of the picture's side,
# of a turn in radians, and of a stretch or a shear.
_SHIFT, _BEND, _TURN, _STRETCH = 0.03, 0.02, 0.1, 0.06


def random_warp(grid: np.ndarray, strength: float, rng: np.random.Generator) -> sparse.csr_array:
    """A bilinear warp of pictures whose columns are `grid`, (height, width, channels)."""
    size = np.array(grid.shape[:2]).reshape(2, 1, 1)
    centred = np.indices(grid.shape[:2]) - (size - 1) / 2
    turn = rng.normal(0, _TURN) * np.array([[0, 1], [-1, 0]])
    move = np.tensordot(turn + rng.normal(0, _STRETCH, (2, 2)), centred, 1)
    bend = ndimage.gaussian_filter(rng.normal(size=move.shape), (0, *size.ravel() / 7), mode="wrap")
    move += size * (rng.normal(0, _SHIFT, (2, 1, 1)) + bend * _BEND / (bend.std() + 1e-9))
    origin = np.clip(np.indices(grid.shape[:2]) + strength * move, 0, size - 1)
    corners = np.floor(origin) + np.indices((2, 2)).reshape(2, 4).T.reshape(4, 2, 1, 1)
    weights = (1 - np.abs(corners - origin)).prod(axis=1).astype(np.float32)
    row, column = np.minimum(corners, size - 1).astype(int).transpose(1, 0, 2, 3)
    parts = np.broadcast_arrays(weights[..., None], grid, grid[row, column])
    fraction, target, read = (part.ravel() for part in parts)
    return sparse.csr_array((fraction, (target, read)), shape=(grid.size, grid.size))


class Pictures:
    """Gives the input bits of some rows, (inputs, vectors), each time under new warps."""

    def __init__(
        self, pixels: np.ndarray, encoder: Encoder, strength: float, rng: np.random.Generator
    ) -> None:
        self._pixels, self._cuts = pixels, encoder.threshold[:, None].astype(np.float32)
        read, self._source = np.unique(encoder.source, return_inverse=True)
        grid = pixel_columns(encoder.image.tolist())
        count = int(np.clip(_WARP_PIXELS // grid.size, 16, _WARPS))
        self._warps = [random_warp(grid, strength, rng)[read] for _ in range(count)]

    def __call__(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        bits = np.empty((len(self._source), len(rows)), bool)
        run = max(_LEAST_RUN, len(rows) // _RUNS)
        for first in range(0, len(rows), run):
            pixels = self._pixels[rows[first : first + run]].T.astype(np.float32, order="C")
            warped = self._warps[rng.integers(len(self._warps))] @ pixels
            np.greater(warped[self._source], self._cuts, out=bits[:, first : first + run])
        return bits.view(np.uint8)
