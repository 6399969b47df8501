"""A PN's part in a lesson: which CNs are wrong, and which of their codons move."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits
from codonmesh.hdl.common.pipeline import always_taken, carry, delay
from codonmesh.hdl.mesh.element import LOOKUP, moves_layout
from codonmesh.hdl.mesh.protocol import Layouts, Target
from codonmesh.model.learning.settings import DRAW_BITS, DRAW_STRIDE


class Teacher(wiring.Component):
    """Lets the selector judge a lesson, by making it harder for the right CNs to fire.

    A CN that should fire must pass the cutoff by a gap. If it then fails, its entries go up. Those
    of any other CN that fires go down: under a search for one winner, that is the rival. Nothing
    is stored for this: each row's keys are judged again as the lanes come to it.

    Members
    -------
    load, rule : In, Out
        A row that may be the PN's rule, and that rule.
    lesson, begin : In
        From the tree: the lesson, and that it or a vector begins.
    start, step : In
        The lanes begin a step, and the one that they began last.
    judge, judged_row, final : In
        The selector reads this row to judge it, and two clocks later that was its last pass.
    read_keys, key_row, keys : Out, Out, In
    read_word, word_address, word : Out, Out, In
        Read a row's keys, and the own word that has its pattern. They come a clock later.
    cutoff, reached, bits : In, In, Out
        The selector's cutoff, which of the keys reach it, and which CNs fire.
    wrong, moved : Out
        Some CN here is wrong, and the lanes have been started on its entries.
    reading, moves : In(stream), Out(array)
        As in `Element`.
    """

    def __init__(self, chip: Chip, row: data.StructLayout) -> None:
        self._chip, layouts = chip, Layouts(chip)
        super().__init__(
            {
                "load": In(row),
                "rule": Out(layouts.rule),
                "lesson": In(layouts.lesson),
                "begin": In(1),
                "start": In(1),
                "step": In(layouts.operands["compute"]),
                "judge": In(1),
                "judged_row": In(chip.level_rows.bit_length()),
                "final": In(1),
                "read_keys": Out(1),
                "key_row": Out(address_bits(chip.level_rows)),
                "keys": In(data.ArrayLayout(layouts.key, chip.accumulators)),
                "read_word": Out(1),
                "word_address": Out(address_bits(chip.own_words)),
                "word": In(WORD),
                "cutoff": In(signed(chip.key_bits)),
                "reached": In(chip.accumulators),
                "bits": Out(chip.accumulators),
                "wrong": Out(1),
                "moved": Out(1),
                "reading": In(always_taken(LOOKUP)),
                "moves": Out(moves_layout(chip)).array(chip.elements),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, chip, load = Module(), self._chip, self.load
        ours = load.valid & (load.target == Target.SETTINGS)
        m.d.comb += self.rule.eq(carry(m, load.data[: self.rule.shape().size], [ours], "rule")[1])
        self._distributed = self.step.distributed if chip.classes > 1 else Const(0)
        next_row = self.reading.valid & self.reading.payload.first
        key_row = Signal.like(self.key_row, name="walked", reset_less=True)
        with m.If(self.start | next_row):
            m.d.sync += key_row.eq(Mux(self.start, 0, key_row + 1))
        m.d.comb += [self.key_row.eq(key_row), self.read_keys.eq(next_row & ~self._distributed)]

        read, row = self.judge | next_row, Mux(self.judge, self.judged_row, key_row)
        wanted = self._class_bits(m, read, row, "label") | self._pattern_bits(m, read)
        m.d.comb += self.bits.eq(wanted & self._past_gap(m) | ~wanted & self.reached)
        up, down = wanted & ~self.bits, ~wanted & self.bits
        if chip.classes > 1:
            up = Mux(self._distributed, wanted, up)
            down = Mux(self._distributed, self._class_bits(m, read, row, "rival"), down)
        served = self._served(m).replicate(chip.elements)
        due = delay(m, self.judge | self.reading.valid, 1, "due", reset=True)[1:]
        up, down = carry(m, up & served, due, "up")[1], carry(m, down & served, due, "down")[1]
        lanes = carry(m, self._drawn(m), due, "drawn")[1]
        for number, moves in enumerate(self.moves):
            m.d.comb += [
                moves.up.eq(up.word_select(number, chip.bank)),
                moves.down.eq(down.word_select(number, chip.bank)),
                moves.lanes.eq(lanes.word_select(number, chip.split)),
                moves.most.eq(self.rule.most),
            ]

        erred = Signal(name="erred")
        with m.If(self.final & (up | down).any()):
            m.d.sync += erred.eq(1)
        with m.If(self.reading.valid):
            m.d.sync += self.moved.eq(1)
        with m.If(self.begin):
            m.d.sync += [erred.eq(0), self.moved.eq(0)]
        by_host = self.lesson.wrong if chip.classes > 1 else 0
        m.d.comb += self.wrong.eq(Mux(self._distributed, by_host, erred))
        return m

    def _class_bits(self, m: Module, read: Any, row: Any, name: str) -> Any:
        """A clock after a `row` is read: the accumulators that hold the lesson's label or rival.

        Every element has a part of each class of a distributed level.
        """
        chip, place = self._chip, self.lesson[name]
        own_row = (place.row - self.rule.first_row)[: len(place.row)]
        here = Signal(name=f"has_{name}", reset_less=True)
        with m.If(self.start):
            m.d.sync += here.eq(0)
        with m.Elif(read):
            m.d.sync += here.eq(~self.rule.patterns & (row == own_row))
        columns = (Mux(self._distributed, n % chip.bank, n) for n in range(chip.accumulators))
        return Cat(here & (place.column == column) for column in columns)

    def _pattern_bits(self, m: Module, read: Any) -> Any:
        """As `_class_bits`, those that the pattern sets. It has one pass, so rows come in order."""
        chip, rows = self._chip, WORD // self._chip.accumulators
        word = Signal.like(self.word_address, name="pattern_word", reset_less=True)
        place = Signal(address_bits(rows), name="pattern_place", reset_less=True)
        is_read = Signal(name="has_pattern", reset_less=True)
        m.d.comb += [self.read_word.eq(read & self.rule.patterns), self.word_address.eq(word)]
        with m.If(self.start):
            m.d.sync += [word.eq(self.rule.first_word), place.eq(0), is_read.eq(0)]
        with m.Elif(self.read_word):
            m.d.sync += [place.eq(place + 1), is_read.eq(1)]
            with m.If(place == rows - 1):
                m.d.sync += [place.eq(0), word.eq(word + 1)]
        places = data.ArrayLayout(chip.accumulators, rows)(self.word[: rows * chip.accumulators])
        bits = places[carry(m, place, [self.read_word], "read_place")[1]]
        # The host may send anything in the bits of empty accumulators.
        least = -1 << chip.sum_bits - 1
        return Cat(
            is_read & bit & (key.sum != least) for bit, key in zip(bits, self.keys, strict=True)
        )

    def _past_gap(self, m: Module) -> Any:
        """The keys that would reach the cutoff with the gap taken off, and losing every tie."""
        rank_bits = self._chip.rank_bits
        rounded_up = (self.cutoff >> rank_bits) + self.cutoff[:rank_bits].any()
        least = Signal(signed(self._chip.sum_bits + 2), name="least_right", reset_less=True)
        with m.If(self.lesson.teaching):
            m.d.sync += least.eq(rounded_up + self.rule.gap)
        return Cat(key.sum >= least for key in self.keys)

    def _served(self, m: Module) -> Any:
        """A clock after a lookup is read: the accumulators of a bank that its pass serves."""
        if self._chip.bank == 1:
            return Const(1)
        served = Signal(self._chip.bank, name="served", reset_less=True)
        lookup, span = self.reading.payload, self.step.span
        with m.If(self.judge):
            m.d.sync += served.eq(-1)
        with m.Elif(self.reading.valid & lookup.first):
            m.d.sync += served.eq(Cat(span > number for number in range(len(served))))
        with m.Elif(self.reading.valid & lookup.again):
            m.d.sync += served.eq(served << span)
        return served

    def _drawn(self, m: Module) -> Any:
        """As `_served`, the lanes whose codon is drawn. A lane with none to look up is not."""
        chip, rule, lookup = self._chip, self.rule, self.reading.payload
        draw = Signal(DRAW_BITS, name="draw", reset_less=True)
        left = Signal(signed(len(rule.codons) + 1), name="codons_left", reset_less=True)

        def among_all(if_distributed: int, otherwise: int) -> Any:
            return Mux(
                self._distributed, *(n % (1 << DRAW_BITS) for n in (if_distributed, otherwise))
            )

        with m.If(self.reading.valid & (lookup.first | lookup.again)):
            m.d.sync += [draw.eq(self.lesson.draw + rule.first_draw), left.eq(rule.codons)]
        with m.Elif(self.reading.valid):
            m.d.sync += [
                draw.eq(draw + among_all(chip.lanes * DRAW_STRIDE, chip.split * DRAW_STRIDE)),
                left.eq(left - among_all(chip.lanes, chip.split)),
            ]
        lanes = []
        for lane in range(chip.lanes):
            own = draw + among_all(lane * DRAW_STRIDE, lane % chip.split * DRAW_STRIDE)
            has_codon = left > among_all(lane, lane % chip.split)
            lanes.append(has_codon & (own[:DRAW_BITS] <= rule.last_draw))
        return Cat(lanes)
