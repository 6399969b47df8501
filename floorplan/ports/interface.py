"""What planning and pricing ask of a kind of port."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cells:
    """The logic of a port, as counted from its RTL. `gates` are named as in a technology.

    `held_bits` are further flip-flops, which keep their value until they are loaded. They form
    `held_words`, each of which is loaded at once, and so can share a clock gate.
    """

    flip_flops: int = 0
    held_bits: int = 0
    held_words: int = 0
    gates: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Port:
    """A way from a host to the two streams of a core. By default they are the chip's pins.

    `help` describes it in the command's help. `bridge` names the logic, if there is any, that
    stands between the pins and the streams. With no back-pressure, the core never stalls.
    """

    help: str
    bridge: str = ""
    has_back_pressure: bool = True

    def cells(self, in_bits: int, out_bits: int) -> Cells:
        """For a core that reads `in_bits` of a beat and gives `out_bits`."""
        return Cells()

    def clocks(self, words_in: int, words_out: int, beats: int) -> int:
        """The clocks that the bridge takes to carry these 32-bit words, in this many beats."""
        return 0
