"""The sizes that a mesh's Verilog fixes. Every width and depth in it is derived here, once."""

import math
from dataclasses import MISSING, asdict, dataclass, field, fields, replace
from typing import Any

from codonmesh.floorplan.mesh.organisation import Organisation, ceiling
from codonmesh.model.errors import InputError
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted

WORD = 32
MESH_SIDE = limits.Limit("a side of the mesh", 128)
# The port `activity` has seven bits for each PN, and Verilog promises no vector wider than 2^16.
BUILT_SIDE = 96
BUILT_PNS = limits.Limit("the number of PNs in Verilog", BUILT_SIDE**2)
LANES = limits.Limit("the number of lanes", WORD)
BANK = limits.Limit("the number of CNs in a bank", WORD)
TREE_FAN = 4
# The most vectors that a chip with two buffers takes in before it has answered the first.
IN_FLIGHT = 4
# Each read port of the state has a gate for each of its bits, so with more a spare word is dear.
_MANY_PORTS = 32
SIDES = ("north", "east", "south", "west")
_WIDTH = limits.Limit("the width in bits", WORD)
_BUFFERS = limits.Limit("the number of buffers", 2)
_FLAG = limits.Limit("a flag", 1, least=0)
_DEPTH = limits.Limit("the depth", 1 << 30)


def address_bits(depth: int) -> int:
    """The width of an address into `depth` rows. Never 0, so that no port is empty."""
    return max(1, (depth - 1).bit_length())


def entries_per_row(bits: int) -> int:
    """How many lookups' worth, of `bits` each, a RAM row has: a power of two that fits a word."""
    return 1 << max(1, WORD // bits).bit_length() - 1


def tree_stages(leaves: int) -> int:
    """Register stages that a tree needs to join this many leaves."""
    return 0 if leaves == 1 else 1 + tree_stages(-(-leaves // TREE_FAN))


def lane_latency(split: int) -> int:
    """Clocks from a row's last lookup to its sums, on an element of this many lanes."""
    return 10 + max(1, tree_stages(split))


def round_trip(width: int, height: int) -> int:
    """Clocks from a broadcast until the root of the tree sees what it did to the PNs."""
    return 2 * (tree_stages(width) + tree_stages(height)) + 3


def default_mesh(cns: int) -> tuple[int, int]:
    """A square mesh with about 16 CNs to a PN up to 4×4, and about 64 from there on."""
    pns = min(cns / 16, max(16, cns / 64))
    side = min(BUILT_SIDE, max(1, round(math.sqrt(pns))))
    return side, side


@dataclass(frozen=True)
class Memory:
    """`depth` rows of `width` bits. With no `read_ports`, one port both reads and writes."""

    width: int
    depth: int
    read_ports: int = 0

    @property
    def bits(self) -> int:
        return self.width * self.depth

    @property
    def address_bits(self) -> int:
        return address_bits(self.depth)


def _size(meaning: str, limit: limits.Limit = _DEPTH, default: Any = MISSING) -> Any:
    return field(default=default, metadata={"meaning": meaning, "limit": limit})


@dataclass(frozen=True)
class Chip:
    """What a mesh can hold. Any network within these sizes is loaded at run time.

    PN number p sits at (p % width, p // width). `organisation` says what rows and accumulators are.
    A chip whose `classes` is 1 adds no sums on its tree. One whose `learning` is 1 takes lessons,
    and lets the host read its memories.
    """

    width: int = _size("columns of PNs", MESH_SIDE)
    height: int = _size("rows of PNs", MESH_SIDE)
    lanes: int = _size("lanes in a PN", LANES)
    order: int = _size("taps in a codon", limits.ORDER)
    codons: int = _size("codons of a CN on a lane")
    entry_bits: int = _size("bits in a table entry", _WIDTH)
    sum_bits: int = _size("bits in a sum", _WIDTH)
    pool: int = _size("CNs in a pool of winners")
    level_rows: int = _size("CNs of one level on an accumulator")
    rows: int = _size("CNs on an accumulator")
    tap_rows: int = _size("codons' taps on a lane")
    table_entries: int = _size("table entries on a lane, for each CN of its bank")
    state_words: int = _size("state words that a PN taps")
    own_words: int = _size("state words that a PN computes")
    sends: int = _size("entries in a PN's send list")
    steps: int = _size("steps in a PN's program")
    feeds: int = _size("entries in the host port's feed list")
    output_words: int = _size("output words")
    bank: int = _size("CNs that one lookup serves", BANK, 1)
    split: int = _size("lanes in an element", LANES, 1)
    buffers: int = _size("buffers for inputs and for answers", _BUFFERS, 1)
    classes: int = _size("accumulators for sums that the tree adds", default=1)
    learning: int = _size("level that learns", _FLAG, 0)
    labels: int = _size("classes that a lesson may name", default=1)

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if type(value) is not int:
                raise InputError(f"{item.name} must be a whole number, not {value!r}")
            item.metadata["limit"].check(value, item.name)
        if self.labels > 1 and not self.learning:
            raise InputError(f"labels is {self.labels}, but the chip does not learn")
        if self.lanes % self.split or self.accumulators > WORD:
            raise InputError(
                f"split must divide lanes, and lanes / split × bank be at most {WORD}; "
                f"they are {self.split}, {self.lanes} and {self.bank}"
            )

    def check_holds(self, needs: "Chip", sharing: int = WORD) -> None:
        """Refuse `needs` that pass this chip's sizes, naming each.

        `sharing` is the network's smallest group of CNs that share taps.
        """
        short = [
            f"{getattr(needs, item.name):,} {item.metadata['meaning']}, "
            f"but its {item.name} is {getattr(self, item.name):,}"
            for item in fields(self)
            if getattr(needs, item.name) > getattr(self, item.name)
        ]
        if sharing < self.bank and needs.tap_rows > self.tap_rows:
            short[-1] += f". Its banks suit a network that was made with `share={self.bank}`"
        if short:
            raise InputError("the network does not fit the chip: it needs " + "; ".join(short))

    def with_headroom(self, codons: int, largest_level: int) -> "Chip":
        """Loosen what is cheap and shifts with training, so that a retrained network still fits.

        A CN has at most `codons`, and `largest_level` is the largest that is searched for winners.
        """
        widest_sum = (codons * ((1 << self.entry_bits) - 1)).bit_length() + 1
        return replace(
            self,
            codons=(1 << self.codons.bit_length()) - 1,
            sum_bits=min(WORD, max(self.sum_bits + 1, widest_sum)),
            pool=(1 << largest_level.bit_length()) - 1,
            state_words=_roomy_state(self.state_words, self.lanes * self.order),
            own_words=_a_quarter_more(self.own_words),
            sends=_a_quarter_more(self.sends),
            steps=max(16, _a_quarter_more(self.steps)),
            feeds=_a_quarter_more(self.feeds),
            output_words=_a_quarter_more(self.output_words),
        )

    @property
    def pns(self) -> int:
        return self.width * self.height

    @property
    def summary(self) -> str:
        banks = f", banks of {self.bank}" * (self.bank > 1)
        lanes, learns = counted(self.lanes, "lane"), ", learning" * self.learning
        return f"{self.width}x{self.height} mesh, {lanes} per PN{banks}{learns}"

    @property
    def sizes(self) -> dict[str, int]:
        """The fields, without those of learning on a chip that has none."""
        omitted = () if self.learning else ("learning", "labels")
        return {name: size for name, size in asdict(self).items() if name not in omitted}

    @property
    def organisation(self) -> Organisation:
        return Organisation(self.lanes, self.bank, self.split, self.buffers, self.classes > 1)

    @property
    def elements(self) -> int:
        return self.organisation.elements

    @property
    def accumulators(self) -> int:
        return self.organisation.accumulators

    @property
    def lane_latency(self) -> int:
        return lane_latency(self.split)

    @property
    def in_flight(self) -> int:
        """The most vectors that the chip takes in before it has answered the first."""
        return IN_FLIGHT if self.buffers > 1 else 1

    @property
    def owner_bits(self) -> int:
        """The width of the number of a lane, an element or an accumulator."""
        return address_bits(max(self.lanes, self.accumulators))

    @property
    def pass_bits(self) -> int:
        """The width of a count of passes, or of the CNs in a bundle. A bank of 1 needs neither."""
        return self.bank.bit_length() * (self.bank > 1)

    @property
    def x_bits(self) -> int:
        return address_bits(self.width)

    @property
    def y_bits(self) -> int:
        """On the links, rows count from 1: row 0 is the host port."""
        return address_bits(self.height + 1)

    @property
    def rank_bits(self) -> int:
        """The width of a CN's rank in its pool, and of a count of winners."""
        return self.pool.bit_length()

    @property
    def key_bits(self) -> int:
        """The width of a sum with its rank below it, by which winners are chosen."""
        return self.sum_bits + self.rank_bits

    @property
    def tap_bits(self) -> int:
        return address_bits(self.state_words) + address_bits(WORD)

    @property
    def slot_bits(self) -> int:
        """The width of the address that a flit writes at its destination."""
        return address_bits(max(self.state_words, self.own_words, self.output_words))

    @property
    def flit_bits(self) -> int:
        return self.x_bits + self.y_bits + 2 + self.slot_bits + WORD

    @property
    def tree_feed_bits(self) -> int:
        """The width of what carries the host's words down the tree and up it, if anything does."""
        return (self.flit_bits + 2 + WORD + 1) * (self.buffers > 1)

    @property
    def tree_sum_bits(self) -> int:
        """The width of what carries a row of sums up the tree, if anything does."""
        return (self.bank * self.sum_bits + 2) * (self.classes > 1)

    @property
    def label_bits(self) -> int:
        """The width of the place of a class: its row, and its accumulator."""
        return address_bits(self.labels) + address_bits(self.accumulators)

    @property
    def entries_per_row(self) -> int:
        return entries_per_row(self.bank * self.entry_bits)

    @property
    def step_bits(self) -> int:
        """The width of a program step: its kind, and the widest kind's operands."""
        rows = self.level_rows.bit_length()
        compute = rows + self.codons.bit_length() + self.order.bit_length() + 1
        compute += 2 * self.pass_bits + (self.classes > 1) + self.learning
        select = rows + self.rank_bits + address_bits(self.sum_bits) + 3 + self.learning
        send = 2 * self.sends.bit_length() + 3
        return 2 + max(compute, select, send, address_bits(self.steps) + 3)

    @property
    def tree_stages(self) -> int:
        """Clocks from any tile to the root of the tree, or back."""
        return tree_stages(self.width) + tree_stages(self.height)

    @property
    def round_trip(self) -> int:
        return round_trip(self.width, self.height)

    @property
    def lane_memories(self) -> dict[str, Memory]:
        """The memories of which each lane, element or accumulator has one: see `copies`."""
        table_rows = ceiling(self.table_entries, self.entries_per_row)
        return {
            "tables": Memory(self.entries_per_row * self.bank * self.entry_bits, table_rows),
            "taps": Memory(self.order * self.tap_bits, self.tap_rows),
            "biases": Memory(self.key_bits, self.rows),
            "shares": Memory(1, self.rows),
        }

    @property
    def pn_memories(self) -> dict[str, Memory]:
        """The memories that a PN has whatever its lanes."""
        # With two buffers, slots change places in pairs from one vector to the next.
        slots = self.buffers * ceiling(self.state_words, self.buffers)
        target = self.x_bits + self.y_bits + self.slot_bits
        return {
            "state": Memory(WORD, slots, read_ports=self.lanes * self.order),
            "keys": Memory(self.accumulators * self.key_bits, self.level_rows, read_ports=1),
            "words": Memory(WORD + 1, self.own_words, read_ports=1),
            "sends": Memory(address_bits(self.own_words) + target, self.sends),
            "program": Memory(self.step_bits, self.steps),
        }

    @property
    def host_memories(self) -> dict[str, Memory]:
        fetches = Memory(
            self.x_bits + self.y_bits + address_bits(self.own_words), self.output_words
        )
        totals = Memory(self.bank * self.sum_bits, ceiling(self.classes, self.bank))
        return {
            "feeds": Memory(self.x_bits + self.y_bits + self.slot_bits + 3, self.feeds),
            "outputs": Memory(WORD, self.output_words),
            **({"fetches": fetches} if self.buffers > 1 else {}),
            **({"totals": totals} if self.classes > 1 else {}),
            **({"labels": Memory(self.label_bits, self.labels)} if self.labels > 1 else {}),
        }

    def copies(self, memory: str) -> int:
        """How many of the memory of this name a PN has, or the host port."""
        return {
            "tables": self.lanes,
            "taps": self.lanes,
            "shares": self.elements,
            "biases": self.accumulators,
            "words": self.buffers,
            "outputs": self.buffers,
        }.get(memory, 1)


def _a_quarter_more(depth: int) -> int:
    return depth + ceiling(depth, 4)


def _roomy_state(words: int, ports: int) -> int:
    """A quarter more, or down to an eighth if that spares every tap a bit, or `ports` are many."""
    least = words + ceiling(words, 8)
    return least if ports > _MANY_PORTS else min(_a_quarter_more(words), 1 << address_bits(least))
