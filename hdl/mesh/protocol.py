"""Every opcode and field layout of the mesh, for the RTL, the load image and the driver alike."""

import zlib
from dataclasses import MISSING, fields
from typing import TYPE_CHECKING

from amaranth.hdl import ShapeLike, signed
from amaranth.lib import data

from codonmesh.floorplan.mesh.chip import SIDES, WORD, Chip, address_bits
from codonmesh.model.learning.settings import DRAW_BITS
from codonmesh.model.support import limits

# Amaranth's enums are Python's with a width, but they have no type annotations.
if TYPE_CHECKING:
    from enum import IntEnum
else:
    from amaranth.lib.enum import IntEnum

# Part of every chip's signature. Raise it when an old image would no longer run on new RTL.
REVISION = 1


class Opcode(IntEnum, shape=4):
    """The top four bits of a command's first word."""

    BEGIN = 1
    WRITE = 2
    COMMIT = 3
    RUN = 4
    READ = 5
    LEARN = 6
    DUMP = 7
    RESUME = 8


class Code(IntEnum, shape=4):
    """How a command ended."""

    OK = 1
    STOPPED = 2
    UNKNOWN_COMMAND = 3
    WRONG_LENGTH = 4
    WRONG_CHIP = 5
    NOT_LOADING = 6
    BAD_CHECKSUM = 7
    NOT_LOADED = 8
    NOT_RUN = 9
    BAD_ADDRESS = 10
    NO_SUCH_CLASS = 11


class Target(IntEnum, shape=4):
    """The memory that WRITE fills or DUMP returns, or what READ returns (SUMS and BITS)."""

    TABLES = 0
    TAPS = 1
    BIASES = 2
    SHARES = 3
    SENDS = 4
    PROGRAM = 5
    FEEDS = 6
    SETTINGS = 7
    SUMS = 8
    BITS = 9
    FETCHES = 10
    LABELS = 11
    # Row 0 is the count of lessons, and row 1 the identity of the image.
    LESSONS = 12
    # No memory: the word that is written here is the row at which the next command begins.
    FIRST_ROW = 13
    # The state has a copy for each of up to 512 read ports, so it also takes the next number.
    STATE = 14


def target_of(memory: str) -> Target:
    """How commands name one of a chip's memories."""
    others = {"keys": "sums", "totals": "sums", "words": "bits", "outputs": "bits"}
    return Target[others.get(memory, memory).upper()]


class Kind(IntEnum, shape=2):
    """What a flit's data is: a word for a copy, a PN's own word, a command, or its payload."""

    STATE = 0
    PRELOAD = 1
    COMMAND = 2
    PAYLOAD = 3


class Action(IntEnum, shape=3):
    """What the root tells all PNs: start a vector, pass a barrier, run a new cycle, switch off,
    switch on again after a reset."""

    NONE = 0
    START = 1
    GO = 2
    AGAIN = 3
    CLEAR = 4
    RESUME = 5


class StepKind(IntEnum, shape=2):
    COMPUTE = 0
    SELECT = 1
    SEND = 2
    BARRIER = 3


CYCLE_BITS = limits.CYCLES.most.bit_length()
COMMAND = data.StructLayout({"argument": 28, "opcode": Opcode})
ADDRESSED = data.StructLayout({"x": 8, "y": 8, "lane": 8, "target": Target, "opcode": Opcode})
STATUS = data.StructLayout({"cycles": CYCLE_BITS, "spare": 8, "code": Code, "opcode": Opcode})
BEAT = data.StructLayout({"data": WORD, "last": 1})
OWN_WORD = data.StructLayout({"bits": WORD, "changed": 1})
MARKS = data.StructLayout({"update": 1, "cycle": 1, "done": 1})

PHASES = ("computing", "selecting", "sending")
ACTIVITY = data.StructLayout(dict.fromkeys(SIDES + PHASES, 1))


class Layouts:
    """The layouts whose widths follow from a chip's sizes."""

    def __init__(self, chip: Chip) -> None:
        place = {"x": chip.x_bits, "y": chip.y_bits}
        slot = {"slot": chip.slot_bits}
        rows, sends = chip.level_rows.bit_length(), chip.sends.bit_length()
        self.flit = data.StructLayout({"data": WORD, **slot, "kind": Kind, **place})
        # One side of a tile: a flit that goes out, and whether there is room for one to come in.
        self.link = data.StructLayout({"flit": self.flit, "valid": 1, "ready": 1})
        self._lay_out_learning(chip)
        self._lay_out_tree(chip)
        self.key = data.StructLayout({"rank": chip.rank_bits, "sum": signed(chip.sum_bits)})
        self.tap = data.StructLayout(
            {"bit": address_bits(WORD), "slot": address_bits(chip.state_words)}
        )
        self.taps = data.ArrayLayout(self.tap, chip.order)
        self.entries = data.ArrayLayout(
            data.ArrayLayout(chip.entry_bits, chip.bank), chip.entries_per_row
        )
        self.send = data.StructLayout({"word": address_bits(chip.own_words), **slot, **place})
        self.feed = data.StructLayout({**slot, **place, "preload": 1, "next": 1, "end": 1})
        self.fetch = data.StructLayout({"word": address_bits(chip.own_words), **place})
        self.output = data.StructLayout({"data": WORD, "slot": address_bits(chip.output_words)})
        distributed = {"distributed": 1} if chip.classes > 1 else {}
        settings = {"cycles": CYCLE_BITS, "outputs": chip.output_words.bit_length(), **distributed}
        if chip.learning:
            # `classes` is 0 if lessons give patterns. `salt` is the draw of lesson 0.
            settings |= {"classes": chip.labels.bit_length(), "salt": DRAW_BITS}
            settings |= {"margin": chip.sum_bits} if chip.classes > 1 else {}
        self.settings = data.StructLayout(settings)
        operands = {
            "compute": {
                "rows": rows,
                "codons": chip.codons.bit_length(),
                "order": chip.order.bit_length(),
                "rewind": 1,
                **dict.fromkeys(("passes", "span") * (chip.bank > 1), chip.pass_bits),
                **distributed,
                **dict.fromkeys(("move",) * chip.learning, 1),
            },
            "select": {
                "rows": rows,
                "winners": chip.rank_bits,
                "top": address_bits(chip.sum_bits),
                **dict.fromkeys(("spanning", "flush", "from_zero"), 1),
                **dict.fromkeys(("judge",) * chip.learning, 1),
            },
            "send": {"first": sends, "stop": sends, "always": 1, "at_first": 1, "zeros": 1},
            "barrier": {**MARKS.members, "again": address_bits(chip.steps)},
        }
        self.operands = {name: data.StructLayout(members) for name, members in operands.items()}
        self.step = data.StructLayout(
            {"kind": StepKind, "operands": data.UnionLayout(self.operands)}
        )

    def _lay_out_learning(self, chip: Chip) -> None:
        """A `lesson` comes down the tree, and stands while it is taught. Each PN has a `rule`."""
        row = address_bits(chip.labels)
        self.label = data.StructLayout({"column": address_bits(chip.accumulators), "row": row})
        # The host port judges a distributed level. The PNs judge any other.
        verdict = {"rival": self.label, "wrong": 1} if chip.classes > 1 else {}
        self.lesson = data.StructLayout(
            {"teaching": 1, "label": self.label, "draw": DRAW_BITS, **verdict}
        )
        self.rule = data.StructLayout(
            {
                # Where the lesson's steps begin in the program.
                "start": address_bits(chip.steps),
                # Whether lessons give patterns, and then the first own word that holds one.
                "patterns": 1,
                "first_word": address_bits(chip.own_words),
                "first_row": row,
                # A CN that should not fire is wrong from the sum `floor` on. One that should
                # must reach `gap` more.
                "floor": signed(chip.sum_bits),
                "gap": chip.sum_bits,
                # The greatest entry. Entries are stored as offsets from the least.
                "most": chip.entry_bits,
                # How many codons of a CN are here, the first one's part in its draw, and the
                # greatest draw at which a codon moves.
                "codons": (chip.codons * chip.lanes).bit_length(),
                "first_draw": DRAW_BITS,
                "last_draw": DRAW_BITS,
            }
        )

    def _lay_out_tree(self, chip: Chip) -> None:
        """A `report` goes up the tree, and a `broadcast` comes down."""
        self.status = data.StructLayout(
            {"busy": 1, "changed": 1, "marks": MARKS, "count": chip.rank_bits}
        )
        totals = data.ArrayLayout(signed(chip.sum_bits), chip.bank)
        self.sums = data.StructLayout({"valid": 1, "last": 1, "totals": totals})
        self.call = data.StructLayout({"what": Action, "total": chip.rank_bits})
        report, broadcast = {"status": self.status}, {"call": self.call}
        if chip.classes > 1:
            report["sums"] = self.sums
        if chip.buffers > 1:
            # A transfer feeds a word to a PN, or fetches one from the buffer that `data` names.
            # Its address travels a clock ahead of its content, and (0, 0) stands for every tile.
            address = data.StructLayout({"x": chip.x_bits, "y": chip.y_bits})
            flags = {"preload": 1, "fetch": 1}
            content = data.StructLayout({"data": WORD, "slot": chip.slot_bits, **flags})
            parts = {"address": _if_valid(address), "content": _if_valid(content)}
            broadcast["transfer"], report["reply"] = data.StructLayout(parts), _if_valid(WORD)
        if chip.learning:
            broadcast["lesson"] = self.lesson
        self.report, self.broadcast = data.StructLayout(report), data.StructLayout(broadcast)


def _if_valid(payload: ShapeLike) -> data.StructLayout:
    return data.StructLayout({"valid": 1, "payload": payload})


def signature(chip: Chip) -> int:
    """What BEGIN must carry, so that a chip refuses an image that was made for another."""
    sizes = list(chip.sizes.values())
    # A size that was added to the family counts only on the chips that use one.
    added = [item.default for item in fields(chip) if item.default is not MISSING]
    first = len(fields(chip)) - len(added)
    if not chip.learning and all(map(int.__eq__, sizes[first:], added)):
        del sizes[first:]
    return zlib.crc32(repr((REVISION, *sizes)).encode()) % (1 << COMMAND["argument"].width)
