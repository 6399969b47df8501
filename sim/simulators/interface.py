"""What every simulator does: words in, words out, and the clock of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from codonmesh.hdl.common.words import Words

RESET_CLOCKS = 4
# Clocks to go on after the last expected word, so that a word too many is seen.
LINGER_CLOCKS = 32
# A running simulator keeps touching this file, to show that its clock has not stopped.
HEARTBEAT = "answers"


@dataclass(frozen=True, eq=False)
class Job:
    """Send `words` after a reset and take `answers` words back.

    The watchdog trips after `patience` clocks in which no word moves. The host leaves the fraction
    `idle` of its chances to send unused, and holds the output back in the fraction `stall` of
    clocks. `seed` decides which, and the noise at power-up. `vcd` needs a simulator built for
    waves. An `early` host offers its first word in reset. With `reset_after`, it resets the chip so
    many clocks after each word is taken. A job that wants no answers runs until all its words are
    taken.

    The waves start once `watch_from` words are taken, and so does a trace of the port `activity`,
    for at most `trace_clocks`. `memories` are written after the reset from row 0 on, and
    those in `read_back` are read at the end. Both go by the names in `Simulator.memories`, and have
    rows as `Words.data` has.
    """

    words: Words
    answers: int
    patience: int
    idle: float = 0.0
    stall: float = 0.0
    seed: int = 0
    vcd: Path | None = None
    early: bool = False
    reset_after: int = 0
    watch_from: int = 0
    trace_clocks: int = 0
    memories: Iterable[tuple[str, np.ndarray]] = ()
    read_back: Sequence[str] = ()

    @property
    def chances(self) -> tuple[int, int]:
        """The host idles, or stalls, when a random 32-bit word is below these."""
        return int(self.idle * 2**32), int(self.stall * 2**32)


@dataclass(frozen=True, eq=False)
class Reply:
    """The `words` that came out, the `clocks` since reset at which each did, and any `fault`.

    `activity` counts, for each bit of that port, the clocks in which it was set. `one_pass` says
    that a mesh took the quick path, and `awake_in_reset` that `s_axis_tready` or `m_axis_tvalid`
    was not low throughout the reset. `trace` has `activity` as `Words.data` would, with a row for
    each clock from `trace_start` on. `memories` are those that the job reads back.
    """

    words: Words
    clocks: np.ndarray
    activity: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    fault: str | None = None
    one_pass: bool = False
    awake_in_reset: bool = False
    trace: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.uint32))
    trace_start: int = 0
    memories: Mapping[str, np.ndarray] = field(default_factory=dict)


class Simulator(Protocol):
    """Some Verilog, built and ready to run any number of jobs."""

    def run(self, job: Job) -> Reply: ...

    def memories(self) -> dict[str, tuple[int, int]]:
        """The depth and width of each memory that a job can reach, by its path in the Verilog."""
        return {}


def watchdog_fault(job: Job) -> str:
    return f"the RTL hangs: no word moved for {job.patience:,} clocks"


def last_heartbeat(folder: Path) -> int:
    return (folder / HEARTBEAT).stat().st_mtime_ns
