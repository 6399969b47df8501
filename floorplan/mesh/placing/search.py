"""The search for a filling with few hops: the best of several starts, then refinement."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from codonmesh.floorplan.mesh.placing.embedding import (
    cluster_ranks,
    spectral_plane,
    weaken_long_edges,
)
from codonmesh.floorplan.mesh.placing.sites import Sites
from codonmesh.floorplan.mesh.placing.swaps import match_sites, move_gains, pairings

_MOST_ROUNDS = 12
_LEAST_GAIN = 0.002
_LEAST_STRAYS = 0.01
_SMOOTHINGS = (16, 4, 1)
_WORD_SMOOTHINGS = 8


class Search:
    """Minimises the taps' total hops. An input word counts as lying amid the CNs that tap it."""

    def __init__(self, taps: sparse.csr_array, sites: Sites) -> None:
        self._taps, self._sites = taps, sites
        self._graph = graph = taps + taps.T
        self._degrees = np.maximum(graph.sum(axis=1), 1e-9)
        self._readers = graph[len(sites) :, : len(sites)]
        self._edges = sparse.triu(graph, format="coo").astype(np.float32)
        self._rng = np.random.default_rng(0)

    def run(self) -> np.ndarray:
        """The best filling found."""
        sites = self._sites
        sizes = np.pad(sites.size, (0, self._graph.shape[0] - len(sites)))
        ranks = cluster_ranks(self._graph, sizes, len(sites.tour.pns))
        starts = [sites.along(ranks)]
        calm = weaken_long_edges(self._graph, ranks)
        has_strays = calm.sum() < (1 - _LEAST_STRAYS) * self._graph.sum()
        for graph in [self._graph, calm] if has_strays else [self._graph]:
            plane = spectral_plane(graph, sizes, ranks, sites.tour.mesh)
            starts += [sites.across(plane), *map(sites.along, plane)]
        filling = min(starts, key=self._hops)
        for times in _SMOOTHINGS:
            filling = self._repeat(partial(self._relax, times=times), filling)
        return self._pack_words(self._repeat(self._swap_all, filling))

    def _repeat(self, step: Callable[[np.ndarray], np.ndarray], filling: np.ndarray) -> np.ndarray:
        """Take a step again and again, while it saves enough hops."""
        hops = self._hops(filling)
        for _ in range(_MOST_ROUNDS):
            tried = step(filling)
            before, hops = hops, self._hops(tried)
            filling = tried if hops < before else filling
            if hops >= before * (1 - _LEAST_GAIN):
                break
        return filling

    def _positions(self, filling: np.ndarray) -> np.ndarray:
        """Where each vertex is on the mesh, (2, vertices)."""
        units = len(filling)
        xy = np.empty((2, len(self._degrees)), np.float32)
        xy[:, filling] = self._sites.xy
        xy[:, units:] = (self._readers @ xy[:, :units].T).T / self._degrees[units:]
        return xy

    def _hops(self, filling: np.ndarray) -> float:
        one, other = self._edges.coords
        lengths = sum(abs(axis.take(one) - axis.take(other)) for axis in self._positions(filling))
        return float((lengths * self._edges.data).sum(dtype=np.float64))

    def _drift(self, filling: np.ndarray, times: int) -> np.ndarray:
        """Positions after each vertex has moved, this many times, towards its neighbours."""
        points = self._positions(filling).T.astype(np.float64)
        for _ in range(times):
            points = (points + 3 * (self._graph @ points) / self._degrees[:, None]) / 4
        return points.T

    def _relax(self, filling: np.ndarray, times: int) -> np.ndarray:
        """Let the units drift together, and space them evenly again."""
        return self._sites.across(self._drift(filling, times))

    def _pack_words(self, filling: np.ndarray) -> np.ndarray:
        """Order each PN's units so that a state word is wanted by few other PNs.

        They go round by the direction of their readers. Those that no other PN reads come last.
        """
        taps, xy = self._taps.tocoo(), self._positions(filling)
        away = xy[:, taps.row] - xy[:, taps.col]
        x, y = (np.bincount(taps.col, taps.data * axis, xy.shape[1]) for axis in away)
        private = np.bincount(taps.col, away.any(axis=0), xy.shape[1]) == 0
        drift_x, drift_y = self._drift(filling, _WORD_SMOOTHINGS) - xy
        keys = np.arctan2(drift_y, drift_x), np.arctan2(y, x), private
        return self._sites.within_pns(filling, keys)

    def _swap_all(self, filling: np.ndarray) -> np.ndarray:
        """Swap units along the rows, and then along the columns."""
        hops = self._hops(filling)
        for axis, side in enumerate(self._sites.tour.mesh):
            for partners in pairings(side, self._rng):
                swaps = self._best_swaps(filling, axis, partners)
                # Swaps that each gain can undo each other, so fewer are tried if all fail.
                for count in sorted({swaps.shape[1] // n for n in (1, 2, 8)} - {0}, reverse=True):
                    tried = filling.copy()
                    tried[swaps[:, :count]] = filling[swaps[::-1, :count]]
                    if (after := self._hops(tried)) < hops:
                        filling, hops = tried, after
                        break
        return filling

    def _best_swaps(self, filling: np.ndarray, axis: int, partners: np.ndarray) -> np.ndarray:
        """Pairs of sites, (2, pairs), whose swap alone would save hops, the best first."""
        here, now = self._sites.xy[axis], self._positions(filling)[axis]
        moved = now.copy()
        moved[filling] = partners[here]
        gains = move_gains(self._edges, now, moved)[filling]
        pairs = match_sites(self._sites, axis, partners[here], gains)
        if not pairs.size:
            return pairs
        # Taps between the two that swap stay as long as they were.
        between = self._graph[tuple(filling[pairs])] * np.ptp(here[pairs], axis=0)
        saved = gains[pairs].sum(axis=0) - 2 * between
        return pairs[:, np.argsort(-saved, kind="stable")[: np.count_nonzero(saved > 0)]]
