"""Looking inside a mesh, which can stop a vector after any update and return its sums and bits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.hdl.common.words import Words, unpack_bits
from codonmesh.hdl.image import addressed, command
from codonmesh.hdl.mesh.protocol import Opcode, Target
from codonmesh.model.evaluate import evaluate, updates
from codonmesh.sim.driver.interface import Driver, Exchange
from codonmesh.sim.mismatch import Mismatch, first_wrong_cn

# A vector with more updates than this is searched in rounds.
_STOPS_PER_JOB = 32


def place_of(design: MeshDesign, pn: int) -> tuple[int, int]:
    return pn % design.chip.width, pn // design.chip.width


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
        self._seats = list(map(design.layout.seats, range(len(design.network.levels))))

    def first_difference(self) -> Mismatch | None:
        agreed, last, found = 0, int(self._cycles[-1]) * len(self._seats), None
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
        reads = []
        for pn, cns in self._seats[level].items():
            shares = self._design.layout.nodes[pn].shares.items()
            words = sum(len(share.words) for number, share in shares if number <= level)
            reads += [(pn, Target.SUMS, cns.size + 1), (pn, Target.BITS, words + 1)]
        return reads

    def _differences(self, stops: list[int]) -> Iterator[Mismatch | None]:
        design, requests, answers = self._design, [], 0
        for stop in stops:
            requests += [self._before, Words.packet(command(Opcode.RUN, stop), self._feed)]
            answers += self._before_answers + 1
            for pn, target, length in self._reads((stop - 1) % len(self._seats)):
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
                self._take(update.level, pn, target, packet[:-1], sums[0], bits[0])
            else:
                yield first_wrong_cn(update.cycle, update.level, sums, bits, self._driver.pn_of)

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
        layout, seats = self._design.layout, self._seats[level][pn].ravel()
        cns = seats[seats >= 0]
        if target == Target.SUMS:
            sums[cns] = words.view(np.int32)[seats >= 0]
        else:
            own = layout.nodes[pn].shares[level].words
            places = layout.places[layout.network.starts[level] + cns] - WORD * own.start
            bits[cns] = unpack_bits(words[-len(own) :])[places]


def _packets(words: Words) -> list[np.ndarray]:
    """The complete packets of a 32-bit stream."""
    return np.split(np.ascontiguousarray(words.data[:, 0]), np.flatnonzero(words.last) + 1)[:-1]
