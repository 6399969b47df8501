"""Logic area: counts that follow the RTL's structure, times weights that were fitted to Yosys.

A *block* is a part that is synthesised as a whole. Its *terms* count the things in it, and the
calibration says how many flip-flops and gates each thing becomes. `python -m calibration area`
writes the calibration.
"""

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh.chip import TREE_FAN, WORD, Chip, address_bits, tree_stages
from codonmesh.model.learning.settings import DRAW_BITS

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


class Cells(NamedTuple):
    """What a term becomes. The `gated` flip-flops are among the `flip_flops`."""

    flip_flops: float
    gates: float
    gated: float
    clock_gates: float


@cache
def calibration() -> dict[str, Any]:
    return json.loads(CALIBRATION_FILE.read_text(encoding="utf-8"))


def mix_area(mix: Mapping[str, float], cells: Mapping[str, float]) -> float:
    """The area of this many cells of each kind."""

    def least(kind: str) -> float:
        ways = [(kind,), *_BUILT_FROM.get(kind, [])]
        return min(sum(cells[part] for part in way) for way in ways)

    return sum(count * least(kind) for kind, count in mix.items())


def cells_of(block: str, terms: Terms) -> Cells:
    weights = calibration()["blocks"][block]["weights"]
    columns = zip(*(weights[term] for term in terms), strict=True)
    return Cells(*([sum(map(mul, column, terms.values())) for column in columns] or [0] * 4))


class Prices:
    """What each term of each block costs in a technology, in µm²."""

    def __init__(self, tech: Technology) -> None:
        self._prices = {}
        # A register holds behind a clock gate, or else through a multiplexer for each bit.
        clock_gate = tech.clock_gate.area if tech.clock_gate else 0
        # The logic before that multiplexer can give it inverted data, which saves its inverter.
        ways = ({"mux2": 1}, {"nand2": 1, "oai21": 1})
        hold = 0 if tech.clock_gate else min(mix_area(way, tech.scaled_cells) for way in ways)
        for name, block in calibration()["blocks"].items():
            gate = mix_area(block["mix"], tech.scaled_cells)
            areas = Cells(tech.cells["dff"], gate, hold, clock_gate)
            self._prices[name] = {
                term: sum(map(mul, weights, areas)) for term, weights in block["weights"].items()
            }

    def area(self, block: str, terms: Terms) -> float:
        prices = self._prices[block]
        return sum(count * prices[term] for term, count in terms.items())


@lru_cache(16)
def prices_in(tech: Technology) -> Prices:
    return Prices(tech)


def mesh_blocks(chip: Chip, holds_taps: bool) -> dict[str, tuple[int, Terms]]:
    """For each block of a mesh, how many there are and the terms of one.

    A lane `holds_taps` in a register on their way to the state, or else their row's address.
    """
    host, more = chip.host_memories, learning_terms(chip)
    blocks: dict[str, tuple[int, Terms]] = {
        "pn": (chip.pns, _pn_terms(chip, holds_taps)),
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
                "second buffer": chip.buffers - 1,
                "feed register bits": chip.tree_feed_bits,
                "picker": chip.classes > 1,
                "picker sum bits": chip.sum_bits * (chip.classes > 1),
                "picker row bits": chip.tree_sum_bits,
                "class bits": (chip.classes - 1).bit_length(),
                **_tree_terms(chip, chip.height),
            },
        ),
    }
    return {name: (n, {**terms, **more.get(name, {})}) for name, (n, terms) in blocks.items()}


def learning_terms(chip: Chip) -> dict[str, Terms]:
    """What one of each block has only on a chip that learns, and so can read its memories back."""
    if not chip.learning:
        return {}
    lanes, accumulators, distributes = chip.lanes, chip.accumulators, chip.classes > 1
    lane, host = chip.lane_memories, chip.host_memories
    once = [chip.pn_memories[name] for name in ("sends", "program", "words")]
    lesson_bits = 1 + DRAW_BITS + chip.label_bits + (1 + chip.label_bits) * distributes
    row, column = (
        {"tree lesson bits": _tree_terms(chip, leaves)["tree nodes"] * lesson_bits}
        for leaves in (chip.width, chip.height)
    )
    pn = {
        "teacher": 1,
        "rule bits": 3 * chip.sum_bits + chip.entry_bits + chip.label_bits,
        "drawing lanes": lanes,
        "moved entries": lanes * chip.bank,
        "moved entry bits": lanes * chip.bank * chip.entry_bits,
        "written row bits": lanes * lane["tables"].width,
        "written address bits": lanes * lane["tables"].address_bits,
        "marked pointer bits": chip.elements * sum(m.address_bits for m in lane.values()),
        "judged sum bits": accumulators * chip.sum_bits,
        "dumped key bits": accumulators * chip.key_bits,
        "dumped state ports": lanes * chip.order,
        "dumped bits": lanes * lane["taps"].width + sum(memory.width for memory in once),
    }
    in_host = {
        "lessons": 1,
        "label bits": chip.label_bits * (chip.labels > 1),
        "rival sum bits": chip.sum_bits * distributes,
        "rival row bits": chip.tree_sum_bits,
        "dumped bits": sum(m.width * chip.copies(n) for n, m in host.items() if n != "totals"),
    }
    return {"pn": pn, "row": row, "host": in_host | column}


def _pn_terms(chip: Chip, holds_taps: bool) -> Terms:
    lanes, elements, accumulators = chip.lanes, chip.elements, chip.accumulators
    lane, once = chip.lane_memories, chip.pn_memories
    taps, loaded = lane["taps"], [*lane.values(), once["sends"], once["program"]]
    position = address_bits(chip.table_entries)
    walked = sum(lane[name].address_bits for name in ("taps", "biases"))
    counted = (chip.codons, chip.sends, chip.steps, chip.own_words)
    entry_registers, entry_adders = _adder_tree(chip.split, chip.entry_bits)
    distributes = chip.classes > 1
    sum_registers, sum_adders = _adder_tree(elements, chip.sum_bits) if elements > 1 else (0, 0)
    return {
        "fixed": 1,
        "lanes": lanes,
        "elements": elements,
        "accumulators": accumulators,
        "taps": lanes * chip.order,
        "tap bits": lanes * taps.width if holds_taps else elements * taps.address_bits,
        "table row bits": lanes * lane["tables"].width,
        "column bits": lanes * (lane["tables"].width - chip.bank * chip.entry_bits),
        "entry bits": accumulators * entry_registers,
        "entry adder bits": accumulators * entry_adders,
        "sum bits": accumulators * chip.sum_bits,
        "rank bits": accumulators * chip.rank_bits,
        "position bits": lanes * position,
        "element counter bits": elements * (walked + position * (1 + (chip.bank > 1))),
        "pass bits": chip.pass_bits,
        "cutoff bits": chip.key_bits,
        "count bits": chip.rank_bits,
        "row counter bits": chip.level_rows.bit_length(),
        "other counter bits": sum(depth.bit_length() for depth in counted),
        "loader bits": max(memory.width for memory in loaded),
        "flit bits": chip.flit_bits,
        "packer places": WORD // accumulators,
        "second buffer": chip.buffers - 1,
        "distributed level": distributes,
        "element sum bits": distributes * chip.bank * sum_registers,
        "element adder bits": distributes * chip.bank * sum_adders,
    }


def _adder_tree(values: int, bits: int) -> tuple[int, int]:
    """The bits of the registers and of the adders that sum this many values in stages."""
    registers = adders = 0
    for _ in range(max(1, tree_stages(values))):
        sums, growth = -(-values // TREE_FAN), (min(values, TREE_FAN) - 1).bit_length()
        registers, adders = registers + sums * (bits + growth), adders + (values - sums) * bits
        values, bits = sums, bits + growth
    return registers, adders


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
        "tree carried bits": nodes * (chip.tree_feed_bits + chip.tree_sum_bits),
        "tree masked bits": (nodes + joins) * chip.tree_sum_bits,
        "tree reply joins": (nodes + joins) * (chip.buffers - 1),
        "tree added bits": joins * chip.tree_sum_bits,
    }
