from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.flow.cli.options.area import DontUse, Liberty, technology_option
from codonmesh.flow.cli.options.chip import (
    CHIP_OPTIONS,
    SHAPE_OPTIONS,
    Net,
    take_hardware,
    take_source,
)
from codonmesh.flow.cli.options.features import LOSS_OPTIONS
from codonmesh.flow.cli.options.groups import headed, option, with_options
from codonmesh.flow.cli.options.own_memories import OWN_MEMORY_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json
from codonmesh.hdl.common.names import DEFAULT_TOP

RULE_OPTIONS = headed(
    "With --learning, beside --bits (by default the network's own settings, or those of learn)",
    {
        "margin": option(int, "Entries move unless the right answer leads by more.", "N"),
        "move_one_in": option(int, "Each codon moves in one lesson of so many.", "N"),
    },
)


@with_options(SHAPE_OPTIONS, CHIP_OPTIONS, RULE_OPTIONS, LOSS_OPTIONS, OWN_MEMORY_OPTIONS)
def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ],
    net: Net = None,
    name: Annotated[str, typer.Option(metavar="TOP", help="The top module's name.")] = DEFAULT_TOP,
    tech: Annotated[
        str | None,
        technology_option(
            metavar="NAME|FILE",
            help="Build the memories from this technology's macros, and write syn/ for its flow.",
        ),
    ] = None,
    liberty: Liberty = None,
    dont_use: DontUse = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Write Verilog, a load image, a self-checking testbench, a C driver and a data sheet."""
    source, hardware = take_source(net, options), take_hardware(options)
    from codonmesh.flow.verilog import export_verilog

    options |= {"tech": tech, "liberty": liberty, "dont_use": dont_use or ()}
    exported = export_verilog(source, output, hardware, name=name, **options)
    if json:
        print_json(exported.summary())
    else:
        print_facts(exported.facts())
