"""The `codonmesh` command: how signals and errors become exit statuses."""

import gc
import io
import os
import signal
import sys
import traceback
from contextlib import suppress
from types import FrameType

from codonmesh.model.errors import InputError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def _interrupt(number: int, frame: FrameType | None) -> None:
    """End every compiler and simulator that we started, then unwind to remove partial files."""
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.terminate()
    raise KeyboardInterrupt


def run(arguments: list[str] | None = None) -> None:
    """Run a command, and exit with its status. Only a command's own verdict on the RTL gives 1."""
    try:
        # Imported here, so that a failure to import does not end in Python's own status 1.
        from codonmesh.flow.cli.app import run_command

        run_command(arguments)
    except BrokenPipeError:
        # Nobody reads on, so what is still buffered is dropped.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except InputError as error:
        message = str(error)
    except ImportError as error:
        cause = str(error).strip().rpartition("\n")[2]
        message = f"a library could not be loaded, for lack of memory or a bad install: {cause}"
    except OSError as error:
        cause = error.strerror or str(error)
        message = f"{error.filename}: {cause}" if error.filename else cause
    except MemoryError:
        message = "out of memory"
    except Exception:
        message = f"this is a fault in codonmesh, not in the RTL\n{traceback.format_exc().rstrip()}"
    with suppress(OSError):
        print(f"error: {message}", file=sys.stderr, flush=True)
    sys.exit(2)


def main() -> None:
    """The program's entry point."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    # Under nohup the signal is ignored, and must stay so.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Users' names may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Imports make many objects that live until exit, so collecting them is a waste at both ends.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        run()
    finally:
        gc.freeze()
