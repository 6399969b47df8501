"""Running vectors again, to keep what the RTL did: for the player, or as waveforms."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from codonmesh.floorplan.mesh.learning import takes_patterns
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.words import Words, chunks, unpack
from codonmesh.hdl.mesh.protocol import STATUS
from codonmesh.hdl.styles import ports_of
from codonmesh.model import progress
from codonmesh.model.evaluate import Result
from codonmesh.sim.compare import Comparison
from codonmesh.sim.driver.interface import State
from codonmesh.sim.driver.lessons import course
from codonmesh.sim.driver.mesh import MeshDriver
from codonmesh.sim.jobs import Host
from codonmesh.sim.mismatch import Mismatch, first_wrong_word
from codonmesh.sim.preload import preload_for
from codonmesh.sim.simulators import Speed
from codonmesh.sim.simulators.interface import Reply, Simulator

MOST_VECTORS, MOST_UPDATES, TRACE_BYTES = 12, 24, 1 << 27
# What the vectors after the first may cost to simulate.
_SECONDS = 3.0


@dataclass(frozen=True, eq=False)
class Clip:
    """One `vector` in the RTL, by its place in the run, for so many `clocks`.

    `trace` has the port `activity` in each of those clocks, in words. It has fewer rows if it would
    be too large. `states` come before the answer, which is whole by any clock `answered`.
    A lesson's clip goes on from there, until the chip has learnt it.
    """

    vector: int
    clocks: int
    answered: int | None
    trace: np.ndarray
    states: list[State]


def clocks_to_trace(ports: Ports) -> int:
    """The most clocks of a job that are traced."""
    return TRACE_BYTES // (4 * chunks(ports.activity_bits)) if ports.activity_bits else 0


def evenly(count: int, most: int) -> list[int]:
    """Some of so many places, from the first to the last. Data is often sorted by class."""
    return np.linspace(0, count - 1, min(count, most)).astype(int).tolist()


def cut(reply: Reply, vector: int, start: int, end: int | None) -> Clip:
    """The clocks of a traced `reply` after `start`, up to an answer at `end` if one came."""
    trace = reply.trace[max(0, start + 1 - reply.trace_start) :]
    clocks = max(1, len(trace) if end is None else end - start)
    return Clip(vector, clocks, None if end is None else clocks, trace[:clocks], [])


def record(
    host: Host,
    simulator: Simulator,
    ports: Ports,
    speed: Speed,
    inputs: np.ndarray,
    expected: Result,
    comparison: Comparison,
    mismatch: Mismatch | None,
    among: int,
) -> list[Clip]:
    """A few vectors from `among` the first of a run, or else those that lead up to its `mismatch`.

    The host never pauses here.
    """
    driver, host = host.driver, replace(host, idle=0, stall=0)
    levels, longest = len(driver.design.network.levels), int(expected.cycles.max())
    seconds = (longest + sum(_stops(longest * levels)) / levels) * driver.cycle_seconds(speed)
    clocks = comparison.clocks * longest / expected.cycles.sum() + len(driver.timed)
    room = clocks_to_trace(ports) / (2 * clocks) or MOST_VECTORS
    count = int(min(MOST_VECTORS, 1 + _SECONDS / seconds, max(1, room)))
    vectors = evenly(min(among, len(inputs)), MOST_VECTORS)[:count]
    if mismatch:
        vectors = list(range(mismatch.vector + 1)[-count:])

    loaded, each = len(driver.load_answers), len(driver.timed)
    job = host.job(driver.requests(inputs[vectors]), len(vectors) * each, longest)
    with progress.task("Recording the RTL"):
        reply = simulator.run(replace(job, trace_clocks=clocks_to_trace(ports)))
        times = np.append(0, reply.clocks)[loaded:].tolist()
        clips, wanted = [], []
        for first, vector in zip(range(0, len(times), each), vectors, strict=False):
            # In a pipeline, every vector takes as long as the first.
            first *= not driver.pipelined or first + 1 == len(times)
            end = first + int(driver.timed.sum())
            clips.append(cut(reply, vector, times[first], times[end] if end < len(times) else None))
            given = comparison.result.cycles[vector : vector + 1]
            updates = levels * int(given[0] if given.size else expected.cycles[vector])
            own = _stops(updates + (clips[-1].answered is None))
            if mismatch and mismatch.vector == vector and mismatch.cycle:
                own |= {(mismatch.cycle - 1) * levels + (mismatch.level or 0) + 1} - {updates}
            wanted.append(sorted(own))
        states = driver.states(
            host.exchange(simulator), inputs[vectors], wanted, [clip.trace for clip in clips]
        )
    return [replace(clip, states=own) for clip, own in zip(clips, states, strict=True)]


def record_waves(
    path: Path,
    host: Host,
    simulator: Simulator,
    inputs: np.ndarray,
    cycles: np.ndarray,
    checked: Reply,
    loaded: bool,
) -> str | None:
    """Run the vectors of a check again for their waves, and say if those show other answers.

    A simulator of waves is slow, so it loads directly, unless that hides what the check saw.
    Waves start after the load, unless the check was never `loaded`.
    """
    direct = preload_for(host.driver, simulator, host.seed, always=True) if loaded else None
    for preload in (direct, None) if direct and not host.preload else (direct,):
        job = replace(host, preload=preload).vector_job(inputs, cycles)
        reply = simulator.run(replace(job, vcd=path, watch_from=job.watch_from * loaded))
        if np.array_equal(reply.words.data, checked.words.data):
            return None
    return "the waveforms show other answers, so these depend on the noise at power-up"


class RecordedLessons(NamedTuple):
    """What the RTL answered `before` each lesson, and whether it was within the margin."""

    driver: MeshDriver
    inputs: np.ndarray
    targets: np.ndarray
    before: Result
    updated: np.ndarray
    clips: list[Clip]
    mismatch: Mismatch | None


def record_lessons(
    driver: MeshDriver, simulator: Simulator, inputs: np.ndarray, targets: np.ndarray
) -> RecordedLessons:
    """Teach the lessons with each row as a vector before it, up to any first wrong answer."""
    design, loaded = driver.design, len(driver.load_answers)
    asker = MeshDriver(design, driver.load, sums=not takes_patterns(design.network))
    step, each = course(design, inputs, targets, asker).step, len(asker.timed) + 1
    # A lesson takes longer than a cycle, but not as long as three.
    job = Host(driver).job(step.requests, len(step.answers), max(3, design.network.cycles))
    with progress.task("Recording the RTL"):
        reply = simulator.run(replace(job, trace_clocks=clocks_to_trace(ports_of(design))))
    words, times = reply.words[loaded:], np.append(0, reply.clocks)[loaded:].tolist()
    count, mismatch = len(inputs), None
    # Most is learnt early, so more of those lessons are shown.
    later = np.linspace(0, 1, MOST_VECTORS) ** 3 * max(0, count - MOST_VECTORS)
    shown = (np.arange(MOST_VECTORS) + later.astype(int))[:count].tolist()
    if (wrong := first_wrong_word(replace(reply, words=words), step.answers)) is not None:
        count = min(count, wrong // each + 1)
        what = "the lesson's status" if wrong % each == each - 1 else "the answer before the lesson"
        mismatch = Mismatch(count - 1, symptom=reply.fault or f"{what} is not the model's")
        shown = list(range(count)[-MOST_VECTORS:])
    clips = []
    for lesson in shown if times else ():
        start, *ends = times[lesson * each : (lesson + 1) * each + 1]
        clip = cut(reply, lesson, start, ends[-1] if len(ends) == each else None)
        answered = clip.answered and ends[int(asker.timed.sum()) - 1] - start
        clips.append(replace(clip, answered=answered))
    whole = words.data[: min(count, len(words) // each) * each].reshape(-1, each)
    asked = whole[:, :-1].reshape(-1, 1)
    before = asker.result(Words(asked, np.zeros(len(asked), bool)))
    updated = unpack(STATUS, "cycles", whole[:, -1]) != 0
    return RecordedLessons(driver, inputs, targets, before, updated, clips, mismatch)


def _stops(updates: int) -> set[int]:
    """The updates to stop after: all but the last, or of very many, more of the early ones."""
    if updates <= MOST_UPDATES:
        return set(range(1, updates))
    return set(np.geomspace(1, updates - 1, MOST_UPDATES - 1).round().astype(int).tolist())
