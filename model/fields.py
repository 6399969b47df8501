"""Receptive fields (Def 9, 10): which bits a CN may tap, and how they are divided among its codons.

Positions are (points, 2) arrays of row and column. Fields are (CNs, fan_in) arrays of indices;
where CNs share their taps, they have a row for each group.
"""

import math

import numpy as np

from codonmesh.model.errors import InputError
from codonmesh.model.support.threads import for_each, runs
from codonmesh.model.support.words import counted

# Far too small to reorder distances that differ, so it only settles ties, the same way everywhere.
_TIE_BREAK = np.array([1.0e-6, 0.618e-6])
_BLOCK_DISTANCES = 1 << 19


def grid_positions(count: int, columns: int | None = None) -> np.ndarray:
    """The positions of `count` points that fill a grid row by row, by default a square."""
    columns = columns or 1 + math.isqrt(count - 1)
    return np.column_stack(np.divmod(np.arange(count), columns)).astype(np.float64)


def even_positions(count: int, among: np.ndarray) -> np.ndarray:
    """`count` positions spaced evenly, row by row, over the area that the points `among` cover."""
    low, extent = among.min(axis=0) - 0.5, np.ptp(among, axis=0) + 1
    rows = int(np.clip(round(np.sqrt(count * extent[0] / extent[1])), 1, count))
    row = np.arange(count) * rows // count
    lengths = np.bincount(row)
    column = np.arange(count) - (np.cumsum(lengths) - lengths)[row]
    return low + extent * np.column_stack([(row + 0.5) / rows, (column + 0.5) / lengths[row]])


def group_positions(groups: int, share: int, among: np.ndarray) -> np.ndarray:
    """Groups of `share` positions, each filling its part of the area around `even_positions`."""
    centres = even_positions(groups, among)
    rows = len(np.unique(centres[:, 0]))
    within = even_positions(share, among) - even_positions(1, among)
    return (centres[:, None] + within / [rows, groups / rows]).reshape(-1, 2)


def in_blocks(positions: np.ndarray, share: int) -> np.ndarray:
    """Positions that lie in rows, reordered so that each run of `share` is a compact block.

    The runs wind along bands of rows, to and fro. They are rectangles where those fit the grid,
    and otherwise have a step in their sides.
    """
    if share == 1:
        return positions
    rows, row = np.unique(positions[:, 0], return_inverse=True)
    height = max(side for side in range(1, math.isqrt(share) + 1) if share % side == 0)
    if share > 3 * height**2:
        height = round(math.sqrt(share))
    band = row * max(1, round(len(rows) / height)) // len(rows)
    return positions[np.lexsort((row, np.where(band % 2, -1, 1) * positions[:, 1], band))]


def shared_fields(
    positions: np.ndarray, sources: np.ndarray, fan_in: int, share: int
) -> np.ndarray:
    """One field for each run of `share` positions: the sources nearest to any CN of the run.

    Of those equally near, it takes the nearest to the run's centre. So a field holds its own CNs
    and an even margin around them, even if they are a row of pixels.
    """
    from scipy.spatial import KDTree

    if share == 1:
        return nearest_fields(positions, sources, fan_in)
    _check_fan_in(fan_in, len(sources))
    tree, groups = KDTree(sources), positions.reshape(-1, share, 2)
    fields = np.empty((len(groups), fan_in), np.int32)

    def ask_each_cn(group: int) -> None:
        cns = groups[group]
        near = tree.query(cns + _TIE_BREAK, k=range(1, fan_in + 1))[1]
        to_cn = np.square(sources[near] - cns[:, None]).sum(axis=2).ravel()
        to_centre = np.square(sources[near.ravel()] - cns.mean(axis=0) - _TIE_BREAK).sum(axis=1)
        ranked = near.ravel()[np.lexsort((to_centre, to_cn.round(6)))]
        fields[group] = ranked[np.sort(np.unique(ranked, return_index=True)[1])[:fan_in]]

    def ask_centres(some: np.ndarray, count: int) -> np.ndarray:
        """The same from the sources nearest each centre. Gives the groups that need more."""
        centres = groups[some].mean(axis=1, keepdims=True)
        to_centre, near = tree.query(centres[:, 0] + _TIE_BREAK, k=range(1, count + 1))
        cns, points = groups[some] - centres, sources[near] - centres
        squares = _squared_distances(cns + _TIE_BREAK, points)
        furthest = np.partition(squares, fan_in - 1)[..., fan_in - 1, None]
        to_cn = _squared_distances(cns, points).min(1, where=squares <= furthest, initial=np.inf)
        ranked = to_cn.round(6).argsort(kind="stable")
        fields[some] = np.take_along_axis(near, ranked[:, :fan_in], 1)
        reach = np.sqrt(abs(furthest[..., 0])) + np.linalg.norm(cns, axis=2)
        return some[(reach >= to_centre[:, -1:]).any(axis=1)]

    def choose(block: slice) -> None:
        # For a compact group in a wide field, one search from its centre is far quicker.
        some = np.arange(block.start, block.stop)
        for count in (fan_in * 13 // 8, 3 * fan_in):
            if len(some) and share < fan_in and count < len(sources):
                some = ask_centres(some, count)
        for group in some:
            ask_each_cn(group)

    for_each(choose, runs(len(groups), _BLOCK_DISTANCES // (share * fan_in)), "Choosing fields")
    return fields


def _squared_distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Points (groups, m, 2) and (groups, n, 2) give (groups, m, n)."""
    left = np.dstack([-2 * these, np.vecdot(these, these), np.ones(these.shape[:2])])
    return left @ np.dstack([those, np.ones(those.shape[:2]), np.vecdot(those, those)]).mT


def nearest_fields(positions: np.ndarray, sources: np.ndarray, fan_in: int) -> np.ndarray:
    """For each of `positions`, the indices of the `fan_in` nearest `sources`, nearest first."""
    from scipy.spatial import KDTree

    _check_fan_in(fan_in, len(sources))
    _, nearest = KDTree(sources).query(positions + _TIE_BREAK, k=fan_in)
    return nearest.reshape(len(positions), fan_in).astype(np.int32)


def random_fields(cns: int, sources: int, fan_in: int, rng: np.random.Generator) -> np.ndarray:
    """Fields of `fan_in` distinct sources each, with no locality."""
    _check_fan_in(fan_in, sources)
    return np.array([rng.choice(sources, fan_in, replace=False) for _ in range(cns)], np.int32)


def deal_taps(fields: np.ndarray, codons: int, order: int, rng: np.random.Generator) -> np.ndarray:
    """Taps (CNs, codons, order): shuffles of each field, laid end to end and cut into codons.

    Every bit is used equally often, give or take one, which holds more than independent draws do.
    """
    cns, fan_in = fields.shape
    rounds = -(-codons * order // fan_in)
    shuffles = rng.permuted(np.repeat(fields[:, None, :], rounds, axis=1), axis=2)
    return shuffles.reshape(cns, -1)[:, : codons * order].reshape(cns, codons, order)


def _check_fan_in(fan_in: int, sources: int) -> None:
    if not 1 <= fan_in <= sources:
        raise InputError(
            f"the fan-in must be 1 to the {counted(sources, 'bit')} on offer, not {fan_in}"
        )
