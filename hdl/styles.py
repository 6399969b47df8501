"""What the rest of the project asks of a style of hardware, and the one place that chooses it."""

from typing import Any, Protocol

from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.direct.style import DirectStyle
from codonmesh.hdl.mesh.style import MeshStyle


class Style(Protocol):
    """One design, as its style builds and describes it."""

    # Whether the network goes in at run time, as a load image.
    is_loaded: bool

    @property
    def ports(self) -> Ports: ...

    def files(self) -> dict[str, str]:
        """The Verilog by file name, with the default name for the top module."""

    def word_layout(self) -> dict[str, Any]:
        """What `chip.json` says of the words on the streams, beyond the placement."""

    def datasheet(self, top: str, image_words: int) -> str:
        """The style's own sections of the data sheet, in Markdown."""


def style_of(design: Design) -> Style:
    return MeshStyle(design) if isinstance(design, MeshDesign) else DirectStyle(design)
