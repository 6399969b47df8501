"""The plain port: streams that lack TREADY and TLAST, which its adapter makes up."""

from codonmesh.sim.ports.stream import StreamAdapter


class PlainAdapter(StreamAdapter):
    module = "plain_adapter"
