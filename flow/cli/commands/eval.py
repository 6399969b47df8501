from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.flow.cli.options.features import feature_options, fold_features
from codonmesh.flow.cli.options.groups import with_options
from codonmesh.flow.cli.options.training import CSV_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json, print_table

_MATRIX_CLASSES = 26
_WORST_MISTAKES = 10


@with_options(feature_options("Answer as hardware that takes the columns so."), CSV_OPTIONS)
def command(
    network: Annotated[Path, typer.Argument(metavar="NET", help="A network file, or an export.")],
    inputs: Annotated[
        str,
        typer.Argument(
            metavar="INPUTS",
            help="Data in any form that train reads, with or without labels; or a .npy.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write predictions to a .csv, or bits, sums and cycles to an .npz.",
        ),
    ] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Run a network in the model. With labels, show its accuracy, recall and confusion matrix."""
    from codonmesh.flow.exported import as_exported
    from codonmesh.flow.predict import predict

    fold_features(options)
    source, options["features"] = as_exported(network, options.get("features"))
    prediction = predict(source, inputs, output, **options)
    summary, facts = prediction.summary(), prediction.facts()
    if json:
        print_json(summary)
        return
    if output:
        facts["Wrote"] = str(output)
    elif prediction.scores is None:
        facts["Results"] = "there are no labels to score; give -o FILE to keep the answers"
    print_facts(facts)
    if "confusion" in summary:
        _print_confusion(summary)


def _print_confusion(summary: dict[str, Any]) -> None:
    labels, classes = (
        [name if name.isprintable() else repr(name) for name in summary[key]]
        for key in ("labels", "classes")
    )
    rows = list(zip(labels, summary["confusion"], strict=True))
    if len(classes) <= _MATRIX_CLASSES:
        lines = ([label, *(str(count or "·") for count in counts)] for label, counts in rows)
        print_table(["", *classes], lines, "Labels (down) against predictions (across)")
        return
    mistakes = [
        (count, label, name)
        for label, counts in rows
        for name, count in zip(classes, counts, strict=True)
        if count and name != label
    ]
    worst = sorted(mistakes, key=lambda mistake: -mistake[0])[:_WORST_MISTAKES]
    lines = ([label, name, str(count)] for count, label, name in worst)
    print_table(["Label", "Predicted", "Rows"], lines, "Commonest mistakes (--json has them all)")
