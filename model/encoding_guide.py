"""How to turn data into a network's input bits without Python, for people and for programs."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from codonmesh.model.data.reading import DATE, Reading
from codonmesh.model.encoding.encoder import BitRule, Encoder
from codonmesh.model.encoding.formats import Format, parse_format
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.support.words import counted, markdown_code


def encoding_description(
    network: Network, fixed: FixedPoint | None = None
) -> dict[str, Any] | None:
    """The encoding as plain lists and dicts, ready for JSON, or None if there is no encoder.

    `bits[i]` says when input bit i is 1: `column` indexes `columns`, and the test is one of
    `above` (a number), `equals` (a category) and `missing`. A date is days since 1970-01-01.
    A cell that holds one of `missing` has no value.
    With a `fixed` encoder, each column also has its `code`, and each test of a code its `level`.
    """
    metadata = metadata_of(network)
    if (encoder := metadata.encoder) is None:
        return None
    names = encoder.columns.tolist() or [None] * encoder.width
    columns = [
        {"name": name, "kind": "text"} if text else {"name": name, "kind": "number", "fill": fill}
        for name, text, fill in zip(names, encoder.text, encoder.fill.tolist(), strict=True)
    ]
    reading = metadata.reading
    for column, unit in reading.units.items():
        if column < encoder.width:
            columns[column]["unit"] = _unit_words(unit)
    tests = (encoder.source, encoder.rule, encoder.threshold, encoder.category)
    bits = [
        {"column": column, **({"above": cut}, {"equals": category}, {"missing": True})[rule]}
        for column, rule, cut, category in zip(*(each.tolist() for each in tests), strict=True)
    ]
    if fixed:
        for column, entry in enumerate(columns):
            entry["code"] = _code_entry(fixed, column)
        for bit in np.flatnonzero(encoder.rule != BitRule.MISSING):
            bits[bit]["level"] = int(fixed.level[bit] + fixed.least[encoder.source[bit]])
    return {
        "inputs": network.inputs,
        "image": encoder.image.tolist() or None,
        "missing": list(reading.missing),
        "columns": columns,
        "bits": bits,
        **metadata.task.summary(),
    }


def _code_entry(fixed: FixedPoint, column: int) -> dict[str, Any]:
    flag = int(fixed.flag_places[column])
    scale = {"offset": float(fixed.offset[column]), "step": float(fixed.step[column])}
    return {
        "first_bit": int(fixed.starts[column]),
        "bits": int(fixed.widths[column]),
        "format": str(fixed.formats[column] or "") or None,
        **({"categories": fixed.words[column]} if column in fixed.words else scale),
        "gap_code": int(fixed.gap_code[column] + fixed.least[column]),
        "gap_flag": flag if flag >= 0 else None,
    }


def described_fixed_point(description: dict[str, Any], fixed: FixedPoint) -> FixedPoint:
    """`fixed` with the scales in an `encoding_description`, whichever release chose those."""
    codes = [column["code"] for column in description["columns"]]
    spelt = (parse_format(code["format"]) if code.get("format") else None for code in codes)
    fixed = replace(fixed, formats=tuple(f if isinstance(f, Format) else None for f in spelt))
    step = np.array([code.get("step", 1) for code in codes], np.float64)
    offset = np.array([code.get("offset", 0) for code in codes], np.float64)
    gap_code = np.array([code["gap_code"] for code in codes], np.int64)
    level = np.array([bit.get("level", 0) for bit in description["bits"]], np.int64)
    widths = [code["bits"] for code in codes]
    if widths != fixed.widths.tolist() or level.shape != fixed.level.shape:
        raise ValueError("it has other columns or bits than the network")
    if not (np.isfinite([step, offset]).all() and (step > 0).all()):
        raise ValueError("an offset or a step is out of range")
    level -= fixed.least[fixed.encoder.source] * (fixed.encoder.rule == BitRule.ABOVE)
    return replace(
        fixed,
        step=step,
        offset=offset,
        gap_code=gap_code - fixed.least,
        level=level,
        in_signature="format" in codes[0],
    )


def describe_encoding(
    network: Network, fixed: FixedPoint | None = None, *, by_index: bool = False
) -> str | None:
    """The encoding as Markdown under level-2 headings, or None if there is no encoder.

    It is for hardware that may have a `fixed` encoder, and may give only the answer, `by_index`.
    """
    metadata = metadata_of(network)
    if (encoder := metadata.encoder) is None:
        return None
    reading = metadata.reading
    if fixed:
        inputs = _picture_codes(fixed) if encoder.image.size else _column_codes(fixed, reading)
    else:
        inputs = _pictures(encoder) if encoder.image.size else _columns(encoder, reading)
    if reading.missing:
        inputs.append(
            f"\nA cell that holds {' or '.join(map(markdown_code, reading.missing))} has no value."
        )
    outputs = ["\n## Reading the outputs\n", *metadata.task.guide(by_index)]
    return "\n".join(["## Encoding the inputs\n", *inputs, *outputs, ""])


def _pictures(encoder: Encoder) -> list[str]:
    """Pictures have few thresholds and many pixels, so each threshold is listed once."""
    lines = [
        f"A picture of {' × '.join(map(str, encoder.image))} values becomes "
        f"{counted(encoder.inputs, 'bit')}. Number its values p = 0, 1, 2 and so on, row by row, "
        "with the last axis fastest. Each value gives one bit for each line below that lists it, "
        "which is 1 when the value is above the threshold. The bits are in order of p, and "
        "then of the lines.\n",
        "| Threshold | Values p |",
        "|---|---|",
    ]
    for cut in np.unique(encoder.threshold).tolist():
        places = encoder.source[encoder.threshold == cut]
        runs = np.split(places, 1 + np.flatnonzero(np.diff(places) != 1))
        lines.append(f"| {cut!r} | {', '.join(_span(run.tolist()) for run in runs)} |")
    return lines


def _span(numbers: list[int]) -> str:
    return f"{numbers[0]} to {numbers[-1]}" if numbers[1:] else str(numbers[0])


def _unit_words(unit: str) -> str:
    return "days since 1970-01-01" if unit == DATE else unit.replace("#", " ").strip()


def _columns(encoder: Encoder, reading: Reading) -> list[str]:
    lines = [
        f"A row becomes {counted(encoder.inputs, 'bit')}. Each line below gives one bit for each "
        "value that it lists, in order. A category is matched without the spaces round it; one "
        "that is not listed sets no bit. Replace a missing number by its stand-in before "
        "comparing.\n",
        "| Input bits | Column | Is 1 when the cell is | Stand-in |",
        "|---|---|---|---|",
    ]
    places = reading.places(encoder.width)
    runs = groupby(range(encoder.inputs), lambda bit: (encoder.source[bit], encoder.rule[bit]))
    for (column, rule), run in runs:
        bits, test, fill = list(run), "missing", ""
        if rule == BitRule.ABOVE:
            test = "above " + ", ".join(map(repr, encoder.threshold[bits].tolist()))
            fill = repr(encoder.fill[column].item())
        elif rule == BitRule.EQUALS:
            test = "equal to " + ", ".join(map(markdown_code, encoder.category[bits]))
        name = _title(encoder, reading, column, places[column])
        lines.append(f"| {_span(bits)} | {name} | {test} | {fill} |")
    return lines


def _title(encoder: Encoder, reading: Reading, column: int, place: int) -> str:
    name = markdown_code(encoder.columns[column]) if encoder.columns.size else f"number {place + 1}"
    if column in reading.units:
        name += f", in {markdown_code(_unit_words(reading.units[column]))}"
    return name


def _formula(fixed: FixedPoint) -> str:
    numbers = [each for at, each in enumerate(fixed.formats) if at not in fixed.words]
    formats = (
        "With a format, the code is the reading as it is: u is unsigned and s is two's complement, "
        "then come the bits, and any that are after the point. A value that the format cannot hold "
        "must first be rounded, and held to its range."
    )
    scales = (
        "With an offset and a step, the code of a number x is floor((x - offset) / step), held to "
        "the range from 0 to all ones."
    )
    return " ".join([formats] * any(numbers) + [scales] * (not all(numbers)))


def _scale_cells(fixed: FixedPoint, column: int) -> list[str]:
    """A column's format, offset and step."""
    if fixed.formats[column]:
        return [str(fixed.formats[column]), "", ""]
    return ["", repr(float(fixed.offset[column])), repr(float(fixed.step[column]))]


def _picture_codes(fixed: FixedPoint) -> list[str]:
    bits = fixed.widths[0]
    return [
        f"The chip takes a picture of {' × '.join(map(str, fixed.encoder.image))} values and "
        "compares them with its thresholds. Number the values p = 0, 1, 2 and so on, row by row, "
        f"with the last axis fastest. Value p goes to the bits `[{bits}*p +: {bits}]` of the "
        f"input word, as a code. {_formula(fixed)}\n",
        "| Format | Offset | Step |",
        "|---|---|---|",
        f"| {' | '.join(_scale_cells(fixed, 0))} |",
    ]


def _column_codes(fixed: FixedPoint, reading: Reading) -> list[str]:
    encoder = fixed.encoder
    lines = [
        f"The chip takes each column as a code, and compares that with its thresholds. "
        f"{_formula(fixed)} A category is matched without the spaces round it. For a cell with no "
        "value, send the gap's code, and set the column's gap flag if it has one. The chip ignores "
        "the code while the flag is set.\n",
        "| Bits of the word | Column | Format | Offset | Step | Categories | Gap's code "
        "| Gap flag's bit |",
        "|---|---|---|---|---|---|---|---|",
    ]
    read = set(encoder.source[encoder.rule != BitRule.MISSING].tolist())
    for column, place in enumerate(reading.places(encoder.width)):
        code = _code_entry(fixed, column)
        cells = ["", "", "", "Not read: any code will do", ""]
        if column in read and "categories" in code:
            named = [f"{n}: {markdown_code(word)}" for n, word in enumerate(code["categories"])]
            cells = ["", "", "", ", ".join([*named, f"{len(named)}: any other"]), str(len(named))]
        elif column in read:
            cells = [*_scale_cells(fixed, column), "", str(code["gap_code"])]
        bits = f"{code['first_bit'] + code['bits'] - 1}:{code['first_bit']}"
        flag = "" if code["gap_flag"] is None else str(code["gap_flag"])
        title = _title(encoder, reading, column, place)
        lines.append(f"| {' | '.join([bits, title, *cells, flag])} |")
    return lines
