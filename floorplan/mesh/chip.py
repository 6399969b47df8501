"""A mesh chip is capacities only. Every width and depth of its RTL is derived here, once."""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any

from codonmesh.model import limits
from codonmesh.model.errors import InputError
from codonmesh.model.words import counted

WORD = 32
MESH_SIDE = limits.Limit("a side of the mesh", 128)
# The port `activity` has seven bits for each PN, and Verilog promises no vector wider than 2^16.
BUILT_SIDE = 96
BUILT_PNS = limits.Limit("the number of PNs in Verilog", BUILT_SIDE**2)
LANES = limits.Limit("the number of lanes", WORD)
TREE_FAN = 4
LANE_LATENCY = 11
SIDES = ("north", "east", "south", "west")
_WIDTH = limits.Limit("the width in bits", WORD)
_DEPTH = limits.Limit("the depth", 1 << 30)


def address_bits(depth: int) -> int:
    """The width of an address into `depth` rows. Never 0, so that no port is empty."""
    return max(1, (depth - 1).bit_length())


def entries_per_row(entry_bits: int) -> int:
    """Table entries in a RAM row: the largest power of two that fits a word."""
    return 1 << (WORD // entry_bits).bit_length() - 1


def tree_stages(leaves: int) -> int:
    """Register stages that a tree needs to join this many leaves."""
    return 0 if leaves == 1 else 1 + tree_stages(-(-leaves // TREE_FAN))


def round_trip(width: int, height: int) -> int:
    """Clocks from an order at the root of the tree until the root sees what it did to the PNs."""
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


def _capacity(meaning: str, limit: limits.Limit = _DEPTH) -> Any:
    return field(metadata={"meaning": meaning, "limit": limit})


@dataclass(frozen=True)
class Chip:
    """What a mesh can hold. Any network within these capacities is loaded at run time.

    A *row* is one CN on each lane of a PN. PN number p sits at (p % width, p // width).
    """

    width: int = _capacity("columns of PNs", MESH_SIDE)
    height: int = _capacity("rows of PNs", MESH_SIDE)
    lanes: int = _capacity("lanes in a PN", LANES)
    order: int = _capacity("taps in a codon", limits.ORDER)
    codons: int = _capacity("codons in a CN")
    entry_bits: int = _capacity("bits in a table entry", _WIDTH)
    sum_bits: int = _capacity("bits in a sum", _WIDTH)
    pool: int = _capacity("CNs in a pool of winners")
    level_rows: int = _capacity("CNs of one level on a lane")
    rows: int = _capacity("CNs on a lane")
    tap_rows: int = _capacity("codons' taps on a lane")
    table_entries: int = _capacity("table entries on a lane")
    state_words: int = _capacity("state words that a PN taps")
    own_words: int = _capacity("state words that a PN computes")
    sends: int = _capacity("entries in a PN's send list")
    steps: int = _capacity("steps in a PN's program")
    feeds: int = _capacity("entries in the host port's feed list")
    output_words: int = _capacity("output words")

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if type(value) is not int:
                raise InputError(f"{item.name} must be a whole number, not {value!r}")
            item.metadata["limit"].check(value, item.name)

    def check_holds(self, needs: "Chip") -> None:
        """Refuse `needs` that pass this chip's capacities, naming each."""
        short = [
            f"{getattr(needs, item.name):,} {item.metadata['meaning']}, "
            f"but its {item.name} is {getattr(self, item.name):,}"
            for item in fields(self)
            if getattr(needs, item.name) > getattr(self, item.name)
        ]
        if short:
            raise InputError("the network does not fit the chip: it needs " + "; ".join(short))

    def with_headroom(self, largest_level: int) -> "Chip":
        """Loosen what is cheap and shifts with training, so that a retrained network still fits."""
        widest_sum = (self.codons * ((1 << self.entry_bits) - 1)).bit_length() + 1
        return replace(
            self,
            codons=(1 << self.codons.bit_length()) - 1,
            sum_bits=min(WORD, max(self.sum_bits + 1, widest_sum)),
            pool=(1 << largest_level.bit_length()) - 1,
            state_words=_a_quarter_more(self.state_words),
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
        return f"{self.width}x{self.height} mesh, {counted(self.lanes, 'lane')} per PN"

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
    def entries_per_row(self) -> int:
        return entries_per_row(self.entry_bits)

    @property
    def step_bits(self) -> int:
        """The width of a program step: its kind, and the widest kind's operands."""
        rows = self.level_rows.bit_length()
        compute = rows + self.codons.bit_length() + self.order.bit_length() + 1
        select = rows + self.rank_bits + address_bits(self.sum_bits) + 3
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
        table_rows = -(-self.table_entries // self.entries_per_row)
        return {
            "tables": Memory(self.entries_per_row * self.entry_bits, table_rows),
            "taps": Memory(self.order * self.tap_bits, self.tap_rows),
            "biases": Memory(self.key_bits, self.rows),
            "shares": Memory(1, self.rows),
        }

    @property
    def pn_memories(self) -> dict[str, Memory]:
        """The memories that a PN has once, whatever its lanes."""
        target = self.x_bits + self.y_bits + self.slot_bits
        return {
            "state": Memory(WORD, self.state_words, read_ports=self.lanes * self.order),
            "keys": Memory(self.lanes * self.key_bits, self.level_rows, read_ports=1),
            "words": Memory(WORD + 1, self.own_words, read_ports=1),
            "sends": Memory(address_bits(self.own_words) + target, self.sends),
            "program": Memory(self.step_bits, self.steps),
        }

    @property
    def host_memories(self) -> dict[str, Memory]:
        return {
            "feeds": Memory(self.x_bits + self.y_bits + self.slot_bits + 3, self.feeds),
            "outputs": Memory(WORD, self.output_words),
        }


def _a_quarter_more(depth: int) -> int:
    return depth + -(-depth // 4)
