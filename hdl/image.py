"""The load image: the commands that put a network into a mesh chip."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np
from amaranth.lib import data

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.chip import WORD, Chip
from codonmesh.floorplan.mesh.layout import EVERY_PN, Node
from codonmesh.floorplan.mesh.learning import LearningLevel
from codonmesh.floorplan.mesh.partition import Partition
from codonmesh.floorplan.mesh.program import Step
from codonmesh.floorplan.placement import HOST
from codonmesh.hdl.common.words import Words, chunks, pack
from codonmesh.hdl.learning import host_settings, learning_contents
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
from codonmesh.model.errors import InputError
from codonmesh.model.network import Level, table_extremes
from codonmesh.model.support.limits import Limit
from codonmesh.model.support.threads import results

IMAGE_WORDS = Limit("the number of words in the load image", 300_000_000)


def coordinates(chip: Chip, pns: np.ndarray | int) -> dict[str, np.ndarray]:
    """The `x` and `y` by which the links know these PNs. The host, and every PN, are (0, 0)."""
    y, x = np.divmod(pns, chip.width)
    is_one = (pns != HOST) & (pns != EVERY_PN)
    return {"x": x * is_one, "y": (y + 1) * is_one}


def command(opcode: Opcode, argument: int = 0) -> np.ndarray:
    return pack(COMMAND, {"opcode": opcode, "argument": argument})


def addressed(chip: Chip, opcode: Opcode, pn: int, target: Target, lane: int = 0) -> np.ndarray:
    return pack(
        ADDRESSED, {"opcode": opcode, "target": target, "lane": lane, **coordinates(chip, pn)}
    )


def load_image(design: MeshDesign) -> Words:
    """BEGIN, one WRITE for each memory in use, and COMMIT."""
    IMAGE_WORDS.check(_lane_words(design))
    pns = [HOST, *design.layout.nodes]
    writes = results(partial(_writes, design), pns, "Making the load image")
    return committed(Words.packet(command(Opcode.BEGIN, signature(design.chip))), writes)


def committed(begin: Words, writes: Iterable[Words]) -> Words:
    """The image of these commands, whose COMMIT has their checksum."""
    image = Words.join(chain([begin], writes, [Words.packet(command(Opcode.COMMIT), 0)]))
    image.data[-1] = checksum_of(image)
    return image


def checksum_of(image: Words) -> int:
    """What the last word of an image must be."""
    return checksum(image.data[1:-1, 0], image.last[1:-1])


def check_undamaged(image: Words) -> None:
    """Before an image is changed and gets a new checksum, with which the chip would take it."""
    if image.data[-1, 0] != checksum_of(image):
        raise InputError("the load image is damaged: it does not match its checksum")


def _writes(design: MeshDesign, pn: int) -> Words:
    return Words.join(
        Words.packet(addressed(design.chip, Opcode.WRITE, pn, target, lane), rows)
        for target, lane, rows in memory_contents(design, pn)
        if len(rows)
    )


def _lane_words(design: MeshDesign) -> int:
    """About how many words the tables and taps take, which is nearly all of a large image."""
    chip, words = design.chip, 0
    table_words, tap_words = (chunks(chip.lane_memories[name].width) for name in ("tables", "taps"))
    for pn in design.layout.nodes:
        for level, part in design.layout.held_by(pn):
            words += chip.lanes * part.table_entries(level) * table_words // chip.entries_per_row
            words += chip.lanes * part.lookups * tap_words * part.span // level.sharing
    return words


def memory_contents(design: MeshDesign, pn: int) -> Iterator[tuple[Target, int, np.ndarray]]:
    """(target, which copy of it, rows) for each memory of a PN, or of the host port."""
    chip, layout, layouts = design.chip, design.layout, Layouts(design.chip)
    if pn == HOST:
        settings = {"cycles": design.network.cycles, "outputs": len(layout.output_words)}
        settings |= {"distributed": 1} if layout.is_distributed(-1) else {}
        settings |= host_settings(design) if chip.learning else {}
        yield Target.SETTINGS, 0, pack(layouts.settings, settings)
        lists = layout.feeds, layout.patterns
        yield Target.FEEDS, 0, np.concatenate([_feeds(design, each, layouts) for each in lists])
        fetches = {"word": layout.fetches["slot"], **coordinates(chip, layout.fetches["pn"])}
        yield Target.FETCHES, 0, pack(layouts.fetch, fetches)
    if chip.learning:
        yield from learning_contents(design, pn)
    if pn == HOST:
        return
    node, steps = layout.nodes[pn], design.programs[pn] + design.lesson_programs.get(pn, [])
    yield Target.PROGRAM, 0, np.array([_step(step, layouts) for step in steps])
    sends = {"word": np.searchsorted(node.words, node.sends["word"]), "slot": node.sends["slot"]}
    yield Target.SENDS, 0, pack(layouts.send, sends | coordinates(chip, node.sends["pn"]))
    held = layout.held_by(pn)
    entries = data.ArrayLayout(chip.entry_bits, chip.entries_per_row * chip.bank)
    for element in range(chip.elements):
        for lane in range(chip.split):
            place, number = (element, lane), element * chip.split + lane
            tables = np.concatenate([_entries(level, part, place) for level, part in held])
            tables = np.pad(tables, (0, -len(tables) % entries.length))
            columns = tables.reshape(-1, entries.length).T
            yield Target.TABLES, number, pack(entries, dict(enumerate(columns)))
            taps = [_taps(design, node, level, part, place, layouts) for level, part in held]
            yield Target.TAPS, number, np.concatenate(taps)
        for accumulator in range(element * chip.bank, (element + 1) * chip.bank):
            keys = [_start_keys(chip, level, part, accumulator, layouts) for level, part in held]
            yield Target.BIASES, accumulator, np.concatenate(keys)
        repeats = [part.tap_groups(level)[1][:, element] for level, part in held]
        yield Target.SHARES, element, np.concatenate(repeats)


def empty_sum(chip: Chip) -> int:
    """The sum of an accumulator that holds no CN: the least there is, so that it never fires."""
    return -(1 << chip.sum_bits - 1)


def _feeds(design: MeshDesign, feeds: np.ndarray, layouts: Layouts) -> np.ndarray:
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
    value = sum(int(getattr(step, key)) << field.offset for key, field in operands)
    value = value << layouts.step["operands"].offset | StepKind[name.upper()]
    return np.frombuffer(value.to_bytes(4 * chunks(layouts.step.size), "little"), "<u4")


def _entries(level: Level, part: Partition, lane: tuple[int, int]) -> np.ndarray:
    """The tables of an (element, lane), as offsets from the least entries, a bank at a time."""
    cns, codons = part.banks[:, lane[0], None], part.codons[lane][:, None]
    tables = level.tables[cns, codons]
    if isinstance(level, LearningLevel):
        offsets = tables - np.int32(level.bounds[0])
    else:
        # A difference that wraps is right again once it is unsigned.
        least = table_extremes(tables, np.minimum)[..., None]
        offsets = (tables - least).view(f"u{tables.itemsize}")
    offsets[(cns < 0) | (codons < 0)] = 0
    return offsets.swapaxes(2, 3).ravel()


def _taps(
    design: MeshDesign,
    node: Node,
    level: Level,
    part: Partition,
    lane: tuple[int, int],
    layouts: Layouts,
) -> np.ndarray:
    groups, shared = (array[:, lane[0]] for array in part.tap_groups(level))
    tapped = level.taps[groups[~shared][..., None], part.tapped_codons[lane]]
    word, bit = np.divmod(design.layout.places[tapped], WORD)
    taps = pack(layouts.tap, {"slot": node.slots[np.searchsorted(node.copies, word)], "bit": bit})
    # The first tap is the top address bit, and the RTL counts them from the bottom.
    return pack(layouts.taps, dict(enumerate(taps.reshape(-1, level.order).T[::-1])))


def start_sums(chip: Chip, level: Level, part: Partition) -> np.ndarray:
    """What the accumulators of each row start from: the least sum of their CN."""
    least = np.where(part.cns < 0, empty_sum(chip), level.sum_range[0][part.cns])
    return least * part.biased.repeat(chip.bank)


def _start_keys(
    chip: Chip, level: Level, part: Partition, accumulator: int, layouts: Layouts
) -> np.ndarray:
    """An accumulator's first sums and ranks. Ranks fill their top bits, so searches end early."""
    cns, rank = part.cns[:, accumulator], 0
    if level.winners and part.pools:
        rank = (level.pool - cns % level.pool) << chip.rank_bits - level.pool.bit_length()
    sums = start_sums(chip, level, part)[:, accumulator]
    return pack(layouts.key, {"sum": sums, "rank": np.where(cns < 0, 0, rank)})
