"""The host port's part in a vector: from the words that feed it to the words of its answer."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits
from codonmesh.floorplan.mesh.timing import INPUTS_FREE
from codonmesh.hdl.common.pipeline import always_taken, carry, delay
from codonmesh.hdl.mesh.answers import Answerer
from codonmesh.hdl.mesh.fetcher import Fetcher
from codonmesh.hdl.mesh.lessons import Lessons
from codonmesh.hdl.mesh.loader import any_of
from codonmesh.hdl.mesh.picker import Picker
from codonmesh.hdl.mesh.protocol import BEAT, COMMAND, Kind, Layouts
from codonmesh.hdl.mesh.reader import Reader
from codonmesh.hdl.mesh.root import Root


class Runner(wiring.Component):
    """Starts each vector that has been fed, and answers each that has ended, in order.

    With one buffer, a vector's words cross the mesh both ways. With two they take the tree, where
    they disturb no other vector.

    Members
    -------
    load, settings : In
        A row for a memory of the host port, and the settings of the network.
    may_feed : Out
        A vector's feeds may begin in the next clock.
    feed, fed : In(stream), In
        Its feeds, and that the last is taken.
    set_stop, stop_after, clear, quiet : In, In, In, Out
        As in `Root`.
    into_mesh, disturb : Out(stream), In
        The feeds that cross the mesh, and that any flit enters it.
    from_mesh : In(stream)
        Flits for the host port.
    has_totals, read_totals, reading : Out, In, Out
        The last answer was a distributed level's; send its sums; they are being sent.
    o : Out(stream)
        Answers to RUN, and those sums.
    report, broadcast : In, Out
        The root of the tree.
    stored, identity, resume : Out, Out, In
        On a chip that learns: the row that ``load`` asks for, and as in `Lessons` and `Root`.
    is_lesson, label : In, In(stream)
        With ``fed``: it is a lesson. And the class that it names, if it names one.
    others_answered : In
        Of those that were fed, only the last has had no answer.
    """

    def __init__(self, chip: Chip, row: data.StructLayout) -> None:
        self._chip, layouts = chip, Layouts(chip)
        super().__init__(
            {
                "load": In(row),
                "settings": In(layouts.settings),
                "may_feed": Out(1),
                "feed": In(stream.Signature(layouts.flit)),
                "fed": In(1),
                "set_stop": In(1),
                "stop_after": In(COMMAND["argument"].width),
                "clear": In(1),
                "quiet": Out(1),
                "into_mesh": Out(stream.Signature(layouts.flit)),
                "disturb": In(1),
                "from_mesh": In(always_taken(layouts.flit)),
                "has_totals": Out(1),
                "read_totals": In(1),
                "reading": Out(1),
                "o": Out(stream.Signature(BEAT)),
                "report": In(layouts.report),
                "broadcast": Out(layouts.broadcast),
                "stored": Out(row["data"].width),
                "identity": Out(WORD),
                "resume": In(1),
                "is_lesson": In(1),
                "label": In(always_taken(address_bits(chip.labels))),
                "others_answered": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        chip = self._chip
        m.submodules.root = root = Root(chip)
        m.submodules.answerer = answerer = Answerer(chip, self.load.shape())
        wiring.connect(m, answerer.o, wiring.flipped(self.o))
        m.d.comb += [
            root.set_stop.eq(self.set_stop),
            root.stop_after.eq(self.stop_after),
            root.clear.eq(self.clear),
            root.disturb.eq(self.disturb),
            root.status.eq(self.report.status),
            root.most_cycles.eq(self.settings.cycles),
            self.broadcast.call.eq(root.call),
            self.quiet.eq(root.quiet),
            answerer.outputs.eq(self.settings.outputs),
        ]

        # A vector waits for the one before it to end, and for that one's words to be seen to.
        waiting, ended = Signal(name="waiting"), Signal(name="ended")
        taken = (self._by_tree if chip.buffers > 1 else self._by_mesh)(m, root, answerer, ended)
        # A distributed level's winner comes later, and is all that its answer needs.
        distributed = root.done & self.settings.distributed if chip.classes > 1 else Const(0)
        m.d.sync += [
            waiting.eq(self.fed | waiting & ~root.start),
            ended.eq(root.ends & ~distributed | ended & ~taken),
        ]
        m.d.comb += root.start.eq(waiting & root.quiet & ~root.running & ~ended)
        # The free buffer is the last vector's, whose lookups run on for a few clocks.
        in_use = (INPUTS_FREE - 2) * (chip.buffers > 1)
        started = delay(m, root.start, in_use, "started", reset=True)
        m.d.comb += self.may_feed.eq(~waiting & ~Cat(started[1:]).any())
        if chip.classes > 1:
            self._pick(m, answerer)
        if chip.learning:
            self._teach(m, root, ended)
        return m

    def _teach(self, m: Module, root: Root, ended: Signal) -> None:
        """A lesson is fed like a vector, but then has the chip to itself until it is answered."""
        chip, parts = self._chip, m.submodules
        parts.lessons = lessons = Lessons(chip, self.load.shape())
        lesson = self.broadcast.lesson
        is_lesson = carry(m, self.is_lesson, [self.fed], "is_lesson")[1]
        wiring.connect(m, wiring.flipped(self.label), lessons.label)
        m.d.comb += [
            root.resume.eq(self.resume),
            self.identity.eq(lessons.identity),
            lessons.load.eq(self.load),
            lessons.salt.eq(self.settings.salt),
            lessons.start.eq(root.start & is_lesson),
            lessons.ends.eq(root.ends),
            lessons.moved.eq(self.report.status.changed),
            lessons.o.ready.eq(self.o.ready),
            lesson.eq(lessons.lesson),
            parts.answerer.load.eq(self.load),
        ]
        with m.If(lessons.o.valid | is_lesson & ~self.others_answered):
            m.d.comb += root.start.eq(0)
        with m.If(lesson.teaching):
            m.d.sync += ended.eq(0)
        with m.If(lessons.o.valid):
            m.d.comb += [self.o.valid.eq(1), self.o.payload.eq(lessons.o.payload)]
        stored = [lessons.stored, parts.answerer.stored]
        stored += [parts.fetcher.stored] if chip.buffers > 1 else []
        if chip.classes > 1:
            picker, judged = parts.picker, Signal(name="judged")
            m.d.sync += judged.eq(lesson.teaching & (judged | picker.judged))
            m.d.comb += [
                picker.load.eq(self.load),
                picker.teaching.eq(lesson.teaching),
                picker.label.eq(lessons.lesson.label),
                picker.margin.eq(self.settings.margin),
                lesson.rival.eq(picker.rival),
                lesson.wrong.eq(picker.wrong),
            ]
            with m.If(lesson.teaching & self.report.status.marks.cycle & ~judged & ~picker.judged):
                m.d.comb += root.status.busy.eq(1)
            stored.append(picker.stored)
        m.d.comb += self.stored.eq(any_of(stored))

    def _by_mesh(self, m: Module, root: Root, answerer: Answerer, ended: Signal) -> Any:
        """The PNs have sent the output words before the vector ends. Gives when that is seen."""
        wiring.connect(m, wiring.flipped(self.feed), wiring.flipped(self.into_mesh))
        arrival = self.from_mesh.payload
        m.d.comb += [
            answerer.word.valid.eq(self.from_mesh.valid & (arrival.kind == Kind.STATE)),
            answerer.word.payload.slot.eq(arrival.slot),
            answerer.word.payload.data.eq(arrival.data),
            answerer.finished.eq(ended),
            answerer.stopped.eq(root.stopped),
            answerer.cycles.eq(root.cycles),
        ]
        return answerer.taken

    def _by_tree(self, m: Module, root: Root, answerer: Answerer, ended: Signal) -> Any:
        """As `_by_mesh`. The output words are fetched from the buffer that the vector leaves."""
        m.submodules.fetcher = fetcher = Fetcher(self._chip, self.load.shape())
        busy, fetched, swapped = (Signal(name=name) for name in ("busy", "fetched", "swapped"))
        taken = ended & ~busy
        stopped, cycles, buffer = (
            carry(m, value, [taken], f"{name}_of_ended")[1]
            for name, value in (
                ("stopped", root.stopped),
                ("cycles", root.cycles),
                ("buffer", swapped),
            )
        )
        m.d.sync += [
            busy.eq(taken | busy & ~answerer.taken),
            fetched.eq(fetcher.done | taken & root.stopped | fetched & ~answerer.taken),
            swapped.eq((swapped ^ root.start) & ~self.clear),
        ]
        wiring.connect(m, fetcher.word, answerer.word)
        m.d.comb += [
            fetcher.load.eq(self.load),
            fetcher.outputs.eq(self.settings.outputs),
            fetcher.start.eq(taken & ~root.stopped),
            fetcher.reply.valid.eq(self.report.reply.valid),
            fetcher.reply.payload.eq(self.report.reply.payload),
            answerer.finished.eq(fetched),
            answerer.stopped.eq(Mux(fetched, stopped, root.stopped)),
            answerer.cycles.eq(Mux(fetched, cycles, root.cycles)),
        ]
        self._down_the_tree(m, fetcher.ask, buffer)
        return taken

    def _down_the_tree(self, m: Module, ask: Any, buffer: Any) -> None:
        """Fetches go first, so that no preload overwrites a word that is still wanted."""
        address, content = self.broadcast.transfer.address, self.broadcast.transfer.content
        feed = self.feed.payload
        place = Signal.like(address.payload, name="place")
        transfer = Signal.like(content.payload, name="transfer")
        m.d.comb += [self.feed.ready.eq(~ask.valid), transfer.data.eq(feed.data)]
        with m.If(ask.valid):
            m.d.comb += [place.x.eq(ask.payload.x), place.y.eq(ask.payload.y), transfer.fetch.eq(1)]
            m.d.comb += [transfer.slot.eq(ask.payload.word), transfer.data[0].eq(buffer)]
        with m.Else():
            m.d.comb += [place.x.eq(feed.x), place.y.eq(feed.y), transfer.slot.eq(feed.slot)]
            m.d.comb += transfer.preload.eq(feed.kind == Kind.PRELOAD)
        valid = delay(m, self.feed.valid | ask.valid, 2, "going", reset=True)
        m.d.comb += [
            address.valid.eq(valid[1]),
            address.payload.eq(carry(m, place, valid[:1], "place")[1]),
            content.valid.eq(valid[2]),
            content.payload.eq(carry(m, transfer, valid[:2], "transfer")[2]),
        ]

    def _pick(self, m: Module, answerer: Answerer) -> None:
        """Pick the winners of a distributed level, and let the host read its sums."""
        chip = self._chip
        m.submodules.picker = picker = Picker(chip, self.load.shape())
        rows = chip.host_memories["totals"].depth
        m.submodules.reader = reader = Reader(chip.bank, chip.sum_bits, rows)
        wiring.connect(m, picker.o, answerer.winner)
        m.d.comb += [
            picker.i.eq(self.report.sums),
            picker.read.eq(reader.read),
            picker.address.eq(reader.address),
            reader.start.eq(self.read_totals),
            reader.wants_sums.eq(1),
            reader.rows.eq(picker.rows),
            reader.sums.eq(picker.totals),
            reader.o.ready.eq(self.o.ready),
            self.has_totals.eq(answerer.was_distributed),
            self.reading.eq(reader.busy),
        ]
        with m.If(reader.o.valid):
            m.d.comb += [self.o.valid.eq(1), self.o.payload.data.eq(reader.o.payload)]
