"""The host driver: turns vectors into words, and words into results, for every simulator."""

from abc import ABC, abstractmethod

import numpy as np

from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.clocks import longest_cycle
from codonmesh.hdl.common.words import Words, pack, pack_bits, unpack, unpack_bits
from codonmesh.hdl.direct.layout import direct_ports, result_layout
from codonmesh.hdl.image import addressed, command, empty_sum, load_image
from codonmesh.hdl.mesh.protocol import STATUS, Code, Opcode, Target
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result
from codonmesh.sim.simulators.interface import LINGER_CLOCKS


class Driver(ABC):
    """`load` goes in once and is answered by `load_answers`. Then every vector is equally many
    words in, and `len(timed)` words out. The clocks that lead up to the `timed` ones are the
    vector's own; the others are spent on reading back sums.
    """

    load: Words
    load_answers: Words
    timed: np.ndarray

    @abstractmethod
    def requests(self, inputs: np.ndarray) -> Words:
        """The words that run checked `inputs` (vectors, inputs) and read back everything."""

    @abstractmethod
    def answers(self, result: Result) -> Words:
        """The words in which a chip gives this result."""

    @abstractmethod
    def result(self, answers: Words) -> Result:
        """The inverse of `answers`, for any whole number of vectors."""

    @abstractmethod
    def patience(self, cycles: int) -> int:
        """More clocks than a sound chip is ever silent for, if no vector takes more `cycles`."""


def driver_for(design: Design, image: Words | None = None) -> Driver:
    """The driver of a design. `image` replaces the load image that the design would get."""
    if isinstance(design, MeshDesign):
        return MeshDriver(design, image)
    if image is not None and len(image):
        raise InputError("a direct design has its network wired in, and takes no load image")
    return DirectDriver(design)


def status(opcode: np.ndarray | Opcode, cycles: np.ndarray | int = 0) -> np.ndarray:
    """The last word of the answer to a command that went well, (..., 1)."""
    return pack(STATUS, {"opcode": opcode, "code": Code.OK, "cycles": cycles})


class MeshDriver(Driver):
    """Each vector is a RUN, then a READ of the sums from each PN that holds output CNs."""

    def __init__(self, design: MeshDesign, image: Words | None = None) -> None:
        self._design, layout = design, design.layout
        self.load = load_image(design) if image is None else image
        opcodes = np.full(self.load.packets, Opcode.WRITE)
        opcodes[:1], opcodes[-1:] = Opcode.BEGIN, Opcode.COMMIT
        self.load_answers = Words(status(opcodes), np.ones(len(opcodes), bool))
        self._input_order, self._output_order = layout.input_order, layout.output_order
        seats = layout.seats(len(design.network.levels) - 1)
        self._reads = [addressed(design.chip, Opcode.READ, pn, Target.SUMS) for pn in seats]
        self._run_words = len(self._output_order) + 1
        # For each word of the READs' answers: the CN whose sum it is, -1 for none, -2 for a status.
        self._sum_order = np.concatenate([np.append(cns, -2) for cns in seats.values()])
        self._last = np.concatenate(
            [Words.packet(np.zeros(self._run_words)).last, self._sum_order == -2]
        )
        self.timed = np.arange(len(self._last)) < self._run_words

    def requests(self, inputs: np.ndarray) -> Words:
        feed = _gather_bits(inputs, self._input_order)
        one = Words.join(
            [Words.packet(command(Opcode.RUN), feed[0]), *map(Words.packet, self._reads)]
        )
        words = np.tile(one.data[:, 0], (len(inputs), 1))
        words[:, 1 : 1 + feed.shape[1]] = feed
        return Words(words.reshape(-1, 1), np.tile(one.last, len(inputs)))

    def answers(self, result: Result) -> Words:
        others = np.array([status(Opcode.READ).item(), empty_sum(self._design.chip)])
        sums = np.hstack([result.sums, np.tile(others, (len(result.sums), 1))])
        words = [
            _gather_bits(result.bits, self._output_order),
            status(Opcode.RUN, result.cycles),
            sums[:, self._sum_order].astype(np.uint32),
        ]
        return Words(np.hstack(words).reshape(-1, 1), np.tile(self._last, len(sums)))

    def result(self, answers: Words) -> Result:
        words = answers.data.reshape(-1, len(self._last))
        bits, ends, sums = np.split(words, [self._run_words - 1, self._run_words], axis=1)
        outputs = self._design.network.outputs
        return Result(
            bits=unpack_bits(bits)[:, np.argsort(self._output_order, axis=None)[-outputs:]],
            sums=sums[:, np.argsort(self._sum_order)[-outputs:]].view(np.int32),
            cycles=unpack(STATUS, "cycles", ends[:, 0]).astype(np.int32),
        )

    def patience(self, cycles: int) -> int:
        return (cycles + 1) * longest_cycle(self._design) + LINGER_CLOCKS


class DirectDriver(Driver):
    """Nothing is loaded, and each vector is one word in and one word out."""

    def __init__(self, design: DirectDesign) -> None:
        design.check_size()
        self._design, self._layout = design, result_layout(design)
        ports = direct_ports(design)
        self.load = _beats(np.zeros((0, ports.in_bits), np.uint8))
        self.load_answers = _beats(np.zeros((0, ports.out_bits), np.uint8))
        self.timed = np.ones(1, bool)

    def requests(self, inputs: np.ndarray) -> Words:
        return _beats(inputs)

    def answers(self, result: Result) -> Words:
        fields = {
            "bits": result.bits,
            "sums": _to_bits(result.sums, self._design.sum_bits),
            "cycles": _to_bits(result.cycles[:, None], self._design.cycle_bits),
        }
        return _beats(np.hstack([fields[name] for name, _ in self._layout]))

    def result(self, answers: Words) -> Result:
        word, width = unpack_bits(answers.data), self._design.sum_bits
        fields = {name: word[:, at.offset : at.offset + at.width] for name, at in self._layout}
        sums = pack_bits(fields["sums"].reshape(len(word), self._design.network.outputs, width))
        return Result(
            bits=fields["bits"].copy(),
            sums=(sums[..., 0] << (32 - width)).view(np.int32) >> (32 - width),
            cycles=pack_bits(fields["cycles"])[:, 0].astype(np.int32),
        )

    def patience(self, cycles: int) -> int:
        return self._design.latency(cycles + 1) + LINGER_CLOCKS


def _beats(bits: np.ndarray) -> Words:
    """Each row of `bits` as a packet of one word."""
    return Words(pack_bits(bits), np.ones(len(bits), bool))


def _to_bits(numbers: np.ndarray, width: int) -> np.ndarray:
    """The low `width` bits of `numbers` (vectors, n), side by side."""
    bits = unpack_bits(numbers[..., None])[..., :width]
    return bits.reshape(len(numbers), numbers.shape[1] * width)


def _gather_bits(bits: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Words (vectors, words) that carry `bits` in this `order`, with 0 where it says -1."""
    return pack_bits(np.pad(bits, ((0, 0), (0, 1)))[:, order.ravel()])
