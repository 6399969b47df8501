"""What simulation and the C driver ask of a kind of port."""

from dataclasses import replace
from typing import Any, ClassVar

from codonmesh.floorplan.ports import DEFAULT_PORT
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.heading import finished
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.templates import render, template_text
from codonmesh.hdl.common.writer.nets import declared
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.verilog import Rtl
from codonmesh.sim.simulators.interface import Job, Reply


class Adapter:
    """The simulators speak streams. An adapter lets them reach a chip that has these `ports`."""

    # A module with the streams as its pins and the chip within it, unless the chip has those pins.
    # Its template is `{module}.v.j2`, which gets `name`, `header` and the chip's `top`.
    module: ClassVar[str] = ""
    # What that module checks by itself, if the host offers a beat in reset. It then has the
    # registers `failed` and `step`, which the testbench of an export reads.
    checks: ClassVar[str] = ""
    # The template of the port's parts of the C driver. `stream_transport.j2` says what they are.
    transport: ClassVar[str]

    def __init__(self, ports: Ports) -> None:
        self.ports = ports
        self._streams = replace(ports, kind=DEFAULT_PORT)

    def facts(self) -> dict[str, Any]:
        """What the kind's templates need to know."""
        return wrapper_of(self.ports).facts()

    def transport_template(self) -> str:
        return template_text(__package__, self.transport)

    def top(self, chip: str) -> str:
        """The name of the module that has the streams, given that of the `chip`."""
        return module_name(self.module, chip) if self.module else chip

    def verilog(self, chip: str) -> str:
        """The text of `module`."""
        pins = [("clk", "input", 1), ("rst", "input", 1), *wrapper_of(self._streams).pins()]
        pins += [("activity", "output", self.ports.activity_bits)] * bool(self.ports.activity_bits)
        header = ",\n".join(f"  {declared(f'{flow} wire', pin, bits)}" for pin, flow, bits in pins)
        names = {"top": chip, "name": self.top(chip), "header": header}
        return finished(render(__package__, f"{self.module}.v.j2", **self.facts(), **names))

    def with_streams(self, rtl: Rtl) -> Rtl:
        """The same Verilog, under a top module that has the streams."""
        if not self.module:
            return rtl
        # Tools know the files by their places in the order of names, and this one comes last.
        files = {**rtl.files, "~adapter.v": self.verilog(rtl.top)}
        return replace(rtl, top=self.top(rtl.top), ports=self._streams, files=files)

    def waits_per_beat(self) -> int:
        """The most handshakes that may have to wait for the host while no beat moves."""
        return 1

    def patience(self, patience: int) -> int:
        """A host's `patience`, with the time for the module's own `checks`."""
        return patience

    def pin_job(self, job: Job) -> Job:
        """A `job` that checks the streams' pins, made to ask for those `checks` too."""
        return job

    def fault(self, reply: Reply) -> str | None:
        """The check that failed, if any did, from a wrong reply to the `pin_job`."""
        return None
