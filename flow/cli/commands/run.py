"""`codonmesh run`: the whole flow."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.flow.cli.commands.sim import simulation_facts
from codonmesh.flow.cli.options.area import Tech
from codonmesh.flow.cli.options.chip import CHIP_OPTIONS, take_hardware
from codonmesh.flow.cli.options.groups import with_options
from codonmesh.flow.cli.options.training import CSV_OPTIONS, DATA_HELP, TRAINING_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json


@with_options(CHIP_OPTIONS, CSV_OPTIONS, TRAINING_OPTIONS)
def command(
    data: Annotated[
        str,
        typer.Argument(
            metavar="[DATA]",
            help=DATA_HELP,
        ),
    ] = "digits",
    folder: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="The folder to write. Default: out/run."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TOP", help="The top module's name.")] = None,
    tech: Tech = None,
    simulator: Annotated[
        str | None, typer.Option(metavar="NAME", help="cxxrtl (default), verilator or icarus.")
    ] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Train, write Verilog, check it against the model, price the die, and write report.html.

    Every test vector goes through the RTL, then more that are chosen to read the other table
    entries. The built-in digits get 256 hidden CNs by default.
    """
    hardware = take_hardware(options)
    from codonmesh.flow.run import run_flow
    from codonmesh.model.words import figure

    own = {"folder": folder, "name": name, "tech": tech, "simulator": simulator}
    options |= {key: value for key, value in own.items() if value is not None}
    run = run_flow(data, hardware=hardware, **options)
    summary = run.summary()
    if json:
        print_json(summary)
    else:
        results = {
            "Die area": f"{figure(summary['total_mm2'])} mm² in {summary['tech']}, estimated",
            "Verilog": str(summary["folder"] / "rtl"),
            "Report": str(summary["report"]),
            **run.destination.facts(),
        }
        if summary["weak"]:
            more = ["--rtl", str(summary["folder"]), "--vectors", str(10 * summary["vectors"])]
            results["To check more"] = shlex.join(["codonmesh", "sim", *more])
        print_facts(run.trained.facts() | simulation_facts(summary) | results)
    if summary["mismatches"]:
        raise typer.Exit(1)
