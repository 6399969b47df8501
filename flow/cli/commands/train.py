from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.flow.cli.options.groups import with_options
from codonmesh.flow.cli.options.training import CSV_OPTIONS, TRAINING_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json
from codonmesh.model.errors import InputError


@with_options(CSV_OPTIONS, TRAINING_OPTIONS)
def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="NET", help="The network file to write.")
    ],
    data: Annotated[
        str | None,
        typer.Argument(
            metavar="DATA", help="`digits`, a CSV, an .npz with x and y, or a folder of IDX files."
        ),
    ] = None,
    memory: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="In place of DATA: store a .npy of (patterns, bits)."),
    ] = None,
    targets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --memory: what each pattern recalls.")
    ] = None,
    noise: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="With --memory: the noise to expect. Default: 0.1."),
    ] = None,
    redundancy: Annotated[
        int | None,
        typer.Option(metavar="N", help="With --memory: taps on each bit of a field. Default: 3."),
    ] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Program a classifier from labelled data, or an associative memory from patterns.

    The accuracy is that of the integer tables which a chip runs, on data not trained on.
    """
    from codonmesh.flow.train import train, train_memory

    own: dict[str, Any] = {"targets": targets, "noise": noise, "redundancy": redundancy}
    own = {name: value for name, value in own.items() if value is not None}
    if memory is not None and data is None:
        summary = train_memory(memory, output=output, **own, **options)
    elif memory is None and data is not None:
        for name in own:
            raise InputError(f"--{name} applies only with --memory")
        summary = train(data, output=output, **options).summary()
    else:
        raise InputError("give either DATA, such as `digits` or a CSV, or --memory PATTERNS.npy")
    if json:
        print_json(summary | {"network": output})
    else:
        print_facts(training_facts(summary) | {"Wrote": str(output)})


def training_facts(summary: dict[str, Any]) -> dict[str, str]:
    """The lines to print for `Trained.summary()` or for a memory."""
    if "patterns" in summary:
        facts = {
            "Stored": f"{_counted(summary['patterns'], 'pattern')} of "
            f"{_counted(summary['inputs'], 'bit')}, by the method {summary['method']}",
            "Recall": f"{summary['accuracy']:.2%} of bits right and {summary['exact']:.2%} of "
            f"patterns exact, from fresh probes at noise {summary['noise']:g}",
        }
    else:
        facts = {
            "Trained on": f"{summary['training_vectors']:,} rows of {len(summary['classes']):,} "
            f"classes, as {_counted(summary['inputs'], 'input bit')}",
            "Accuracy": f"{summary['accuracy']:.2%} on {_counted(summary['test_vectors'], 'row')}"
            + (", the very ones" if summary["tested_on_training_rows"] else " not")
            + " trained on",
        }
        if summary["label_column"]:
            facts["Label"] = f"the column {summary['label_column']!r}"
    for number, level in enumerate(summary["levels"]):
        facts[f"Level {number}"] = (
            f"{_counted(level['cns'], 'CN')} × {_counted(level['codons'], 'codon')} "
            f"of order {level['order']}, {level['bits']}-bit entries"
        )
    facts["Memory"] = (
        f"{_size(summary['table_bytes'])} of tables, {_size(summary['tap_bytes'])} of taps"
    )
    if summary.get("wire_length") is not None:
        facts["Wire length"] = f"{summary['wire_length']:.2f} pixels on average"
    if summary.get("missing_values"):
        facts["Missing values"] = f"{summary['missing_values']:,}"
    if summary.get("unlabelled_rows"):
        facts["Rows with no label"] = f"{summary['unlabelled_rows']:,}, left out"
    if summary.get("unused_columns"):
        facts["Columns not used"] = ", ".join(map(repr, summary["unused_columns"]))
    return facts


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _size(size: int) -> str:
    return _counted(size, "byte") if size < 512 else f"{size / 1024:,.1f} KiB"
