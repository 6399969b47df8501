from typing import Annotated, Any

import typer

from codonmesh.flow.cli.options.chip import (
    CHIP_OPTIONS,
    SHAPE_OPTIONS,
    Net,
    take_hardware,
    take_source,
)
from codonmesh.flow.cli.options.features import LOSS_OPTIONS
from codonmesh.flow.cli.options.groups import with_options
from codonmesh.flow.console import Json, print_facts, print_json


@with_options(SHAPE_OPTIONS, CHIP_OPTIONS, LOSS_OPTIONS)
def command(
    net: Net = None,
    family: Annotated[
        str,
        typer.Option(metavar="ecp5|xilinx", help="xilinx is a synthesis count of 6-input LUTs."),
    ] = "ecp5",
    device: Annotated[
        str | None, typer.Option(metavar="12k|25k|45k|85k", help="Default: the smallest that fits.")
    ] = None,
    speed_grade: Annotated[
        int | None, typer.Option(metavar="6|7|8", help="Default: 6, the slowest.")
    ] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Print an FPGA's LUTs, flip-flops and block RAMs, and for a Lattice ECP5 the clock rate.

    The ECP5 needs the extra `fpga`. The design is built as a block of a larger one, with no pins.
    """
    source, hardware = take_source(net, options), take_hardware(options)
    from codonmesh.flow.fpga import build_for_fpga

    built = build_for_fpga(
        source, hardware, family=family, device=device, speed_grade=speed_grade, **options
    )
    if json:
        print_json(built.summary())
    else:
        print_facts(built.facts())
