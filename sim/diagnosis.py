"""Finding where a wrong vector first leaves the model, through the chip's own ports.

A mesh can stop a vector after any update of a level, and return each PN's sums and bits. A direct
design shows only its last level at the end.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.hdl.common.words import Words, unpack_bits
from codonmesh.hdl.image import addressed, command
from codonmesh.hdl.mesh.protocol import Opcode, Target
from codonmesh.model import progress
from codonmesh.model.evaluate import Result, evaluate, updates
from codonmesh.sim.compare import Comparison, compare
from codonmesh.sim.jobs import Host
from codonmesh.sim.simulators.interface import Simulator

# A vector with more updates than this is searched in rounds.
_STOPS_PER_JOB = 32


@dataclass(frozen=True)
class Mismatch:
    """The first wrong `vector`, and as much as is known of where it went wrong.

    Cycles count from 1, and `pn` is (x, y) from 0. `sums` and `bits` are the RTL's and then the
    model's. Running the vectors from `replay_from` to this one shows the fault again.
    """

    vector: int
    replay_from: int = 0
    cycle: int | None = None
    level: int | None = None
    cn: int | None = None
    pn: tuple[int, int] | None = None
    sums: tuple[int, int] | None = None
    bits: tuple[int, int] | None = None
    symptom: str = ""

    def __str__(self) -> str:
        pn = self.pn and "{},{}".format(*self.pn)
        place = {"vector": self.vector, "cycle": self.cycle, "level": self.level}
        place_text = ", ".join(
            f"{name} {value}"
            for name, value in {**place, "CN": self.cn, "PN": pn}.items()
            if value is not None
        )
        found = [
            f"the {name} is {pair[0]} in the RTL and {pair[1]} in the model"
            for name, pair in (("sum", self.sums), ("bit", self.bits))
            if pair and (name == "sum" or pair[0] != pair[1])
        ]
        return f"{place_text}: {'; '.join(filter(None, [*found, self.symptom]))}"


def diagnose(
    design: Design,
    host: Host,
    simulator: Simulator,
    inputs: np.ndarray,
    expected: Result,
    comparison: Comparison,
) -> Mismatch:
    """Look into the first wrong vector of a comparison, by running it again."""
    vector = int(comparison.wrong.argmax())
    seen = _at_outputs(design, vector, comparison, expected)
    with progress.task("Looking for the first difference"):
        first = _replay_from(design, host, simulator, inputs, vector)
        if isinstance(design, MeshDesign):
            # A fault that needs a history gets the vector before, ahead of every stop.
            recent = inputs[max(first, vector - 1) : vector + 1]
            seen = first_wrong_update(design, host, simulator, recent) or seen
    return replace(seen, vector=vector, replay_from=first)


def first_wrong_update(
    design: MeshDesign, host: Host, simulator: Simulator, inputs: np.ndarray
) -> Mismatch | None:
    """Compare the updates of one vector with the model's. Of two, the first only runs before it."""
    return _Probe(design, host, simulator, inputs).first_difference()


def _replay_from(
    design: Design, host: Host, simulator: Simulator, inputs: np.ndarray, vector: int
) -> int:
    """The vector itself if it fails alone, or the one before if that is enough, or else 0."""
    for first in range(vector, max(0, vector - 2), -1):
        some = inputs[first : vector + 1]
        expected = evaluate(design.network, some)
        reply = simulator.run(host.vector_job(some, expected.cycles))
        if compare(host.driver, expected, reply).wrong[-1]:
            return first
    return 0


def _at_outputs(design: Design, vector: int, comparison: Comparison, expected: Result) -> Mismatch:
    got, level = comparison.result, len(design.network.levels) - 1
    if vector < len(got.cycles) and got.cycles[vector] == expected.cycles[vector]:
        sums, bits = (
            np.stack([getattr(result, name)[vector] for result in (got, expected)])
            for name in ("sums", "bits")
        )
        cycle = int(expected.cycles[vector])
        if found := _first_cn(design, cycle, level, sums, bits):
            hidden = level or cycle > 1
            note = "seen at the outputs, so it may have begun earlier" if hidden else ""
            return replace(found, symptom=note)
    return Mismatch(vector, symptom=comparison.symptom or "")


def _first_cn(
    design: Design, cycle: int, level: int, sums: np.ndarray, bits: np.ndarray
) -> Mismatch | None:
    """Compare the RTL's row with the model's. A wrong sum comes first, as it moves other bits."""
    differing = np.concatenate([np.flatnonzero(pair[0] != pair[1]) for pair in (sums, bits)])
    if not len(differing):
        return None
    cn, pn = int(differing[0]), None
    if isinstance(design, MeshDesign):
        pn = _place(design, int(design.layout.placement.pns[level][cn]))
    both_sums, both_bits = ((int(pair[0, cn]), int(pair[1, cn])) for pair in (sums, bits))
    return Mismatch(0, cycle=cycle, level=level, cn=cn, pn=pn, sums=both_sums, bits=both_bits)


def _place(design: MeshDesign, pn: int) -> tuple[int, int]:
    return pn % design.chip.width, pn // design.chip.width


class _Probe:
    """Runs the last of `inputs` again and again, each time stopping after a later update."""

    def __init__(
        self, design: MeshDesign, host: Host, simulator: Simulator, inputs: np.ndarray
    ) -> None:
        self._design, self._host, self._simulator = design, host, simulator
        self._vector, self._cycles = inputs[-1:], evaluate(design.network, inputs).cycles
        requests = host.driver.requests(inputs)
        start = len(requests) - len(requests) // len(inputs)
        self._before, self._before_answers = requests[:start], host.driver.timed.size * (start > 0)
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
        job = self._host.job(Words.join(requests), answers, int(self._cycles.max()))
        reply = self._simulator.run(job)
        packets = iter(_packets(reply.words[len(self._host.driver.load_answers) :]))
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
                    yield replace(here, pn=_place(design, pn))
                    break
                self._take(update.level, pn, target, packet[:-1], sums[0], bits[0])
            else:
                yield _first_cn(design, update.cycle, update.level, sums, bits)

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
