"""The encoder, as the tables that the C driver and its example read."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from codonmesh.model.data.reading import MISSING, Reading
from codonmesh.model.encoder import BitRule, Encoder, read_encoder
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.network import Network


@dataclass(frozen=True)
class DriverColumn:
    """`kind` is NUMBER, TEXT, or UNUSED for a column from which no bit is made."""

    name: str
    kind: str
    stand_in: float
    categories: list[str]


def encoder_facts(network: Network, fixed: FixedPoint | None) -> dict[str, Any] | None:
    """What the templates need, or None without an encoder. `fixed` is one that is built in."""
    if (encoder := fixed.encoder if fixed else read_encoder(network)) is None:
        return None
    columns, reading = _columns(encoder), Reading.from_extras(network.extras)
    tests, test_of_bit = _tests(encoder, columns)
    gap_words = sorted(MISSING | {word.strip().lower() for word in reading.missing})
    return {
        "columns": columns,
        "is_named": bool(encoder.columns.size),
        "picture": encoder.image.tolist(),
        "places": reading.places(encoder.width),
        "file_width": encoder.width + len({reading.label_at, *reading.skipped_at}),
        "gap_words": gap_words,
        "gap_numbers": [value for value in map(_number, gap_words) if math.isfinite(value)],
        "column_of_bit": encoder.source,
        "test_of_bit": test_of_bit,
        "tests": tests,
        "fixed": fixed,
    }


def _columns(encoder: Encoder) -> list[DriverColumn]:
    names, used = encoder.columns.tolist() or [""] * encoder.width, set(encoder.source.tolist())
    return [
        DriverColumn(
            name,
            "UNUSED" if at not in used else "TEXT" if is_text else "NUMBER",
            fill,
            encoder.words(at) if is_text else [],
        )
        for at, (name, is_text, fill) in enumerate(
            zip(names, encoder.text, encoder.fill.tolist(), strict=True)
        )
    ]


def _tests(
    encoder: Encoder, columns: list[DriverColumn]
) -> tuple[list[tuple[str, float]], np.ndarray]:
    """The distinct (rule, value) pairs, of which pictures have few, and the one for each bit."""
    values = np.where(encoder.rule == BitRule.ABOVE, encoder.threshold, 0)
    for bit in np.flatnonzero(encoder.rule == BitRule.EQUALS):
        values[bit] = columns[encoder.source[bit]].categories.index(encoder.category[bit])
    pairs, index = np.unique(np.column_stack([encoder.rule, values]), axis=0, return_inverse=True)
    return [(BitRule(int(rule)).name, value) for rule, value in pairs.tolist()], index


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan
