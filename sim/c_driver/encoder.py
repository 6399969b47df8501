"""The encoder, as the tables that the C driver and its example read."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from codonmesh.model.data.reading import MISSING
from codonmesh.model.encoding.encoder import BitRule, Encoder
from codonmesh.model.encoding.port_notes import gap_numbers
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.metadata import metadata_of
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
    if (encoder := fixed.encoder if fixed else metadata_of(network).encoder) is None:
        return None
    columns, reading = _columns(encoder), metadata_of(network).reading
    gap_words = sorted(MISSING | {word.strip().lower() for word in reading.missing})
    gaps = gap_numbers(reading)
    formats = fixed.formats if fixed else [None] * encoder.width
    fractions = [each.fraction if each else 0 for each in formats]
    tables = _code_facts(fixed) if fixed else _bit_facts(encoder, columns)
    return tables | {
        "columns": columns,
        "is_named": bool(encoder.columns.size),
        "picture": encoder.image.tolist(),
        "places": reading.places(encoder.width),
        "file_width": encoder.width + len({reading.label_at, *reading.skipped_at}),
        "gap_words": gap_words,
        "gap_numbers": gaps,
        "gap_readings": _gap_readings(gaps, fractions, tables["reading_bits"]),
        "formats": formats,
        "fractions": fractions,
        "fixed": fixed,
    }


def _bit_facts(encoder: Encoder, columns: list[DriverColumn]) -> dict[str, Any]:
    """The distinct tests, of which pictures have few, and the one for each bit.

    A test is its rule, the whole number that stands for its value, and the bit that a gap gives.
    """
    is_above = encoder.rule == BitRule.ABOVE
    values = np.where(is_above, encoder.threshold, 0)
    for bit in np.flatnonzero(encoder.rule == BitRule.EQUALS):
        values[bit] = columns[encoder.source[bit]].categories.index(encoder.category[bit])
    is_flag = encoder.rule == BitRule.MISSING
    of_gaps = np.where(is_above, encoder.fill[encoder.source] > values, is_flag)
    tests = np.column_stack([encoder.rule, values, of_gaps])
    tests, index = np.unique(tests, axis=0, return_inverse=True)
    bits, bounds = _whole_bounds(tests[:, 1], 32)
    return {
        "reading_bits": bits,
        "column_of_bit": encoder.source,
        "test_of_bit": index,
        "values": tests[:, 1],
        "tests": [
            (BitRule(int(rule)).name, bound, int(of_gap))
            for (rule, _, of_gap), bound in zip(tests.tolist(), bounds, strict=True)
        ],
    }


def _code_facts(fixed: FixedPoint) -> dict[str, Any]:
    """A column with no format has `rises`: above each such whole number, a code reaches a level."""
    encoder = fixed.encoder
    is_scaled = np.array([each is None for each in fixed.formats])
    bits = np.flatnonzero((encoder.rule == BitRule.ABOVE) & is_scaled[encoder.source])
    # All the pixels of a picture have the first one's scale.
    sources = encoder.source[bits] * (not encoder.image.size)
    column, level = np.unique([sources, fixed.level[bits]], axis=1)
    near = np.floor(fixed.offset[column] + level * fixed.step[column]) + np.c_[[-1, 0, 1]]
    last = near[0] - 1 + (fixed.codes(near, column) < level).sum(axis=0)
    widest = max((each.bits for each in fixed.formats if each), default=0)
    reading_bits, bounds = _whole_bounds(last, 32 if widest < 32 else 64)
    return {
        "reading_bits": reading_bits,
        "fillings": [
            "CATEGORY" if is_text else ("UNSIGNED", "SIGNED")[each.is_signed] if each else "SCALED"
            for each, is_text in zip(fixed.formats, encoder.text, strict=True)
        ],
        "rises": list(zip(bounds, level.tolist(), strict=True)),
        "rise_starts": np.searchsorted(column, np.arange(encoder.width + 1)),
    }


def _gap_readings(numbers: list[float], fractions: list[int], bits: int) -> list[tuple[int, int]]:
    """Each number that means a gap, as a reading with this many bits after the point."""
    scaled = [(n, each * 2.0**n) for n in sorted(set(fractions)) for each in numbers]
    return [(n, int(each)) for n, each in scaled if each.is_integer() and abs(each) < 1 << bits - 1]


def _whole_bounds(values: np.ndarray, bits: int) -> tuple[int, list[int]]:
    """The bits of a type that holds `values`, at least `bits`, and their floors in that type."""
    if (np.abs(values[np.isfinite(values)]) >= 2**31 - 1).any():
        bits = 64
    most = (1 << bits - 1) - 1
    finite = np.nan_to_num(values, nan=np.finfo(float).max).tolist()
    return bits, [min(max(math.floor(value), -most), most) for value in finite]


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
