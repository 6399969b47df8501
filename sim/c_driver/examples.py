"""Rows for the driver's own check, and what the model answers to them."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import BitRule, Encoder
from codonmesh.model.evaluate import evaluate
from codonmesh.model.learning.rule import has_rival, teach
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.tasks.bits import Bits, digits
from codonmesh.model.tasks.interface import Task
from codonmesh.sim.budget import Budget
from codonmesh.sim.driver import Driver
from codonmesh.sim.stimulus import noisy_patterns

_LEAST_ROWS, _MOST_ROWS, _MOST_CELLS = 2, 32, 20_000
_SECONDS = 10.0
_GAPS = 0.05
_NEW_CATEGORY = "(a new category)"


def example_files(driver: Driver, task: Task) -> tuple[dict[str, str], np.ndarray, int]:
    """`rows.csv` and `expected.csv`, those rows' input bits, and the cycles that they run."""
    network, rng = driver.design.network, np.random.default_rng(0)
    encoder = metadata_of(network).encoder
    width = encoder.width if encoder else network.inputs
    count = int(np.clip(_MOST_CELLS // width, _LEAST_ROWS, _MOST_ROWS))
    if encoder:
        dataset = _rows_near_thresholds(encoder, count, rng)
        vectors = (driver.fixed_point or encoder).encode(dataset)
        header, rows = encoder.columns.tolist(), _cells(dataset)
    else:
        vectors = rng.integers(2, size=(count, width), dtype=np.uint8)
        probes = noisy_patterns(network, count // 2, 0)
        vectors[: len(probes)] = probes
        header, rows = [], [[text] for text in digits(vectors).tolist()]
    # A vector that runs very long would stall the export, and then the check.
    budget = Budget(driver, "verilator", _SECONDS)
    most, bits = budget.most_cycles(vectors), driver.network_bits(vectors)
    result = evaluate(replace(network, cycles=most), bits)
    kept = np.flatnonzero((result.cycles < most) | (most == network.cycles))
    kept = kept[: max(1, np.count_nonzero(result.cycles[kept].cumsum() <= budget.cycles))]
    answers = task.texts(result).tolist()
    files = {
        "rows.csv": _csv(header, (rows[at] for at in kept)),
        "expected.csv": _csv([task.column], ([answers[at]] for at in kept)),
    }
    return files, bits[kept], int(result.cycles[kept].sum())


def example_lessons(network: Network, task: Task, bits: np.ndarray) -> tuple[str, Network]:
    """`lessons.csv`, with a class's number or a pattern for each row, and what those teach."""
    rng, last = np.random.default_rng(0), network.levels[-1]
    if has_rival(last):
        lines = targets = rng.integers(last.cns, size=len(bits))
    elif isinstance(task, Bits):
        lines = digits(targets := rng.integers(2, size=(len(bits), last.cns)))
    else:
        # A lone output stands for the second of two classes.
        lines = rng.integers(max(2, last.cns), size=len(bits))
        targets = lines[:, None] == np.arange(last.cns) + (last.cns == 1)
    return _csv([], ([str(line)] for line in lines)), teach(network, bits, targets).network


def _rows_near_thresholds(encoder: Encoder, count: int, rng: np.random.Generator) -> Dataset:
    """Each number is on a threshold or just above one. Some cells are gaps or new categories."""
    values, above = np.tile(encoder.fill, (count, 1)), encoder.rule == BitRule.ABOVE
    for row in values:
        # Of a column's thresholds, the one that comes last in this order stays.
        order = rng.permutation(np.flatnonzero(above & np.isfinite(encoder.threshold)))
        row[encoder.source[order]] = encoder.threshold[order]
    values = np.where(rng.random(values.shape) < 0.5, values, np.nextafter(values, np.inf))
    texts = np.flatnonzero(encoder.text).tolist()
    categories = {at: [*encoder.words(at), _NEW_CATEGORY] for at in texts}
    for at, words in categories.items():
        values[:, at] = rng.integers(len(words), size=count)
    if not encoder.image.size:
        values[rng.random(values.shape) < _GAPS] = np.nan
    return Dataset(values, categories=categories)


def _cells(dataset: Dataset) -> list[list[str]]:
    def cell(column: int, value: float) -> str:
        if np.isnan(value):
            return "?"
        words = dataset.categories.get(column)
        return words[int(value)] if words else repr(value)

    return [[cell(*each) for each in enumerate(row)] for row in dataset.values.tolist()]


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([*[header] * bool(header), *rows])
    return text.getvalue()
