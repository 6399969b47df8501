"""The list of commands, and running one of them."""

import inspect
import sys
from importlib import import_module
from typing import Annotated

import typer

from codonmesh import __version__
from codonmesh.flow.cli.flags import with_flags
from codonmesh.flow.cli.options.groups import GroupedHelp
from codonmesh.flow.console import progress_bars
from codonmesh.model.errors import InputError, ToolError

# Each is a module of `commands` with a function `command`, which imports its work only when run.
COMMANDS = (
    "run",
    "train",
    "learn",
    "eval",
    "verilog",
    "sim",
    "area",
    "fpga",
    "explore",
    "capacity",
    "aoa",
)
PAPERS = ("hammerstrom", "wells")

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


def _add(group: typer.Typer, name: str, module: str) -> None:
    command = import_module(f"codonmesh.flow.cli.commands.{module}").command
    # Without `short_help`, the list of commands cuts each summary short.
    summary = inspect.cleandoc(command.__doc__ or "").partition("\n")[0]
    group.command(name, cls=GroupedHelp, short_help=summary)(command)


for _name in COMMANDS:
    _add(app, _name, _name)
for _name in PAPERS:
    _add(reproduce, _name, f"reproduce_{_name}")
app.add_typer(reproduce, name="reproduce")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"codonmesh {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the release and exit.")
    ] = False,
) -> None:
    pass


def run_command(arguments: list[str] | None) -> None:
    """Run a command. Its errors name flags, and only its own verdict exits with 1."""
    try:
        with progress_bars():
            app(arguments, prog_name="codonmesh")
    except (InputError, ToolError) as error:
        words = sys.argv[1:] if arguments is None else arguments
        raise InputError(with_flags(str(error), app, words)) from None
    except SystemExit as stop:
        cause = stop.__context__
        if stop.code == 1 and not isinstance(cause, typer.Exit):
            # Typer also exits with 1 for a closed pipe and for an EOFError.
            raise cause or RuntimeError("an exit with status 1") from None
        sys.stdout.flush()
        raise
