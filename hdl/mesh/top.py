"""The 2-D mesh. A tile and a row are each exported once, and then instantiated."""

from itertools import pairwise
from typing import Any

from amaranth.hdl import Cat, Instance, Module, ResetSignal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip
from codonmesh.hdl.common.axis import Ports, drive_handshakes
from codonmesh.hdl.common.convert import Export, instance_of
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.queue import Queue
from codonmesh.hdl.mesh.host import HostPort
from codonmesh.hdl.mesh.learning_host import LearningHostPort
from codonmesh.hdl.mesh.protocol import ACTIVITY, BEAT, Layouts
from codonmesh.hdl.mesh.tile import Tile
from codonmesh.hdl.mesh.tree import Tree


def mesh_ports(chip: Chip) -> Ports:
    return Ports(WORD, WORD, chip.pns * ACTIVITY.size)


class Copy(wiring.Component):
    """An instance of a module that is exported apart, with the ports of the given part."""

    def __init__(self, part: "type[Tile | Row]", chip: Chip) -> None:
        self._name = module_name(part.__name__.lower())
        super().__init__(part.members(chip))

    def elaborate(self, platform: Any) -> Instance:
        return instance_of(self, self._name, ResetSignal())


class Row(wiring.Component):
    """One row of tiles with its branch of the tree. A flit that leaves to the east is dropped.

    Members
    -------
    y : In
    north_in, north_out, south_in, south_out : In, Out
        One link for each tile.
    west_in, west_out : In(link), Out(link)
    broadcast, report : In, Out
    activity : Out
    """

    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        super().__init__(self.members(chip))

    @staticmethod
    def members(chip: Chip) -> dict[str, wiring.Member]:
        layouts = Layouts(chip)
        # Plain bits: Amaranth would spend most of an export on naming the fields of an array.
        links = layouts.link.size * chip.width
        return {
            "y": In(chip.y_bits),
            "north_in": In(links),
            "north_out": Out(links),
            "south_in": In(links),
            "south_out": Out(links),
            "west_in": In(layouts.link),
            "west_out": Out(layouts.link),
            "broadcast": In(layouts.broadcast),
            "report": Out(layouts.report),
            "activity": Out(ACTIVITY.size * chip.width),
        }

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        tiles = _repeat(Tile, self._chip, self._chip.width, platform)
        tree = _add_with_tree(m, self._chip, tiles, "tile")
        m.d.comb += [tree.broadcast.eq(self.broadcast), self.report.eq(tree.report)]
        for x, tile in enumerate(tiles):
            m.d.comb += [tile.x.eq(x), tile.y.eq(self.y)]
        for name in ("north_in", "south_in"):
            m.d.comb += Cat(getattr(tile, name) for tile in tiles).eq(getattr(self, name))
        for name in ("north_out", "south_out", "activity"):
            m.d.comb += getattr(self, name).eq(Cat(getattr(tile, name) for tile in tiles))
        for west, east in pairwise(tiles):
            m.d.comb += [east.west_in.eq(west.east_out), west.east_in.eq(east.west_out)]
        m.d.comb += [
            tiles[0].west_in.eq(self.west_in),
            self.west_out.eq(tiles[0].west_out),
            tiles[-1].east_in.ready.eq(1),
        ]
        return m


class Mesh(wiring.Component):
    """The whole chip: rows of tiles behind one 32-bit AXI4-Stream in and one out.

    The host port feeds the first tile from the west and hears it from the north. With rows
    counted from 1, plain XY routing therefore reaches the host at (0, 0).

    Members
    -------
    s_axis_*, m_axis_* : AXI4-Stream
        Commands and answers. Within a clock, no output depends on any input but the reset.
    activity : Out
        Each tile's activity, in the order of PN numbers, for monitors. It may be left open.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        super().__init__(mesh_ports(chip).members())

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.host = host = (LearningHostPort if self._chip.learning else HostPort)(
            self._chip
        )
        m.submodules.commands = commands = Queue(BEAT)
        m.submodules.answers = answers = Queue(BEAT)
        wiring.connect(m, commands.o, host.i)
        wiring.connect(m, host.o, answers.i)
        drive_handshakes(m, self, ready=commands.i.ready, valid=answers.o.valid)
        m.d.comb += [
            commands.i.payload.data.eq(self.s_axis_tdata),
            commands.i.payload.last.eq(self.s_axis_tlast),
            commands.i.valid.eq(self.s_axis_tvalid),
            self.m_axis_tdata.eq(answers.o.payload.data),
            self.m_axis_tlast.eq(answers.o.payload.last),
            answers.o.ready.eq(self.m_axis_tready),
        ]

        rows = _repeat(Row, self._chip, self._chip.height, platform)
        tree = _add_with_tree(m, self._chip, rows, "row")
        m.d.comb += [tree.broadcast.eq(host.broadcast), host.report.eq(tree.report)]
        for y, row in enumerate(rows, start=1):
            m.d.comb += [row.y.eq(y), row.west_in.ready.eq(1)]
        for north, south in pairwise(rows):
            m.d.comb += [south.north_in.eq(north.south_out), north.south_in.eq(south.north_out)]
        first, links = rows[0], data.ArrayLayout(Layouts(self._chip).link, self._chip.width)
        from_host, *from_above = links(first.north_in)
        to_host = links(first.north_out)[0]
        m.d.comb += [
            [link.ready.eq(1) for link in (*from_above, *links(rows[-1].south_in))],
            first.west_in.flit.eq(host.into_mesh.payload),
            first.west_in.valid.eq(host.into_mesh.valid),
            host.into_mesh.ready.eq(first.west_out.ready),
            host.from_mesh.payload.eq(to_host.flit),
            host.from_mesh.valid.eq(to_host.valid),
            from_host.ready.eq(host.from_mesh.ready),
            self.activity.eq(Cat(row.activity for row in rows)),
        ]
        return m


def _repeat(part: type[Tile | Row], chip: Chip, count: int, platform: Any) -> list[Any]:
    is_export = isinstance(platform, Export)
    return [Copy(part, chip) if is_export else part(chip) for _ in range(count)]


def _add_with_tree(m: Module, chip: Chip, parts: list[Any], name: str) -> Tree:
    m.submodules.tree = tree = Tree(chip, len(parts))
    for index, part in enumerate(parts):
        m.submodules[f"{name}{index}"] = part
        m.d.comb += [part.broadcast.eq(tree.broadcasts[index]), tree.reports[index].eq(part.report)]
    return tree
