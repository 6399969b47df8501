"""Which PN emulates each CN (the paper's mapping B, Def 24)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.mesh.organisation import Organisation, level_sizes
from codonmesh.floorplan.mesh.placing.allocation import Allocation, allocate
from codonmesh.floorplan.mesh.placing.sites import Sites
from codonmesh.floorplan.mesh.placing.tour import Tour, tour_of
from codonmesh.floorplan.mesh.sizing import NetworkSize, choose
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model import progress
from codonmesh.model.network import Network
from codonmesh.model.support.threads import runs

# The number of the host port, where a PN's is expected.
HOST = -1
_BLOCK_TAPS = 1 << 17


@dataclass(frozen=True, eq=False)
class Placement:
    """For each level, the PN of each CN and its `turn` among that PN's CNs, (N,) each.

    PN number p sits at (p % width, p // width). CNs with neighbouring turns share a state word.
    A classifier's last level may have `HOST` for all its CNs. It is then distributed over every PN.
    """

    width: int
    height: int
    pns: tuple[np.ndarray, ...] = field(repr=False)
    turns: tuple[np.ndarray, ...] = field(repr=False)

    def is_distributed(self, level: int) -> bool:
        return bool(self.pns[level][0] == HOST)

    def live(self, dead: Collection[tuple[int, int]]) -> list[int]:
        """The numbers of the PNs that are not at these (x, y)."""
        return sorted(set(range(self.width * self.height)) - {y * self.width + x for x, y in dead})

    def mean_hops(
        self, network: Network, distributed: Mapping[int, np.ndarray] | None = None
    ) -> float:
        """The mean mesh distance over all taps of a CN's bit, counting 0 within a PN.

        A distributed level counts if `distributed` has the codons that each PN looks up.
        """
        y, x = np.divmod(np.concatenate(self.pns).astype(np.int16), self.width)
        hops = taps = 0
        placed = network.levels[: len(self.pns) - self.is_distributed(-1)]
        for level, start, of_level in zip(placed, network.starts, self.pns, strict=False):
            # The CNs of a group that are on one PN tap alike.
            pns = np.arange(level.cns) // level.sharing * self.width * self.height + of_level
            _, firsts, counts = np.unique(pns, return_index=True, return_counts=True)
            for some in runs(len(firsts), _BLOCK_TAPS // level.taps[0].size):
                sources = (
                    level.taps[firsts[some] // level.sharing].astype(np.int32) - network.inputs
                )
                own = firsts[some, None, None] + start - network.inputs
                counted = sources >= 0
                sources = np.where(counted, sources, own)
                lengths = abs(x.take(sources) - x[own]) + abs(y.take(sources) - y[own])
                hops += int(lengths.sum(axis=(1, 2)) @ counts[some])
                taps += int(counted.sum(axis=(1, 2)) @ counts[some])
        last = network.levels[-1]
        for pn, codons in (distributed or {}).items():
            sources = last.taps[:, codons].astype(np.int32) - network.inputs
            sources, (row, column) = sources[sources >= 0], divmod(pn, self.width)
            hops += int((abs(x[sources] - column) + abs(y[sources] - row)).sum()) * last.sharing
            taps += len(sources) * last.sharing
        return hops / taps if taps else 0.0


def place(
    network: Network,
    mesh: tuple[int, int],
    lanes: int | Organisation = 1,
    dead: Collection[tuple[int, int]] = (),
    *,
    distributed: bool | None = None,
    whole_pools: bool = True,
) -> Placement:
    """Place the CNs on the PNs that are not `dead`, by their taps alone, for few hops.

    A number of `lanes` is organised as `fit` would. No PN gets more than ceil(N / live PNs) CNs of
    a level, or with banks as many bundles of them. Where whole pools of winners are faster than
    spanning ones, it gets at most ceil(pools / live PNs) pools instead, if `whole_pools` allows.
    `distributed` says whether a classifier's last level is distributed; by default it is if the
    organisation gains by that.
    """
    if isinstance(lanes, Organisation):
        organisation = lanes
    else:
        options = ChipOptions(mesh, lanes, dead=tuple(dead))
        size = NetworkSize.of_network(network)
        _, organisation = choose(size, options, load_technology(DEFAULT_TECHNOLOGY))
    tour, (*earlier, last) = tour_of(mesh, dead), network.levels
    if distributed is None:
        distributed = organisation.distributes(level_sizes(network)[-1], len(tour.pns))
    how = tour, organisation, whole_pools
    if not distributed:
        return Placement(*mesh, *_place_all(network, *how))
    placed = _place_all(Network(network.inputs, earlier), *how) if earlier else None
    pns, turns = placed or ((), ())
    return Placement(*mesh, (*pns, np.full(last.cns, HOST)), (*turns, np.arange(last.cns)))


def _place_all(
    network: Network, tour: Tour, organisation: Organisation, whole_pools: bool
) -> tuple[tuple[np.ndarray, ...], tuple[np.ndarray, ...]]:
    """The `pns` and the `turns` of every level."""
    allocations = allocate(network, tour, organisation, whole_pools)
    sites = Sites(allocations, tour)
    filling = np.arange(len(sites))
    if len(tour.pns) > 1:
        # These load scipy and METIS, which a chip that is only priced never needs.
        from codonmesh.floorplan.mesh.placing.graph import tap_graph
        from codonmesh.floorplan.mesh.placing.search import Search

        with progress.task("Placing the CNs"):
            graph = tap_graph(network, [plan.unit for plan in allocations])
            filling = Search(graph, sites).run()
    by_level = np.split(filling, np.cumsum(np.bincount(sites.level))[:-1])
    turns = tuple(map(_turns, allocations, by_level))
    pns = tuple(tour.pns[plan.stops[turn]] for plan, turn in zip(allocations, turns, strict=True))
    return pns, turns


def _turns(plan: Allocation, filling: np.ndarray) -> np.ndarray:
    """Each CN's position on the tour, once every block has been gathered where most of it was."""
    turns = (np.argsort(filling)[:, None] * plan.unit + np.arange(plan.unit)).ravel()
    for size in plan.blocks:
        blocks = turns.reshape(-1, size)
        ranks = np.argsort(np.argsort(np.median(blocks, axis=1), kind="stable"))
        turns = (ranks[:, None] * size + blocks.argsort(axis=1).argsort(axis=1)).ravel()
    return turns
