"""The plain port: the pins are the streams of a core that never stalls, with no TREADY or TLAST."""

from codonmesh.hdl.ports.interface import Wrapper


class PlainWrapper(Wrapper):
    sheet = "plain.md.j2"
