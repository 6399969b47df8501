"""The host port: commands in, answers out (docs/chip.md has the protocol)."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import Chip, Memory
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.checksum import Checksum
from codonmesh.hdl.mesh.loader import Loader, write_rows
from codonmesh.hdl.mesh.protocol import (
    ADDRESSED,
    BEAT,
    COMMAND,
    STATUS,
    Code,
    Kind,
    Layouts,
    Opcode,
    Target,
    signature,
)
from codonmesh.hdl.mesh.root import Root


class HostPort(wiring.Component):
    """Answers every command packet with one packet, whose last word is a status.

    A command that is unknown, too short, too long or out of turn gets only a status, which names
    the fault. A network runs only once its whole image has come with the right checksum.

    Members
    -------
    i : In(stream)
    o : Out(stream)
        Beats from and to the host. ``o.ready`` must come from a register.
    into_mesh : Out(stream)
    from_mesh : In(stream)
        Flits.
    report, order : In, Out
        The root of the tree.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip, self._layouts = chip, Layouts(chip)
        super().__init__(
            {
                "i": In(stream.Signature(BEAT)),
                "o": Out(stream.Signature(BEAT)),
                "into_mesh": Out(stream.Signature(self._layouts.flit)),
                "from_mesh": In(stream.Signature(self._layouts.flit)),
                "report": In(self._layouts.report),
                "order": Out(self._layouts.order),
            }
        )
        memories = chip.host_memories
        settings = Memory(self._layouts.settings.size, 1)
        self._loader = Loader({Target.FEEDS: memories["feeds"], Target.SETTINGS: settings})
        self._feeds = Ram(memories["feeds"], self._layouts.feed)
        self._outputs = Ram(memories["outputs"])
        self._checksum = Checksum()
        self._root = Root(chip)
        self._settings = Signal(self._layouts.settings, name="settings", reset_less=True)
        self._command = Signal(ADDRESSED, name="command", reset_less=True)
        self._code = Signal(Code, name="code", init=Code.OK, reset_less=True)
        # Whether the command's last word has been taken.
        self._ended = Signal(name="ended", reset_less=True)
        self._loading, self._loaded, self._ran = (
            Signal(name=name) for name in ("loading", "loaded", "ran")
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self._connect_parts(m)
        with m.FSM():
            self._decode(m)
            self._load(m)
            self._run(m)
            self._read(m)
            self._reply(m)
        return m

    def _connect_parts(self, m: Module) -> None:
        m.submodules.loader, m.submodules.checksum = self._loader, self._checksum
        m.submodules.feeds, m.submodules.outputs = self._feeds, self._outputs
        m.submodules.root = root = self._root
        row, beat, taken = self._loader.row, self.i.payload, self.i.valid & self.i.ready
        write_rows(m, self._feeds, row, Target.FEEDS)
        with m.If(row.valid & (row.target == Target.SETTINGS)):
            m.d.sync += self._settings.eq(row.data)
        with m.If(taken):
            m.d.sync += self._ended.eq(beat.last)
        arrival = self.from_mesh.payload
        m.d.comb += [
            self._loader.word.eq(beat.data),
            self._checksum.beat.eq(beat),
            self._checksum.valid.eq(taken & self._loading),
            root.report.eq(self.report),
            self.order.eq(root.order),
            root.disturb.eq(self.into_mesh.valid),
            root.most_cycles.eq(self._settings.cycles),
            root.stop_after.eq(COMMAND(self._command).argument),
            self.from_mesh.ready.eq(self.o.ready),
            self._outputs.write.eq(self.from_mesh.valid & (arrival.kind == Kind.STATE)),
            self._outputs.write_address.eq(arrival.slot),
            self._outputs.write_data.eq(arrival.data),
            self.into_mesh.payload.x.eq(self._command.x),
            self.into_mesh.payload.y.eq(self._command.y),
            self.into_mesh.payload.data.eq(beat.data),
        ]

    def _finish(self, m: Module, code: Code | Value) -> None:
        m.d.sync += self._code.eq(code)
        m.next = "REPLY"

    def _decode(self, m: Module) -> None:
        chip, command = self._chip, self._command
        with m.State("IDLE"):
            m.d.comb += [self.i.ready.eq(1), self._loader.begin.eq(self.i.valid)]
            with m.If(self.i.valid):
                m.d.sync += command.eq(self.i.payload.data)
                m.next = "DECODE"

        at_pn = (command.x < chip.width) & (command.y != 0) & (command.y <= chip.height)
        at_host = (command.x == 0) & (command.y == 0)
        readable = command.target.matches(Target.SUMS, Target.BITS)
        ours = COMMAND(command).argument == signature(chip)
        # Each command's conditions, in the order in which they are tested.
        conditions = {
            Opcode.BEGIN: {Code.WRONG_LENGTH: self._ended, Code.WRONG_CHIP: ours},
            Opcode.WRITE: {
                Code.NOT_LOADING: self._loading,
                Code.WRONG_LENGTH: ~self._ended,
                Code.BAD_ADDRESS: at_pn | at_host,
            },
            Opcode.COMMIT: {Code.NOT_LOADING: self._loading, Code.WRONG_LENGTH: ~self._ended},
            Opcode.RUN: {Code.NOT_LOADED: self._loaded, Code.WRONG_LENGTH: ~self._ended},
            Opcode.READ: {
                Code.NOT_RUN: self._ran,
                Code.WRONG_LENGTH: self._ended,
                Code.BAD_ADDRESS: at_pn & readable,
            },
        }
        with m.State("DECODE"):
            self._finish(m, Code.UNKNOWN_COMMAND)
            for opcode, tests in conditions.items():
                with m.If(command.opcode == opcode):
                    for code, passed in reversed(tests.items()):
                        with m.If(~passed):
                            m.d.sync += self._code.eq(code)
                    with m.If(Cat(tests.values()).all()):
                        m.next = opcode.name
            # What was meant to replace the network, or the vector, must not leave the old one.
            with m.If(command.opcode.matches(Opcode.BEGIN, Opcode.WRITE, Opcode.COMMIT)):
                m.d.sync += self._loaded.eq(0)
            with m.If(command.opcode != Opcode.READ):
                m.d.sync += self._ran.eq(0)

    def _load(self, m: Module) -> None:
        flit, beat = self.into_mesh, self.i.payload
        with m.State("BEGIN"):
            with m.If(self._root.quiet):
                m.d.comb += [self._root.clear.eq(1), self._checksum.clear.eq(1)]
                m.d.sync += self._loading.eq(1)
                m.next = "SETTLE"
        with m.State("SETTLE"):
            with m.If(self._root.quiet):
                self._finish(m, Code.OK)
        with m.State("WRITE"):
            with m.If(self._command.y == 0):
                m.next = "WRITE_HERE"
            with m.Else():
                self._forward_command(m, "WRITE_THERE")
        with m.State("WRITE_HERE"):
            m.d.comb += [self.i.ready.eq(1), self._loader.payload.eq(self.i.valid)]
            with m.If(self.i.valid & beat.last):
                self._finish(m, Code.OK)
        with m.State("WRITE_THERE"):
            m.d.comb += [flit.valid.eq(self.i.valid), self.i.ready.eq(flit.ready)]
            m.d.comb += flit.payload.kind.eq(Kind.PAYLOAD)
            with m.If(self.i.valid & flit.ready & beat.last):
                self._finish(m, Code.OK)
        with m.State("COMMIT"):
            m.d.comb += self.i.ready.eq(1)
            with m.If(self.i.valid):
                right = beat.data == self._checksum.value
                m.d.sync += [self._loading.eq(0), self._loaded.eq(right & beat.last)]
                code = Mux(right, Code.OK, Code.BAD_CHECKSUM)
                self._finish(m, Mux(beat.last, code, Code.WRONG_LENGTH))

    def _forward_command(self, m: Module, then: str) -> None:
        flit = self.into_mesh
        m.d.comb += [flit.valid.eq(1), flit.payload.kind.eq(Kind.COMMAND)]
        m.d.comb += flit.payload.data.eq(self._command)
        with m.If(flit.ready):
            m.next = then

    def _run(self, m: Module) -> None:
        root, feeds, outputs, flit = self._root, self._feeds, self._outputs, self.into_mesh
        index = Signal(max(len(feeds.address), len(self._settings.outputs)), reset_less=True)
        with m.State("RUN"):
            m.d.comb += [feeds.read.eq(1), root.set_stop.eq(1)]
            m.d.sync += index.eq(1)
            m.next = "FEED"
        with m.State("FEED"):
            entry = feeds.data
            m.d.comb += [
                flit.valid.eq(self.i.valid),
                flit.payload.kind.eq(Mux(entry.preload, Kind.PRELOAD, Kind.STATE)),
                [flit.payload[name].eq(entry[name]) for name in ("x", "y", "slot")],
                feeds.address.eq(index),
                self.i.ready.eq(flit.ready & entry.next),
            ]
            with m.If(self.i.valid & flit.ready):
                m.d.comb += feeds.read.eq(~entry.end)
                m.d.sync += index.eq(index + 1)
                with m.If(entry.next & (entry.end != self.i.payload.last)):
                    self._finish(m, Code.WRONG_LENGTH)
                with m.Elif(entry.end):
                    m.next = "START"
        with m.State("START"):
            m.d.comb += root.start.eq(root.quiet)
            with m.If(root.quiet):
                m.next = "RUNNING"

        with m.State("RUNNING"):
            with m.If(~root.running):
                m.d.sync += self._ran.eq(1)
                with m.If(root.stopped):
                    self._finish(m, Code.STOPPED)
                with m.Else():
                    m.d.comb += outputs.read.eq(1)
                    m.d.sync += index.eq(1)
                    m.next = "OUTPUT"
        with m.State("OUTPUT"):
            m.d.comb += [self.o.valid.eq(1), self.o.payload.data.eq(outputs.data)]
            m.d.comb += outputs.address.eq(index)
            with m.If(self.o.ready):
                with m.If(index == self._settings.outputs):
                    self._finish(m, Code.OK)
                with m.Else():
                    m.d.comb += outputs.read.eq(1)
                    m.d.sync += index.eq(index + 1)

    def _read(self, m: Module) -> None:
        with m.State("READ"):
            self._forward_command(m, "RELAY")
        with m.State("RELAY"):
            m.d.comb += self.o.valid.eq(self.from_mesh.valid)
            m.d.comb += self.o.payload.data.eq(self.from_mesh.payload.data)
            with m.If(self._root.quiet):
                self._finish(m, Code.OK)

    def _reply(self, m: Module) -> None:
        status, opcode = STATUS(self.o.payload.data), self._command.opcode
        with m.State("REPLY"):
            with m.If(~self._ended):
                m.d.comb += self.i.ready.eq(1)
            with m.Else():
                m.d.comb += [
                    self.o.valid.eq(1),
                    self.o.payload.last.eq(1),
                    status.opcode.eq(opcode),
                    status.code.eq(self._code),
                    status.cycles.eq(Mux(self._ran & (opcode == Opcode.RUN), self._root.cycles, 0)),
                ]
                with m.If(self.o.ready):
                    m.next = "IDLE"
