"""A simulator that is a compiled program: the design and `clock_loop.cc`, in their own process."""

import subprocess
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.words import Words, chunks
from codonmesh.model import progress
from codonmesh.model.errors import ToolError
from codonmesh.sim.simulators.interface import (
    LINGER_CLOCKS,
    RESET_CLOCKS,
    Job,
    Reply,
    watchdog_fault,
)
from codonmesh.sim.simulators.waves import keep_waves

_HUNG, _UNSETTLED = 3, 4


def source(name: str) -> str:
    """One of the source files that ship with this package."""
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def definitions(ports: Ports, waves: bool) -> list[str]:
    """The compiler flags that fit the clock loop to these ports."""
    return [
        f"-DIN_CHUNKS={chunks(ports.in_bits)}",
        f"-DOUT_CHUNKS={chunks(ports.out_bits)}",
        f"-DACTIVITY_CHUNKS={chunks(ports.activity_bits)}",
        f"-DHUNG={_HUNG}",
        f"-DUNSETTLED={_UNSETTLED}",
        *["-DWAVES"] * waves,
    ]


@dataclass(frozen=True)
class NativeSimulator:
    program: Path
    ports: Ports

    def run(self, job: Job) -> Reply:
        header = (len(job.words), job.answers, job.patience, *job.chances, job.seed % 2**64)
        record = np.dtype(
            [("data", "u4", (chunks(self.ports.out_bits),)), ("last", "u4"), ("clock", "<i8")]
        )
        with TemporaryDirectory(prefix="codonmesh-") as name:
            folder = Path(name)
            with (folder / "job").open("wb") as file:
                file.write(np.array([*header, RESET_CLOCKS, LINGER_CLOCKS], np.uint64).data)
                file.write(np.column_stack([job.words.data, job.words.last]).data)
            output, status = self._execute(folder, job.answers * record.itemsize)
            faults = {0: None, _HUNG: watchdog_fault(job), _UNSETTLED: "the RTL's logic oscillates"}
            if status not in faults:
                raise ToolError(f"the simulator {self.program} ended with status {status}")
            activity = np.zeros(self.ports.activity_bits, np.int64)
            if status != _UNSETTLED:
                activity = np.fromfile(folder / "activity", np.int64, len(activity))
            keep_waves(folder, job.vcd)
        records = np.frombuffer(output, record)
        words = Words(records["data"], records["last"] != 0)
        return Reply(words, records["clock"], activity, faults[status])

    def _execute(self, folder: Path, expected_bytes: int) -> tuple[bytearray, int]:
        output = bytearray()
        with (
            (folder / "job").open("rb") as job,
            progress.task("Running the RTL", expected_bytes) as advance,
            subprocess.Popen(
                [self.program], stdin=job, stdout=subprocess.PIPE, bufsize=0, cwd=folder
            ) as process,
        ):
            assert process.stdout
            try:
                while block := process.stdout.read(1 << 20):
                    output += block
                    advance(len(block))
                return output, process.wait()
            finally:
                process.kill()
