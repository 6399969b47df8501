"""The registered tree beside the mesh, for barriers, counts, sums and the host's words."""

from collections.abc import Sequence
from functools import reduce
from operator import add, or_
from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import TREE_FAN, Chip, tree_stages
from codonmesh.hdl.common.pipeline import carry, delay
from codonmesh.hdl.mesh.protocol import Layouts


def add_in_stages(m: Module, values: list[Any], valid: Sequence[Any], name: str) -> Any:
    """The sum of `values`, as many clocks later as a tree has stages for them, and at least one.

    `valid` says, for each stage, when its values are there.
    """
    for stage in range(max(1, tree_stages(len(values)))):
        groups = (values[first : first + TREE_FAN] for first in range(0, len(values), TREE_FAN))
        values = [
            carry(m, balanced_sum(group), valid[stage : stage + 1], f"{name}_{stage}_{number}")[1]
            for number, group in enumerate(groups)
        ]
    return values[0]


def balanced_sum(values: Sequence[Any]) -> Any:
    """The sum in a tree of adders, with no registers."""
    half = len(values) // 2
    return balanced_sum(values[:half]) + balanced_sum(values[half:]) if half else values[0]


class Tree(wiring.Component):
    """Joins reports on the way up and copies a broadcast on the way down.

    Every leaf is equally many clocks from the root, so a report describes all tiles at one
    instant. A flit is always in some queue, so a report that is not busy means that none is left.

    Members
    -------
    reports : In(array)
    report : Out
        Flags are joined by or, counts and sums by addition.
    broadcast : In
    broadcasts : Out(array)
    """

    def __init__(self, chip: Chip, leaves: int) -> None:
        self._chip, self._layouts = chip, Layouts(chip)
        super().__init__(
            {
                "reports": In(self._layouts.report).array(leaves),
                "report": Out(self._layouts.report),
                "broadcast": In(self._layouts.broadcast),
                "broadcasts": Out(self._layouts.broadcast).array(leaves),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        nodes = list(zip(self.reports, self.broadcasts, strict=True))
        for stage in range(tree_stages(len(nodes))):
            children, nodes = nodes, []
            for first in range(0, len(children), TREE_FAN):
                reports, broadcasts = zip(*children[first : first + TREE_FAN], strict=True)
                place = f"{stage}_{len(nodes)}"
                given = Signal(self._layouts.broadcast, name=f"broadcast_{place}")
                held = self._hold(m, given, place)
                m.d.comb += [broadcast.eq(held) for broadcast in broadcasts]
                nodes.append((self._join(m, reports, place), given))
        ((report, broadcast),) = nodes
        m.d.comb += [self.report.eq(report), broadcast.eq(self.broadcast)]
        return m

    def _join(self, m: Module, reports: Sequence[Any], place: str) -> Any:
        joined = Signal(self._layouts.report, name=f"report_{place}")
        status = Signal(self._layouts.status, name=f"status_{place}")
        m.d.sync += [
            status.eq(reduce(or_, (report.status.as_value() for report in reports))),
            status.count.eq(reduce(add, (report.status.count for report in reports))),
        ]
        m.d.comb += joined.status.eq(status)
        if self._chip.classes > 1:
            # A branch with no part in the level still holds whatever it had last.
            rows = [self._layouts.sums(Mux(each.sums.valid, each.sums, 0)) for each in reports]
            valid = Signal(name=f"valid_{place}")
            last = Signal(name=f"last_{place}", reset_less=True)
            totals = Signal.like(joined.sums.totals, name=f"totals_{place}", reset_less=True)
            arrives = reduce(or_, (row.valid for row in rows))
            m.d.sync += valid.eq(arrives)
            with m.If(arrives):
                m.d.sync += last.eq(reduce(or_, (row.last for row in rows)))
                for index, total in enumerate(totals):
                    m.d.sync += total.eq(balanced_sum([row.totals[index] for row in rows]))
            sums = joined.sums
            m.d.comb += [sums.valid.eq(valid), sums.last.eq(last), sums.totals.eq(totals)]
        if self._chip.buffers > 1:
            # Only one branch replies at a time.
            replies = (Mux(each.reply.valid, each.reply, 0) for each in reports)
            reply = joined.reply.shape()(reduce(or_, replies))
            _pass_on(m, reply, joined.reply, f"reply_{place}")
        return joined

    def _hold(self, m: Module, given: Any, place: str) -> Any:
        held = Signal(self._layouts.broadcast, name=f"held_{place}")
        call = Signal(self._layouts.call, name=f"call_{place}")
        m.d.sync += call.eq(given.call)
        m.d.comb += held.call.eq(call)
        if self._chip.learning:
            m.d.comb += held.lesson.eq(delay(m, given.lesson, 1, f"lesson_{place}")[1])
        if self._chip.buffers > 1:
            for part in ("address", "content"):
                _pass_on(m, given.transfer[part], held.transfer[part], f"{part}_{place}")
        return held


def _pass_on(m: Module, source: Any, target: Any, name: str) -> None:
    """A clock later, `target` has the `valid` and the `payload` of `source`."""
    m.d.comb += [
        target.valid.eq(delay(m, source.valid, 1, f"{name}_valid", reset=True)[1]),
        target.payload.eq(carry(m, source.payload, [source.valid], name)[1]),
    ]
