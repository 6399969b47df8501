"""What the rest of the project asks of a style of hardware, and the one place that chooses it."""

from dataclasses import replace
from typing import Any, Protocol

from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.ports import PORTS
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.convert import Parts
from codonmesh.hdl.common.size import Size
from codonmesh.hdl.direct.style import DirectStyle
from codonmesh.hdl.mesh.style import MeshStyle


class Style(Protocol):
    """One design, as its style builds and describes it."""

    # Whether the network goes in at run time, as a load image.
    is_loaded: bool

    def __init__(self, design: Any) -> None: ...

    @staticmethod
    def check_size(size: Size, hardware: ChipOptions) -> None:
        """Refuse what can be told before a network is programmed or placed."""

    @property
    def ports(self) -> Ports: ...

    @property
    def signature(self) -> int:
        """A number of up to 32 bits, by which a driver knows the hardware that it was made for."""

    @property
    def latency(self) -> int | None:
        """The most clocks from a vector to its result, if the hardware alone decides that."""

    @property
    def least_luts(self) -> int:
        """LUTs that the design surely needs on an FPGA, known without synthesis."""

    @property
    def table_ram_bits(self) -> list[int]:
        """The size of each RAM that holds tables."""

    def sources(self, tech: Technology | None) -> tuple[Parts, dict[str, str]]:
        """The components, whose top has the default name, and further Verilog by file name."""

    def word_layout(self) -> dict[str, Any]:
        """What `chip.json` says of the words on the streams, beyond the placement."""

    def datasheet(self, top: str, image_words: int) -> str:
        """The style's own sections of the data sheet, in Markdown."""


STYLES: dict[str, type[Style]] = {"mesh": MeshStyle, "direct": DirectStyle}


def style_of(design: Design) -> Style:
    return STYLES[design.options.style](design)


def ports_of(design: Design) -> Ports:
    """The style's streams, and the kind of port that reaches them."""
    style, kind = style_of(design), design.options.port
    return replace(style.ports, kind=kind, signature=style.signature if PORTS[kind].bridge else 0)
