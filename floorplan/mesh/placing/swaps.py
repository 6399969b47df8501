"""Swaps of units between pairs of PNs in a row or a column, which keep every load as it is."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from codonmesh.floorplan.mesh.placing.sites import Sites


def pairings(side: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Each line's partner among `side` lines: neighbours both ways, then lines drawn at random."""
    lines = np.arange(side)
    for order in (lines, lines[1:], rng.permutation(side))[: side - 1 if side < 3 else 3]:
        pairs = order[: len(order) // 2 * 2].reshape(-1, 2)
        partners = lines.copy()
        partners[pairs] = pairs[:, ::-1]
        yield partners


def move_gains(edges: sparse.coo_array, now: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """The hops that each vertex would save if it alone went from `now` to `moved` on one axis."""
    lengths = abs(now.take(edges.row) - now.take(edges.col))
    gains = np.zeros(len(now))
    for mover, fixed in (edges.coords, edges.coords[::-1]):
        saved = lengths - abs(moved.take(mover) - now.take(fixed))
        gains += np.bincount(mover, edges.data * saved, len(now))
    return gains


def match_sites(sites: Sites, axis: int, there: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Pairs of sites, (2, pairs), that would each go `there` and together have positive `gains`."""
    here, side = sites.xy[axis], max(sites.tour.mesh)
    # On both PNs of a pair, the units of a level queue up by gain and are matched in turn.
    pair = (sites.level * side + sites.xy[1 - axis]) * side + np.minimum(here, there)
    queue = 2 * pair + (here > there)
    order = np.lexsort((-gains, queue))
    queue = queue[order]
    first, first_facing, stop = (np.searchsorted(queue, queue + step) for step in range(3))
    facing = np.arange(len(order)) - first + first_facing
    matched = (queue % 2 == 0) & (facing < stop)
    pairs = order[np.array([np.flatnonzero(matched), facing[matched]])]
    return pairs[:, gains[pairs].sum(axis=0) > 0]
