"""The comparators that turn a word of columns into a network's input bits."""

import numpy as np

from codonmesh.floorplan.direct.clocking import Clocking
from codonmesh.floorplan.direct.comparators import plan_encoder
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.direct.nets import Bits, Constant
from codonmesh.hdl.direct.stages import Part, Stages, grouped
from codonmesh.model.encoding.encoder import BitRule
from codonmesh.model.fixed_point import FixedPoint

ENCODER = module_name("encoder")


def encoder_module(fixed: FixedPoint, used: np.ndarray) -> Part:
    """Gives the input bits that are `used`, with no register.

    Ports
    -----
    word : in
        The columns' codes, and then the gap flags.
    bits0, bits1, ... : out
        The bits, in words of `GROUP`.
    """
    stages, encoder = Stages(Clocking(())), fixed.encoder
    word = stages.input("word", fixed.word_bits)
    plan, fields = plan_encoder(fixed, used), {}
    for column in np.unique(encoder.source[used[encoder.rule[used] != BitRule.MISSING]]).tolist():
        field = word[slice(*fixed.starts[column : column + 2])]
        format = str(fixed.formats[column] or "")
        fields[column] = stages.wire(field, f"column{column}", note=format)

    def code(column: int) -> list[Bits]:
        """With its sign inverted, a signed reading compares as an unsigned one does."""
        *low, top = (fields[column][place] for place in range(len(fields[column])))
        return [*low, ~top if fixed.least[column] else top]

    def claim(column: int, level: int) -> str:
        return f"column{column} >= {level + fixed.least[column]}"

    shared: dict[tuple[int, int], Bits] = {}
    for column, level, low, _ in np.transpose(plan.shared).tolist():
        test = _at_least(code(column), level, low, len(fields[column]))
        name = f"high{len(shared)}"
        shared[column, level] = stages.wire(test, name, keep=True, note=claim(column, level))
    own = dict(zip(plan.bits.tolist(), np.transpose(plan.own).tolist(), strict=True))
    bits: list[Bits] = []
    for bit in used.tolist():
        column, rule, level = int(encoder.source[bit]), encoder.rule[bit], int(fixed.level[bit])
        flag, name = int(fixed.flag_places[column]), f"column{column}"
        if rule == BitRule.MISSING:
            bits.append(stages.wire(word[flag], f"input{bit}", note=f"{name} has a gap"))
            continue
        if rule == BitRule.EQUALS:
            test, note = fields[column].equals(level), f"{name} == {level}"
        else:
            *_, low, high = own[bit]
            test, note = _at_least(code(column), level, low, high), claim(column, level)
            if high < len(fields[column]):
                start = level >> high << high
                test = shared[column, start + (1 << high)] | (shared[column, start] & test)
        if flag >= 0:
            test = test | word[flag] if fixed.bits_of_gaps[bit] else test & ~word[flag]
        bits.append(stages.wire(test, f"input{bit}", note=note))
    for number, some in enumerate(grouped(bits)):
        stages.output(f"bits{number}", some)
    return stages.finish(
        ENCODER, "Compares each column's code with the thresholds that are tapped."
    )


def _at_least(code: list[Bits], level: int, low: int, high: int) -> Bits:
    """In gates, which take fewer LUTs than the carry chain that tools make of `>=`."""
    if low == high:
        return Constant(int(level < 1 << len(code)), 1)
    test = code[low]
    for place in range(low + 1, high):
        test = code[place] & test if level >> place & 1 else code[place] | test
    return test
