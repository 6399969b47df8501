"""What a port with formats leaves to the logic that feeds it."""

import math

from codonmesh.model.data.reading import Reading
from codonmesh.model.fixed_point import FixedPoint, column_names, seen_in_training
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.support.words import listed


def port_notes(network: Network, fixed: FixedPoint | None) -> dict[str, str]:
    """Lines to print about readings that give another answer if they are wired straight in."""
    if fixed is None:
        return {}
    reading, notes = metadata_of(network).reading, {}
    names, beyond = column_names(fixed.encoder, reading), []
    gaps: set[float] = set()
    for column, format in enumerate(fixed.formats):
        if format is None:
            continue
        least, most = format.least * format.step, fixed.most[column] * format.step
        seen = seen_in_training(fixed.encoder, column)[1]
        if seen is not None and max(least - seen[0], seen[-1] - most) > format.step / 2:
            beyond.append(names[column])
        gaps |= {each for each in gap_numbers(reading) if least <= each <= most}
    if beyond:
        what = "a pixel" if fixed.encoder.image.size else f"column {listed(beyond)}"
        notes["Clamp"] = (
            f"in training, {what} went past its format; "
            "hold its readings to that range before the port, as the driver does"
        )
    if gaps:
        numbers = " and ".join(f"{each:.15g}" for each in sorted(gaps))
        notes["Gaps"] = (
            f"the port takes {numbers} for a reading; send the data sheet's code "
            "and flag for a gap in its place, as the driver does"
        )
    return notes


def gap_numbers(reading: Reading) -> list[float]:
    """The numbers that mean a gap."""
    words = sorted({word.strip().lower() for word in reading.missing})
    return [value for value in map(_number, words) if math.isfinite(value)]


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan
