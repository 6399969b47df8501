"""The size and the pace of the AXI4-Lite registers, counted from `hdl/ports/axi_lite.py`."""

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.floorplan.ports.interface import Cells, Port

_CONTROL_FLIP_FLOPS, _CONTROL_GATES = 14, 120
# To find the word of a beat that a write is for.
_GATES_PER_WORD = 3
# For a host that starts each access as soon as the last one is answered.
_CLOCKS_PER_WRITE, _CLOCKS_PER_READ = 3, 2


class AxiLitePort(Port):
    def cells(self, in_bits: int, out_bits: int) -> Cells:
        words, read_bits = [-(-bits // WORD) for bits in (in_bits, out_bits)], min(WORD, out_bits)
        counters = sum((count - 1).bit_length() for count in words)
        return Cells(
            flip_flops=counters + _CONTROL_FLIP_FLOPS,
            held_bits=in_bits + read_bits,
            held_words=words[0] + 1,
            gates={
                "mux2": out_bits - read_bits,
                "nand2": _CONTROL_GATES + read_bits + _GATES_PER_WORD * (words[0] + counters),
            },
        )

    def clocks(self, words_in: int, words_out: int, beats: int) -> int:
        """The host also reads STATUS for each beat."""
        return _CLOCKS_PER_WRITE * words_in + _CLOCKS_PER_READ * (words_out + beats)
