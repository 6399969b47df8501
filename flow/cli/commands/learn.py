from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.flow.cli.options.groups import headed, option, with_options
from codonmesh.flow.cli.options.training import CSV_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json

LEARN_OPTIONS = {
    "test": option(str, "Rows to score on, before and after; or patterns to probe.", "DATA"),
    "rtl": option(Path, "Teach this export's Verilog, and compare it with the model.", "DIR"),
    "simulator": option(str, "With --rtl: builtin (default), verilator or icarus.", "NAME"),
    "watch": option(Path, "With --rtl: write a page that plays the lessons back.", "FILE.html"),
    **headed(
        "The rule (by default the network's own settings, or ones that suit its tables)",
        {
            "bits": option(int, "The signed width of entries. Default: 8, or what they need.", "N"),
            "margin": option(
                int,
                "Entries move unless the right answer leads by more. With --bits too, the tables "
                "are never rescaled.",
                "N",
            ),
            "move_one_in": option(int, "Each codon moves in one lesson of so many.", "N"),
            "seed": option(int, "Chooses those lessons, and any noise.", "N"),
        },
    ),
    **headed(
        "The lessons",
        {
            "blank": option(bool, "Start from zero tables and biases.", None, "--blank"),
            "passes": option(int, "Times to go through the rows. Default: 1.", "N"),
            "interleave": option(
                bool,
                "Spread each class's rows among the others'. Default: only if they come class by "
                "class, and not with both --bits and --margin.",
                None,
                "--interleave/--no-interleave",
            ),
            "targets": option(Path, "In place of labels: a .npy of what each row gives.", "FILE"),
            "noise": option(
                float, "Flip this much of each row's bits, anew each pass.", "FRACTION"
            ),
        },
    ),
}


@with_options(LEARN_OPTIONS, CSV_OPTIONS)
def command(
    network: Annotated[Path, typer.Argument(metavar="NET", help="A network file, or an export.")],
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="Labelled data as for train, or a .npy of patterns.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="NEW", help="The network file to write.")
    ],
    json: Json = False,
    **options: Any,
) -> None:
    """Teach a network one row at a time, as a chip with --learning does.

    Only the last level learns. The new network file keeps the settings, and can be taught further.
    """
    from codonmesh.flow.exported import as_exported
    from codonmesh.flow.learn import learn

    learned = learn(as_exported(network, None)[0], data, output, **options)
    written = None if learned.mismatches else str(output)
    if json:
        print_json(learned.summary() | {"network": written})
    else:
        page = {"Page": str(options["watch"])} if "watch" in options else {}
        print_facts(learned.facts() | {"Wrote": written or "nothing"} | page)
    if learned.mismatches:
        raise typer.Exit(1)
