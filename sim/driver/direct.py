"""The driver of a design that is wired directly."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.options import INTERFACE_OPTIONS, ChipOptions
from codonmesh.floorplan.ports import PORTS
from codonmesh.hdl.common.words import Words, pack_bits, unpack_bits
from codonmesh.hdl.direct.layout import direct_ports
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result
from codonmesh.model.network import Network
from codonmesh.sim.driver.direct_inspection import DirectInspection
from codonmesh.sim.driver.direct_probes import clocks_to_read, with_state_probe
from codonmesh.sim.driver.interface import (
    Driver,
    Exchange,
    Inspection,
    State,
    Stops,
    check_same_interface,
)
from codonmesh.sim.simulators import Speed
from codonmesh.sim.simulators.interface import LINGER_CLOCKS

_PIN_VECTORS = 4


class DirectDriver(Driver):
    """Nothing is loaded, and each vector is one word in and one word out."""

    design: DirectDesign

    def __init__(self, design: DirectDesign, image: Words | None = None) -> None:
        if image is not None and len(image):
            raise InputError("a direct design has its network wired in, and takes no load image")
        design.check_size()
        self.design = design
        ports = direct_ports(design)
        self.load = _beats(np.zeros((0, ports.in_bits), np.uint8))
        self.load_answers = _beats(np.zeros((0, ports.out_bits), np.uint8))
        self.timed, self.pipelined = np.ones(1, bool), design.streaming
        if not design.streaming:
            self.brief_fraction = (clocks_to_read(design) + 1) / design.clocks_per_cycle

    def requests(self, inputs: np.ndarray) -> Words:
        return _beats(inputs)

    def answers(self, result: Result) -> Words:
        bits = result.bits
        values = {
            "winner": bits if bits.shape[1] == 1 else bits.argmax(axis=1)[:, None],
            "sums": result.sums,
            "cycles": result.cycles[:, None],
        }
        fields = self.design.result_fields.items()
        return _beats(
            np.hstack([_to_bits(values[n], at.width) if n in values else bits for n, at in fields])
        )

    def result(self, answers: Words) -> Result:
        """What the output word leaves out has no columns."""
        word, outputs = unpack_bits(answers.data), self.design.network.outputs
        found = dict.fromkeys(("bits", "sums", "cycles"), np.zeros((len(word), 0), np.int32))
        for name, (width, items, is_signed) in self.design.result_fields.items():
            own, word = np.hsplit(word, [width * items])
            if name == "bits":
                found[name] = own.copy()
                continue
            numbers = pack_bits(own.reshape(len(word), items, width))[..., 0]
            spare = (32 - width) * is_signed
            found[name] = (numbers << spare).view(np.int32) >> spare
        if "winner" in found:
            fired = found.pop("winner") == (np.arange(outputs) if outputs > 1 else 1)
            found["bits"] = fired.view(np.uint8)
        if "cycles" in self.design.gives:
            found["cycles"] = found["cycles"][:, 0]
        return Result(**found)

    def inspection(
        self, rtl: Rtl, inputs: np.ndarray, expected: Result, brief: np.ndarray | None
    ) -> Inspection:
        return DirectInspection(self.design, self, rtl, inputs, expected.cycles, brief)

    def showing_states(self, rtl: Rtl) -> Rtl | None:
        return with_state_probe(rtl, self.design)

    def states(
        self, exchange: Exchange, inputs: np.ndarray, stops: Stops, traces: Sequence[np.ndarray]
    ) -> list[list[State]]:
        network = self.design.network
        states: list[list[State]] = [[] for _ in stops]
        for found, own, trace in zip(states, stops, traces, strict=True):
            # A cycle begins with the bits that the one before it made.
            clocks = np.flatnonzero(trace[:, :1] & 1)[1:].tolist()
            for cycle, level in (divmod(stop - 1, len(network.levels)) for stop in own):
                if cycle < len(clocks):
                    first, stop = 1 + np.array(network.starts[level : level + 2]) - network.inputs
                    bits = unpack_bits(trace[clocks[cycle]])[first:stop]
                    found.append(State(clocks[cycle], cycle + 1, level, bits))
        return states

    def pin_check(self, inputs: np.ndarray) -> tuple[Words, Words]:
        """TLAST varies, the spare bits are set, and there are enough vectors to fill a pipeline."""
        design, inputs = self.design, inputs[:_PIN_VECTORS]
        if design.streaming:
            port = PORTS[design.options.port]
            held = 2 * design.latency() * (port.has_back_pressure and not port.bridge)
            inputs = np.resize(inputs, (held + 2 * _PIN_VECTORS, inputs.shape[1]))
        spare = direct_ports(design).in_bits - inputs.shape[1]
        requests = _beats(np.pad(inputs, ((0, 0), (0, spare)), constant_values=1))
        last = (np.arange(len(inputs)) % 3 == 1) | design.is_free_running
        return replace(requests, last=last), replace(self.answers(self.expected(inputs)), last=last)

    def patience(self, cycles: int) -> int:
        # The Verilog may be an earlier release's, with a deeper pipeline.
        return 4 * self.design.latency(cycles + 1) + LINGER_CLOCKS

    def cycle_seconds(self, speed: Speed) -> float:
        clock = speed.tile + self.design.network.lookups * speed.codon
        return self.design.clocks_per_cycle * clock

    def for_network(self, network: Network | None, hardware: ChipOptions) -> Driver:
        if set(hardware.given) - {"direct", *INTERFACE_OPTIONS}:
            raise InputError("it is a direct design, so the options of a mesh do not apply")
        check_same_interface(hardware, self.design.options)
        if network is not None:
            raise InputError("it is a direct design, which runs only the network that it holds")
        return self


def _beats(bits: np.ndarray) -> Words:
    """Each row of `bits` as a packet of one word."""
    return Words(pack_bits(bits), np.ones(len(bits), bool))


def _to_bits(numbers: np.ndarray, width: int) -> np.ndarray:
    """The low `width` bits of `numbers` (vectors, n), side by side."""
    bits = unpack_bits(numbers[..., None])[..., :width]
    return bits.reshape(len(numbers), numbers.shape[1] * width)
