"""The registered tree beside the mesh, which carries barriers and counts."""

from functools import reduce
from operator import add, or_
from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import TREE_FAN, Chip, tree_stages
from codonmesh.hdl.mesh.protocol import Layouts


class Tree(wiring.Component):
    """Joins reports on the way up and copies an order on the way down.

    Every leaf is equally many clocks from the root, so a report describes all tiles at one
    instant. A flit is always in some queue, so a report that is not busy means that none is left.

    Members
    -------
    reports : In(array)
    report : Out
        Flags are joined by or, counts by addition.
    order : In
    orders : Out(array)
    """

    def __init__(self, chip: Chip, leaves: int) -> None:
        self._layouts = Layouts(chip)
        super().__init__(
            {
                "reports": In(self._layouts.report).array(leaves),
                "report": Out(self._layouts.report),
                "order": In(self._layouts.order),
                "orders": Out(self._layouts.order).array(leaves),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        nodes = list(zip(self.reports, self.orders, strict=True))
        for stage in range(tree_stages(len(nodes))):
            children, nodes = nodes, []
            for first in range(0, len(children), TREE_FAN):
                reports, orders = zip(*children[first : first + TREE_FAN], strict=True)
                place = f"{stage}_{len(nodes)}"
                joined = Signal(self._layouts.report, name=f"report_{place}")
                given = Signal(self._layouts.order, name=f"order_{place}")
                held = Signal(self._layouts.order, name=f"held_{place}")
                m.d.sync += [
                    joined.eq(reduce(or_, (report.as_value() for report in reports))),
                    joined.count.eq(reduce(add, (report.count for report in reports))),
                    held.eq(given),
                ]
                m.d.comb += [order.eq(held) for order in orders]
                nodes.append((joined, given))
        ((report, order),) = nodes
        m.d.comb += [self.report.eq(report), order.eq(self.order)]
        return m
