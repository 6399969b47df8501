"""The host port of a chip that learns, with its three further commands."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal

from codonmesh.floorplan.mesh.chip import WORD, Memory
from codonmesh.hdl.mesh.host import HostPort
from codonmesh.hdl.mesh.loader import dump_rows, names
from codonmesh.hdl.mesh.protocol import COMMAND, Code, Kind, Opcode, Target, target_of


class LearningHostPort(HostPort):
    """A host port that also takes LEARN, DUMP and RESUME. Lessons may follow each other as RUNs do.

    A reset leaves the memories as they are, so RESUME can take up the image that they hold. It must
    name that image, which noise at power-up cannot match.
    """

    def elaborate(self, platform: Any) -> Module:
        # Whether the memories hold a whole image. No reset clears it.
        self._whole = Signal(name="whole", reset_less=True)
        m, runner, loader = super().elaborate(platform), self._runner, self._loader
        with m.If(runner.clear | self._loaded):
            m.d.sync += self._whole.eq(~runner.clear)
        feeds = dump_rows(m, self._feeds, loader.row, names(loader.row, Target.FEEDS))
        m.d.comb += [
            loader.stored.eq(feeds | runner.stored),
            runner.is_lesson.eq(self._command.opcode == Opcode.LEARN),
            runner.others_answered.eq(self._in_flight == 1),
            runner.label.payload.eq(self.i.payload.data),
        ]
        return m

    def _targets(self) -> dict[Target, Memory]:
        memories = {target_of(name): each for name, each in self._chip.host_memories.items()}
        if totals := memories.get(Target.SUMS):
            memories[Target.SUMS] = Memory(self._chip.sum_bits, totals.depth)
        return super()._targets() | memories | {Target.LESSONS: Memory(WORD, 2)}

    @property
    def _may_commit(self) -> Any:
        """A reset would lose the rows that are still on their way."""
        return self._runner.quiet

    def _waits_for_others(self, word: Any) -> Any:
        lesson = COMMAND.const({"opcode": Opcode.LEARN}).as_bits()
        return super()._waits_for_others(word) & (word != lesson)

    def _conditions(self) -> dict[Opcode, dict[Code, Any]]:
        chip, target, (at_pn, at_host) = self._chip, self._command.target, self._places()
        in_pn = [target_of(name).value for name in chip.lane_memories | chip.pn_memories]
        in_host = [each.value for each in self._targets() if each != Target.SETTINGS]
        readable = at_pn & target.matches(*in_pn, Target.STATE.value + 1)
        readable |= at_host & target.matches(*in_host)
        goes_on = {Code.WRONG_LENGTH: ~self._ended}
        plain = {Code.UNKNOWN_COMMAND: ~self._alone}
        return super()._conditions() | {
            Opcode.LEARN: plain | {Code.NOT_LOADED: self._loaded} | goes_on,
            Opcode.DUMP: goes_on | {Code.BAD_ADDRESS: readable},
            Opcode.RESUME: goes_on,
        }

    def _run(self, m: Module) -> None:
        super()._run(m)
        self._learn(m)
        self._dump(m)
        self._resume(m)

    def _learn(self, m: Module) -> None:
        """The feed list goes on after a vector's words, with those of a pattern."""
        feeds, runner, beat, classes = (
            self._feeds,
            self._runner,
            self.i.payload,
            self._settings.classes,
        )
        entry, in_pattern = feeds.data, Signal(name="in_pattern", reset_less=True)
        with m.State("LEARN"), m.If(runner.may_feed):
            m.d.comb += [feeds.read.eq(1), runner.set_stop.eq(1)]
            m.d.sync += [self._index.eq(1), in_pattern.eq(0)]
            m.next = "LESSON"
        with m.State("LESSON"), self._feeding(m):
            is_last = entry.end & in_pattern
            m.d.comb += feeds.read.eq(~is_last)
            with m.If(entry.next & (is_last != beat.last)):
                self._finish(m, Code.WRONG_LENGTH)
            with m.Elif(is_last):
                m.d.comb += runner.fed.eq(1)
                m.next = "IDLE"
            with m.Elif(entry.end & (classes == 0)):
                m.d.sync += in_pattern.eq(1)
            with m.Elif(entry.end):
                m.next = "CLASS"
        with m.State("CLASS"):
            m.d.comb += self.i.ready.eq(1)
            with m.If(self.i.valid & beat.last & (beat.data < classes)):
                m.d.comb += [runner.fed.eq(1), runner.label.valid.eq(1)]
                m.next = "IDLE"
            with m.Elif(self.i.valid):
                self._finish(m, Mux(beat.last, Code.NO_SUCH_CLASS, Code.WRONG_LENGTH))

    def _dump(self, m: Module) -> None:
        loader, flit = self._loader, self.into_mesh
        with m.State("DUMP"), m.If(self.i.valid):
            # A PN that is switched off sends nothing.
            m.d.sync += self._code.eq(Code.BAD_ADDRESS)
            with m.If(~self.i.payload.last):
                self._finish(m, Code.WRONG_LENGTH)
            with m.Elif(self._command.y == 0):
                m.d.comb += [self.i.ready.eq(1), loader.payload.eq(1)]
                m.next = "DUMPING"
            with m.Else():
                self._forward_command(m, "DUMP_THERE")
        with m.State("DUMP_THERE"):
            m.d.comb += [flit.valid.eq(1), flit.payload.kind.eq(Kind.PAYLOAD)]
            m.d.comb += self.i.ready.eq(flit.ready)
            with m.If(flit.ready):
                m.next = "DUMPING"
        with m.State("DUMPING"):
            word = Mux(loader.busy, loader.o.payload, self.from_mesh.payload.data)
            m.d.comb += [
                self.o.valid.eq(loader.o.valid | self.from_mesh.valid),
                self.o.payload.data.eq(word),
                loader.o.ready.eq(self.o.ready),
            ]
            with m.If(self.o.valid):
                m.d.sync += self._code.eq(Code.OK)
            with m.If(self._runner.quiet & ~loader.busy):
                m.next = "REPLY"

    def _resume(self, m: Module) -> None:
        beat = self.i.payload
        with m.State("RESUME"):
            m.d.comb += self.i.ready.eq(1)
            with m.If(self.i.valid):
                right = self._whole & (beat.data == self._runner.identity)
                self._finish(m, Mux(beat.last, Code.NOT_LOADED, Code.WRONG_LENGTH))
                with m.If(right & beat.last):
                    m.next = "WAKE"
        with m.State("WAKE"):
            m.d.comb += self._runner.resume.eq(1)
            m.d.sync += self._loaded.eq(1)
            m.next = "SETTLE"
