"""A PN's lanes, which run in lockstep over its one copy of the state."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits, tree_stages
from codonmesh.floorplan.mesh.timing import last_lookups
from codonmesh.hdl.common.pipeline import always_taken, carry, delay
from codonmesh.hdl.common.ram import RegisterFile
from codonmesh.hdl.mesh.element import LOOKUP, Element, lane_targets, moves_layout
from codonmesh.hdl.mesh.loader import any_of, dump_rows, fill_rows, row_layout
from codonmesh.hdl.mesh.protocol import Layouts, Target
from codonmesh.hdl.mesh.tree import add_in_stages

# What a row is: of a distributed level, the first of its level, the last.
ROW = data.StructLayout({"distributed": 1, "top": 1, "bottom": 1})


class Lanes(wiring.Component):
    """Computes the sums of a level's rows, one codon per clock on every lane.

    Members
    -------
    load, owner : In
        A row for a memory of that lane, element or accumulator.
    state : In(stream)
        A word for the copy of the state.
    swapped : In
        Slots of the state have changed places in pairs. It flips with each vector, so a slot that
        no tap names can take the next vector's input while its partner is read.
    start, step : In
        Begin a Compute step, at the earliest in the clock of the last one's last lookup.
    busy, ending : Out
        A lookup starts in this clock, and few enough are left for the PN to report a barrier.
    o, row : Out(stream), Out
        One row of keys after another, and what it is.
    sums : Out
        For the tree: each row of a distributed level, added over the elements.
    stored : Out
        On a chip that learns: the row that ``load`` asks for.
    running : Out
        The step that was begun last.
    reading, moves : Out(stream), In(array)
        As in `Element`. A step that moves entries takes two clocks for each lookup.
    moving : Out
        Such a step is under way.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip, layouts = chip, Layouts(chip)
        word = data.StructLayout({"data": WORD, "slot": address_bits(chip.state_words)})
        keys = data.ArrayLayout(layouts.key, chip.accumulators)
        state = {Target.STATE: chip.pn_memories["state"]} if chip.learning else {}
        row = row_layout(lane_targets(chip) | state, chip.learning)
        super().__init__(
            {
                "load": In(row),
                "owner": In(chip.owner_bits),
                "state": In(always_taken(word)),
                "swapped": In(1),
                "start": In(1),
                "step": In(layouts.operands["compute"]),
                "busy": Out(1),
                "ending": Out(1),
                "o": Out(always_taken(keys)),
                "row": Out(ROW),
                "sums": Out(layouts.sums),
                "stored": Out(row["data"].width),
                "running": Out(layouts.operands["compute"]),
                "reading": Out(always_taken(LOOKUP)),
                "moves": In(moves_layout(chip)).array(chip.elements),
                "moving": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        chip = self._chip
        m.submodules.state = state = RegisterFile(chip.pn_memories["state"])
        m.d.comb += [
            state.write.eq(self.state.valid),
            state.write_address.eq(self.state.payload.slot ^ self.swapped),
            state.write_data.eq(self.state.payload.data),
        ]
        step = Signal(self.step.shape(), reset_less=True)
        swapped = Signal(reset_less=True)
        with m.If(self.start):
            m.d.sync += [step.eq(self.step), swapped.eq(self.swapped)]
        self._looks = self._paced(m, step) if chip.learning else self.busy
        lookup, elements = self._walk(m, step), []
        for index in range(chip.elements):
            m.submodules[f"element{index}"] = element = Element(chip, index)
            elements.append(element)
            ports = slice(index * len(element.slots), (index + 1) * len(element.slots))
            m.d.comb += [
                [element.load[name].eq(self.load[name]) for name in self.load.shape().members],
                element.owner.eq(self.owner),
                element.rewind.eq(self.start & self.step.rewind),
                element.order.eq(step.order),
                element.span.eq(step.span if chip.bank > 1 else 1),
                element.swapped.eq(swapped),
                element.i.valid.eq(self._looks),
                [element.i.payload[name].eq(value) for name, value in lookup.items()],
                Cat(state.addresses[ports]).eq(Cat(element.slots)),
                Cat(element.words).eq(Cat(state.data[ports])),
                self.o.payload[index * chip.bank : (index + 1) * chip.bank].eq(element.o.payload),
            ]
        m.d.comb += [state.read.eq(element.gather), self.o.valid.eq(element.o.valid)]
        if chip.classes > 1:
            self._add_elements(m, step, lookup["last"])
        if chip.learning:
            self._learn(m, step, elements)
            dumped = self._dump_state(m, state)
            m.d.comb += self.stored.eq(any_of([*dumped, *(each.stored for each in elements)]))
        return m

    def _paced(self, m: Module, step: Any) -> Signal:
        """Whether a lookup starts. The tables have one port, so each move leaves it a clock."""
        looks, resting = Signal(name="looks"), Signal(name="resting")
        m.d.comb += looks.eq(self.busy & ~resting)
        m.d.sync += resting.eq(looks & step.move)
        return looks

    def _learn(self, m: Module, step: Any, elements: list[Element]) -> None:
        """A step that moves entries repeats the lookups of the step before it."""
        for element, moves in zip(elements, self.moves, strict=True):
            m.d.comb += [
                element.mark.eq(self.start & ~self.step.move),
                element.go_back.eq(self.start & self.step.move & ~self.step.rewind),
                element.moving.eq(step.move),
                element.moves.eq(moves),
            ]
        wiring.connect(m, elements[0].reading, wiring.flipped(self.reading))
        m.d.comb += self.running.eq(step)
        m.d.comb += self.moving.eq(self.busy & step.move | elements[0].writing)

    def _dump_state(self, m: Module, state: RegisterFile) -> list[Any]:
        """Each read port counts as a copy, since it may be built as one."""
        row, target = self.load, self.load.target
        ours = target[1:] == Target.STATE.value >> 1
        fill_rows(m, state, row, ours, row.data)
        words = (Mux(Cat(row.copy, target[0]) == n, word, 0) for n, word in enumerate(state.data))
        return [dump_rows(m, state, row, ours, any_of(words))]

    def _walk(self, m: Module, step: Any) -> dict[str, Any]:
        """Count through the codons of the passes of the rows. Gives the fields of a `LOOKUP`."""
        codons_left = Signal.like(step.codons, reset_less=True)
        first = Signal(reset_less=True)
        again: Any = Const(0)
        last_codon, last_pass = codons_left == 1, Const(1)
        if self._chip.bank > 1:
            passes_left = Signal.like(step.passes, reset_less=True)
            again, last_pass = Signal(name="again", reset_less=True), passes_left == 1
            with m.If(self.start):
                m.d.sync += [passes_left.eq(self.step.passes), again.eq(0)]
            with m.Elif(self._looks):
                m.d.sync += again.eq(last_codon & ~last_pass)
                with m.If(last_codon & last_pass):
                    m.d.sync += passes_left.eq(step.passes)
                with m.Elif(last_codon):
                    m.d.sync += passes_left.eq(passes_left - 1)
        last = last_codon & last_pass
        with m.If(self.start):
            m.d.sync += [codons_left.eq(self.step.codons), first.eq(1), self.busy.eq(1)]
        with m.Elif(self._looks):
            m.d.sync += [first.eq(last), codons_left.eq(codons_left - 1)]
            with m.If(last_codon):
                m.d.sync += codons_left.eq(step.codons)
            with m.If(last):
                m.d.sync += [step.rows.eq(step.rows - 1), self.busy.eq(step.rows != 1)]
        few_left = (step.rows == 1) & last_pass & (codons_left <= last_lookups(self._chip))
        # Only a distributed level comes to a barrier while its lanes are at work.
        m.d.comb += self.ending.eq(~self.busy | few_left if self._chip.classes > 1 else 1)
        return {"first": first, "last": last, "again": again}

    def _add_elements(self, m: Module, step: Any, last: Any) -> None:
        chip, row = self._chip, Signal(ROW)
        top = Signal(reset_less=True)
        with m.If(self.start | self._looks & last):
            m.d.sync += top.eq(self.start)
        m.d.comb += row.distributed.eq(step.distributed)
        m.d.comb += [row.top.eq(top), row.bottom.eq(step.rows == 1)]
        ended = delay(m, self._looks & last, chip.lane_latency - 1, "ended", reset=True)
        m.d.comb += self.row.eq(carry(m, row, ended, "row")[-1])

        valid = self.o.valid & self.row.distributed
        adding = delay(m, valid, tree_stages(chip.elements), "adding", reset=True)
        m.d.comb += self.sums.valid.eq(adding[-1])
        m.d.comb += self.sums.last.eq(carry(m, self.row.bottom, adding[:-1], "bottom")[-1])
        for index in range(chip.bank):
            parts = [key.sum for key in self.o.payload[index :: chip.bank]]
            total = (
                add_in_stages(m, parts, adding, f"sum{index}") if chip.elements > 1 else parts[0]
            )
            m.d.comb += self.sums.totals[index].eq(total)
