"""`codonmesh run`: the whole flow."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.flow.cli.options.area import Tech
from codonmesh.flow.cli.options.chip import CHIP_OPTIONS, take_hardware
from codonmesh.flow.cli.options.features import LOSS_OPTIONS
from codonmesh.flow.cli.options.groups import with_options
from codonmesh.flow.cli.options.own_memories import OWN_MEMORY_OPTIONS
from codonmesh.flow.cli.options.training import CSV_OPTIONS, DATA_HELP, TRAINING_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json


@with_options(OWN_MEMORY_OPTIONS, CHIP_OPTIONS, LOSS_OPTIONS, CSV_OPTIONS, TRAINING_OPTIONS)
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
    json: Json = False,
    **options: Any,
) -> None:
    """Train, write Verilog, check it against the model, price the die, and write report.html.

    Every test vector goes through the RTL, then more that are chosen to read the other table
    entries. The built-in digits get 256 hidden CNs by default.
    """
    hardware = take_hardware(options)
    from codonmesh.flow.run import run_flow

    own = {"folder": folder, "name": name, "tech": tech}
    options |= {key: value for key, value in own.items() if value is not None}
    run = run_flow(data, hardware=hardware, **options)
    summary = run.summary()
    if json:
        print_json(summary)
    else:
        facts = run.facts()
        if summary["weak"]:
            more = ["--rtl", str(summary["folder"]), "--vectors", str(10 * summary["vectors"])]
            facts["To check more"] = shlex.join(["codonmesh", "sim", *more])
        print_facts(facts)
    if summary["mismatches"]:
        raise typer.Exit(1)
