"""A constant table as logic."""

from collections.abc import Callable, Sequence

import numpy as np

from codonmesh.hdl.direct.nets import LONGEST_NUMBER, Bits, Constant, cat, mux
from codonmesh.hdl.direct.stages import Stages


def look_up(
    stages: Stages,
    name: str,
    entries: np.ndarray,
    taps: Sequence[int],
    read: Callable[[int], Bits],
    mask: int = 1,
) -> Bits:
    """The bits in `mask` of the entry that `taps` address, the first tap on top.

    `read` gives the bit that a tap names.
    """
    weights = np.array([w for w in range(mask.bit_length()) if mask >> w & 1], np.uint32)
    bits = (entries[:, None] >> weights & 1).astype(np.uint8)
    return _row(stages, name, bits, taps, read)


def _row(
    stages: Stages, name: str, bits: np.ndarray, taps: Sequence[int], read: Callable[[int], Bits]
) -> Bits:
    rows, width = bits.shape
    if (bits == bits[0]).all():
        return constant_of(bits[0])
    if rows == 2:
        tap = read(taps[0])
        if width == 1:
            return tap if bits[1, 0] else ~tap
        return mux(tap, constant_of(bits[1]), constant_of(bits[0]))
    # With entries a power of two apart, the offset needs no multiplier.
    padding = (width - 1).bit_length()
    if rows << padding > LONGEST_NUMBER:
        if_clear, if_set = (
            _row(stages, f"{name}_{bit}", half, taps[1:], read)
            for bit, half in enumerate(np.split(bits, 2))
        )
        return stages.wire(mux(read(taps[0]), if_set, if_clear), name)
    padded = np.zeros((rows, 1 << padding), np.uint8)
    padded[:, :width] = bits
    offset = cat([Constant(0, padding), *map(read, reversed(taps))])
    table = stages.constant(constant_of(padded), name.upper())
    return stages.wire(Bits(f"{table}[{offset}{f' +: {width}' * (width > 1)}]", width), name)


def constant_of(bits: np.ndarray) -> Constant:
    """An array of bits as one number, the first lowest."""
    return Constant(int.from_bytes(np.packbits(bits, bitorder="little").data, "little"), bits.size)
