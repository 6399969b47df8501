"""Running outside programs, each in a scratch folder and within bounds of time and memory."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event
from typing import IO

import psutil

from codonmesh.model.errors import InputError, ToolError

# The environment variables that bound each run of a tool, and their defaults.
BOUNDS = {"CODONMESH_TOOL_GIB": 8.0, "CODONMESH_TOOL_MINUTES": 30.0}
_MOST_PRINTED_BYTES = 1 << 30
_SECONDS_BETWEEN_LOOKS = 0.25


@contextmanager
def workspace(files: Mapping[str, str]) -> Iterator[Path]:
    """A scratch folder that holds `files`, so that no user's path ever enters a tool's script."""
    with TemporaryDirectory(prefix="codonmesh-") as name:
        for file, text in files.items():
            (Path(name) / file).write_text(text, encoding="utf-8")
        yield Path(name)


def find_tool(program: str, purpose: str, package: str) -> str:
    """The path of `program`, or an error that says how to get it."""
    if path := shutil.which(program):
        return str(Path(path).absolute())
    raise ToolError(
        f"{purpose} needs `{program}`, which is not on the PATH; install {package} with your "
        "system's package manager"
    )


def run_tool(
    name: str,
    command: Sequence[str],
    folder: Path,
    script: str = "",
    environment: Mapping[str, str] | None = None,
    *,
    heartbeat: Callable[[], object] = lambda: None,
    check_log: Callable[[str], None] = lambda log: None,
) -> str:
    """Run a program in `folder` and give what it printed. A failure quotes its last lines.

    `environment` replaces ours. The program and its children are ended if they pass `BOUNDS`.
    Their time starts afresh whenever `heartbeat` gives a new value, so long work can go on.
    `check_log` sees all that was printed, whatever the status, and may raise a better error.
    """
    gib, minutes = map(_bound, BOUNDS)
    with TemporaryFile() as given, TemporaryFile() as log, ThreadPoolExecutor(1) as watcher:
        given.write(script.encode())
        given.seek(0)
        ended = Event()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=given, stdout=log, stderr=subprocess.STDOUT
        )
        try:
            excess = watcher.submit(_watch, process, log, ended, heartbeat, gib, minutes)
            status = process.wait()
        finally:
            ended.set()
            _kill(process)
        if cause := excess.result():
            raise ToolError(f"{name} was stopped: {cause}")
        log.seek(0)
        printed = log.read().decode(errors="replace")
    check_log(printed)
    if status:
        ending = f"with status {status}" if status > 0 else f"({signal.strsignal(-status)})"
        tail = "".join(f"\n{line[:300]}" for line in printed.strip().splitlines()[-5:])
        raise ToolError(f"{name} failed {ending}{':' * bool(tail)}{tail}")
    return printed


def _bound(variable: str) -> float:
    text = os.environ.get(variable)
    with suppress(ValueError):
        if (value := float(text or BOUNDS[variable])) > 0:
            return value
    raise InputError(f"{variable} must be a number above 0, not {text!r}")


def _watch(
    process: subprocess.Popen[bytes],
    log: IO[bytes],
    ended: Event,
    heartbeat: Callable[[], object],
    gib: float,
    minutes: float,
) -> str | None:
    """Wait until the process has `ended`, or end it and say which bound it passed."""
    # Looks are counted, not timed, so that a job which the user suspends loses no time.
    looks, beat = 0, None
    while not ended.wait(_SECONDS_BETWEEN_LOOKS):
        before, beat = beat, heartbeat()
        looks = looks + 1 if beat == before else 0
        if _resident_bytes(process) > gib * 2**30:
            cause = f"it took over {gib:g} GiB of memory; CODONMESH_TOOL_GIB allows more"
        elif looks * _SECONDS_BETWEEN_LOOKS > 60 * minutes:
            cause = f"it got nowhere in {minutes:g} minutes; CODONMESH_TOOL_MINUTES allows more"
        elif os.fstat(log.fileno()).st_size > _MOST_PRINTED_BYTES:
            cause = f"it printed over {_MOST_PRINTED_BYTES >> 20:,} MiB"
        else:
            continue
        _kill(process)
        return f"{cause}. If you edited the Verilog, look for an endless loop"
    return None


def _family(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    """A process that still runs, and all that it started."""
    with suppress(psutil.NoSuchProcess):
        if process.returncode is None:
            parent = psutil.Process(process.pid)
            return [parent, *parent.children(recursive=True)]
    return []


def _resident_bytes(process: subprocess.Popen[bytes]) -> int:
    total = 0
    for member in _family(process):
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total


def _kill(process: subprocess.Popen[bytes]) -> None:
    for member in _family(process):
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
