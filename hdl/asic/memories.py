"""The two memory modules, built from the macros that were priced."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from codonmesh.floorplan.cost.arrangement import Arrangement, Fold
from codonmesh.floorplan.cost.macros import FIXED, MASK, RESET, STROBES, Macro
from codonmesh.floorplan.cost.technology import FEWEST_GATED_BITS
from codonmesh.floorplan.mesh.chip import address_bits
from codonmesh.hdl.asic.flip_flops import flip_flop_memory
from codonmesh.hdl.asic.memory_ports import SUPPLY_NETS, SUPPLY_PORTS, with_memory_ports
from codonmesh.hdl.common.heading import finished
from codonmesh.hdl.common.names import is_keyword, module_name
from codonmesh.hdl.common.ram import slice_endings
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import InputError

STAND_INS = "syn/macros.v"
KINDS = ("ram", "register_file")
_SAME_FILE = """
// This module shares the file, so that a memory of your own replaces both.
/* verilator lint_off DECLFILENAME */
{}/* verilator lint_on DECLFILENAME */
"""


@dataclass(frozen=True)
class Piece:
    """A `macro`, or else flip-flops, that holds `bits` bits of a word from bit `low` on."""

    name: str
    macro: Macro | None
    low: int
    bits: int


@dataclass(frozen=True)
class RowRange:
    """The pieces that hold `rows` words from `first` on, for one read `port`."""

    name: str
    port: int
    first: int
    rows: int
    pieces: list[Piece]

    @property
    def address_bits(self) -> int:
        """The low bits of a word's address, which choose within the run. The rest choose it."""
        return address_bits(self.rows)


def block_name(built: Arrangement) -> str:
    """The name of the generate block that builds a memory of this size."""
    memory = built.slice
    return f"size{max(2, memory.depth)}x{memory.width}" + f"r{memory.read_ports}" * bool(
        memory.read_ports
    )


def runs_of(built: Arrangement) -> Iterator[RowRange]:
    """Those of one slice."""
    for port in range(built.ports):
        first = 0
        for number, bank in enumerate(each for each in built.banks for _ in range(each.count)):
            name = f"port{port}_" * bool(built.memory.read_ports) + f"bank{number}"
            loose = [(None, built.word_bits - bank.loose_bits, bank.loose_bits)]
            columns = [*bank.columns(built.word_bits), *loose * bool(bank.loose_bits)]
            pieces = [Piece(f"{name}_{place}", *each) for place, each in enumerate(columns)]
            yield RowRange(name, port, first, bank.rows, pieces)
            first += bank.rows


def macro_instances(built: Arrangement, path: str) -> Iterator[tuple[str, Macro]]:
    """Each macro of the memory at this `path`, under its name in the netlist."""
    pieces = [piece for run in runs_of(built) for piece in run.pieces]
    for ending in slice_endings(built.slices):
        for piece in pieces:
            if piece.macro:
                yield f"{path}{ending}/{block_name(built)}.{piece.name}", piece.macro


def with_macros(rtl: Rtl, arrangements: Iterable[Arrangement]) -> Rtl:
    """The same design with these memories made of macros. All other sizes stay flip-flops."""
    arrangements = list(arrangements)
    blocks = {block_name(built): built for built in arrangements if built.banks}
    for macro in macros_in(blocks.values()):
        if not macro.pins:
            raise InputError(f"the technology gives no pins for the macro {macro.name}")
        if word := next(filter(is_keyword, (macro.name, *macro.pins, *macro.supplies)), None):
            raise InputError(f"the macro {macro.name} has the Verilog keyword {word!r} as a name")
    files = dict(rtl.files)
    for kind in KINDS:
        own = {name: built for name, built in blocks.items() if _kind(built) == kind}
        steady = [b.memory for b in arrangements if b.holds_address and _kind(b) == kind]
        name, module = f"{module_name(kind, rtl.top)}.v", f"flip_flop_{kind}" if own else kind
        text = flip_flop_memory(rtl, kind, module_name(module, rtl.top), steady)
        if own:
            wrapper = render(
                __package__,
                "memory.v.j2",
                top=rtl.top,
                kind=kind,
                gate=rtl.clock_gate,
                fewest=FEWEST_GATED_BITS,
                resets=any(macro.needs_reset for macro in macros_in(own.values())),
                supply_ports=SUPPLY_PORTS * any(m.supplies for m in macros_in(own.values())),
                supplies=_supplies,
                blocks={name: (built, list(runs_of(built))) for name, built in own.items()},
                connections=_connections,
                holds_row=_holds_row,
                fitted=_fitted,
            )
            text = wrapper + _SAME_FILE.format(text)
        if name in files:
            files[name] = finished(text)
    return with_memory_ports(replace(rtl, files=files))


def macros_in(arrangements: Iterable[Arrangement]) -> list[Macro]:
    return list({macro: None for built in arrangements for macro in built.macros})


def stand_ins(macros: Iterable[Macro]) -> str:
    """Plain models of the macros, made from their pins. Synthesis reads them as black boxes."""

    def pins(macro: Macro) -> dict[str, str]:
        """An expression for each role. A strobe that has several pins needs all of them."""
        found: dict[str, list[str]] = {}
        for pin, role in macro.pins.items():
            plain = MASK if role.startswith(MASK) else role.lstrip("!")
            found.setdefault(plain, []).append("!" * role.startswith("!") + pin)
        return {
            role: " && ".join(each) if role in (*STROBES, RESET) else each[0]
            for role, each in found.items()
        }

    def ignored(macro: Macro) -> list[str]:
        """The inputs that are tied to a level, and those for a second port's clock."""
        used = " ".join(pins(macro)[role] for role in pins(macro) if role.split()[0] not in FIXED)
        inputs = (pin for pin, role in macro.pins.items() if not role.startswith("open"))
        return [pin for pin in inputs if pin not in used.replace("!", "").split()]

    return finished(
        render(
            __package__,
            "macros.v.j2",
            macros=macros,
            pins=pins,
            ignored=ignored,
            supplies=_supplies,
        )
    )


def _supplies(macro: Macro) -> dict[str, str]:
    """The net of each power pin. A name such as VDD! is escaped."""
    pins = macro.supplies.items()
    return {pin if pin.isidentifier() else f"\\{pin} ": SUPPLY_NETS[net] for pin, net in pins}


def _kind(built: Arrangement) -> str:
    return KINDS[bool(built.memory.read_ports)]


def _holds_row(piece: Piece, fold: Fold) -> str:
    """A further condition, if the piece holds only some rows of a word: that `column` is one."""
    rows = fold.rows_in(piece.low, piece.bits)
    return f" && |column[{rows[-1]}:{rows[0]}]" if len(rows) < fold.rows else ""


def _write_mask(piece: Piece, fold: Fold, macro: Macro) -> str:
    """High for the bits of the row that is written. It rests in reads, since its pins are dear."""
    rows = fold.rows_in(piece.low, piece.bits)
    lows = range(piece.low, piece.low + macro.bits, macro.masked_bits)
    if len(rows) == 1:
        return f"{{{len(lows)}{{1'b1}}}}"
    owners = groupby(min(low // fold.stride, rows[-1]) for low in reversed(lows))
    parts = (f"{{{len(list(n))}{{write && column[{row}]}}}}" for row, n in owners)
    return "{" + ", ".join(parts) + "}"


def _connections(piece: Piece, run: RowRange, built: Arrangement, clock: str) -> dict[str, str]:
    """What each pin of a macro is wired to."""
    macro, write, read = piece.macro, f"{piece.name}_write", f"{piece.name}_read"
    assert macro
    enable, has_ports = f"({write} | {read})", bool(built.memory.read_ports)
    if built.tech.clock_gate and not has_ports:
        # Its clock alone wakes it, so the long wires of its strobes stand still between writes.
        enable, read = "1'b1", f"(!{write})"

    def address(signal: str) -> str:
        return _fitted(signal, built.fold.column_bits, run.address_bits, address_bits(macro.rows))

    signals = {
        "clock": clock,
        RESET: "rst",
        "enable": enable,
        "write": write,
        "read": read,
        MASK: _write_mask(piece, built.fold, macro) if macro.masked_bits else "",
        "address": address("write_address" if has_ports else "address"),
        "read_address": address(f"address{run.port}"),
        "write_data": _fitted("write_word", piece.low, piece.bits, macro.bits),
        "read_data": f"{piece.name}_data",
    }
    connections = {}
    for pin, role in macro.pins.items():
        if (level := role.split()[0]) not in FIXED:
            connections[pin] = "~" * role.startswith("!") + signals[level.lstrip("!")]
        else:
            fixed = f"{{{macro.pin_width(pin)}{{1'b{level}}}}}"
            connections[pin] = f"{piece.name}_unused_{pin}" if level == "open" else fixed
    return connections


def _fitted(signal: str, low: int, bits: int, width: int) -> str:
    """Some bits of a signal, with zeros above them up to `width`."""
    part = f"{signal}[{low + bits - 1}:{low}]"
    return part if bits == width else f"{{{width - bits}'d0, {part}}}"
