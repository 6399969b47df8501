"""Jobs that load a network and run vectors, whole or in parallel on an executor."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from codonmesh.hdl.common.words import Words
from codonmesh.hdl.styles import ports_of
from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.sim.driver import Driver
from codonmesh.sim.driver.interface import Exchange
from codonmesh.sim.ports import adapter_of
from codonmesh.sim.simulators import Speed
from codonmesh.sim.simulators.interface import Job, Reply, Simulator

_LEAST_PART_SECONDS = 0.5
# This many pauses in a row, in units of their mean length, never happen.
_LONGEST_PAUSE = 64


@dataclass(frozen=True)
class Host:
    """A host with this `driver`. `idle`, `stall` and `seed` are as in `Job`.

    It never stalls a port that has no back-pressure.
    """

    driver: Driver
    idle: float = 0.0
    stall: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        for fraction in (self.idle, self.stall):
            if not 0 <= fraction < 1:
                raise InputError(
                    f"a fraction of pauses must be at least 0 and below 1, not {fraction}"
                )

    def job(self, requests: Words, answers: int, cycles: int, *, load: bool = True) -> Job:
        """Load, and then send `requests`, in which no vector takes more than `cycles`."""
        pause = round(_LONGEST_PAUSE / (1 - max(self.idle, self.stall)))
        ports = ports_of(self.driver.design)
        pause *= adapter_of(ports).waits_per_beat()
        return Job(
            words=Words.join([self.driver.load, requests]) if load else requests,
            answers=load * len(self.driver.load_answers) + answers,
            patience=self.driver.patience(cycles) + pause,
            idle=self.idle,
            stall=self.stall if ports.has_back_pressure else 0,
            seed=self.seed,
        )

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

    Clocks must not depend on the parts, so a pipeline of vectors, or a host that pauses, gets one.
    So does the pass back to back, which is a further part.
    """
    driver = host.driver
    # A load keeps about two tiles awake, and should take at most twice as long as the vectors.
    least = max(_LEAST_PART_SECONDS, len(driver.load) * speed.tile)
    worthwhile = int(cycles.sum() * driver.cycle_seconds(speed) / least)
    parts = 1 if driver.pipelined or host.idle or host.stall else min(most, worthwhile, len(cycles))
    if parts <= 1:
        return [slice(0, None)]
    ends = np.linspace(0, len(cycles), parts + 1).astype(int).tolist()
    return [*map(slice, ends, ends[1:]), *[slice(ends[-1], None)] * bool(driver.back_to_back)]


def run_parallel(
    build: Callable[[], Simulator], jobs: list[Job], load: int, executor: Executor
) -> Reply:
    """Run jobs that all begin with one load, which has `load` answers, as if they were one job."""
    runs: list[Callable[[], Reply]] = [partial(_build_and_run, build, job) for job in jobs]
    if isinstance(executor, ThreadPoolExecutor):
        # Threads can show their own progress.
        runs = [partial(copy_context().run, run) for run in runs]
    # The last may be by far the longest, so it starts first.
    last = executor.submit(runs.pop())
    futures = [*map(executor.submit, runs), last]
    replies: list[Reply] = []
    try:
        for job, future in zip(jobs, progress.track(futures, "Running the parts"), strict=True):
            replies.append(future.result())
            if replies[-1].fault or len(replies[-1].words) != job.answers:
                break
    finally:
        for future in futures:
            future.cancel()
    skips = [0] + [load] * (len(replies) - 1)
    parts = list(zip(replies, skips, strict=True))
    spent = [np.diff(reply.clocks, prepend=0)[skip:] for reply, skip in parts]
    return replace(
        replies[-1],
        words=Words.join([reply.words[skip:] for reply, skip in parts]),
        clocks=np.concatenate(spent).cumsum(),
        activity=np.sum([reply.activity for reply in replies], axis=0),
    )


def _build_and_run(build: Callable[[], Simulator], job: Job) -> Reply:
    """A worker on another machine has a cache of its own."""
    return build().run(job)
