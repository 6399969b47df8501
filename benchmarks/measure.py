"""Time and peak memory, measured one way for every benchmark."""

import json
import os
import resource
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from tempfile import TemporaryFile


@dataclass(frozen=True)
class Cost:
    """Wall seconds, CPU seconds with those of child processes, and the largest process in MiB."""

    wall: float
    cpu: float
    mib: float

    def __str__(self):
        return f"{self.wall:.1f} s ({self.cpu:.1f} CPU s), {self.mib:,.0f} MiB"


def measure(work, *arguments, **keywords):
    """Call `work` here, and give its result and its cost. The memory is the peak so far."""
    wall, cpu = time.perf_counter(), _cpu_seconds()
    result = work(*arguments, **keywords)
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return result, Cost(time.perf_counter() - wall, _cpu_seconds() - cpu, peak / 1024)


def python(*arguments, status=0, **popen):
    """Run Python in a process of its own, and give what it printed and its cost."""
    wall = time.perf_counter()
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=errors, **popen)
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
        cost = Cost(
            time.perf_counter() - wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        )
        output.seek(0), errors.seek(0)
        if process.returncode != status:
            sys.exit(f"{command} ended with {process.returncode}:\n{output.read()}{errors.read()}")
        return (errors if status else output).read(), cost


def codonmesh(*arguments, **settings):
    """Run a command as users do."""
    return python("-m", "codonmesh.flow", *arguments, **settings)


def trained_once(network, *arguments):
    """The report of `codonmesh train` with its `cost`, kept beside `network` for the next run."""
    kept = network.with_suffix(".json")
    if not (kept.exists() and network.exists()):
        out, cost = codonmesh("train", *arguments, "--json", "-o", network)
        kept.write_text(json.dumps(json.loads(out) | {"cost": asdict(cost)}))
    return json.loads(kept.read_text())


def _cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
