"""Time and peak memory, measured one way for every benchmark."""

import json
import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp


@dataclass(frozen=True)
class Cost:
    """Wall seconds, CPU seconds with those of child processes, and the largest process in MiB."""

    wall: float
    cpu: float
    mib: float

    @property
    def cells(self):
        """The CPU seconds and the MiB, for a table."""
        return f"{self.cpu:.1f}", f"{self.mib:,.0f}"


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


def report(*arguments, **settings):
    """What a command gives with `--json`, and its cost."""
    output, cost = codonmesh(*arguments, "--json", **settings)
    return json.loads(output), cost


def in_new_process(work, *arguments):
    """Call `work` in a process of its own, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def empty_the_cache():
    """From now on, use a new cache in the working folder, so that builds are timed too."""
    os.environ["CODONMESH_CACHE"] = mkdtemp(dir=Path.cwd())


def _cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
