"""The physical node: a processor that emulates many CNs."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, Memory
from codonmesh.hdl.common.pipeline import always_taken, carry, delay
from codonmesh.hdl.common.ram import RegisterFile
from codonmesh.hdl.mesh.element import lane_targets
from codonmesh.hdl.mesh.lanes import Lanes
from codonmesh.hdl.mesh.loader import Loader, any_of, dump_rows, fill_rows
from codonmesh.hdl.mesh.packer import Packer
from codonmesh.hdl.mesh.protocol import (
    ADDRESSED,
    PHASES,
    Action,
    Kind,
    Layouts,
    Opcode,
    StepKind,
    Target,
)
from codonmesh.hdl.mesh.reader import Reader
from codonmesh.hdl.mesh.selector import Selector
from codonmesh.hdl.mesh.sender import Sender
from codonmesh.hdl.mesh.sequencer import Sequencer
from codonmesh.hdl.mesh.teacher import Teacher


class PN(wiring.Component):
    """Lanes write keys, the selector makes bits of them, the packer words, the sender flits.

    Members
    -------
    i : In(stream)
        Flits: state words, preloads, and the host's WRITE and READ. All are taken at once.
    o : Out(stream)
        Flits: state words, and answers to READ.
    call, lesson : In
        From the tree.
    status, sums : Out
        To the tree. ``sums`` are those of a distributed level.
    fetch, reply : In, Out(stream)
        With two buffers: ``i`` is no flit, but names an own word and, in its data, the buffer.
        That word comes a clock later.
    phase : Out
        What the PN is spending this clock on. It waits if no bit is set, and moves entries if it
        is both computing and selecting.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip, self._layouts = chip, Layouts(chip)
        super().__init__(
            {
                "i": In(always_taken(self._layouts.flit)),
                "o": Out(stream.Signature(self._layouts.flit)),
                "call": In(self._layouts.call),
                "lesson": In(self._layouts.lesson),
                "status": Out(self._layouts.status),
                "sums": Out(self._layouts.sums),
                "fetch": In(1),
                "reply": Out(always_taken(WORD)),
                "phase": Out(data.StructLayout(dict.fromkeys(PHASES, 1))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        chip, memories = self._chip, self._chip.pn_memories
        targets = {Target.SENDS: memories["sends"], Target.PROGRAM: memories["program"]}
        if chip.learning:
            targets |= {
                Target.STATE: memories["state"],
                Target.SUMS: Memory(chip.key_bits, chip.level_rows),
                Target.BITS: memories["words"],
                Target.SETTINGS: Memory(self._layouts.rule.size, 1),
            }
        loader = Loader(targets | lane_targets(chip), chip.owner_bits, chip.learning)
        m.submodules.loader = loader
        m.submodules.sequencer = sequencer = Sequencer(chip, loader.row.shape())
        m.submodules.lanes = lanes = Lanes(chip)
        m.submodules.key_store = keys = RegisterFile(memories["keys"], lanes.o.payload.shape())
        m.submodules.selector = selector = Selector(chip)
        m.submodules.packer = packer = Packer(chip, loader.row.shape())
        m.submodules.sender = sender = Sender(chip, loader.row.shape())
        m.submodules.reader = reader = Reader(
            chip.accumulators, chip.sum_bits, max(chip.level_rows, chip.own_words)
        )

        # Flits in.
        flit, command = self.i.payload, ADDRESSED(self.i.payload.data)
        arrives = {kind: self.i.valid & (flit.kind == kind) for kind in Kind}
        for port, kind in ((lanes.state, Kind.STATE), (packer.preload, Kind.PRELOAD)):
            m.d.comb += port.valid.eq(arrives[kind])
            m.d.comb += [port.payload.slot.eq(flit.slot), port.payload.data.eq(flit.data)]
        m.d.comb += [
            loader.word.eq(flit.data),
            loader.begin.eq(arrives[Kind.COMMAND]),
            loader.payload.eq(arrives[Kind.PAYLOAD]),
            reader.start.eq(arrives[Kind.COMMAND] & (command.opcode == Opcode.READ)),
            reader.wants_sums.eq(command.target == Target.SUMS),
            [lanes.load[name].eq(loader.row[name]) for name in lanes.load.shape().members],
            lanes.owner.eq(loader.owner),
            sender.load.eq(loader.row),
            sequencer.load.eq(loader.row),
        ]

        # The program's steps.
        step = sequencer.step
        units: dict[StepKind, Lanes | Selector | Sender] = {
            StepKind.COMPUTE: lanes,
            StepKind.SELECT: selector,
            StepKind.SEND: sender,
        }
        for step_kind, unit in units.items():
            m.d.comb += unit.start.eq(sequencer.issue & (step.kind == step_kind))
            m.d.comb += unit.step.eq(step.operands[step_kind.name.lower()])
        m.d.comb += [
            sequencer.action.eq(self.call.what),
            sequencer.done.eq(selector.done | sender.done),
            selector.restart.eq(lanes.start),
            selector.go.eq(self.call.what == Action.GO),
            selector.total.eq(self.call.total),
            packer.rewind.eq(lanes.start & lanes.step.rewind),
            packer.from_zero.eq(selector.step.from_zero & sequencer.first_cycle),
            sender.first_cycle.eq(sequencer.first_cycle),
        ]

        # Each vector changes buffers, a clock after its START, when its last feed is in.
        if chip.buffers > 1:
            swapped = Signal()
            with m.If(delay(m, self.call.what == Action.START, 1, "started", reset=True)[1]):
                m.d.sync += swapped.eq(~swapped)
            m.d.comb += [lanes.swapped.eq(swapped), packer.swapped.eq(swapped)]
            m.d.comb += [packer.fetch.eq(self.fetch), packer.fetch_buffer.eq(flit.data[0])]
            m.d.comb += packer.fetch_address.eq(flit.slot)
            wiring.connect(m, packer.reply, wiring.flipped(self.reply))

        # From keys to words. The reader borrows both read ports while the PN waits.
        rows = Signal.like(selector.rows_ready, name="rows")
        with m.If(lanes.start):
            m.d.sync += rows.eq(0)
        with m.Elif(lanes.o.valid & ~lanes.row.distributed):
            m.d.sync += rows.eq(rows + 1)
        stored = key_row = rows
        if chip.classes > 1:
            # Only READ wants a distributed level's rows, which come after the next vector starts.
            stored = Signal.like(rows, name="stored")
            key_row = Mux(lanes.row.top, 0, stored)
            with m.If(lanes.o.valid):
                m.d.sync += stored.eq(key_row + 1)
        wiring.connect(m, selector.o, packer.i)
        m.d.comb += [
            keys.write.eq(lanes.o.valid),
            keys.write_address.eq(key_row),
            keys.write_data.eq(lanes.o.payload),
            keys.read.eq(selector.read | reader.read),
            keys.addresses[0].eq(Mux(reader.busy, reader.address, selector.address)),
            selector.rows_ready.eq(rows),
            selector.keys.eq(keys.data[0]),
            packer.read.eq(sender.read | reader.read),
            packer.address.eq(Mux(reader.busy, reader.address, sender.address)),
            sender.word.eq(packer.word),
            reader.rows.eq(stored),
            [total.eq(key.sum) for total, key in zip(reader.sums, keys.data[0], strict=True)],
            reader.words.eq(packer.words),
            reader.word.eq(packer.word.bits),
        ]

        # Flits out. The host port is at (0, 0).
        m.d.comb += [
            self.o.valid.eq(sender.o.valid | reader.o.valid),
            sender.o.ready.eq(self.o.ready),
            reader.o.ready.eq(self.o.ready),
        ]
        with m.If(reader.busy):
            m.d.comb += [
                self.o.payload.kind.eq(Kind.PAYLOAD),
                self.o.payload.data.eq(reader.o.payload),
            ]
        with m.Else():
            m.d.comb += self.o.payload.eq(sender.o.payload)

        changed = Signal()
        with m.If((self.call.what == Action.START) | (self.call.what == Action.AGAIN)):
            m.d.sync += changed.eq(0)
        with m.Elif(packer.changed):
            m.d.sync += changed.eq(1)
        at_barrier = sequencer.waiting | selector.waiting
        on_step = sequencer.working & ~selector.waiting
        m.d.comb += [
            self.status.busy.eq(~at_barrier | ~lanes.ending | reader.busy),
            self.sums.eq(lanes.sums),
            self.status.changed.eq(changed),
            self.status.marks.eq(sequencer.marks),
            self.status.count.eq(Mux(selector.waiting, selector.count, 0)),
            self.phase.computing.eq(lanes.busy),
            self.phase.selecting.eq(on_step & ~lanes.busy & (step.kind == StepKind.SELECT)),
            self.phase.sending.eq(on_step & (step.kind == StepKind.SEND)),
        ]
        if chip.learning:
            self._learn(m)
            self._dump(m)
        return m

    def _learn(self, m: Module) -> None:
        """Put the teacher between the parts. This overrules their plain connections."""
        parts, step = m.submodules, m.submodules.sequencer.step
        parts.teacher = teacher = Teacher(self._chip, parts.loader.row.shape())
        lanes, selector, packer, keys = parts.lanes, parts.selector, parts.packer, parts.key_store
        judges = (step.kind == StepKind.SELECT) & selector.step.judge
        judging = carry(m, judges, [parts.sequencer.issue], "judging")[1]
        wiring.connect(m, lanes.reading, teacher.reading)
        m.d.comb += [
            teacher.load.eq(parts.loader.row),
            teacher.lesson.eq(self.lesson),
            teacher.begin.eq(self.call.what == Action.START),
            teacher.start.eq(lanes.start),
            teacher.step.eq(lanes.running),
            teacher.judge.eq(selector.read & judging),
            teacher.judged_row.eq(selector.address),
            teacher.final.eq(selector.o.valid & judging),
            teacher.keys.eq(keys.data[0]),
            teacher.word.eq(packer.word.bits),
            teacher.cutoff.eq(selector.cutoff),
            teacher.reached.eq(selector.reached),
            selector.floor.eq(teacher.rule.floor),
            selector.judged.eq(teacher.bits),
            [theirs.eq(ours) for theirs, ours in zip(lanes.moves, teacher.moves, strict=True)],
            parts.sequencer.entry.eq(Mux(self.lesson.teaching, teacher.rule.start, 0)),
        ]
        with m.If(judging):
            m.d.comb += packer.i.valid.eq(0)
        with m.If(lanes.step.move & ~teacher.wrong):
            m.d.comb += lanes.start.eq(0)
        with m.If(teacher.read_keys):
            m.d.comb += [keys.read.eq(1), keys.addresses[0].eq(teacher.key_row)]
        with m.If(teacher.read_word):
            m.d.comb += [packer.read.eq(1), packer.address.eq(teacher.word_address)]
        with m.If(self.lesson.teaching):
            m.d.comb += self.status.changed.eq(teacher.moved)
        with m.If(lanes.moving):
            m.d.comb += [
                self.status.busy.eq(1),
                self.phase.computing.eq(1),
                self.phase.selecting.eq(1),
            ]

    def _dump(self, m: Module) -> None:
        """Let the host write and read every memory. The keys have a copy for each accumulator."""
        parts, row, keys = m.submodules, m.submodules.loader.row, m.submodules.key_store
        loader, ours = parts.loader, row.target == Target.SUMS
        key = row.data[: self._chip.key_bits]
        fill_rows(m, keys, row, ours, key.replicate(self._chip.accumulators))
        dumped = dump_rows(m, keys, row, ours, keys.data[0][row.copy[: self._chip.owner_bits]])
        others = (parts[name].stored for name in ("lanes", "sequencer", "sender", "packer"))
        m.d.comb += [
            parts.packer.load.eq(row),
            loader.stored.eq(any_of([dumped, *others])),
            loader.o.ready.eq(self.o.ready),
        ]
        with m.If(loader.busy):
            m.d.comb += [self.status.busy.eq(1), self.o.valid.eq(loader.o.valid)]
            m.d.comb += [self.o.payload.eq(0), self.o.payload.kind.eq(Kind.PAYLOAD)]
            m.d.comb += self.o.payload.data.eq(loader.o.payload)
