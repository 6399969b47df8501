"""The options that name a network and its hardware, declared once for every command.

@with_options(SHAPE_OPTIONS, CHIP_OPTIONS)
def command(net: Net = None, **options: Any) -> None:
    source, hardware = take_source(net, options), take_hardware(options)
"""

from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.floorplan.options import OUTPUTS, ChipOptions
from codonmesh.floorplan.ports import DEFAULT_PORT, PORTS
from codonmesh.flow.cli.options.features import feature_options, fold_features
from codonmesh.flow.cli.options.groups import headed, numbers, option
from codonmesh.model.errors import InputError
from codonmesh.model.shape import Shape

Net = Annotated[
    Path | None,
    typer.Argument(
        metavar="NET",
        help="A network file. Without it, --cns, --fan-in and so on describe the paper's network: "
        "a recurrent memory on a grid, each CN tapping its nearest CNs.",
    ),
]

SHAPE_OPTIONS = headed(
    "The paper's network, in place of NET",
    {
        "cns": option(int, "CNs. Default: 4 times the fan-in, and at least 256.", "N"),
        "fan_in": option(int, f"Bits that each CN taps. Default: {Shape.fan_in}.", "N"),
        "order": option(int, f"Taps per codon. Default: {Shape.order}.", "N"),
        "redundancy": option(int, f"Taps on each bit. Default: {Shape.redundancy}.", "N"),
        "bits": option(
            int,
            f"Bits per table entry. Default: {Shape.bits}. With --learning, and then also with "
            "NET, the signed width at which entries saturate.",
            "N",
        ),
        "share": option(int, "Neighbouring CNs that share their taps. Default: 1.", "N"),
        "patterns": option(int, f"Vectors held. Default: {Shape.patterns}.", "N"),
    },
) | {"seed": option(int, "The same seed gives the same bytes. Default: 0.", "N")}

_PORTS_HELP = "; ".join(
    f"{kind}{'' if port.has_back_pressure else ', with --direct'}: {port.help}"
    for kind, port in PORTS.items()
)
CHIP_OPTIONS = headed(
    "Hardware",
    {
        "mesh": numbers(
            "Columns and rows of PNs. Default: to suit the network.", "WxH", "[x×]", "4x4", count=2
        ),
        "lanes": option(int, "Lookups per clock in each PN. Default: to suit the network.", "N"),
        "bank": option(int, "CNs that one lookup serves. Default: to suit the shared taps.", "N"),
        "learning": option(
            bool, "The mesh takes lessons, and can read its tables back.", None, "--learning"
        ),
        "direct": option(
            bool, "One hard-wired element per CN, in place of a mesh.", None, "--direct"
        ),
        "dead": numbers(
            "Leave out a PN that failed, counted from 0. May be repeated.",
            "X,Y",
            ",",
            "2,0",
            count=2,
            repeated=True,
        ),
        "chip": option(
            Path, "Fit the network to the mesh in an earlier export's chip.json.", "FILE"
        ),
        "port": option(str, f"{_PORTS_HELP}. Default: {DEFAULT_PORT}.", "|".join(PORTS)),
        **feature_options("With --direct: take the columns, and encode them."),
        "outputs": option(
            str,
            "With --direct: class gives only the winner's index. Default: all.",
            "|".join(OUTPUTS),
        ),
        "latency": option(int, "With --direct: the most clocks from a vector to its result.", "N"),
    },
)


def take_source(net: Path | None, options: dict[str, Any]) -> Path | Shape:
    """Remove the shape's options, and give NET or the shape. `seed` stays, as vectors need it."""
    if "bits" in options and _learns(options):
        options["learning_bits"] = options.pop("bits") if net else options["bits"]
    given = {
        name: options.pop(name) for name in SHAPE_OPTIONS if name in options and name != "seed"
    }
    seed = options.get("seed", 0)
    if seed < 0:
        raise InputError(f"--seed must be at least 0, not {seed}")
    if net is None:
        if given.get("cns") == 0:
            raise InputError("--cns must be at least 2, not 0")
        given.setdefault("order", max(1, min(Shape.order, given.get("fan_in", Shape.fan_in))))
        return Shape(**given, seed=seed)
    if given:
        raise InputError(f"`{next(iter(given))}` describes a network, so it cannot go with NET")
    return net


def _learns(options: dict[str, Any]) -> bool:
    from codonmesh.floorplan.chipfile import load_chip_file

    path = options.get("chip")
    return options.get("learning") or bool(path and load_chip_file(path).options.learning)


def take_hardware(options: dict[str, Any]) -> ChipOptions:
    """Remove the chip's options, and give what they describe."""
    given = {name: options.pop(name) for name in CHIP_OPTIONS if name in options}
    fold_features(given)
    if path := given.pop("chip", None):
        from codonmesh.floorplan.chipfile import load_chip_file

        built = load_chip_file(path).options
        if built.direct:
            raise InputError(f"{path} is a direct design, which holds no other network")
        given.setdefault("port", built.port)
        given |= {"chip": built.chip, "dead": [*given.get("dead", ()), *built.dead]}
    return ChipOptions(**given, bits=options.pop("learning_bits", None))
