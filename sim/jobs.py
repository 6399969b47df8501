"""Jobs that load a network and run vectors, whole or in parallel on an executor."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from codonmesh.floorplan.mesh.chip import IN_FLIGHT
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.styles import ports_of
from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.sim.driver import Driver
from codonmesh.sim.driver.interface import Exchange
from codonmesh.sim.ports import adapter_of
from codonmesh.sim.preload import Preload
from codonmesh.sim.simulators import Speed
from codonmesh.sim.simulators.interface import Job, Reply, Simulator

_LEAST_PART_SECONDS = 0.5
# This many pauses in a row, in units of their mean length, never happen.
_LONGEST_PAUSE = 64
# A part of the pass back to back also runs this many vectors before its own, and after them.
_BEFORE, _AFTER = 2 * IN_FLIGHT, IN_FLIGHT
_LEAST_STREAM = 2 * (_BEFORE + _AFTER)
# Memories take this many words directly in the time that the port takes one.
_DIRECT_WORDS = 100


@dataclass(frozen=True)
class Host:
    """A host with this `driver`. `idle`, `stall` and `seed` are as in `Job`.

    It never stalls a port that has no back-pressure. A `preload` spares the port most of the image.
    """

    driver: Driver
    idle: float = 0.0
    stall: float = 0.0
    seed: int = 0
    preload: Preload | None = None

    def __post_init__(self) -> None:
        for fraction in (self.idle, self.stall):
            if not 0 <= fraction < 1:
                raise InputError(
                    f"a fraction of pauses must be at least 0 and below 1, not {fraction}"
                )

    @property
    def load(self) -> Words:
        """The words of the load that go through the port."""
        return self.preload.port if self.preload else self.driver.load

    def job(self, requests: Words, answers: int, cycles: int, *, load: bool = True) -> Job:
        """Load, and then send `requests`, in which no vector takes more than `cycles`."""
        pause = round(_LONGEST_PAUSE / (1 - max(self.idle, self.stall)))
        ports = ports_of(self.driver.design)
        pause *= adapter_of(ports).waits_per_beat()
        return Job(
            words=Words.join([self.load, requests]) if load else requests,
            answers=load * len(self.driver.load_answers) + answers,
            patience=self.driver.patience(cycles) + pause,
            idle=self.idle,
            stall=self.stall if ports.has_back_pressure else 0,
            seed=self.seed,
            watch_from=len(self.load) * load,
            memories=self.preload.writes if load and self.preload else (),
        )

    def preload_fault(self, simulator: Simulator) -> str | None:
        """Load the `preload`'s sample through the port alone, and say how that differs."""
        if not self.preload:
            return None
        # COMMIT is answered with words still on their way. A further BEGIN waits for those.
        words = Words.join([self.preload.sample, self.load[:1]])
        job = self.job(words, words.packets, 1, load=False)
        reply = simulator.run(replace(job, read_back=self.preload.sampled))
        if fault := reply.fault or self.preload.fault(reply.memories):
            return fault
        # Only the status of its COMMIT shows that the port has taken every word as it was sent.
        committed = np.array_equal(reply.words.data[-2:], self.driver.load_answers.data[[-1, 0]])
        return None if committed else "the port refuses an image that loads directly"

    def exchange(self, simulator: Simulator) -> Exchange:
        """A function that makes a `job` of its arguments, and runs it."""

        def run(requests: Words, answers: int, cycles: int, reset_after: int = 0) -> Reply:
            # A stall would hide from the host in which clock a word behind a bridge is taken.
            host = replace(self, stall=0) if reset_after else self
            job = host.job(requests, answers, cycles)
            return simulator.run(replace(job, reset_after=reset_after))

        return run

    def vector_job(self, inputs: np.ndarray, cycles: np.ndarray, part: slice = slice(None)) -> Job:
        """Load, and then run a `part` of `inputs`, for which the model takes these `cycles`.

        A part with no end also gets the pass of all the vectors back to back.
        """
        runs = [(self.driver, inputs[part])] if len(inputs[part]) else []
        if self.driver.back_to_back and part.stop is None:
            runs.append((self.driver.back_to_back, inputs))
        requests = Words.join([driver.requests(vectors) for driver, vectors in runs])
        answers = sum(len(vectors) * len(driver.timed) for driver, vectors in runs)
        return self.job(requests, answers, int(cycles.max()))


def split(host: Host, cycles: np.ndarray, speed: Speed, most: int) -> list[slice]:
    """The vectors in at most `most` parts, each worth a load of its own.

    Clocks must not depend on the parts, so a pipeline of vectors gets one. So does a host that
    pauses, or that polls a bus, since it does so at other moments in each part.
    """
    driver = host.driver
    # A load keeps about two tiles awake, and should take at most twice as long as the vectors.
    least = max(
        _LEAST_PART_SECONDS, (len(host.load) + len(driver.load) / _DIRECT_WORDS) * speed.tile
    )
    worthwhile = int(cycles.sum() * driver.cycle_seconds(speed) / least)
    polls = adapter_of(ports_of(driver.design)).waits_per_beat() > 1
    parts = min(most, worthwhile, len(cycles))
    if parts <= 1 or driver.pipelined or host.idle or host.stall or polls:
        return [slice(0, None)]
    return [slice(*ends) for ends in pairwise(_ends(len(cycles), parts))]


def _ends(count: int, parts: int) -> list[int]:
    return np.linspace(0, count, parts + 1).astype(int).tolist()


class _Part(NamedTuple):
    """A job whose answers in `kept` are part of a longer reply, and whose activity has a `weight`.

    The part before it has `shared` of the answers before those, and must give them the same clocks.
    """

    job: Job
    kept: slice
    shared: int = 0
    weight: int = 1


def run_parallel(
    build: Callable[[], Simulator],
    host: Host,
    inputs: np.ndarray,
    cycles: np.ndarray,
    spans: list[slice],
    executor: Executor,
) -> Reply:
    """The reply to `host.vector_job`, from a job for each of the `spans`, and for any pass back to
    back from up to half as many more."""
    load = len(host.driver.load_answers)
    alone = [
        _Part(host.vector_job(inputs, cycles, span), slice(load * (span.start > 0), None))
        for span in spans
    ]
    parts = alone + _stream_parts(host, inputs, cycles, len(spans) // 2)
    replies = _run_all(build, parts, executor)
    if not all(_agree(*pair) for pair in pairwise(zip(parts, replies, strict=False))):
        parts = alone + _stream_parts(host, inputs, cycles, 1)
        replies[len(alone) :] = _run_all(build, parts[len(alone) :], executor)
    done = list(zip(parts, replies, strict=False))
    return replace(
        replies[-1],
        words=Words.join(reply.words[part.kept] for part, reply in done),
        clocks=np.concatenate([_spent(reply)[part.kept] for part, reply in done]).cumsum(),
        activity=np.sum([part.weight * reply.activity for part, reply in done], axis=0),
    )


def _stream_parts(host: Host, inputs: np.ndarray, cycles: np.ndarray, most: int) -> list[_Part]:
    """Any pass back to back, in at most `most` parts.

    There a vector's clocks depend on its neighbours, so the parts overlap. Each overlap also runs
    on its own, to take its activity off again.
    """
    if not (driver := host.driver.back_to_back):
        return []
    load, each, count = len(driver.load_answers), len(driver.timed), len(inputs)
    job = partial(replace(host, driver=driver).vector_job, inputs, cycles)
    parts, overlaps = [], []
    for first, stop in pairwise(_ends(count, max(1, min(most, count // _LEAST_STREAM)))):
        start = max(0, first - _BEFORE)
        end = load + (stop - start) * each if stop < count else None
        kept, shared = slice(load + (first - start) * each, end), IN_FLIGHT * each * (first > 0)
        parts.append(_Part(job(slice(start, stop + _AFTER)), kept, shared))
        if first:
            overlaps.append(_Part(job(slice(start, first + _AFTER)), slice(0), weight=-1))
    return parts + overlaps


def _spent(reply: Reply) -> np.ndarray:
    """The clocks that lead up to each word."""
    return np.diff(reply.clocks, prepend=0)


def _agree(before: tuple[_Part, Reply], after: tuple[_Part, Reply]) -> bool:
    (earlier, first), (later, second) = before, after
    ours, theirs = _spent(first)[: earlier.kept.stop], _spent(second)[: later.kept.start]
    return not later.shared or np.array_equal(ours[-later.shared :], theirs[-later.shared :])


def _run_all(build: Callable[[], Simulator], parts: list[_Part], executor: Executor) -> list[Reply]:
    """The replies to the parts, up to the first that goes wrong."""
    jobs = [part.job for part in parts]
    runs: list[Callable[[], Reply]] = [partial(_build_and_run, build, job) for job in jobs]
    if isinstance(executor, ThreadPoolExecutor):
        # Threads can show their own progress.
        runs = [partial(copy_context().run, run) for run in runs]
    # The longest start first.
    order = sorted(range(len(jobs)), key=lambda number: -len(jobs[number].words))
    futures = {number: executor.submit(runs[number]) for number in order}
    replies: list[Reply] = []
    try:
        for number, job in enumerate(progress.track(jobs, "Running the parts")):
            replies.append(futures[number].result())
            if replies[-1].fault or len(replies[-1].words) != job.answers:
                break
    finally:
        for future in futures.values():
            future.cancel()
    return replies


def _build_and_run(build: Callable[[], Simulator], job: Job) -> Reply:
    """A worker on another machine has a cache of its own."""
    return build().run(job)
