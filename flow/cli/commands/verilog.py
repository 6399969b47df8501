from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.flow.cli.options.chip import (
    CHIP_OPTIONS,
    SHAPE_OPTIONS,
    Net,
    take_hardware,
    take_source,
)
from codonmesh.flow.cli.options.groups import with_options
from codonmesh.flow.console import Json, print_facts, print_json
from codonmesh.hdl.common.names import DEFAULT_TOP


@with_options(SHAPE_OPTIONS, CHIP_OPTIONS)
def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ],
    net: Net = None,
    name: Annotated[str, typer.Option(metavar="TOP", help="The top module's name.")] = DEFAULT_TOP,
    json: Json = False,
    **options: Any,
) -> None:
    """Write Verilog, a load image, a self-checking testbench and a data sheet."""
    source, hardware = take_source(net, options), take_hardware(options)
    from codonmesh.flow.verilog import export_verilog

    summary = export_verilog(source, output, hardware, name=name, **options).summary()
    if json:
        print_json(summary)
        return
    hops = "" if hardware.direct else f", {summary['mean_hops']:.2f} hops per tap"
    print_facts(
        {
            "Network": "{cns:,} CNs, {connections:,} connections".format(**summary),
            "Hardware": summary["design"] + hops,
            "Verilog": f"{output / 'rtl'}, top module {name}, {summary['rtl_bytes'] / 1e3:,.0f} kB",
            "Data sheet": str(output / "DATASHEET.md"),
            "To check it": "iverilog -g2005 -o sim rtl/*.v tb/*.v && vvp sim, in that folder",
        }
    )
