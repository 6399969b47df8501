"""The stream port: the core's two AXI4-Streams are the chip's pins."""

from codonmesh.hdl.ports.interface import Wrapper


class StreamWrapper(Wrapper):
    sheet = "stream.md.j2"
