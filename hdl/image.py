"""The load image: the commands that put a network into a mesh chip."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.chip import WORD, Chip
from codonmesh.floorplan.mesh.layout import HOST, Node, Share
from codonmesh.floorplan.mesh.program import Step
from codonmesh.hdl.common.words import Words, chunks, pack
from codonmesh.hdl.mesh.checksum import checksum
from codonmesh.hdl.mesh.protocol import (
    ADDRESSED,
    COMMAND,
    Layouts,
    Opcode,
    StepKind,
    Target,
    signature,
)
from codonmesh.model import progress
from codonmesh.model.limits import Limit
from codonmesh.model.network import Level

IMAGE_WORDS = Limit("the number of words in the load image", 140_000_000)


def coordinates(chip: Chip, pns: np.ndarray | int) -> dict[str, np.ndarray]:
    """The `x` and `y` by which the links know these PNs, or the host."""
    y, x = np.divmod(pns, chip.width)
    return {"x": np.where(pns == HOST, 0, x), "y": y + 1}


def command(opcode: Opcode, argument: int = 0) -> np.ndarray:
    return pack(COMMAND, {"opcode": opcode, "argument": argument})


def addressed(chip: Chip, opcode: Opcode, pn: int, target: Target, lane: int = 0) -> np.ndarray:
    return pack(
        ADDRESSED, {"opcode": opcode, "target": target, "lane": lane, **coordinates(chip, pn)}
    )


def load_image(design: MeshDesign) -> Words:
    """BEGIN, one WRITE for each memory in use, and COMMIT."""
    chip = design.chip
    IMAGE_WORDS.check(_lane_words(design))
    writes = [
        Words.packet(addressed(chip, Opcode.WRITE, pn, target, lane), rows)
        for pn in progress.track([HOST, *design.layout.nodes], "Making the load image")
        for target, lane, rows in memory_contents(design, pn)
        if len(rows)
    ]
    begin = Words.packet(command(Opcode.BEGIN, signature(chip)))
    image = Words.join([begin, *writes, Words.packet(command(Opcode.COMMIT), 0)])
    image.data[-1] = checksum(image.data[1:-1, 0], image.last[1:-1])
    return image


def _lane_words(design: MeshDesign) -> int:
    """About how many words the tables and taps take, which is nearly all of a large image."""
    chip, words = design.chip, 0
    tap_words = chunks(chip.lane_memories["taps"].width)
    for node in design.layout.nodes.values():
        for number, share in node.shares.items():
            level = design.network.levels[number]
            words += share.cns.size * level.tables[0].size // chip.entries_per_row
            words += share.cns.size * level.codons * tap_words // level.sharing
    return words


def memory_contents(design: MeshDesign, pn: int) -> Iterator[tuple[Target, int, np.ndarray]]:
    """(target, lane, rows) for each memory of a PN, or of the host port."""
    chip, layout, layouts = design.chip, design.layout, Layouts(design.chip)
    if pn == HOST:
        settings = {"cycles": design.network.cycles, "outputs": len(layout.output_words)}
        yield Target.SETTINGS, 0, pack(layouts.settings, settings)
        yield Target.FEEDS, 0, _feeds(design, layouts)
        return
    node = layout.nodes[pn]
    yield Target.PROGRAM, 0, np.array([_step(step, layouts) for step in design.programs[pn]])
    sends = {"word": np.searchsorted(node.words, node.sends["word"]), "slot": node.sends["slot"]}
    yield Target.SENDS, 0, pack(layouts.send, sends | coordinates(chip, node.sends["pn"]))
    held = [(design.network.levels[number], share) for number, share in node.shares.items()]
    for lane in range(chip.lanes):
        entries = np.concatenate([_entries(level, share.cns[:, lane]) for level, share in held])
        entries = np.pad(entries, (0, -len(entries) % chip.entries_per_row))
        columns = entries.reshape(-1, chip.entries_per_row).T
        yield Target.TABLES, lane, pack(layouts.entries, dict(enumerate(columns)))
        taps = [_taps(design, node, level, share, lane, layouts) for level, share in held]
        yield Target.TAPS, lane, np.concatenate(taps)
        keys = [_start_keys(chip, level, share.cns[:, lane], layouts) for level, share in held]
        yield Target.BIASES, lane, np.concatenate(keys)
        shares = [share.tap_groups(level)[1][:, lane] for level, share in held]
        yield Target.SHARES, lane, np.concatenate(shares)


def empty_sum(chip: Chip) -> int:
    """The sum of a seat that holds no CN: the least there is, so that it never fires."""
    return -(1 << chip.sum_bits - 1)


def _feeds(design: MeshDesign, layouts: Layouts) -> np.ndarray:
    feeds = design.layout.feeds
    fields = {
        "slot": feeds["slot"],
        "preload": feeds["word"] >= design.layout.word_starts[0],
        "next": np.diff(feeds["word"], append=-1) != 0,
        "end": np.arange(len(feeds)) == len(feeds) - 1,
    }
    return pack(layouts.feed, fields | coordinates(design.chip, feeds["pn"]))


def _step(step: Step, layouts: Layouts) -> np.ndarray:
    name = type(step).__name__
    operands = layouts.operands[name.lower()]
    value = sum(int(number) << operands[key].offset for key, number in asdict(step).items())
    value = value << layouts.step["operands"].offset | StepKind[name.upper()]
    return np.frombuffer(value.to_bytes(4 * chunks(layouts.step.size), "little"), "<u4")


def _entries(level: Level, cns: np.ndarray) -> np.ndarray:
    """A lane's tables, as offsets from each table's least entry."""
    least = level.entry_range[0][cns, :, None]
    offsets = level.tables[cns].astype(np.uint32) - least.astype(np.uint32)
    offsets[cns < 0] = 0
    return offsets.ravel()


def _taps(
    design: MeshDesign, node: Node, level: Level, share: Share, lane: int, layouts: Layouts
) -> np.ndarray:
    groups, shared = (array[:, lane] for array in share.tap_groups(level))
    word, bit = np.divmod(design.layout.places[level.taps[groups[~shared]]], WORD)
    taps = pack(layouts.tap, {"slot": np.searchsorted(node.copies, word), "bit": bit})
    # The first tap is the top address bit, and the RTL counts them from the bottom.
    return pack(layouts.taps, dict(enumerate(taps.reshape(-1, level.order).T[::-1])))


def _start_keys(chip: Chip, level: Level, cns: np.ndarray, layouts: Layouts) -> np.ndarray:
    """Each CN's least sum, and its rank. Ranks fill their top bits, so searches end early."""
    rank = 0
    if level.winners:
        rank = (level.pool - cns % level.pool) << chip.rank_bits - level.pool.bit_length()
    least = np.where(cns < 0, empty_sum(chip), level.sum_range[0][cns])
    return pack(layouts.key, {"sum": least, "rank": np.where(cns < 0, 0, rank)})
