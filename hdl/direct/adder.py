"""The compressor tree that adds a CN's codons, and counts candidates among winners."""

from collections.abc import Sequence
from itertools import count

from codonmesh.floorplan.direct.adders import AdderPlan, Batch
from codonmesh.floorplan.direct.clocking import Clocking
from codonmesh.hdl.direct.nets import NOTHING, Bits, Constant, Sliceable, cat, split
from codonmesh.hdl.direct.stages import Part, Stages
from codonmesh.model.support.words import counted

_ZERO = Constant(0, 1)


def adder_module(
    name: str, plan: AdderPlan, clocking: Clocking, *, start: int = 0, only_top: bool = False
) -> Part:
    """Adds a constant and the operands of time `start`. The sum is for the clocking's last time.

    Ports
    -----
    operands : in
        The bits that vary of each operand, side by side, the first lowest.
    offset : in
        Those bits of the constant that are in `plan.offset_mask`.
    sum : out, `plan.width` bits, or `only_top` of them
    """
    stages, weights = Stages(clocking), range(plan.width)
    operands = stages.input("operands", sum(plan.columns))
    offset = iter(split(stages.input("offset", plan.offset_mask.bit_count()), 1))
    constant = [next(offset) if plan.offset_mask >> weight & 1 else NOTHING for weight in weights]
    columns = [
        stages.at(start, bits, f"column{w}") for w, bits in enumerate(_columns(plan, operands))
    ]
    for number, layer in enumerate(plan.layers):
        time, ends_step = start + 1 + plan.step_of(number), plan.ends_step(number)
        sources = [_Column(bits, fixed) for bits, fixed in zip(columns, constant, strict=True)]
        made: list[list[Bits]] = [[] for _ in weights]
        for index, batch in enumerate(layer):
            for counter in _count(stages, batch, sources, f"layer{number}_batch{index}"):
                for weight, bit in enumerate(split(counter, 1), batch.weight):
                    made[weight].append(bit)
        for weight, source in enumerate(sources):
            # Bits that have waited go first, so that none waits long.
            bits, constant[weight] = cat([source.bits, *made[weight]]), source.constant
            net = f"layer{number}_column{weight}"
            columns[weight] = stages.at(time, bits, net) if ends_step else stages.wire(bits, net)
    digits = [own or fixed or _ZERO for own, fixed in zip(columns, constant, strict=True)]
    total = stages.wire(digits[-1] if only_top else cat(digits), "total")
    end = len(clocking.registered) - 1
    stages.output("sum", stages.later(total, start + plan.steps, end))
    purpose = f"Adds {counted(len(plan.masks), 'operand')} and a constant"
    return stages.finish(name, f"{purpose}, in {counted(clocking.clocks(0, end), 'clock')}.")


def offset_port(plan: AdderPlan, offset: int) -> Bits:
    """What the port `offset` takes for this constant."""
    bits = [offset >> w & 1 for w in range(plan.width) if plan.offset_mask >> w & 1]
    return Constant(sum(bit << place for place, bit in enumerate(bits)), len(bits))


def _columns(plan: AdderPlan, operands: Sliceable) -> list[Bits]:
    """The operands' bits, gathered by weight."""
    columns: list[list[Bits]] = [[] for _ in plan.columns]
    places = count()
    for mask in plan.masks:
        for weight in range(mask.bit_length()):
            if mask >> weight & 1:
                columns[weight].append(operands[next(places)])
    return [cat(column) for column in columns]


class _Column:
    """The `bits` of one weight that no counter has taken yet, and after them any `constant`."""

    def __init__(self, bits: Sliceable, constant: Sliceable) -> None:
        self.bits, self.constant = bits, constant

    def take(self, number: int) -> list[Sliceable]:
        """This many bits, in one part or two."""
        taken, self.bits = self.bits[:number], self.bits[number:]
        if len(taken) == number:
            return [taken]
        constant, self.constant = self.constant, NOTHING
        return [taken, constant]


def _count(stages: Stages, batch: Batch, columns: list[_Column], name: str) -> list[Sliceable]:
    """The sum of each counter of a batch. Their counts work side by side, on slices of columns."""
    counter, number, columns = batch.counter, batch.number, columns[batch.weight :]

    def bits_of(place: int) -> list[Sliceable]:
        return [bit for part in columns[place].take(number) for bit in split(part, 1)]

    counts: list[Sequence[Bits]] = [[_ZERO] * number] * counter.outputs
    for low, heights in counter.counts:
        slices = [
            [cat(columns[place].take(number)) for _ in range(height)]
            for place, height in enumerate(heights, low)
        ]
        for place, bits in enumerate(_sum_of(stages, slices, f"{name}_count{low}"), low):
            counts[place] = split(stages.wire(bits, f"{name}_bit{place}"), 1)
    row = [
        bits_of(place) if bits else [_ZERO] * number for place, bits in enumerate(counter.inputs)
    ]
    row += [[_ZERO] * number] * (counter.outputs - len(row))
    carries = bits_of(0) if counter.carry else [NOTHING] * number
    sums = []
    for n, carry in enumerate(carries):
        terms = [[bits[n] for bits in term] for term in (row, counts)]
        if counter.outputs > 2 and any(len(heights) > 1 for _, heights in counter.counts):
            _make_row_narrower(*terms)
        first, *others = (
            term.widened(counter.outputs) for term in (*map(cat, terms), carry) if term
        )
        sums.append(stages.wire(sum(others, first), f"{name}_sum{n}"))
    return sums


def _make_row_narrower(row: list[Bits], counts: list[Bits]) -> None:
    """Rewrite two numbers, with the same sum, so that Yosys gives the row to the chain directly.

    It does that with the narrower operand, if that has two bits or more. The other is needed only
    within the LUTs. A zero that is spelt in gates counts towards a width, and then costs nothing.
    """
    zero = (row[0] ^ counts[0]) & (row[0] & counts[0])
    if row[1] is _ZERO:
        row[1] = zero
    if row[-1] is not _ZERO:
        row[-1], counts[-1] = _ZERO, counts[-1] ^ row[-1]
    if counts[-1] is _ZERO:
        counts[-1] = zero


def _sum_of(stages: Stages, columns: list[list[Bits]], name: str) -> list[Bits]:
    """The sum of a few bits in each column, by full and half adders. No carry leaves the last."""
    total, names = [], (f"{name}_{n}" for n in count())
    for weight, bits in enumerate(columns):
        carries = columns[weight + 1] if weight + 1 < len(columns) else None
        while len(bits) > 1:
            (a, b, *third), bits, net = bits[:3], bits[3:], next(names)
            odd, carry = stages.wire(a ^ b, f"{net}_half"), a & b
            if third:
                odd, carry = stages.wire(odd ^ third[0], f"{net}_sum"), carry | odd & third[0]
            bits.insert(0, odd)
            if carries is not None:
                carries.append(stages.wire(carry, f"{net}_carry"))
        total.append(bits[0])
    return total
