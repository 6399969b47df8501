"""Clock gates in Yosys's netlist, which one pass a clock can take as enables.

They are known by their cells and not by any name, so a gate that a user has edited is simulated
as it now stands.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Net = int | str


@dataclass(frozen=True)
class ClockGate:
    """`gated` = `clock` AND `held`, which follows `enable` while `clock` is low."""

    cells: tuple[str, str]
    clock: Net
    enable: Net
    held: Net
    gated: Net


def clock_gates(cells: Mapping[str, Any]) -> Iterator[ClockGate]:
    latches = {
        (*nets["EN"], *nets["Q"]): (name, nets["D"][0])
        for name, cell in cells.items()
        if cell["type"] == "$dlatch" and not int(cell["parameters"]["EN_POLARITY"], 2)
        for nets in [cell["connections"]]
    }
    for name, cell in cells.items():
        nets = cell["connections"]
        if cell["type"] in ("$and", "$logic_and") and all(len(nets[pin]) == 1 for pin in "ABY"):
            for clock, held in ((*nets["A"], *nets["B"]), (*nets["B"], *nets["A"])):
                if (clock, held) in latches:
                    latch, enable = latches[clock, held]
                    yield ClockGate((latch, name), clock, enable, held, nets["Y"][0])
