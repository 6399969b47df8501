"""How a PN's lanes work together, and so how many rows and clocks a level takes on them.

A *lane* makes one lookup in a clock, which gives an entry for each of a `bank` of CNs. An *element*
is `split` lanes that divide a CN's codons among them, with `bank` accumulators. A *row* is one CN
in each accumulator of a PN. The CNs that one lookup serves are a *bundle*: they share taps. Where
several bundles fit a bank, an element makes one *pass* over the row's tables for each.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from codonmesh.model.network import Network

# A level is distributed over the mesh if that takes at most this many times the lookups.
_WORTH_DISTRIBUTING = 1.25


class LevelSize(NamedTuple):
    """What a level asks of the lanes, whatever its placement. `pool` is 0 for a threshold.

    `names_a_class`: its one winner is the network's answer, and nothing taps it.
    """

    cns: int
    codons: int
    order: int
    entry_bits: int
    sharing: int = 1
    pool: int = 0
    names_a_class: bool = False


def level_sizes(network: "Network") -> list[LevelSize]:
    sizes = [
        LevelSize(lv.cns, lv.codons, lv.order, lv.entry_bits, lv.sharing, lv.winners and lv.pool)
        for lv in network.levels
    ]
    last = network.levels[-1]
    if last.winners == 1 and last.pool == last.cns > 1 and not last.preload and network.cycles == 1:
        sizes[-1] = sizes[-1]._replace(names_a_class=network.is_feed_forward)
    return sizes


def ceiling(count: Any, each: Any) -> Any:
    """`count` / `each`, rounded up. Either may be an array."""
    return -(-count // each)


@dataclass(frozen=True)
class Organisation:
    """With 2 `buffers`, one vector is fed and another answered while a third computes.

    With `adds_on_tree`, a classifier's last level may be *distributed*: its codons are divided
    among all lanes of all PNs, the tree adds their sums, and the host port picks the winner.
    """

    lanes: int = 1
    bank: int = 1
    split: int = 1
    buffers: int = 1
    adds_on_tree: bool = False

    @property
    def elements(self) -> int:
        return self.lanes // self.split

    @property
    def accumulators(self) -> int:
        return self.elements * self.bank

    def span(self, sharing: int) -> int:
        """The CNs in a bundle. A group that is wider than the bank is cut into equal bundles."""
        return ceiling(sharing, ceiling(sharing, self.bank))

    def bundles(self, level: LevelSize) -> int:
        return level.cns // level.sharing * ceiling(level.sharing, self.span(level.sharing))

    def rows(self, bundles: Any, sharing: int, elements: int) -> tuple[Any, Any]:
        """The rows that hold these bundles on this many elements, and the passes over each."""
        rows = ceiling(bundles, elements * (self.bank // self.span(sharing)))
        return rows, ceiling(bundles, elements * (rows + (rows == 0)))

    def assigned(self, level: LevelSize, pns: int) -> tuple[int, int, int]:
        """(rows, passes, lookups in a pass) on the fullest PN, if each CN is on one element."""
        rows, passes = self.rows(ceiling(self.bundles(level), pns), level.sharing, self.elements)
        return rows, passes, ceiling(level.codons, self.split)

    def distributed(self, level: LevelSize, pns: int) -> tuple[int, int, int]:
        """As `assigned`, if the level is distributed."""
        rows, passes = self.rows(self.bundles(level), level.sharing, 1)
        return rows, passes, ceiling(level.codons, pns * self.lanes)

    def distributes(self, level: LevelSize, pns: int) -> bool:
        """Whether to distribute the level, which then needs no search for winners or barrier."""
        if not (self.adds_on_tree and level.names_a_class):
            return False
        lookups = math.prod(self.distributed(level, pns))
        return lookups <= _WORTH_DISTRIBUTING * math.prod(self.assigned(level, pns))

    def extent(self, level: LevelSize, pns: int) -> tuple[int, int, int]:
        """`distributed` or `assigned`, whichever the level is."""
        return (self.distributed if self.distributes(level, pns) else self.assigned)(level, pns)
