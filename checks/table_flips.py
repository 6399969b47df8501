"""Single flips of table bits, for the tests and for `benchmarks/table_coverage.py`.

Only bits that hold an entry are drawn: no padding, and no entry that asks one bit to be both 0 and
1. That is read from the taps and the Verilog here, and owes nothing to the product's coverage.
"""

import os
import re
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import numpy as np

from codonmesh.hdl.common.words import unpack, unpack_bits
from codonmesh.hdl.image import load_image
from codonmesh.hdl.mesh.checksum import checksum
from codonmesh.hdl.mesh.protocol import ADDRESSED, Target
from codonmesh.model.network import Level
from codonmesh.sim.simulators import builtin

DATAPATH = "codonmesh__datapath.v"
TABLE = re.compile(
    r"localparam \[\d+:0\] (?P<name>\w+) = (?P<value>(?P<size>\d+)'h\w+);\s+"
    r"wire[^=]*= (?P=name)\[(?P<offset>.*?)(?: \+: (?P<width>\d+))?\];",
    re.DOTALL,
)
NO_FLIP = 0x5EED1234


def readable(taps):
    """Which addresses of a table can occur, (..., 2^order), for `taps` (..., order), top first."""
    order = taps.shape[-1]
    bits = np.arange(1 << order)[:, None] >> np.arange(order)[::-1] & 1
    possible = np.ones((*taps.shape[:-1], 1 << order), bool)
    for one, other in combinations(range(order), 2):
        possible &= (taps[..., one] != taps[..., other])[..., None] | (
            bits[:, one] == bits[:, other]
        )
    return possible


def image_bits(design):
    """The places, as 32 × word + bit, of the entries' bits in a mesh's load image."""
    ones, marks = (1 << design.chip.entry_bits) - 1, 0
    # An image holds offsets from each table's least entry, so half the entries stay 0 each time.
    for half in range(2):
        levels = []
        for level in design.network.levels:
            marked = readable(level.taps) & (np.arange(1 << level.order) % 2 == half)
            tables = ones * marked.repeat(level.sharing, axis=0)
            levels.append(Level(level.taps, tables, None, level.winners, level.pool, level.preload))
        network = replace(design.network, levels=levels)
        image = load_image(replace(design, layout=replace(design.layout, network=network)))
        marks |= image.data
    is_head = np.append(True, image.last[:-1])
    targets = unpack(ADDRESSED, "target", image.data[is_head, 0])[np.cumsum(is_head) - 1]
    in_tables = (targets == Target.TABLES) & ~is_head
    in_tables[-1] = False
    return np.flatnonzero(unpack_bits(marks * in_tables[:, None]))


def flipped_image(image, place):
    """A load image that the chip accepts, with one bit inverted."""
    data = image.data.copy()
    data[place // 32] ^= np.uint32(1 << place % 32)
    data[-1] = checksum(data[1:-1, 0], image.last[1:-1])
    return replace(image, data=data)


def verilog_bits(rtl):
    """(constant, bit) for each bit of the entries in a direct design's Verilog."""
    text, found = rtl.files[DATAPATH], []
    tops = {
        name: top or 0 for top, name in re.findall(r"(?:wire|reg) (?:\[(\d+):0\] )?(\w+)", text)
    }
    for table in TABLE.finditer(text):
        taps = []
        for net, high, low in re.findall(r"\b([a-z]\w*)(?:\[(\d+):?(\d*)\])?", table["offset"]):
            if net in tops:
                span = range(int(high or tops[net]), int(low or high or 0) - 1, -1)
                taps += [f"{net}[{bit}]" for bit in span]
        stride = int(table["size"]) >> len(taps)
        for address in np.flatnonzero(readable(np.array(taps))).tolist():
            bits = range(int(table["width"] or 1))
            found += [(table["name"], address * stride + bit) for bit in bits]
    return found


def flipped_verilog(rtl, name, bit):
    """The Verilog with one bit of one constant inverted."""
    text = re.sub(
        rf"( {name} = \d+'h)(\w+)",
        lambda found: f"{found[1]}{int(found[2], 16) ^ 1 << bit:x}",
        rtl.files[DATAPATH],
    )
    return replace(rtl, files={**rtl.files, DATAPATH: text})


def with_every_flip(rtl, flips):
    """The Verilog with all these (constant, bit) to choose from, so that they share one build."""

    def flippable(table):
        size = table["size"]
        terms = [
            f" ^ (flip == {number} ? {size}'h{1 << bit:x} : {size}'h0)"
            for number, (name, bit) in enumerate(flips)
            if name == table["name"]
        ]
        wire = table[0].replace("localparam", "wire").replace(";", "".join(terms) + ";", 1)
        return wire if terms else table[0]

    chosen = f");\n  reg [31:0] flip = {NO_FLIP};\n  always @(posedge clk) flip <= flip;"
    text = TABLE.sub(flippable, rtl.files[DATAPATH]).replace("\n);", chosen, 1)
    return replace(rtl, files={**rtl.files, DATAPATH: text})


@contextmanager
def choosing_flip(number):
    """Under CXXRTL, such Verilog then has this flip, or with -1 none."""
    lighten, from_outside = builtin.lighten_wiring, 'uint32_t(atoi(getenv("FLIP")))'

    def reworded(design):
        return lighten(design).replace(f"{NO_FLIP:#x}u", from_outside)

    with (
        patch.object(builtin, "lighten_wiring", reworded),
        patch.dict(os.environ, FLIP=str(number)),
    ):
        yield
