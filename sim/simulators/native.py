"""A simulator that is a compiled program: the design and `clock_loop.cc`, in their own process."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.templates import template_text
from codonmesh.hdl.common.words import Words, chunks
from codonmesh.hdl.tools.programs import find_tool, run_tool, workspace
from codonmesh.model import progress
from codonmesh.model.errors import InputError, ToolError
from codonmesh.sim.simulators.interface import (
    HEARTBEAT,
    LINGER_CLOCKS,
    RESET_CLOCKS,
    Job,
    Reply,
    Simulator,
    last_heartbeat,
    watchdog_fault,
)
from codonmesh.sim.simulators.messages import check_finished
from codonmesh.sim.simulators.one_pass.words import word_masks
from codonmesh.sim.simulators.waves import keep_waves

# Compilers that run at once.
COMPILERS = min(4, os.cpu_count() or 1)


def source(name: str) -> str:
    """One of the source files that ship with this package."""
    return template_text(__package__, name)


def compiler() -> list[str]:
    """The command of the C++ compiler. As in make, CXX may hold arguments too."""
    try:
        program, *arguments = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    except ValueError as error:
        raise InputError(f"CXX is not a command: {error}") from None
    return [find_tool(program, "Simulation", "a C++ compiler, such as g++,"), *arguments]


def definitions(ports: Ports, waves: bool) -> list[str]:
    """The compiler flags that fit the clock loop to these ports."""
    return [
        f"-DIN_CHUNKS={chunks(ports.in_bits)}",
        f"-DOUT_CHUNKS={chunks(ports.out_bits)}",
        f"-DACTIVITY_CHUNKS={chunks(ports.activity_bits)}",
        *["-DWAVES"] * waves,
    ]


@dataclass(frozen=True)
class NativeSimulator(Simulator):
    """`data` are the files that the Verilog may read as it runs."""

    program: Path
    ports: Ports
    data: Mapping[str, str]

    def run(self, job: Job) -> Reply:
        header = [len(job.words), job.answers, job.patience, *job.chances, job.seed % 2**64]
        header += [job.early, job.reset_after, job.watch_from, job.trace_clocks]
        record = np.dtype(
            [("data", "u4", (chunks(self.ports.out_bits),)), ("last", "u4"), ("clock", "<i8")]
        )
        with workspace({**self.data, HEARTBEAT: ""}) as folder:
            with (folder / "job").open("wb") as file:
                file.write(np.array([*header, RESET_CLOCKS, LINGER_CLOCKS], np.uint64).data)
                file.write(np.column_stack([job.words.data, job.words.last]).data)
            wanted = self._ask_for_memories(job, folder)
            self._execute(folder, job.answers * record.itemsize)
            records = np.fromfile(folder / "answers", record)
            outcome = np.fromfile(folder / "outcome", np.int64)
            trace = np.fromfile(folder / "trace", np.uint32)
            with (folder / "read_back").open("rb") as file:
                read = {
                    name: np.fromfile(file, np.uint32, depth * size).reshape(depth, size)
                    for name, (depth, size) in wanted.items()
                }
            keep_waves(folder, job.vcd)
        hung, oscillated, one_pass, awake_in_reset = map(bool, outcome[:4])
        activity = outcome[5:][: self.ports.activity_bits]
        fault = (
            "the RTL's logic oscillates" if oscillated else watchdog_fault(job) if hung else None
        )
        words = Words(records["data"], records["last"] != 0)
        trace = trace.reshape(-1, max(1, chunks(self.ports.activity_bits)))
        seen = one_pass, awake_in_reset, trace, int(outcome[4]), read
        return Reply(words, records["clock"], activity, fault, *seen)

    def memories(self) -> dict[str, tuple[int, int]]:
        listed = run_tool("The simulator", [str(self.program), "memories"], Path())
        lines = (line.split(maxsplit=2) for line in listed.splitlines())
        return {name: (int(depth), int(width)) for depth, width, name in lines}

    def _ask_for_memories(self, job: Job, folder: Path) -> dict[str, tuple[int, int]]:
        """Write the clock loop's two files of requests. Gives the shapes of what is read back."""
        shapes = self.memories() if job.memories or job.read_back else {}
        numbers = {name: number for number, name in enumerate(shapes)}

        def shape(name: str) -> tuple[int, int]:
            if name not in shapes:
                raise ToolError(f"the simulator cannot reach a memory named {name}")
            return shapes[name][0], chunks(shapes[name][1])

        with (folder / "memories").open("wb") as file:
            for name, rows in job.memories:
                depth, size = shape(name)
                if len(rows) > depth or rows.shape[1:] != (size,):
                    raise ToolError(f"{name} has {depth} rows of {size} words, not {rows.shape}")
                file.write(np.array([numbers[name], rows.size], np.uint64).data)
                # As at the memory's own port, bits past its width are dropped.
                file.write((rows & np.array(word_masks(shapes[name][1]))).astype("u4", "C").data)
        wanted = {name: shape(name) for name in job.read_back}
        requests = [(numbers[name], depth * size) for name, (depth, size) in wanted.items()]
        np.array(requests, np.uint64).tofile(folder / "wanted")
        return wanted

    def _execute(self, folder: Path, expected_bytes: int) -> None:
        shown = 0

        def heartbeat() -> int:
            nonlocal shown
            before, shown = shown, (folder / "answers").stat().st_size
            advance(shown - before)
            return last_heartbeat(folder)

        with progress.task("Running the RTL", expected_bytes) as advance:
            log = run_tool("The simulator", [str(self.program)], folder, heartbeat=heartbeat)
        check_finished((folder / "outcome").exists(), log)
