"""The two memory modules, built from the macros that were priced."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from codonmesh.floorplan.cost.arrangement import Arrangement
from codonmesh.floorplan.cost.macros import FIXED, RESET, STROBES, Macro
from codonmesh.floorplan.mesh.chip import address_bits
from codonmesh.hdl.asic.flip_flops import flip_flop_memory
from codonmesh.hdl.asic.reset import with_resets
from codonmesh.hdl.common.heading import finished
from codonmesh.hdl.common.names import is_keyword, module_name
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import InputError

KINDS = ("ram", "register_file")
_SAME_FILE = """
// This module shares the file, so that a memory of your own replaces both.
/* verilator lint_off DECLFILENAME */
{}/* verilator lint_on DECLFILENAME */
"""


@dataclass(frozen=True)
class Piece:
    """A `macro`, or else flip-flops, that holds `bits` bits of a row from bit `low` on."""

    name: str
    macro: Macro | None
    low: int
    bits: int


@dataclass(frozen=True)
class RowRange:
    """The pieces that hold `rows` rows from `first` on, for one read `port`."""

    name: str
    port: int
    first: int
    rows: int
    pieces: list[Piece]

    @property
    def address_bits(self) -> int:
        """The low bits of an address, which choose a row of the run. The others choose the run."""
        return address_bits(self.rows)


def block_name(built: Arrangement) -> str:
    """The name of the generate block that builds a memory of this size."""
    memory = built.memory
    return f"size{max(2, memory.depth)}x{memory.width}" + f"r{memory.read_ports}" * bool(
        memory.read_ports
    )


def runs_of(built: Arrangement) -> Iterator[RowRange]:
    for port in range(max(1, built.memory.read_ports)):
        first = 0
        for number, bank in enumerate(each for each in built.banks for _ in range(each.count)):
            name = f"port{port}_" * bool(built.memory.read_ports) + f"bank{number}"
            pieces: list[Piece] = []
            low = 0
            for macro in (*bank.macros, *[None] * bool(bank.loose_bits)):
                bits = min(macro.bits, built.memory.width - low) if macro else bank.loose_bits
                pieces.append(Piece(f"{name}_{len(pieces)}", macro, low, bits))
                low += bits
            yield RowRange(name, port, first, bank.rows, pieces)
            first += bank.rows


def with_macros(rtl: Rtl, arrangements: Iterable[Arrangement]) -> Rtl:
    """The same design with these memories made of macros. All other sizes stay flip-flops."""
    blocks = {block_name(built): built for built in arrangements if built.banks}
    for macro in macros_in(blocks.values()):
        if not macro.pins:
            raise InputError(f"the technology gives no pins for the macro {macro.name}")
        if word := next(filter(is_keyword, (macro.name, *macro.pins)), None):
            raise InputError(f"the macro {macro.name} has the Verilog keyword {word!r} as a name")
    files = dict(rtl.files)
    for kind in KINDS:
        own = {name: built for name, built in blocks.items() if _kind(built) == kind}
        name = f"{module_name(kind, rtl.top)}.v"
        if not own and name in files:
            files[name] = finished(flip_flop_memory(rtl, kind, module_name(kind, rtl.top)))
        if own:
            flip_flops = flip_flop_memory(rtl, kind, module_name(f"flip_flop_{kind}", rtl.top))
            wrapper = render(
                __package__,
                "memory.v.j2",
                top=rtl.top,
                kind=kind,
                resets=any(macro.needs_reset for macro in macros_in(own.values())),
                blocks={name: (built.memory, list(runs_of(built))) for name, built in own.items()},
                connections=_connections,
                fitted=_fitted,
            )
            files[name] = finished(wrapper + _SAME_FILE.format(flip_flops))
    return with_resets(replace(rtl, files=files))


def macros_in(arrangements: Iterable[Arrangement]) -> list[Macro]:
    return list({macro: None for built in arrangements for macro in built.macros})


def stand_ins(macros: Iterable[Macro]) -> str:
    """Plain models of the macros, made from their pins. Synthesis reads them as black boxes."""

    def pins(macro: Macro) -> dict[str, str]:
        """An expression for each role. A strobe that has several pins needs all of them."""
        found: dict[str, list[str]] = {}
        for pin, role in macro.pins.items():
            found.setdefault(role.lstrip("!"), []).append("!" * role.startswith("!") + pin)
        return {
            role: " && ".join(each) if role in (*STROBES, RESET) else each[0]
            for role, each in found.items()
        }

    def ignored(macro: Macro) -> list[str]:
        """The inputs that are tied to a level, and those for a second port's clock."""
        used = " ".join(pins(macro)[role] for role in pins(macro) if role.split()[0] not in FIXED)
        inputs = (pin for pin, role in macro.pins.items() if not role.startswith("open"))
        return [pin for pin in inputs if pin not in used.replace("!", "").split()]

    return finished(render(__package__, "macros.v.j2", macros=macros, pins=pins, ignored=ignored))


def _kind(built: Arrangement) -> str:
    return KINDS[bool(built.memory.read_ports)]


def _connections(piece: Piece, run: RowRange, has_ports: bool) -> dict[str, str]:
    """What each pin of a macro is wired to."""
    macro = piece.macro
    assert macro
    address = "write_address" if has_ports else "address"
    signals = {
        "clock": "clk",
        RESET: "rst",
        "enable": f"({run.name}_write | {run.name}_read)",
        "write": f"{run.name}_write",
        "read": f"{run.name}_read",
        "address": _fitted(address, 0, run.address_bits, address_bits(macro.rows)),
        "read_address": _fitted(
            f"address{run.port}", 0, run.address_bits, address_bits(macro.rows)
        ),
        "write_data": _fitted("write_data", piece.low, piece.bits, macro.bits),
        "read_data": f"{piece.name}_data",
    }
    connections = {}
    for pin, role in macro.pins.items():
        if (level := role.split()[0]) not in FIXED:
            connections[pin] = "~" * role.startswith("!") + signals[role.lstrip("!")]
        else:
            fixed = f"{{{macro.pin_width(pin)}{{1'b{level}}}}}"
            connections[pin] = f"{piece.name}_unused_{pin}" if level == "open" else fixed
    return connections


def _fitted(signal: str, low: int, bits: int, width: int) -> str:
    """Some bits of a signal, with zeros above them up to `width`."""
    part = f"{signal}[{low + bits - 1}:{low}]"
    return part if bits == width else f"{{{width - bits}'d0, {part}}}"
