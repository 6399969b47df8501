"""The stream port, which the simulators drive as it is."""

from codonmesh.sim.ports.interface import Adapter


class StreamAdapter(Adapter):
    transport = "stream_transport.j2"
