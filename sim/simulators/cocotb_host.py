"""The host's side of the AXI4-Stream ports in cocotb, and the test that Icarus runs for a job."""

import gc
import pickle
import traceback
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import RisingEdge, Timer

from codonmesh.hdl.common.words import Words, chunks, unpack_bits
from codonmesh.sim.simulators.interface import (
    HEARTBEAT,
    LINGER_CLOCKS,
    RESET_CLOCKS,
    Job,
    Reply,
    watchdog_fault,
)


async def reset(dut: Any, early: bool = False) -> bool:
    """Hold reset for a few clocks of a running clock, with both streams idle, unless `early`.

    Gives whether the design's TREADY or TVALID was anything but low meanwhile.
    """
    dut.rst.value = 1
    dut.s_axis_tvalid.value, dut.m_axis_tready.value = early, 0
    awake = False
    for _ in range(RESET_CLOCKS):
        await RisingEdge(dut.clk)
        awake |= any(port.value != 0 for port in (dut.s_axis_tready, dut.m_axis_tvalid))
    dut.rst.value = 0
    return awake


def _random_words(state: int) -> Iterator[int]:
    """As in `clock_loop.cc`, so that a job takes the same clocks under every simulator."""
    while True:
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        yield state >> 32


async def exchange(dut: Any, job: Job) -> Reply:
    """Send a job's words and collect the answers. An X or Z at a port is a fault."""
    chance, (idle, stall) = _random_words(job.seed), job.chances
    edge, monitored = RisingEdge(dut.clk), hasattr(dut, "activity")
    answers: list[tuple[int, int, int]] = []
    seen: Counter[int] = Counter()
    offering, offered, clock, silent, lingered, fault = False, 0, 0, 0, 0, None
    until_reset, trace_start = 0, 0
    trace: list[int] = []
    while lingered < LINGER_CLOCKS and not fault:
        may_offer = not (offering or until_reset) and offered < len(job.words)
        if may_offer and ((job.early and not offered) or next(chance) >= idle):
            dut.s_axis_tdata.value = int.from_bytes(job.words.data[offered].tobytes(), "little")
            dut.s_axis_tlast.value = bool(job.words.last[offered])
            offering, offered = True, offered + 1
        if job.reset_after:
            dut.rst.value, until_reset = until_reset == 1, max(0, until_reset - 1)
        ready = next(chance) >= stall
        dut.s_axis_tvalid.value, dut.m_axis_tready.value = offering, ready
        await edge
        clock, silent = clock + 1, silent + 1
        try:
            if offered - offering >= job.watch_from and len(trace) < job.trace_clocks:
                trace += [int(dut.activity.value)] if monitored else []
                trace_start = trace_start or clock
            if dut.s_axis_tready.value and offering:
                offering, silent, until_reset = False, 0, job.reset_after
            if dut.m_axis_tvalid.value and ready:
                answers.append((int(dut.m_axis_tdata.value), int(dut.m_axis_tlast.value), clock))
                silent = 0
            if monitored:
                seen[int(dut.activity.value)] += 1
        except ValueError:
            fault = f"the RTL drives X or Z at a port in clock {clock:,}"
        all_taken = offered == len(job.words) and not (offering or until_reset)
        if len(answers) >= job.answers if job.answers else all_taken:
            lingered += 1
        elif silent >= job.patience:
            fault = watchdog_fault(job)
    dut.s_axis_tvalid.value = 0

    last, clocks = np.array([answer[1:] for answer in answers], np.int64).reshape(-1, 2).T
    activity = np.zeros(len(dut.activity) if monitored else 0, np.int64)
    for bits, count in seen.items():
        activity[unpack_bits(_rows([bits], len(activity))[0])[: len(activity)] != 0] += count
    words = Words(_rows([word for word, _, _ in answers], len(dut.m_axis_tdata)), last != 0)
    traced = _rows(trace, max(1, len(activity)))
    return Reply(words, clocks, activity, fault, trace=traced, trace_start=trace_start)


def _rows(numbers: list[int], bits: int) -> np.ndarray:
    octets = b"".join(number.to_bytes(4 * chunks(bits), "little") for number in numbers)
    return np.frombuffer(octets, "<u4").reshape(-1, chunks(bits))


async def _beat() -> None:
    while True:
        await Timer(1, "us")
        Path(HEARTBEAT).touch()


@cocotb.test()
async def run_job(dut: Any) -> None:
    """Both files are in a private scratch folder, and only pass between our own two processes."""
    # What is imported lives until the exit, which would otherwise spend its time collecting it.
    gc.freeze()
    try:
        Clock(dut.clk, 10, "ns").start(start_high=False)
        cocotb.start_soon(_beat())
        job = pickle.loads(Path("job").read_bytes())
        awake = await reset(dut, job.early)
        reply = await exchange(dut, job)
        Path("reply").write_bytes(pickle.dumps(replace(reply, awake_in_reset=awake)))
    except Exception:
        # cocotb's log is off, so nothing else would show the cause.
        traceback.print_exc()
        Path("reply").unlink(missing_ok=True)
