"""A constant table as logic."""

from collections.abc import Sequence

import numpy as np

from codonmesh.hdl.direct.nets import LONGEST_NUMBER, Bits, Constant, cat, mux
from codonmesh.hdl.direct.stages import Stages


def look_up(
    stages: Stages, name: str, entries: np.ndarray, taps: Sequence[Bits], width: int
) -> Bits:
    """The unsigned entry of `width` bits that `taps` address, the first tap on top."""
    low, high = int(entries[0]), int(entries[-1])
    if len(taps) == 1:
        if (low, high) == (0, 1) and width == 1:
            return taps[0]
        return mux(taps[0], Constant(high, width), Constant(low, width))
    if low == high and (entries == low).all():
        return Constant(low, width)
    # With entries a power of two apart, the offset needs no multiplier.
    padding = (width - 1).bit_length()
    if len(entries) << padding > LONGEST_NUMBER:
        if_clear, if_set = (
            look_up(stages, f"{name}_{bit}", half, taps[1:], width)
            for bit, half in enumerate(np.split(entries, 2))
        )
        return stages.wire(mux(taps[0], if_set, if_clear), name)
    bits = (entries[:, None] >> np.arange(1 << padding, dtype=np.uint32) & 1).astype(np.uint8)
    offset = cat([Constant(0, padding), *reversed(taps)])
    table = constant_of(bits)
    return stages.wire(Bits(f"{table} >> {offset}", len(table)), name)[:width]


def constant_of(bits: np.ndarray) -> Constant:
    """An array of bits as one number, the first lowest."""
    return Constant(int.from_bytes(np.packbits(bits, bitorder="little").data, "little"), bits.size)
