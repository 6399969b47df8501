"""Runs benchmarks, and writes each result into the page as soon as it is known."""

import platform
import re
import sys
import traceback
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.measure import in_new_process, measure
from benchmarks.page import Benchmark, read_results, render
from codonmesh import __version__
from codonmesh.model.files import atomic

# The machine counts as busy if other work took more than this fraction of one core.
BUSY = 0.2


def run(names, data, page):
    """Run the benchmarks whose data is there, and give the names of those that failed."""
    failed = []
    _update(page, {})
    for name in names:
        needed = Benchmark.named(name).folders
        if absent := [each for each in needed if not (data and (data / each).is_dir())]:
            print(f"{name}: not run, since DATA has no {' or '.join(absent)}", flush=True)
            continue
        print(f"{name}: running", flush=True)
        try:
            result = _stamped_result(name, [(data / each).resolve() for each in needed])
        except (Exception, SystemExit):
            traceback.print_exc()
            print(f"{name}: FAILED, and keeps its last result", file=sys.stderr)
            failed.append(name)
        else:
            print(f"\n{result}\n", flush=True)
            _update(page, {name: result})
    return failed


def _update(page, results):
    text = render(read_results(page) | results)
    with atomic(page) as file:
        file.write(text.encode())


def _result(name, folders):
    with TemporaryDirectory() as scratch, chdir(scratch):
        return "\n\n".join(import_module(f"benchmarks.{name}").figures(*folders))


def _stamped_result(name, folders):
    before = _machine_cpu_seconds()
    result, cost = measure(in_new_process, _result, name, folders)
    others = _machine_cpu_seconds() - before - cost.cpu
    load = "busy with other work" if others > BUSY * cost.wall else "otherwise idle"
    return f"{result}\n\n*Release {__version__}; {_machine()}, {load}.*"


def _machine_cpu_seconds():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def _machine():
    info = Path("/proc/cpuinfo")
    model = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return f"{psutil.cpu_count()} cores of {model[1] if model else platform.machine()}"
