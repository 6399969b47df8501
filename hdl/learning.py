"""What learning adds to the load image, and how to find the tables in what a chip reads back."""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.chip import WORD, Chip
from codonmesh.floorplan.mesh.learning import class_places, first_rows, takes_patterns
from codonmesh.floorplan.mesh.organisation import ceiling
from codonmesh.floorplan.placement import HOST
from codonmesh.hdl.common.words import chunks, pack
from codonmesh.hdl.mesh.protocol import Layouts, Target, target_of
from codonmesh.model.learning.rule import learning_of
from codonmesh.model.learning.settings import DRAW_BITS, DRAW_STRIDE
from codonmesh.model.metadata import metadata_of


class StoredMemory(NamedTuple):
    """A memory as WRITE and DUMP see it: so many `copies` in each PN, or else `in_host`."""

    name: str
    target: Target
    copies: int
    rows: int
    bits: int
    in_host: bool

    @property
    def is_written_at_once(self) -> bool:
        """Whether one WRITE fills all its copies."""
        return self.name in ("state", "keys", "totals")


def stored_memories(chip: Chip) -> list[StoredMemory]:
    """Every memory of a chip that learns.

    Each read port of the state is a copy, and so is each accumulator's part of a row of keys or
    totals. WRITE fills all the copies of these three at once.
    """
    columns, found = {"keys": chip.accumulators, "totals": chip.bank}, []
    for name, memory in (chip.lane_memories | chip.pn_memories | chip.host_memories).items():
        parts = columns.get(name, 1)
        copies = chip.copies(name) * parts * max(1, memory.read_ports)
        sizes = copies, memory.depth, memory.width // parts
        found.append(StoredMemory(name, target_of(name), *sizes, name in chip.host_memories))
    return found


def identity(design: MeshDesign) -> int:
    """The word by which RESUME names an image. Unlike noise, it is never all 0s or all 1s.

    Tables mean something only with their encoder and order of classes, so those count too.
    """
    layout, levels, metadata = design.layout, design.network.levels, metadata_of(design.network)
    meaning = [metadata.task.output_names]
    if encoder := metadata.encoder:
        meaning += [encoder.source, encoder.threshold, encoder.category]
    facts = [*vars(learning_of(design.network)).values(), *(each.tolist() for each in meaning)]
    facts += [(lv.winners, lv.preload) for lv in levels]
    arrays = [array for lv in levels for array in (lv.taps, lv.tables, lv.bias)]
    word = zlib.crc32(ascii(facts).encode())
    for array in (*arrays, *layout.placement.pns, layout.input_order, layout.output_order):
        for part in np.array_split(array, ceiling(array.size, 1 << 24)):
            word = zlib.crc32(np.ascontiguousarray(part, "<i4").data, word)
    return word & ~2 | 1


def host_settings(design: MeshDesign) -> dict[str, int]:
    """The fields that learning adds to the host port's settings."""
    network, learning = design.network, learning_of(design.network)
    salt = zlib.crc32(learning.seed.to_bytes(4, "little"))
    settings = {"classes": network.outputs * (not takes_patterns(network)), "salt": salt}
    return settings | ({"margin": _margin(design)} if design.chip.classes > 1 else {})


def learning_contents(design: MeshDesign, pn: int) -> Iterator[tuple[Target, int, np.ndarray]]:
    """As `image.memory_contents`, for what only a chip that learns has."""
    layouts = Layouts(design.chip)
    if pn != HOST:
        yield Target.SETTINGS, 0, pack(layouts.rule, _rule(design, pn))
        return
    lessons = learning_of(design.network).lessons % (1 << WORD)
    yield Target.LESSONS, 0, np.array([lessons, identity(design)], np.uint32)
    if not takes_patterns(design.network):
        rows, columns = class_places(design.layout)
        yield Target.LABELS, 0, pack(layouts.label, {"row": rows, "column": columns})


def _margin(design: MeshDesign) -> int:
    """A margin beyond all sums, or all their differences, is as good as any greater one."""
    bits = design.chip.sum_bits - takes_patterns(design.network)
    return min(learning_of(design.network).margin, (1 << bits) - 1)


def _rule(design: MeshDesign, pn: int) -> dict[str, int]:
    network, node, margin = design.network, design.layout.nodes[pn], _margin(design)
    learning, patterns = learning_of(network), takes_patterns(network)
    part = node.partitions.get(len(network.levels) - 1)
    codons = np.unique(part.codons[part.codons >= 0]) if part else np.zeros(1, int)
    return {
        "start": len(design.programs[pn]),
        "patterns": patterns,
        "first_word": len(node.words),
        "first_row": first_rows(design.layout).get(pn, 0),
        "floor": -margin if patterns else 0,
        "gap": 2 * margin + 1 if patterns else margin,
        "most": (1 << learning.bits) - 1,
        "codons": len(codons),
        "first_draw": int(codons[0]) * DRAW_STRIDE,
        "last_draw": (1 << DRAW_BITS) // learning.move_one_in - 1,
    }


def table_dumps(design: MeshDesign) -> list[tuple[int, int, int]]:
    """(PN, lane, rows) for each memory of tables that holds any of the last level's."""
    chip, layout, dumps = design.chip, design.layout, []
    for pn in layout.partitions(len(design.network.levels) - 1):
        entries = sum(part.table_entries(level) for level, part in layout.held_by(pn))
        dumps += [(pn, lane, ceiling(entries, chip.entries_per_row)) for lane in range(chip.lanes)]
    return dumps


def dumped_tables(design: MeshDesign, dumps: Iterable[np.ndarray]) -> np.ndarray:
    """The last level's tables, from the words that came for each of `table_dumps`."""
    chip, level = design.chip, design.network.levels[-1]
    tables, least = (
        np.zeros(level.tables.shape, np.int32),
        learning_of(design.network).entry_range[0],
    )
    starts = np.arange(chip.entries_per_row * chip.bank) * chip.entry_bits
    for (pn, lane, rows), words in zip(table_dumps(design), dumps, strict=True):
        held = design.layout.held_by(pn)
        first, part = sum(each.table_entries(lv) for lv, each in held[:-1]), held[-1][1]
        # An entry may lie across two words.
        low = words.reshape(rows, chunks(chip.lane_memories["tables"].width)).astype(np.int64)
        pairs = low | np.roll(low, -1, axis=1) << WORD
        entries = pairs[:, starts // WORD] >> starts % WORD & (1 << chip.entry_bits) - 1
        entries = entries.reshape(-1, chip.bank)[first : first + part.table_entries(level)]
        entries = entries.reshape(len(part.cns), part.steps, -1, chip.bank).swapaxes(2, 3)
        place = divmod(lane, chip.split)
        cns, codons = np.broadcast_arrays(
            part.banks[:, place[0], None], part.codons[place][:, None]
        )
        used = (cns >= 0) & (codons >= 0)
        tables[cns[used], codons[used]] = entries[used] + least
    return tables
