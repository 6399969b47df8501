"""The CSV file of predictions that `eval -o` writes."""

import csv
import io

import numpy as np

from codonmesh.flow.readers.cells import escape_formula
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.evaluate import Result
from codonmesh.model.files import PathLike, write_marked


def write_predictions(path: PathLike, inputs: Inputs, result: Result) -> None:
    """One line per row: its number from 1, its answer, any label and identifiers, the sums."""
    task = inputs.task
    named = [(task.column, task.texts(result)), ("label", inputs.labels)]
    words = [(n, cells) for n, cells in (*named, *inputs.identifiers.items()) if cells is not None]
    sums = [f"sum_{name}" for name in task.output_names]
    columns = [*(_escaped(cells) for _, cells in words), *result.sums.T.tolist()]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow(["row", *(escape_formula(name) for name, _ in words), *sums])
    writer.writerows(zip(range(1, len(inputs) + 1), *columns, strict=True))
    write_marked(path, text.getvalue().encode(), f"row,{task.column},".encode())


def _escaped(cells: np.ndarray) -> list[str]:
    words = cells.tolist()
    return list(map({word: escape_formula(word) for word in set(words)}.__getitem__, words))
