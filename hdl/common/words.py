"""Words on a stream, and packing numpy arrays into them by the RTL's own field layouts."""

import binascii
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.model.support.threads import runs

if TYPE_CHECKING:
    from amaranth.lib import data

# Text is made and read in blocks, since working on all of it takes several times its size.
_BLOCK = 1 << 20


@dataclass(frozen=True, eq=False)
class Words:
    """Beats of a stream: `data` (beats, chunks) of uint32, low chunk first, and `last` (beats,)."""

    data: np.ndarray
    last: np.ndarray

    @staticmethod
    def packet(*parts: ArrayLike) -> "Words":
        """One packet of 32-bit words."""
        words = np.concatenate([np.asarray(part, np.uint32).ravel() for part in parts])
        return Words(words[:, None], np.arange(len(words)) == len(words) - 1)

    @staticmethod
    def join(parts: Iterable["Words"]) -> "Words":
        """One or more parts, end to end. Those that are made as they are needed are not kept."""
        words, last = bytearray(), bytearray()
        for part in parts:
            words.extend(np.ascontiguousarray(part.data, np.uint32).data)
            last.extend(np.ascontiguousarray(part.last, bool).data)
        rows = np.frombuffer(words, np.uint32).reshape(len(last), part.data.shape[1])
        return Words(rows, np.frombuffer(last, bool))

    def __len__(self) -> int:
        return len(self.last)

    def __getitem__(self, beats: slice) -> "Words":
        return Words(self.data[beats], self.last[beats])

    @property
    def packets(self) -> int:
        return int(np.count_nonzero(self.last))

    def to_hex(self) -> bytes:
        """Text for `$readmemh`: a line for each beat, one digit of TLAST and then the data."""
        return b"".join(self.hex_blocks())

    def hex_blocks(self) -> Iterator[bytes]:
        """`to_hex`, a piece at a time."""
        return (_hex_lines(self[some]).tobytes() for some in runs(len(self), _BLOCK))

    @staticmethod
    def from_hex(text: bytes, chunks: int = 1) -> "Words":
        """Read what `to_hex` wrote. Raises ValueError for anything else."""
        blocks = iter(partial(io.BytesIO(text).readlines, _BLOCK), [])
        lines = (b"".join(block).split() for block in chain([[]], blocks))
        return Words.join(_parse_hex(some, chunks) for some in lines)


def _hex_lines(words: Words) -> np.ndarray:
    digits = f"V{8 * words.data.shape[1]}"
    text = np.empty(len(words), [("last", "u1"), ("digits", digits), ("end", "u1")])
    octets = words.data[:, ::-1].astype(">u4", order="C")
    text["digits"] = np.frombuffer(binascii.hexlify(octets.data), digits)
    text["last"], text["end"] = words.last.view(np.uint8) + ord("0"), ord("\n")
    return text


def _parse_hex(lines: list[bytes], chunks: int) -> Words:
    if set(map(len, lines)) - {1 + 8 * chunks}:
        raise ValueError("a line has the wrong length")
    # A 0 before each line makes whole bytes of it.
    octets = bytes.fromhex(b"0".join([b"", *lines]).decode())
    rows = np.frombuffer(octets, np.uint8).reshape(-1, 1 + 4 * chunks)
    if (rows[:, 0] > 1).any():
        raise ValueError("TLAST must be 0 or 1")
    return Words(rows[:, 1:].copy().view(">u4")[:, ::-1].astype(np.uint32), rows[:, 0] != 0)


def chunks(bits: int) -> int:
    """How many 32-bit words hold this many bits."""
    return -(-bits // WORD)


def pack(layout: "data.Layout", values: Mapping[Any, ArrayLike]) -> np.ndarray:
    """Rows (..., chunks) of `layout`, from arrays for its fields, which broadcast. Others are 0."""
    arrays = {key: np.asarray(value) for key, value in values.items()}
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    rows = np.zeros((*shape, chunks(layout.size)), np.uint32)
    for key, array in arrays.items():
        field = layout[key]
        chunk, shift = divmod(field.offset, WORD)
        bits = array.astype(np.uint32) & np.uint32((1 << field.width) - 1)
        rows[..., chunk] |= bits << np.uint32(shift)
        if shift + field.width > WORD:
            rows[..., chunk + 1] |= bits >> np.uint32(WORD - shift)
    return rows


def unpack(layout: "data.Layout", key: str, words: np.ndarray) -> np.ndarray:
    """One field of a layout that fits a word."""
    return words >> layout[key].offset & (1 << layout[key].width) - 1


def pack_bits(bits: np.ndarray) -> np.ndarray:
    """Bits (..., n) as words (..., chunks), the first bit lowest."""
    octets = np.zeros((*bits.shape[:-1], 4 * chunks(bits.shape[-1])), np.uint8)
    packed = np.packbits(bits, axis=-1, bitorder="little")
    octets[..., : packed.shape[-1]] = packed
    return octets.view("<u4")


def unpack_bits(words: np.ndarray) -> np.ndarray:
    """The inverse of `pack_bits`: (..., chunks) gives (..., 32 × chunks)."""
    return np.unpackbits(words.astype("<u4", order="C").view(np.uint8), axis=-1, bitorder="little")
