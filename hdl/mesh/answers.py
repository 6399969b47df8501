"""The host port's answers to RUN, which go out while later vectors are fed and computed."""

from typing import Any

from amaranth.hdl import Const, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits
from codonmesh.hdl.common.pipeline import always_taken
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.loader import any_of, dump_rows, fill_rows, names
from codonmesh.hdl.mesh.protocol import BEAT, CYCLE_BITS, STATUS, Code, Layouts, Opcode, Target


class Answerer(wiring.Component):
    """Sends a vector's output words, unless it was stopped, and then its status.

    Members
    -------
    load, stored : In, Out
        On a chip that learns: a row for either buffer, and one from it.
    word : In(stream)
        An output word of the next vector to be answered.
    finished, taken : In, Out
        All of those have come. From the clock after ``taken``, the next vector's may come.
    winner : In(stream)
        Instead, the one output bit that is set, from a distributed level.
    stopped, cycles, outputs : In
        How the vector ended, and the number of output words.
    was_distributed : Out
        The last answer came from ``winner``.
    o : Out(stream)
    """

    def __init__(self, chip: Chip, row: data.StructLayout) -> None:
        self._chip = chip
        super().__init__(
            {
                "load": In(row),
                "stored": Out(row["data"].width),
                "word": In(always_taken(Layouts(chip).output)),
                "finished": In(1),
                "taken": Out(1),
                "winner": In(stream.Signature(address_bits(chip.classes))),
                "stopped": In(1),
                "cycles": In(CYCLE_BITS),
                "outputs": In(chip.output_words.bit_length()),
                "was_distributed": Out(1),
                "o": Out(stream.Signature(BEAT)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        sent = Signal.like(self.outputs, name="sent", reset_less=True)
        read, address = Signal(name="read"), Signal.like(sent, name="address")
        word = self._buffered_word(m, read, address)
        stopped = Signal(reset_less=True)
        cycles = Signal(CYCLE_BITS, reset_less=True)
        winner = Signal.like(self.winner.payload, name="winner_index", reset_less=True)
        has_winner = self.winner.valid if self._chip.classes > 1 else Const(0)
        if self._chip.classes > 1:
            low = address_bits(WORD)
            one_bit = Mux(winner >> low == sent, Const(1, WORD) << winner[:low], 0)
            word = Mux(self.was_distributed, one_bit, word)
        status = STATUS(self.o.payload.data)

        with m.FSM():
            with m.State("IDLE"):
                m.d.comb += [self.taken.eq(self.finished), self.winner.ready.eq(1)]
                m.d.comb += read.eq(self.finished)
                with m.If(self.finished | has_winner):
                    m.d.sync += [stopped.eq(self.stopped), cycles.eq(self.cycles), sent.eq(0)]
                    m.d.sync += self.was_distributed.eq(has_winner)
                    m.d.sync += winner.eq(self.winner.payload)
                    with m.If(self.stopped):
                        m.next = "STATUS"
                    with m.Else():
                        m.next = "WORDS"
            with m.State("WORDS"):
                m.d.comb += [self.o.valid.eq(1), self.o.payload.data.eq(word), address.eq(sent + 1)]
                with m.If(self.o.ready & (address == self.outputs)):
                    m.next = "STATUS"
                with m.Elif(self.o.ready):
                    m.d.comb += read.eq(~self.was_distributed)
                    m.d.sync += sent.eq(address)
            with m.State("STATUS"):
                m.d.comb += [
                    self.o.valid.eq(1),
                    self.o.payload.last.eq(1),
                    status.opcode.eq(Opcode.RUN),
                    status.code.eq(Mux(stopped, Code.STOPPED, Code.OK)),
                    status.cycles.eq(cycles),
                ]
                with m.If(self.o.ready):
                    m.next = "IDLE"
        return m

    def _buffered_word(self, m: Module, read: Signal, address: Signal) -> Any:
        """The word that was last read. PNs fill one buffer while the other is read."""
        chip = self._chip
        filling: Any = Const(0)
        reading: Any = Const(0)
        if chip.buffers > 1:
            filling = Signal(name="filling")
            with m.If(self.taken):
                m.d.sync += filling.eq(~filling)
            reading = Mux(self.taken, filling, ~filling)
        rams = [Ram(chip.host_memories["outputs"]) for _ in range(chip.buffers)]
        for number, ram in enumerate(rams):
            m.submodules[f"outputs{number}"] = ram
            m.d.comb += [
                ram.write.eq(self.word.valid & (filling == number)),
                ram.write_address.eq(self.word.payload.slot),
                ram.write_data.eq(self.word.payload.data),
                ram.read.eq(read & (reading == number)),
                ram.address.eq(address),
            ]
        if chip.learning:
            dumped = []
            for number, ram in enumerate(rams):
                ours = names(self.load, Target.BITS, number)
                fill_rows(m, ram, self.load, ours, self.load.data)
                dumped.append(dump_rows(m, ram, self.load, ours))
            m.d.comb += self.stored.eq(any_of(dumped))
        return Mux(filling, rams[0].data, rams[-1].data)
