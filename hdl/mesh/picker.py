"""The argmax of a distributed level, in the host port, where its sums come off the tree."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import IN_FLIGHT, Chip, address_bits
from codonmesh.hdl.common.pipeline import carry, delay
from codonmesh.hdl.common.queue import Queue
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.loader import dump_rows, fill_rows
from codonmesh.hdl.mesh.protocol import Layouts, Target


class Picker(wiring.Component):
    """Finds the index of the largest sum, the first if there are several, and keeps the sums.

    Members
    -------
    i : In
        Rows of sums, in any clocks.
    o : Out(stream)
        Each vector's winner, counted through the rows. `IN_FLIGHT` of them can wait.
    rows : Out
        How many rows the last vector had.
    read, address, totals : In, In, Out
        Reads a row of the last vector's sums, which comes a clock later.
    load, stored : In, Out
        On a chip that learns: a row for the sums, and one from them.
    teaching, label, margin : In
        The sums are a lesson's, whose true class has this place. It then has no winner ...
    judged, rival, wrong : Out
        ... but a rival. A clock after ``judged``, ``wrong`` says if that is within the margin.
    """

    def __init__(self, chip: Chip, row: data.StructLayout) -> None:
        self._chip, sums, label = chip, Layouts(chip).sums, Layouts(chip).label
        rows = chip.host_memories["totals"].depth.bit_length()
        super().__init__(
            {
                "i": In(sums),
                "o": Out(stream.Signature(address_bits(chip.classes))),
                "rows": Out(rows),
                "read": In(1),
                "address": In(rows),
                "totals": Out(sums["totals"].shape),
                "load": In(row),
                "stored": Out(row["data"].width),
                "teaching": In(1),
                "label": In(label),
                "margin": In(chip.sum_bits),
                "judged": Out(1),
                "rival": Out(label),
                "wrong": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        row = self._keep(m)
        rounds = (self._chip.bank - 1).bit_length()
        valid = delay(m, self.i.valid, rounds, "valid", reset=True)
        last = carry(m, self.i.last, valid[:-1], "last")[-1]
        barred, bar = self._true_class(m, row) if self._chip.learning else ([], None)
        total, index = self._best_of_row(m, barred, valid)

        first_index = Signal.like(self.o.payload, name="first_index")
        winner = Signal.like(self.o.payload, name="winner", reset_less=True)
        best = Signal.like(total, name="best", reset_less=True)
        is_higher = total > best
        if barred and not rounds:
            is_higher, total = is_higher & ~barred[0], self._unless(barred[0], total)
        better = (first_index == 0) | is_higher
        with m.If(valid[-1]):
            m.d.sync += first_index.eq(Mux(last, 0, first_index + self._chip.bank))
            with m.If(better):
                m.d.sync += [best.eq(total), winner.eq(first_index + index)]

        queues = [Queue(winner.shape()) for _ in range(IN_FLIGHT // 2)]
        found = delay(m, valid[-1] & last, 1, "found", reset=True)[1]
        m.d.comb += [queues[0].i.valid.eq(found), queues[0].i.payload.eq(winner)]
        takers = [*(queue.i for queue in queues[1:]), wiring.flipped(self.o)]
        for number, (queue, taker) in enumerate(zip(queues, takers, strict=True)):
            m.submodules[f"winners{number}"] = queue
            wiring.connect(m, queue.o, taker)
        if self._chip.learning:
            row = carry(m, row, valid[:-1], "row")[-1]
            with m.If(valid[-1] & better & self.teaching):
                m.d.sync += [self.rival.row.eq(row), self.rival.column.eq(index)]
            with m.If(found & self.teaching):
                m.d.comb += [self.judged.eq(1), queues[0].i.valid.eq(0)]
                m.d.sync += self.wrong.eq(best >= bar)
        return m

    def _true_class(self, m: Module, row: Signal) -> tuple[list[Any], Any]:
        """For each sum of a row, whether it is that of a lesson's class, which cannot be the rival.

        And that sum less the margin, in time for the verdict.
        """
        here, true = self.teaching & (row == self.label.row), self.i.totals[self.label.column]
        due = delay(m, self.i.valid & here, self._chip.bank > 1, "true_due", reset=True)
        bar = carry(m, carry(m, true, due[:-1], "true")[-1] - self.margin, due[-1:], "true_less")[1]
        return [here & (self.label.column == column) for column in range(self._chip.bank)], bar

    def _unless(self, barred: Any, total: Any) -> Any:
        bits = self._chip.sum_bits
        return Mux(barred, Const(-1 << bits - 1, signed(bits)), total)

    def _best_of_row(self, m: Module, barred: list[Any], valid: list[Any]) -> tuple[Any, Any]:
        """A tournament with a round in each clock. Each round adds a bit to the winner's index."""
        entrants = [(total, Const(0, 0)) for total in self.i.totals]
        for number, due in enumerate(valid[:-1]):
            pairs, entrants = [entrants[at : at + 2] for at in range(0, len(entrants), 2)], []
            for (low, low_index), *others in pairs:
                high, high_index = others[0] if others else (low, low_index)
                beaten = high > low if others else Const(0)
                # A barred sum loses its first round, with no logic before the comparison.
                if flags := barred[2 * len(entrants) :][:2] * (number == 0):
                    if others:
                        beaten = (beaten | flags[0]) & ~flags[1]
                    else:
                        low = self._unless(flags[0], low)
                total = Mux(beaten, high, low)
                index = Cat(Mux(beaten, high_index, low_index)[:number], beaten)
                name = f"round{number}_{len(entrants)}"
                total = carry(m, total, [due], f"{name}_total")[1]
                entrants.append((total, carry(m, index, [due], f"{name}_index")[1]))
        return entrants[0]

    def _keep(self, m: Module) -> Signal:
        """Gives the number of the row that comes next."""
        m.submodules.totals = ram = Ram(self._chip.host_memories["totals"], self.totals.shape())
        row = Signal.like(self.rows, name="row")
        with m.If(self.i.valid):
            m.d.sync += [row.eq(Mux(self.i.last, 0, row + 1)), self.rows.eq(row + 1)]
        m.d.comb += [
            ram.write.eq(self.i.valid),
            ram.write_address.eq(row),
            ram.write_data.eq(self.i.totals),
            ram.read.eq(self.read),
            ram.address.eq(self.address),
            self.totals.eq(ram.data),
        ]
        if self._chip.learning:
            chip, load, ours = self._chip, self.load, self.load.target == Target.SUMS
            fill_rows(m, ram, load, ours, load.data[: chip.sum_bits].replicate(chip.bank))
            total = ram.data[load.copy[: address_bits(chip.bank)]]
            m.d.comb += self.stored.eq(dump_rows(m, ram, load, ours, total))
        return row
