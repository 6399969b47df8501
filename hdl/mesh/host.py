"""The host port: commands in, answers out (docs/reference/export-files.md has the protocol)."""

from collections.abc import Iterator
from contextlib import contextmanager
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
    target_of,
)
from codonmesh.hdl.mesh.runner import Runner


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
    report, broadcast : In, Out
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
                "broadcast": Out(self._layouts.broadcast),
            }
        )
        memories = chip.host_memories
        self._loader = Loader(self._targets(), dumps=chip.learning)
        self._feeds = Ram(memories["feeds"], self._layouts.feed)
        self._checksum = Checksum()
        self._runner = Runner(chip, self._loader.row.shape())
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

    def _targets(self) -> dict[Target, Memory]:
        """What WRITE can fill here."""
        memories = self._chip.host_memories
        lists = {target_of(n): memories[n] for n in ("feeds", "fetches") if n in memories}
        return lists | {Target.SETTINGS: Memory(self._layouts.settings.size, 1)}

    def _connect_parts(self, m: Module) -> None:
        m.submodules.loader, m.submodules.checksum = self._loader, self._checksum
        m.submodules.feeds = self._feeds
        m.submodules.runner = runner = self._runner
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
            runner.load.eq(row),
            runner.settings.eq(self._settings),
            runner.report.eq(self.report),
            self.broadcast.eq(runner.broadcast),
            runner.disturb.eq(self.into_mesh.valid),
            runner.stop_after.eq(COMMAND(self._command).argument),
            runner.from_mesh.valid.eq(self.from_mesh.valid),
            runner.from_mesh.payload.eq(self.from_mesh.payload),
            runner.into_mesh.ready.eq(self.into_mesh.ready),
            runner.o.ready.eq(self.o.ready),
            self.from_mesh.ready.eq(self.o.ready),
            self.into_mesh.payload.x.eq(self._command.x),
            self.into_mesh.payload.y.eq(self._command.y),
            self.into_mesh.payload.data.eq(beat.data),
        ]
        # The commands use neither stream while the runner does.
        for theirs, ours in ((runner.into_mesh, self.into_mesh), (runner.o, self.o)):
            with m.If(theirs.valid):
                m.d.comb += [ours.valid.eq(1), ours.payload.eq(theirs.payload)]
        answered = runner.o.valid & runner.o.ready & runner.o.payload.last
        m.d.sync += self._in_flight.eq(self._in_flight + runner.fed - answered)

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
                m.d.sync += self._alone.eq(self._waits_for_others(self.i.payload.data))
                m.next = "DECODE"
        conditions = self._conditions()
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

    def _waits_for_others(self, word: Any) -> Any:
        return word != COMMAND.const({"opcode": Opcode.RUN}).as_bits()

    def _places(self) -> tuple[Any, Any]:
        """Whether the command names a PN, and whether the host port."""
        chip, command = self._chip, self._command
        at_pn = (command.x < chip.width) & (command.y != 0) & (command.y <= chip.height)
        return at_pn, (command.x == 0) & (command.y == 0)

    def _conditions(self) -> dict[Opcode, dict[Code, Any]]:
        """Each command's conditions, in the order in which they are tested."""
        chip, command, (at_pn, at_host) = self._chip, self._command, self._places()
        readable = command.target.matches(Target.SUMS, Target.BITS)
        totals = at_host & (command.target == Target.SUMS) & self._runner.has_totals
        ours = COMMAND(command).argument == signature(chip)
        return {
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

    def _load(self, m: Module) -> None:
        flit, beat = self.into_mesh, self.i.payload
        with m.State("BEGIN"):
            with m.If(self._runner.quiet):
                m.d.comb += [self._runner.clear.eq(1), self._checksum.clear.eq(1)]
                m.d.sync += self._loading.eq(1)
                m.next = "SETTLE"
        with m.State("SETTLE"):
            with m.If(self._runner.quiet):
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
        with m.State("COMMIT"), m.If(self._may_commit):
            m.d.comb += self.i.ready.eq(1)
            with m.If(self.i.valid):
                right = beat.data == self._checksum.value
                m.d.sync += [self._loading.eq(0), self._loaded.eq(right & beat.last)]
                code = Mux(right, Code.OK, Code.BAD_CHECKSUM)
                self._finish(m, Mux(beat.last, code, Code.WRONG_LENGTH))

    @property
    def _may_commit(self) -> Any:
        return 1

    def _forward_command(self, m: Module, then: str) -> None:
        flit = self.into_mesh
        m.d.comb += [flit.valid.eq(1), flit.payload.kind.eq(Kind.COMMAND)]
        m.d.comb += flit.payload.data.eq(self._command)
        with m.If(flit.ready):
            m.next = then

    def _run(self, m: Module) -> None:
        feeds, flit = self._feeds, self._runner.feed
        self._index = index = Signal.like(feeds.address, name="index", reset_less=True)
        entry = feeds.data
        m.d.comb += [
            flit.payload.data.eq(self.i.payload.data),
            flit.payload.kind.eq(Mux(entry.preload, Kind.PRELOAD, Kind.STATE)),
            [flit.payload[name].eq(entry[name]) for name in ("x", "y", "slot")],
        ]
        with m.State("RUN"), m.If(self._runner.may_feed):
            m.d.comb += [feeds.read.eq(1), self._runner.set_stop.eq(1)]
            m.d.sync += index.eq(1)
            m.next = "FEED"
        with m.State("FEED"), self._feeding(m):
            m.d.comb += feeds.read.eq(~entry.end)
            with m.If(entry.next & (entry.end != self.i.payload.last)):
                self._finish(m, Code.WRONG_LENGTH)
            with m.Elif(entry.end):
                m.d.comb += self._runner.fed.eq(1)
                m.d.sync += self._ran.eq(1)
                m.next = "IDLE"

    @contextmanager
    def _feeding(self, m: Module) -> Iterator[None]:
        """Offer the host's word where the feed list says. The body holds when that is taken."""
        feeds, flit = self._feeds, self._runner.feed
        m.d.comb += [
            flit.valid.eq(self.i.valid),
            feeds.address.eq(self._index),
            self.i.ready.eq(flit.ready & feeds.data.next),
        ]
        with m.If(self.i.valid & flit.ready):
            m.d.sync += self._index.eq(self._index + 1)
            yield

    def _read(self, m: Module) -> None:
        with m.State("READ"):
            with m.If(self._command.y != 0 if self._chip.classes > 1 else 1):
                self._forward_command(m, "RELAY")
            with m.Else():
                m.d.comb += self._runner.read_totals.eq(1)
                m.next = "TOTALS"
        with m.State("TOTALS"), m.If(~self._runner.reading):
            self._finish(m, Code.OK)
        with m.State("RELAY"):
            m.d.comb += self.o.valid.eq(self.from_mesh.valid)
            m.d.comb += self.o.payload.data.eq(self.from_mesh.payload.data)
            with m.If(self._runner.quiet):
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
