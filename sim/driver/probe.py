"""Looking inside a mesh, which can stop a vector after any update and return its sums and bits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.floorplan.mesh.layout import Layout
from codonmesh.floorplan.mesh.partition import Partition
from codonmesh.floorplan.placement import HOST
from codonmesh.hdl.common.words import Words, unpack_bits
from codonmesh.hdl.image import addressed, command, start_sums
from codonmesh.hdl.mesh.protocol import Opcode, Target
from codonmesh.model.evaluate import Update, addresses, evaluate, updates
from codonmesh.sim.driver.interface import Driver, Exchange, State, Stops
from codonmesh.sim.mismatch import Mismatch, first_wrong_cn

# A vector with more updates than this is searched in rounds.
_STOPS_PER_JOB = 32


def place_of(design: MeshDesign, pn: int) -> tuple[int, int] | None:
    return None if pn == HOST else (pn % design.chip.width, pn // design.chip.width)


class UpdateProbe:
    """Runs the last of `inputs` again and again, each time stopping after a later update."""

    def __init__(
        self, design: MeshDesign, driver: Driver, exchange: Exchange, inputs: np.ndarray
    ) -> None:
        self._design, self._driver, self._exchange = design, driver, exchange
        self._vector, self._cycles = inputs[-1:], evaluate(design.network, inputs).cycles
        requests = driver.requests(inputs)
        start = len(requests) - len(requests) // len(inputs)
        self._before, self._before_answers = requests[:start], driver.timed.size * (start > 0)
        self._feed = _packets(requests[start:])[0][1:]
        self._cns_by_pn = list(map(design.layout.cns_by_pn, range(len(design.network.levels))))

    def first_difference(self) -> Mismatch | None:
        agreed, last, found = 0, int(self._cycles[-1]) * len(self._cns_by_pn), None
        while agreed < last:
            count = min(_STOPS_PER_JOB, last - agreed)
            stops = [agreed + (last - agreed) * step // count for step in range(1, count + 1)]
            for stop, difference in zip(stops, self._differences(stops), strict=True):
                if difference:
                    found, last = difference, stop - 1
                    break
                agreed = stop
        return found

    def _reads(self, level: int) -> list[tuple[int, Target, int]]:
        """Each READ after an update of this level, with the length of its answer."""
        if self._design.layout.is_distributed(level):
            holders = self._cns_by_pn[level] | self._design.layout.output_cns
            return [(pn, Target.SUMS, cns.size + 1) for pn, cns in holders.items()]
        reads = []
        for pn, cns in self._cns_by_pn[level].items():
            words = _words_read(self._design.layout, level, pn)
            reads += [(pn, Target.SUMS, cns.size + 1), (pn, Target.BITS, words + 1)]
        return reads

    def _differences(self, stops: list[int]) -> Iterator[Mismatch | None]:
        design, requests, answers = self._design, [], 0
        for stop in stops:
            requests += [self._before, Words.packet(command(Opcode.RUN, stop), self._feed)]
            answers += self._before_answers + 1
            for pn, target, length in self._reads((stop - 1) % len(self._cns_by_pn)):
                requests.append(Words.packet(addressed(design.chip, Opcode.READ, pn, target)))
                answers += length
        reply = self._exchange(Words.join(requests), answers, int(self._cycles.max()))
        packets = iter(_packets(reply.words[len(self._driver.load_answers) :]))
        fault = reply.fault or "the RTL's answer has the wrong length"
        for stop, update in enumerate(updates(design.network, self._vector), start=1):
            if stop not in stops:
                continue
            here = Mismatch(0, cycle=update.cycle, level=update.level, symptom=fault)
            ran = [next(packets, None) for _ in range(self._before.packets + 1)][-1]
            if ran is None:
                yield here
                continue
            sums, bits = update.sums.T.repeat(2, axis=0), update.bits.T.repeat(2, axis=0)
            for pn, target, length in self._reads(update.level):
                if len(packet := next(packets, np.zeros(0))) != length:
                    yield replace(here, pn=place_of(design, pn))
                    break
                if pn == HOST or not design.layout.is_distributed(update.level):
                    self._take(update.level, pn, target, packet[:-1], sums[0], bits[0])
                elif wrong_part := self._wrong_part(update, pn, packet[:-1].view(np.int32)):
                    yield wrong_part
                    break
            else:
                yield first_wrong_cn(update.cycle, update.level, sums, bits, self._driver.pn_of)

    def _wrong_part(self, update: Update, pn: int, parts: np.ndarray) -> Mismatch | None:
        """Compare a PN's `parts` of a distributed level's sums with the model's."""
        partition = self._design.layout.nodes[pn].partitions[update.level]
        wanted = _parts(self._design, update, partition).ravel()
        # A part may pass the range of a sum, though the whole cannot.
        wrong = ((parts - wanted) % (1 << self._design.chip.sum_bits) != 0) & (
            partition.cns.ravel() >= 0
        )
        if not wrong.any():
            return None
        accumulator = wrong.argmax()
        both = f"{parts[accumulator]} in the RTL and {wanted[accumulator]} in the model"
        return Mismatch(
            0,
            cycle=update.cycle,
            level=update.level,
            cn=int(partition.cns.flat[accumulator]),
            pn=place_of(self._design, pn),
            symptom=f"its part of the sum is {both}",
        )

    def _take(
        self,
        level: int,
        pn: int,
        target: Target,
        words: np.ndarray,
        sums: np.ndarray,
        bits: np.ndarray,
    ) -> None:
        """Put a PN's answer among the level's `sums` or `bits`."""
        layout = self._design.layout
        assigned = (layout.distributed_cns if pn == HOST else self._cns_by_pn[level][pn]).ravel()
        if target == Target.SUMS:
            sums[assigned[assigned >= 0]] = words.view(np.int32)[assigned >= 0]
        else:
            _take_bits(layout, level, pn, words, bits)


def read_states(
    design: MeshDesign, driver: Driver, exchange: Exchange, inputs: np.ndarray, stops: Stops
) -> list[list[State]]:
    """As `Driver.states`. They end where the chip's answers do."""
    layout, levels = design.layout, design.network.levels
    states: list[list[State]] = [[] for _ in stops]
    asked, requests, answers = [], [], 0
    for vector, own in enumerate(stops):
        feed = _packets(driver.requests(inputs[vector : vector + 1]))[0][1:]
        for stop in own:
            cycle, level = divmod(stop - 1, len(levels))
            if layout.is_distributed(level):
                continue
            lengths = {pn: _words_read(layout, level, pn) + 1 for pn in layout.partitions(level)}
            reads = (addressed(design.chip, Opcode.READ, pn, Target.BITS) for pn in lengths)
            requests += [Words.packet(command(Opcode.RUN, stop), feed), *map(Words.packet, reads)]
            answers += 1 + sum(lengths.values())
            asked.append((vector, cycle + 1, level, lengths))
    if not asked:
        return states
    reply = exchange(Words.join(requests), answers, max(cycle for _, cycle, _, _ in asked))
    at = len(driver.load_answers)
    for vector, cycle, level, lengths in asked:
        ends = at + np.cumsum([1, *lengths.values()])
        if ends[-1] > len(reply.words) or not reply.words.last[ends - 1].all():
            break
        bits = np.zeros(levels[level].cns, np.uint8)
        for pn, first, end in zip(lengths, ends, ends[1:], strict=False):
            _take_bits(layout, level, pn, reply.words.data[first : end - 1, 0].copy(), bits)
        clock = int(reply.clocks[at] - reply.clocks[at - 1])
        states[vector].append(State(clock, cycle, level, bits))
        at = ends[-1]
    return states


def _words_read(layout: Layout, level: int, pn: int) -> int:
    """How many words of bits a PN gives after an update of this level."""
    return sum(len(part.words) for at, part in layout.nodes[pn].partitions.items() if at <= level)


def _take_bits(layout: Layout, level: int, pn: int, words: np.ndarray, bits: np.ndarray) -> None:
    """Put those `words` among the level's `bits`."""
    own = layout.nodes[pn].partitions[level]
    cns = own.cns[own.cns >= 0]
    places = layout.places[layout.network.starts[level] + cns] - WORD * own.words.start
    bits[cns] = unpack_bits(words[-len(own.words) :])[places]


def _parts(design: MeshDesign, update: Update, partition: Partition) -> np.ndarray:
    """What each accumulator adds up for the update's one vector, shaped as `partition.cns`."""
    level = design.network.levels[update.level]
    read = addresses(level.taps, update.state).repeat(level.sharing, axis=0)
    entries = np.take_along_axis(level.tables, read, 2)[..., 0].astype(np.int64)
    offsets = np.pad(entries - level.entry_range[0], ((0, 0), (0, 1)))
    codons = partition.codons.reshape(len(partition.codons), 1, -1)
    added = offsets[partition.banks[..., None], codons].sum(axis=-1)
    return start_sums(design.chip, level, partition) + added.reshape(partition.cns.shape)


def _packets(words: Words) -> list[np.ndarray]:
    """The complete packets of a 32-bit stream."""
    return np.split(np.ascontiguousarray(words.data[:, 0]), np.flatnonzero(words.last) + 1)[:-1]
