"""The options that `area` and `explore` share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from codonmesh.flow.cli.options.chip import take_source
from codonmesh.flow.cli.options.groups import under
from codonmesh.model.errors import InputError
from codonmesh.model.shape import Shape

technology_option = under("Technology")
Tech = Annotated[
    str | None,
    technology_option(
        metavar="NAME|FILE",
        help="sky130 (default), sg13g2, nangate45, asap7, 1988 (the paper's), or a TOML file.",
    ),
]
Liberty = Annotated[
    list[Path] | None,
    technology_option(
        metavar="FILE",
        help="Take the cells from a Liberty file, which may be gzipped. Repeat it for a library "
        "in several files. RAM and metal follow --tech.",
    ),
]
DontUse = Annotated[
    list[str] | None,
    technology_option(
        metavar="CELL", help="With --liberty: leave out these cells, as in 'SDF*'. Repeatable."
    ),
]
Inputs = Annotated[
    str | None,
    Option(
        "--inputs",
        metavar="INPUTS",
        help="Predict clocks for these. Default: random bits, or noisy patterns for a shape.",
    ),
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw a .png, .svg or .pdf.")]
Csv = Annotated[Path | None, Option("--csv", metavar="FILE", help="Write the figures as CSV.")]


def take_priced_source(net: Path | None, options: dict[str, Any]) -> Path | Shape:
    """As `take_source`, for commands in which nothing but a shape has a seed."""
    source = take_source(net, options)
    if options.pop("seed", None) is not None and net is not None:
        raise InputError("--seed describes a network, so it cannot go with NET")
    return source
