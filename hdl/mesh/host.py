"""The host port: commands in, answers out (docs/chip.md has the protocol)."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import Chip, Memory
from codonmesh.floorplan.mesh.timing import INPUTS_FREE
from codonmesh.hdl.common.pipeline import carry, delay
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.answers import Answerer
from codonmesh.hdl.mesh.checksum import Checksum
from codonmesh.hdl.mesh.loader import Loader, write_rows
from codonmesh.hdl.mesh.picker import Picker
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
from codonmesh.hdl.mesh.reader import Reader
from codonmesh.hdl.mesh.root import Root


class HostPort(wiring.Component):
    """Answers every command packet with one packet, whose last word is a status.

    A command that is unknown, too short, too long or out of turn gets only a status, which names
    the fault. A network runs only once its whole image has come with the right checksum.

    A plain RUN is done with once it is fed, so with two buffers the next can follow at once. Any
    other command waits until all before it are answered.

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
        self._answerer = Answerer(chip)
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
        # The vectors that have been fed and not yet answered.
        self._in_flight = Signal(range(chip.in_flight + 1), name="in_flight")
        # Whether the command must have the chip to itself.
        self._alone = Signal(name="alone", reset_less=True)
        # A word for the PNs; the last of a vector's is taken; the next vector's may come.
        self._feed = stream.Signature(self._layouts.flit).create(path=("feed",))
        self._fed, self._may_feed = Signal(name="fed"), Signal(name="may_feed")

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self._connect_parts(m)
        self._route_feeds(m)
        self._start_and_answer(m)
        totals = self._pick(m) if self._chip.classes > 1 else None
        with m.FSM():
            self._decode(m)
            self._load(m)
            self._run(m)
            self._read(m, totals)
            self._reply(m)
        return m

    def _connect_parts(self, m: Module) -> None:
        m.submodules.loader, m.submodules.checksum = self._loader, self._checksum
        m.submodules.feeds, m.submodules.answerer = self._feeds, self._answerer
        m.submodules.root = root = self._root
        row, beat, taken = self._loader.row, self.i.payload, self.i.valid & self.i.ready
        write_rows(m, self._feeds, row, Target.FEEDS)
        with m.If(row.valid & (row.target == Target.SETTINGS)):
            m.d.sync += self._settings.eq(row.data)
        with m.If(taken):
            m.d.sync += self._ended.eq(beat.last)
        m.d.comb += [
            self._loader.word.eq(beat.data),
            self._checksum.beat.eq(beat),
            self._checksum.valid.eq(taken & self._loading),
            root.status.eq(self.report.status),
            self.order.call.eq(root.call),
            root.disturb.eq(self.into_mesh.valid),
            root.most_cycles.eq(self._settings.cycles),
            root.stop_after.eq(COMMAND(self._command).argument),
            self.from_mesh.ready.eq(self.o.ready),
            self.into_mesh.payload.x.eq(self._command.x),
            self.into_mesh.payload.y.eq(self._command.y),
            self.into_mesh.payload.data.eq(beat.data),
        ]

    def _route_feeds(self, m: Module) -> None:
        """Through the mesh, or down the tree, where they disturb no vector that is under way."""
        feed = self._feed
        if self._chip.buffers == 1:
            m.d.comb += feed.ready.eq(self.into_mesh.ready)
            with m.If(feed.valid):
                m.d.comb += [self.into_mesh.valid.eq(1), self.into_mesh.payload.eq(feed.payload)]
            return
        valid = delay(m, feed.valid, 2, "feeding", reset=True)
        _, ahead, behind = carry(m, feed.payload, valid[:2], "feed")
        address, content = self.order.feed.address, self.order.feed.content
        m.d.comb += [
            feed.ready.eq(1),
            [address.valid.eq(valid[1]), content.valid.eq(valid[2])],
            [address.payload[name].eq(ahead[name]) for name in ("x", "y")],
            [content.payload[name].eq(behind[name]) for name in ("data", "slot")],
            content.payload.preload.eq(behind.kind == Kind.PRELOAD),
        ]

    def _start_and_answer(self, m: Module) -> None:
        root, answerer, arrival = self._root, self._answerer, self.from_mesh.payload
        waiting, finished = Signal(name="waiting"), Signal(name="finished")
        # A spread level's winner comes later, and is all that its answer needs.
        spread = root.done & self._settings.spread if self._chip.classes > 1 else Const(0)
        answered = answerer.o.valid & answerer.o.ready & answerer.o.payload.last
        m.d.sync += [
            waiting.eq(self._fed | waiting & ~root.start),
            finished.eq(root.ends & ~spread | finished & ~answerer.taken),
            self._in_flight.eq(self._in_flight + self._fed - answered),
        ]
        m.d.comb += [
            root.start.eq(waiting & root.quiet & ~root.running & ~finished),
            answerer.word.valid.eq(self.from_mesh.valid & (arrival.kind == Kind.STATE)),
            answerer.word.payload.slot.eq(arrival.slot),
            answerer.word.payload.data.eq(arrival.data),
            answerer.finished.eq(finished),
            answerer.stopped.eq(root.stopped),
            answerer.cycles.eq(root.cycles),
            answerer.outputs.eq(self._settings.outputs),
            answerer.o.ready.eq(self.o.ready),
        ]
        with m.If(answerer.o.valid):
            m.d.comb += [self.o.valid.eq(1), self.o.payload.eq(answerer.o.payload)]
        # The free buffer is the last vector's, whose lookups run on for a few clocks.
        started = delay(
            m, root.start, (INPUTS_FREE - 2) * (self._chip.buffers > 1), "started", reset=True
        )
        m.d.comb += self._may_feed.eq(~waiting & ~Cat(started[1:]).any())

    def _pick(self, m: Module) -> Reader:
        """Pick the winners of a spread level, and give the reader of its sums."""
        chip = self._chip
        m.submodules.picker = picker = Picker(chip)
        rows = chip.host_memories["totals"].depth
        m.submodules.reader = reader = Reader(chip.bank, chip.sum_bits, rows)
        wiring.connect(m, picker.o, self._answerer.winner)
        m.d.comb += [
            picker.i.eq(self.report.sums),
            picker.read.eq(reader.read),
            picker.address.eq(reader.address),
            reader.wants_sums.eq(1),
            reader.rows.eq(picker.rows),
            reader.sums.eq(picker.totals),
            reader.o.ready.eq(self.o.ready),
        ]
        return reader

    def _finish(self, m: Module, code: Code | Value) -> None:
        m.d.sync += self._code.eq(code)
        m.next = "REPLY"

    def _decode(self, m: Module) -> None:
        chip, command = self._chip, self._command
        with m.State("IDLE"):
            room = (self._in_flight != chip.in_flight) & ~self._alone
            m.d.comb += self.i.ready.eq((self._in_flight == 0) | room)
            with m.If(self.i.valid & self.i.ready):
                m.d.comb += self._loader.begin.eq(1)
                m.d.sync += command.eq(self.i.payload.data)
                plain_run = COMMAND.const({"opcode": Opcode.RUN}).as_bits()
                m.d.sync += self._alone.eq(self.i.payload.data != plain_run)
                m.next = "DECODE"

        at_pn = (command.x < chip.width) & (command.y != 0) & (command.y <= chip.height)
        at_host = (command.x == 0) & (command.y == 0)
        readable = command.target.matches(Target.SUMS, Target.BITS)
        totals = at_host & (command.target == Target.SUMS) & self._answerer.was_spread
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
                Code.BAD_ADDRESS: at_pn & readable | totals,
            },
        }
        with m.State("DECODE"), m.If((self._in_flight == 0) | ~self._alone):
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
        feeds, flit = self._feeds, self._feed
        index = Signal.like(feeds.address, name="index", reset_less=True)
        entry = feeds.data
        m.d.comb += [
            flit.payload.data.eq(self.i.payload.data),
            flit.payload.kind.eq(Mux(entry.preload, Kind.PRELOAD, Kind.STATE)),
            [flit.payload[name].eq(entry[name]) for name in ("x", "y", "slot")],
        ]
        with m.State("RUN"), m.If(self._may_feed):
            m.d.comb += [feeds.read.eq(1), self._root.set_stop.eq(1)]
            m.d.sync += index.eq(1)
            m.next = "FEED"
        with m.State("FEED"):
            m.d.comb += [
                flit.valid.eq(self.i.valid),
                feeds.address.eq(index),
                self.i.ready.eq(flit.ready & entry.next),
            ]
            with m.If(self.i.valid & flit.ready):
                m.d.comb += feeds.read.eq(~entry.end)
                m.d.sync += index.eq(index + 1)
                with m.If(entry.next & (entry.end != self.i.payload.last)):
                    self._finish(m, Code.WRONG_LENGTH)
                with m.Elif(entry.end):
                    m.d.comb += self._fed.eq(1)
                    m.d.sync += self._ran.eq(1)
                    m.next = "IDLE"

    def _read(self, m: Module, totals: Reader | None) -> None:
        with m.State("READ"):
            with m.If(self._command.y != 0):
                self._forward_command(m, "RELAY")
            if totals:
                with m.Else():
                    m.d.comb += totals.start.eq(1)
                    m.next = "TOTALS"
        if totals:
            with m.State("TOTALS"):
                m.d.comb += [
                    self.o.valid.eq(totals.o.valid),
                    self.o.payload.data.eq(totals.o.payload),
                ]
                with m.If(~totals.busy):
                    self._finish(m, Code.OK)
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
            with m.Elif(self._in_flight == 0):
                m.d.comb += [
                    self.o.valid.eq(1),
                    self.o.payload.last.eq(1),
                    status.opcode.eq(opcode),
                    status.code.eq(self._code),
                ]
                with m.If(self.o.ready):
                    m.next = "IDLE"
