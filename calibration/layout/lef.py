"""What placement and routing need of LEF files. Lengths are in µm."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Point = tuple[float, float]


class Layer(NamedTuple):
    name: str
    is_horizontal: bool
    pitch: float
    offset: float
    width: float


class Outline(NamedTuple):
    """A cell's size, and the middle of each pin."""

    width: float
    height: float
    pins: dict[str, Point]

    def pin(self, name: str, turn: str) -> Point:
        """From the lower left corner, when the cell lies as DEF's N, FN or FS."""
        x, y = self.pins[name]
        return self.width - x if turn == "FN" else x, self.height - y if turn == "FS" else y


@dataclass(frozen=True)
class Lef:
    """`layers` are those for signals: all that are about as fine as the first."""

    text: str
    site: float
    row: float
    layers: list[Layer]
    outlines: dict[str, Outline]


def read_lef(text: str) -> Lef:
    """`text` is that of the technology, the cells and any macros, one after another."""
    text = re.sub(r"#.*|END LIBRARY", "", text)
    layers = [
        Layer(
            name,
            "HORIZONTAL" in body,
            *(_numbers(key, body)[0] for key in ("PITCH", "OFFSET", "WIDTH")),
        )
        for name, body in _blocks("LAYER", text)
        if re.search(r"TYPE\s+ROUTING", body)
    ]
    site = next(body for _, body in _blocks("SITE", text) if re.search(r"CLASS\s+CORE", body))
    return Lef(
        text + "\nEND LIBRARY\n",
        *_numbers("SIZE", site),
        [layer for layer in layers if layer.pitch < 1.5 * layers[0].pitch],
        {name: _outline(body) for name, body in _blocks("MACRO", text)},
    )


def _blocks(kind: str, text: str) -> list[tuple[str, str]]:
    return re.findall(rf"^ *{kind} +(\S+) *\n(.*?)^ *END +\1\s", text, re.M | re.S)


def _numbers(key: str, text: str) -> list[float]:
    found = re.search(rf"^\s*{key}\s([^;]*);", text, re.M)
    return [float(word) for word in found[1].split() if word != "BY"] if found else [0.0]


def _outline(text: str) -> Outline:
    pins = {}
    for name, body in _blocks("PIN", text):
        corners = np.array(" ".join(re.findall(r"\bRECT([^;]*);", body)).split(), float)
        corners = corners.reshape(-1, 2)
        pins[name] = tuple(((corners.min(axis=0) + corners.max(axis=0)) / 2).tolist())
    return Outline(*_numbers("SIZE", text), pins)
