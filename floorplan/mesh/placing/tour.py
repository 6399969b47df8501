"""A tour of the mesh that halves it again and again, and so keeps every run of PNs compact."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

_Point = tuple[float, float]
_Box = tuple[range, range]


@dataclass(frozen=True, eq=False)
class Tour:
    """The live PNs in the order of Hilbert's curve, stretched to any rectangle.

    `xy` is (2, stops). After d halvings a stop lies in box `boxes[d]`, which is then crossed in
    the direction `headings[d]`: 0 east, 1 south, 2 west, 3 north. Both are (halvings, stops).
    """

    mesh: tuple[int, int]
    xy: np.ndarray
    boxes: np.ndarray
    headings: np.ndarray

    @property
    def pns(self) -> np.ndarray:
        return self.xy[1] * self.mesh[0] + self.xy[0]


def tour_of(mesh: tuple[int, int], dead: Collection[tuple[int, int]] = ()) -> Tour:
    """The tour that begins at the host port's corner and leaves out the `dead` PNs."""
    width, height = mesh
    end = (width, 0) if width >= height else (0, height)
    left_out = set(dead)
    stops = [
        (xy, path)
        for xy, path in _visit((range(width), range(height)), (0, 0), end, 1)
        if xy not in left_out
    ]
    depth = max(len(path) for _, path in stops)
    # A PN that is alone early stays in its own box.
    paths = np.array([path + path[-1:] * (depth - len(path)) for _, path in stops])
    return Tour(mesh, np.array([xy for xy, _ in stops]).T, *paths[:, :-1].T)


def _visit(
    box: _Box, start: _Point, end: _Point, number: int
) -> Iterator[tuple[tuple[int, int], list[tuple[int, int]]]]:
    """Each PN of a box that is entered near `start` and left near `end`, with its path."""
    if len(box[0]) == len(box[1]) == 1:
        yield (box[0][0], box[1][0]), [(number, 0)]
        return
    axis = max((0, 1), key=lambda axis: (len(box[axis]), abs(start[axis] - end[axis])))
    along, across = box[axis], box[1 - axis]
    cut = along[_half(len(along))]
    backward = end[axis] < start[axis]
    if start[1 - axis] == end[1 - axis] and 2 * len(along) <= 3 * len(across):
        side: float = across[_half(len(across))]
    else:
        side = max(start, end, key=lambda point: abs(point[axis] - cut))[1 - axis]
    via = (side, cut) if axis else (cut, side)
    halves = [range(along.start, cut), range(cut, along.stop)][:: -1 if backward else 1]
    for turn, (half, ends) in enumerate(zip(halves, [(start, via), (via, end)], strict=True)):
        inner = (across, half) if axis else (half, across)
        for xy, path in _visit(inner, *ends, 2 * number + turn):
            yield xy, [(number, axis + 2 * backward), *path]


def _half(length: int) -> int:
    # Halves are even where they can be, since a box with an odd side may force a jump.
    return length // 2 if length < 3 else (length + 1) // 4 * 2
