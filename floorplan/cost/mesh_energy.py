"""The work that a mesh's blocks and memories do for one vector."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from codonmesh.floorplan.cost.arrangement import Arrangement, PricedMemory
from codonmesh.floorplan.cost.energy import Work
from codonmesh.floorplan.cost.logic import Terms, cells_of
from codonmesh.floorplan.cost.mesh_memories import Arrangements, arrangements, blocks_in, holds_taps
from codonmesh.floorplan.cost.packing import NO_WIRE, MacroWire
from codonmesh.floorplan.cost.period import levels
from codonmesh.floorplan.cost.technology import FEWEST_GATED_BITS, Technology
from codonmesh.floorplan.mesh.chip import TREE_FAN, WORD, Chip, address_bits
from codonmesh.floorplan.mesh.events import Events
from codonmesh.model.learning.settings import DRAW_BITS

# The fraction of a link's wires that change when a word crosses it.
_LINK_CHANGES = 0.4
# What a bit of data takes at a pin that it may not pass, in changes of a gate's output.
_PIN = 0.15
# About as many of the host port's bits take part in any vector, however few its words.
_HOST_BITS = 512
_MEMORY_PARTS = {"tables": "tables", "taps": "taps", "shares": "taps", "state": "taps"}


class Accesses(NamedTuple):
    """Of all copies of a memory. Its write data changes `offers` times, written or not.

    The `scattered` low bits of an address are random, and the others count up.
    """

    reads: float
    writes: float = 0
    offers: float = 0
    scattered: int = 0


def mesh_work(
    chip: Chip,
    memories: Iterable[PricedMemory],
    events: Events,
    tech: Technology,
    *,
    clocks: float,
    unlike: float,
    pitch: float,
    macro_wires: Mapping[str, MacroWire],
) -> Iterator[Work]:
    """A vector takes `clocks`, `unlike` is as in `Switching`, and tiles are `pitch` µm apart."""
    in_blocks = _block_events(chip, arrangements(chip, tech), events, unlike)
    on_tree = _transfer_bits(chip, events) * chip.pns + events.class_rows * chip.tree_sum_bits
    on_tree += events.fetched * WORD * (chip.width + chip.height) / 2
    crossings = {"router": {"links": events.hops * chip.flit_bits}, "row": {"tree": on_tree}}
    for name, (count, terms) in blocks_in(chip, tech).items():
        cells, own = cells_of(name, terms), in_blocks[name]
        always = {
            "flip-flops with no gate": count * clocks * max(0, cells.flip_flops - cells.gated),
            "clock gates": count * clocks * cells.clock_gates * _gate_load(tech),
        }
        yield Work(
            name,
            name,
            "links" if name in crossings else "logic",
            clocked=always | own,
            switched=own,
            flip_flop_clocks=count * clocks * cells.flip_flops,
            wires={k: bits * pitch * _LINK_CHANGES for k, bits in crossings.get(name, {}).items()},
        )
    if chip.learning:
        own = _learning_events(chip, events)
        yield Work("pn", "learning", "logic", clocked=own, switched=own)
    accesses = _accesses(chip, events)
    for item in memories:
        built, used = item.arrangement, accesses[item.name]
        work = _memory_work(item.name, built, used, item.count * clocks, unlike)
        length = macro_wires.get(item.name, NO_WIRE).mean
        yield replace(work, wires={"macros": length * _macro_pin_changes(built, used)})


def _gate_load(tech: Technology) -> float:
    return tech.clock_gate.load if tech.clock_gate else 1


def _block_events(
    chip: Chip, built: Arrangements, events: Events, unlike: float
) -> dict[str, dict[str, float]]:
    lookups, reads, tables = events.lookups, events.table_reads, built["tables"].slice
    taps = reads * chip.lanes * chip.order
    # The place of a tap's bit waits in a register while its word is read.
    tap_bits = address_bits(WORD) + chip.tap_bits * holds_taps(built)
    arrivals = events.copied_words + events.preloads
    pn = {
        "steps": events.steps,
        "element lookups": reads * chip.elements,
        "tap bits": taps * tap_bits,
        "gathered bits": taps * WORD * unlike,
        "table row bits": reads * chip.lanes * (tables.width + tables.address_bits),
        "entry bits": lookups * chip.lanes * chip.bank * chip.entry_bits,
        "sum bits": lookups * chip.accumulators * chip.sum_bits,
        "key bits": (events.rows + events.key_rows) * chip.accumulators * chip.key_bits,
        "key rows": events.key_rows,
        "word bits": (arrivals + events.words + events.sends + events.fetched) * WORD,
    }
    entering = events.flits + events.feeds * (chip.buffers == 1)
    sums = events.class_rows / chip.pns * chip.tree_sum_bits

    def tree(leaves: int) -> dict[str, float]:
        nodes = -(-(leaves - 1) // (TREE_FAN - 1))
        return {"tree bits": nodes * (_transfer_bits(chip, events) + sums)}

    return {
        "pn": pn,
        "router": {"flit bits": (entering + events.hops) * chip.flit_bits},
        "row": {term: chip.height * count for term, count in tree(chip.width).items()},
        "host": {
            "vector bits": _HOST_BITS,
            "feed bits": events.feeds * chip.flit_bits,
            "output bits": events.output_words * WORD,
            "sum bits": sums,
            **tree(chip.height),
        },
    }


def _learning_events(chip: Chip, events: Events) -> dict[str, float]:
    """Each row that is read reaches the logic that moves entries, in a vector too."""
    row = chip.lane_memories["tables"]
    return {
        "offered row bits": events.table_reads * chip.lanes * (row.width + row.address_bits),
        "draw bits": events.moves * chip.lanes * DRAW_BITS,
        "moved bits": events.moved_rows * chip.bank * chip.entry_bits,
    }


def _transfer_bits(chip: Chip, events: Events) -> float:
    """The bits that go down the tree to every tile."""
    return (events.feeds + events.fetched) * chip.flit_bits * (chip.buffers > 1)


def _accesses(chip: Chip, events: Events) -> dict[str, Accesses]:
    arrivals, stored = events.copied_words + events.preloads, events.words + events.preloads
    totals = events.class_rows / chip.pns
    reads = events.table_reads * chip.lanes
    in_a_table = max(0, chip.order - (chip.entries_per_row - 1).bit_length())
    return {
        "tables": Accesses(reads, events.moved_rows, 2 * events.moved_rows, in_a_table),
        "taps": Accesses(reads),
        "biases": Accesses(events.rows * chip.accumulators),
        "shares": Accesses(events.rows * chip.elements),
        "state": Accesses(events.table_reads, events.copied_words, arrivals, chip.slot_bits),
        # The sums are offered as they grow, and only their low bits change.
        "keys": Accesses(events.key_rows, events.rows, events.rows + events.lookups / 3),
        "words": Accesses(
            events.words + events.sends + events.fetched,
            stored,
            chip.buffers * arrivals + 2 * events.words,
        ),
        "sends": Accesses(events.sends),
        "program": Accesses(events.steps),
        "feeds": Accesses(events.feeds),
        "fetches": Accesses(events.fetched),
        "outputs": Accesses(
            events.output_words, events.output_words, chip.buffers * events.output_words
        ),
        "totals": Accesses(0, totals, totals),
        "labels": Accesses(events.moves > 0),
    }


def _macro_pin_changes(built: Arrangement, used: Accesses) -> float:
    """Half the bits of the data change. An address reaches all macros, and write data all banks."""
    changes = used.offers * built.ports * built.memory.width * math.sqrt(built.choices) / 2
    changes += used.reads * sum(use.reads * use.bits / 2 for use in built.macro_uses)
    # An address counts up, which changes two bits at each step, but for its scattered low bits.
    low_bits = min(used.scattered, built.memory.address_bits) - built.fold.column_bits
    address = 1 + low_bits / 2 if low_bits > 0 else 2 ** (1 + low_bits)
    branches = math.sqrt(built.ports * sum(built.macros.values()))
    return changes + (used.reads + used.writes) * address * branches


def _memory_work(
    name: str, built: Arrangement, used: Accesses, clocks: float, unlike: float
) -> Work:
    """`clocks` are those of all its copies together."""
    memory, ports = built.memory, max(1, built.memory.read_ports)
    # The rows that have flip-flops, and how many each has.
    parts = [(bank.rows * bank.count, bank.loose_bits) for bank in built.banks if bank.loose_bits]
    parts = parts if built.banks else [(memory.depth, memory.width)]
    rows, held = sum(count for count, _ in parts), sum(count * bits for count, bits in parts)
    narrow = [(count, bits) for count, bits in parts if bits < FEWEST_GATED_BITS]
    row_gates = rows - sum(count for count, _ in narrow)
    bits = held / memory.depth
    is_gated = bool(built.tech.clock_gate)
    # One gate stands before all rows, one before the ports' registers, and one before each macro.
    gates = 2 * len(parts) * built.slices + sum(built.macro_names.values())
    # The lane has a register for each slice, too.
    gates += built.slices * (built.slices > 1)
    port_bits = bits if built.banks else built.port_bits
    choosing = built.terms.get("banks", 0) / built.slices
    clocked: Terms = {
        "flip-flops with no gate": used.writes * sum(count * bits for count, bits in narrow),
        "clock gates": (clocks * gates + used.writes * row_gates) * _gate_load(built.tech),
        "bits": used.reads * (ports * port_bits + choosing) + used.writes * bits,
    }
    # A memory with one row is read at one address.
    changing = used.reads * ports * (memory.depth > 1)
    switched: Terms = {
        "decoded rows": changing * rows * _PIN,
        "chosen bits": changing * bits,
        "joined bits": changing * bits * levels(rows) * (unlike if name == "state" else 0.5) / 2,
        "bank bits": used.reads * ports * built.slice.width * levels(max(1, built.choices)) / 4,
        "offered bits": used.offers * held * _PIN,
        "macro bits": used.offers * ports * (memory.width - bits),
    }
    reads, writes = (
        sum(use.reads * (use.macro.read + use.macro.idle * is_gated) for use in built.macro_uses),
        sum(use.writes * (use.macro.write + use.macro.idle * is_gated) for use in built.macro_uses),
    )
    idle = 0 if is_gated else sum(macro.idle * count for macro, count in built.macros.items())
    return Work(
        name,
        {"state": "state", "tables": "tables", "taps": "tables"}.get(name, "memory"),
        _MEMORY_PARTS.get(name, "logic"),
        clocked,
        switched,
        flip_flop_clocks=clocks * cells_of("memory", built.terms).flip_flops,
        accesses=used.reads * reads + used.writes * writes,
        idling=clocks * idle,
    )
