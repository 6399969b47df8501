"""The CRC-32 that guards a load image, in software and in hardware."""

import zlib
from typing import Any

import numpy as np
from amaranth.hdl import Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.hdl.mesh.protocol import BEAT
from codonmesh.model.support.threads import runs

_BLOCK = 1 << 20


def checksum(words: np.ndarray, last: np.ndarray) -> int:
    """zlib's CRC-32 of little-endian words, each XORed with its TLAST so that framing counts."""
    value = 0
    for some in runs(len(words), _BLOCK):
        value = zlib.crc32((words[some] ^ last[some]).astype("<u4"), value)
    return value


class Checksum(wiring.Component):
    """The `checksum` of the beats since ``clear``, from the clock after the last of them.

    `amaranth.lib.crc` computes the same in three times the area, since it shares no XOR between
    the state and the word.

    Members
    -------
    clear, valid, beat : In
    value : Out
    """

    def __init__(self) -> None:
        super().__init__({"clear": In(1), "valid": In(1), "beat": In(BEAT), "value": Out(WORD)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # A CRC is linear, so the new state is the XOR of the effects of the bits that are set.
        zero = zlib.crc32(bytes(4))
        effects = [zlib.crc32((1 << bit).to_bytes(4, "little")) ^ zero for bit in range(WORD)]
        state = Signal(WORD, reset_less=True)
        mixed = Signal(WORD)
        m.d.comb += [mixed.eq(state ^ self.beat.data ^ self.beat.last), self.value.eq(~state)]
        terms = [Mux(mixed[bit], Const(effect, WORD), 0) for bit, effect in enumerate(effects)]
        while len(terms) > 1:
            terms = [left ^ right for left, right in zip(terms[::2], terms[1::2], strict=True)]
        with m.If(self.clear):
            m.d.sync += state.eq(-1)
        with m.Elif(self.valid):
            m.d.sync += state.eq(terms[0])
        return m
