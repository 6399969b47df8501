"""The comparators that turn a word of columns into a network's input bits."""

import numpy as np

from codonmesh.floorplan.direct.clocking import Clocking
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.direct.nets import Bits, Sliceable
from codonmesh.hdl.direct.stages import Part, Stages, grouped
from codonmesh.model.encoder import BitRule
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
    codes: dict[int, Sliceable] = {}
    bits: list[Bits] = []
    for bit in used.tolist():
        column, rule, level = int(encoder.source[bit]), encoder.rule[bit], int(fixed.level[bit])
        flag, name = int(fixed.flag_places[column]), f"column{column}"
        if rule == BitRule.MISSING:
            bits.append(stages.wire(word[flag], f"input{bit}", note=f"{name} has a gap"))
            continue
        if column not in codes:
            codes[column] = stages.wire(word[slice(*fixed.starts[column : column + 2])], name)
        if rule == BitRule.EQUALS:
            test, note = codes[column].equals(level), f"{name} == {level}"
        else:
            test, note = _at_least(codes[column], level), f"{name} >= {level}"
        if flag >= 0:
            test = test | word[flag] if fixed.bits_of_gaps[bit] else test & ~word[flag]
        bits.append(stages.wire(test, f"input{bit}", note=note))
    for number, some in enumerate(grouped(bits)):
        stages.output(f"bits{number}", some)
    return stages.finish(
        ENCODER, "Compares each column's code with the thresholds that are tapped."
    )


def _at_least(code: Sliceable, level: int) -> Bits:
    """In gates, which take fewer LUTs than the carry chain that tools make of `>=`."""
    lowest = (level & -level).bit_length() - 1
    test: Bits = code[lowest]
    for place in range(lowest + 1, len(code)):
        test = code[place] & test if level >> place & 1 else code[place] | test
    return test
