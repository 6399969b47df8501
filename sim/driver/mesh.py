"""The driver of a mesh."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from codonmesh.floorplan.design import MeshDesign, fit
from codonmesh.floorplan.mesh.chip import SIDES
from codonmesh.floorplan.mesh.clocks import longest_cycle
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.placement import HOST
from codonmesh.floorplan.traffic import Traffic, predict_traffic
from codonmesh.hdl.common.words import Words, pack, pack_bits, unpack, unpack_bits
from codonmesh.hdl.image import (
    addressed,
    check_undamaged,
    command,
    committed,
    empty_sum,
    load_image,
    memory_contents,
)
from codonmesh.hdl.mesh.protocol import ACTIVITY, PHASES, STATUS, Code, Opcode, Target
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result
from codonmesh.model.network import Network
from codonmesh.sim.driver.interface import (
    Driver,
    Exchange,
    Inspection,
    State,
    Stops,
    check_same_interface,
)
from codonmesh.sim.driver.mesh_inspection import MeshInspection
from codonmesh.sim.driver.probe import UpdateProbe, place_of, read_states
from codonmesh.sim.mismatch import Mismatch
from codonmesh.sim.simulators import Speed
from codonmesh.sim.simulators.interface import LINGER_CLOCKS

# About what each PN spends on an update of a level, besides its lookups.
_CLOCKS_BETWEEN_LOOKUPS = 100
# A bank of n CNs simulates about n to this power times as fast as they would one by one.
_BANK_SAVING = 0.5
_PIN_COMMANDS = 24


def _status(opcode: np.ndarray | Opcode, cycles: np.ndarray | int = 0) -> np.ndarray:
    """The last word of the answer to a command that went well, (..., 1)."""
    return pack(STATUS, {"opcode": opcode, "code": Code.OK, "cycles": cycles})


class MeshDriver(Driver):
    """Each vector is a RUN, then a READ of the sums from wherever the output CNs have them."""

    design: MeshDesign
    tiled = True
    brief_fraction = 1.0

    def __init__(self, design: MeshDesign, image: Words | None = None, sums: bool = True) -> None:
        self.design, layout = design, design.layout
        self.load = load_image(design) if image is None else image
        opcodes = np.full(self.load.packets, Opcode.WRITE)
        opcodes[:1], opcodes[-1:] = Opcode.BEGIN, Opcode.COMMIT
        self.load_answers = Words(_status(opcodes), np.ones(len(opcodes), bool))
        self._input_order, self._output_order = layout.input_order, layout.output_order
        by_pn = layout.output_cns if sums else {}
        self._reads = [addressed(design.chip, Opcode.READ, pn, Target.SUMS) for pn in by_pn]
        self._run_words = len(self._output_order) + 1
        # For each word of the READs' answers: the CN whose sum it is, -1 for none, -2 for a status.
        self._sum_order = np.concatenate(
            [np.zeros(0, int), *(np.append(cns, -2) for cns in by_pn.values())]
        )
        self._last = np.concatenate(
            [Words.packet(np.zeros(self._run_words)).last, self._sum_order == -2]
        )
        self.timed = np.arange(len(self._last)) < self._run_words
        if sums and design.chip.in_flight > 1:
            self.back_to_back = MeshDriver(design, self.load, sums=False)

    def requests(self, inputs: np.ndarray) -> Words:
        feed = _gather_bits(inputs, self._input_order)
        one = Words.join(
            [Words.packet(command(Opcode.RUN), feed[0]), *map(Words.packet, self._reads)]
        )
        words = np.tile(one.data[:, 0], (len(inputs), 1))
        words[:, 1 : 1 + feed.shape[1]] = feed
        return Words(words.reshape(-1, 1), np.tile(one.last, len(inputs)))

    def answers(self, result: Result) -> Words:
        others = np.array([_status(Opcode.READ).item(), empty_sum(self.design.chip)])
        sums = np.hstack([result.sums, np.tile(others, (len(result.sums), 1))])
        words = [
            _gather_bits(result.bits, self._output_order),
            _status(Opcode.RUN, result.cycles),
            sums[:, self._sum_order].astype(np.uint32),
        ]
        return Words(np.hstack(words).reshape(-1, 1), np.tile(self._last, len(sums)))

    def result(self, answers: Words) -> Result:
        words = answers.data.reshape(-1, len(self._last))
        bits, ends, sums = np.split(words, [self._run_words - 1, self._run_words], axis=1)
        outputs = self.design.network.outputs
        return Result(
            bits=unpack_bits(bits)[:, np.argsort(self._output_order, axis=None)[-outputs:]],
            sums=sums[:, np.argsort(self._sum_order)[-outputs:]].view(np.int32),
            cycles=unpack(STATUS, "cycles", ends[:, 0]).astype(np.int32),
        )

    def inspection(
        self, rtl: Rtl, inputs: np.ndarray, expected: Result, brief: np.ndarray | None
    ) -> Inspection:
        return MeshInspection(self.design, self, rtl, inputs, expected.cycles, brief)

    def states(
        self, exchange: Exchange, inputs: np.ndarray, stops: Stops, traces: Sequence[np.ndarray]
    ) -> list[list[State]]:
        return read_states(self.design, self, exchange, inputs, stops)

    def pin_check(self, inputs: np.ndarray) -> tuple[Words, Words]:
        """Commands that a chip with no network refuses, each with a status that names it."""
        opcodes = [Opcode.WRITE, Opcode.COMMIT] * (_PIN_COMMANDS // 2)
        statuses = pack(STATUS, {"opcode": opcodes, "code": Code.NOT_LOADING})
        requests = Words.join([Words.packet(command(opcode), 0) for opcode in opcodes])
        return requests, Words(statuses, np.ones(len(opcodes), bool))

    def patience(self, cycles: int) -> int:
        return (cycles + 1) * longest_cycle(self.design) + LINGER_CLOCKS

    def cycle_seconds(self, speed: Speed) -> float:
        network, pns = self.design.network, self.design.chip.pns
        lookups = network.lookups / self.design.chip.bank**_BANK_SAVING
        each = lookups + _CLOCKS_BETWEEN_LOOKUPS * pns * len(network.levels)
        return speed.tile * each * len(self.passes)

    def for_network(self, network: Network | None, hardware: ChipOptions) -> Driver:
        design = self.design
        if hardware.chip not in (None, design.chip):
            raise InputError("`chip` is not the chip that it holds")
        check_same_interface(hardware, design.options)
        dead = hardware.dead + design.dead
        hardware = replace(hardware, chip=design.chip, dead=dead, port=design.port)
        if network is not None or hardware.dead != design.dead:
            return MeshDriver(cast(MeshDesign, fit(network or design.network, hardware)))
        return self

    def with_most_cycles(self, cycles: int) -> Driver:
        """The image is kept, and one more WRITE before its COMMIT sets the cycles."""
        if cycles >= self.design.network.cycles:
            return self
        check_undamaged(self.load)
        network = replace(self.design.network, cycles=cycles)
        design = replace(self.design, layout=replace(self.design.layout, network=network))
        target, _, settings = next(memory_contents(design, HOST))
        write = Words.packet(addressed(design.chip, Opcode.WRITE, HOST, target), settings)
        return MeshDriver(design, committed(self.load[:1], [self.load[1:-2], write]))

    def pn_of(self, level: int, cn: int) -> tuple[int, int] | None:
        return place_of(self.design, int(self.design.layout.placement.pns[level][cn]))

    def first_wrong_update(self, exchange: Exchange, inputs: np.ndarray) -> Mismatch | None:
        return UpdateProbe(self.design, self, exchange, inputs).first_difference()

    def describe_status(self, word: int) -> str:
        names = {code.value: f" ({code.name})" for code in Code if code != Code.OK}
        code = int(unpack(STATUS, "code", np.array(word, np.uint32)))
        return super().describe_status(word) + names.get(code, "")

    def traffic(self, activity: np.ndarray) -> np.ndarray:
        return activity.reshape(-1, ACTIVITY.size)[:, : len(SIDES)]

    def phase_clocks(self, activity: np.ndarray) -> dict[str, float]:
        counts = activity.reshape(-1, ACTIVITY.size)[:, len(SIDES) :]
        return dict(zip(PHASES, counts.mean(axis=0).tolist(), strict=True))

    def predict_traffic(self, inputs: np.ndarray) -> Traffic:
        return predict_traffic(self.design, inputs)


def _gather_bits(bits: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Words (vectors, words) that carry `bits` in this `order`, with 0 where it says -1."""
    return pack_bits(np.pad(bits, ((0, 0), (0, 1)))[:, order.ravel()])
