from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.flow.cli.options.features import feature_options, fold_features
from codonmesh.flow.cli.options.groups import under, with_options
from codonmesh.flow.cli.options.training import CSV_OPTIONS, DATA_HELP, TRAINING_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json
from codonmesh.model.errors import InputError

_FEATURES = "Score as hardware that takes the columns so. --lut-budget counts its encoder."
_memory = under("An associative memory")


@with_options(CSV_OPTIONS, TRAINING_OPTIONS, feature_options(_FEATURES))
def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="NET", help="The network file to write.")
    ],
    data: Annotated[
        str | None,
        typer.Argument(metavar="DATA", help=DATA_HELP),
    ] = None,
    memory: Annotated[
        Path | None,
        _memory(metavar="FILE", help="In place of DATA: store a .npy of (patterns, bits)."),
    ] = None,
    targets: Annotated[
        Path | None, _memory(metavar="FILE", help="With --memory: what each pattern recalls.")
    ] = None,
    noise: Annotated[
        float | None,
        _memory(metavar="FRACTION", help="With --memory: the noise to expect. Default: 0.1."),
    ] = None,
    redundancy: Annotated[
        int | None,
        _memory(metavar="N", help="With --memory: taps on each bit of a field. Default: 3."),
    ] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Program a classifier from labelled data, or an associative memory from patterns.

    The accuracy is that of the integer tables which a chip runs, on data not trained on.
    """
    from codonmesh.flow.train import train, train_memory
    from codonmesh.flow.train_keywords import MemoryKeywords

    own: dict[str, Any] = {"targets": targets, "noise": noise, "redundancy": redundancy}
    own = {name: value for name, value in own.items() if value is not None}
    if (memory is None) == (data is None):
        raise InputError("give either DATA, such as `digits` or a CSV, or --memory PATTERNS.npy")
    if own and memory is None:
        raise InputError(f"--{next(iter(own))} applies only with --memory")
    fold_features(options)
    if memory and (unsuited := sorted(options.keys() - MemoryKeywords.__annotations__.keys())):
        raise InputError(f"`{unsuited[0]}` does not apply to a memory")
    trained = (
        train(data or "", output=output, **options)
        if memory is None
        else train_memory(memory, output=output, **own, **options)
    )
    if json:
        print_json(trained.summary() | {"network": output})
    else:
        print_facts(trained.facts() | {"Wrote": str(output)})
