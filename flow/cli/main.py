"""The `codonmesh` command: the list of commands, and how errors become exit statuses."""

import gc
import io
import os
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from types import FrameType

import typer

from codonmesh.flow.cli.flags import with_flags
from codonmesh.flow.console import progress_bars
from codonmesh.model.errors import InputError, ToolError

# Each is a module of `commands` with a function `command`, which imports its work only when run.
COMMANDS = ("run", "train", "eval", "verilog", "sim", "area", "fpga", "explore", "capacity", "aoa")
PAPERS = ("hammerstrom", "wells")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = typer.Typer(
    help="Turn networks of lookup-table neurons into chips: Verilog, checked RTL and die area.\n\n"
    "Start with `codonmesh run`. Exit status: 0 fine, 1 the RTL differs from the model or hangs, "
    "2 bad input, a missing tool or any other failure.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
reproduce = typer.Typer(no_args_is_help=True, help="Show a paper's results beside ours.")
for _name in COMMANDS:
    app.command(_name)(import_module(f"codonmesh.flow.cli.commands.{_name}").command)
for _name in PAPERS:
    reproduce.command(_name)(
        import_module(f"codonmesh.flow.cli.commands.reproduce_{_name}").command
    )
app.add_typer(reproduce, name="reproduce")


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
        _run_command(arguments)
    except BrokenPipeError:
        # Nobody reads on, so what is still buffered is dropped.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (InputError, ToolError) as error:
        message = with_flags(str(error), app, sys.argv[1:] if arguments is None else arguments)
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


def _run_command(arguments: list[str] | None) -> None:
    try:
        with progress_bars():
            app(arguments, prog_name="codonmesh")
    except SystemExit as stop:
        cause = stop.__context__
        if stop.code == 1 and not isinstance(cause, typer.Exit):
            # Typer also exits with 1 for a closed pipe and for an EOFError.
            raise cause or RuntimeError("an exit with status 1") from None
        sys.stdout.flush()
        raise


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
