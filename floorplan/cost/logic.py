"""Logic area: counts that follow the RTL's structure, times weights that were fitted to Yosys.

A *block* is a part that is synthesised as a whole. Its *terms* count the things in it, and the
calibration says how many flip-flops and gates each thing becomes. `benchmarks/area_calibration.py`
writes the calibration.
"""

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh.chip import TREE_FAN, WORD, Chip, address_bits

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
Terms = Mapping[str, float]

# A mapper builds a gate from others where that is smaller. AOI22 and OAI22 mostly serve in trees
# of multiplexers, where either will do.
_BUILT_FROM: dict[str, list[tuple[str, ...]]] = {
    "mux2": [("aoi22", "inv"), ("oai22", "inv"), ("nand2", "oai21", "inv")],
    "xor2": [("nor2", "aoi21")],
    "xnor2": [("nand2", "oai21")],
    "aoi22": [("oai22",), ("nand2", "nand2", "nand2")],
    "oai22": [("aoi22",), ("nor2", "nor2", "nor2")],
    "aoi21": [("nand2", "nand2", "inv")],
    "oai21": [("nor2", "nor2", "inv")],
    "nand3": [("nand2", "nor2", "inv")],
    "nor3": [("nand2", "nor2", "inv")],
}


@cache
def calibration() -> dict[str, Any]:
    return json.loads(CALIBRATION_FILE.read_text(encoding="utf-8"))


def mix_area(mix: Mapping[str, float], cells: Mapping[str, float]) -> float:
    """The area of this many cells of each kind."""

    def least(kind: str) -> float:
        ways = [(kind,), *_BUILT_FROM.get(kind, [])]
        return min(sum(cells[part] for part in way) for way in ways)

    return sum(count * least(kind) for kind, count in mix.items())


class Prices:
    """What each term of each block costs in a technology, in µm²."""

    def __init__(self, tech: Technology) -> None:
        self._prices = {}
        for name, block in calibration()["blocks"].items():
            gate = mix_area(block["mix"], tech.scaled_cells)
            self._prices[name] = {
                term: flops * tech.cells["dff"] + gates * gate
                for term, (flops, gates) in block["weights"].items()
            }

    def area(self, block: str, terms: Terms) -> float:
        prices = self._prices[block]
        return sum(count * prices[term] for term, count in terms.items())


@lru_cache(16)
def prices_in(tech: Technology) -> Prices:
    return Prices(tech)


def mesh_blocks(chip: Chip) -> dict[str, tuple[int, Terms]]:
    """For each block of a mesh, how many there are and the terms of one."""
    host = chip.host_memories
    return {
        "pn": (chip.pns, _pn_terms(chip)),
        "router": (
            chip.pns,
            {"fixed": 1, "flit bits": chip.flit_bits, "place bits": chip.x_bits + chip.y_bits},
        ),
        "row": (chip.height, _tree_terms(chip, chip.width)),
        "host": (
            1,
            {
                "fixed": 1,
                "feed bits": host["feeds"].width,
                "feed counter bits": host["feeds"].address_bits,
                "output counter bits": chip.output_words.bit_length(),
                "rank bits": chip.rank_bits,
                **_tree_terms(chip, chip.height),
            },
        ),
    }


def _pn_terms(chip: Chip) -> Terms:
    lanes, lane, once = chip.lanes, chip.lane_memories, chip.pn_memories
    loaded = [*lane.values(), once["sends"], once["program"]]
    walked = sum(lane[name].address_bits for name in ("taps", "biases"))
    counted = (chip.codons, chip.sends, chip.steps, chip.own_words)
    return {
        "fixed": 1,
        "lanes": lanes,
        "taps": lanes * chip.order,
        "tap bits": lanes * lane["taps"].width,
        "table row bits": lanes * lane["tables"].width,
        "entry bits": lanes * chip.entry_bits,
        "sum bits": lanes * chip.sum_bits,
        "rank bits": lanes * chip.rank_bits,
        "lane counter bits": lanes * (walked + address_bits(chip.table_entries)),
        "bar bits": chip.key_bits,
        "count bits": chip.rank_bits,
        "row counter bits": chip.level_rows.bit_length(),
        "other counter bits": sum(depth.bit_length() for depth in counted),
        "loader bits": max(memory.width for memory in loaded),
        "flit bits": chip.flit_bits,
        "packer seats": WORD // lanes,
    }


def _tree_terms(chip: Chip, leaves: int) -> Terms:
    joins, nodes = leaves - 1, 0
    while leaves > 1:
        leaves = -(-leaves // TREE_FAN)
        nodes += leaves
    return {
        "tree nodes": nodes,
        "tree node bits": nodes * chip.rank_bits,
        "tree joins": joins,
        "tree join bits": joins * chip.rank_bits,
    }
