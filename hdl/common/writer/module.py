"""The text of one module. A result that has no name and one reader is written where it is read."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from codonmesh.hdl.common.writer.netlist import MUX, REGISTER, Cell, Port
from codonmesh.hdl.common.writer.nets import Nets, declared, free_name, number_of
from codonmesh.hdl.common.writer.scopes import Bits, Scope

_COLUMNS = 100
# A longer expression gets a wire of its own, unless it only continues a chain of choices.
_LONGEST_INLINE = 70
_UNUSED = "Bits that a wider result or a shared interface brings, and that are not needed here."


@dataclass(frozen=True)
class Expression:
    """`operator` is the outermost one, if it has two operands or three."""

    text: str
    operator: str = ""

    def within(self, operator: str = "") -> str:
        """As an operand. Each further choice of a chain has a line of its own, but not here."""
        text = self.text.replace("\n", " ")
        is_chain = self.operator == operator and operator in ("&", "|", "^")
        return f"({text})" if self.operator and not is_chain else text


def port_names(ports: list[Port]) -> list[str]:
    names: dict[str, None] = {}
    for port in ports:
        names[free_name(port.name, set(names))] = None
    return list(names)


class ModuleWriter:
    """`text` is all of a module after its name. `modules` names the module of each child."""

    def __init__(
        self,
        scope: Scope,
        cells: list[Cell],
        ports: Mapping[Scope, list[Port]],
        modules: Mapping[Scope, str],
    ) -> None:
        self._nets, self._modules = Nets(scope), modules
        self._ports = dict(zip(port_names(ports[scope]), ports[scope], strict=True))
        self._children = {child: ports[child] for child in scope.children if child in ports}
        # The outputs that nothing drives yet, by their bits.
        self._outputs = {p.bits: name for name, p in self._ports.items() if p.flow == "output"}
        self._kinds = dict.fromkeys(self._ports, "wire")
        self._declarations: list[str] = []
        self._inline: dict[Cell, Expression] = {}
        self._driven: set[str] = set()
        for name, port in self._ports.items():
            self._nets.reserve(name)
            if port.flow == "input":
                self._nets.add(name, port.bits)
        # A linter objects to a signal that hides the name of its module's instance.
        self._nets.reserve(scope.name)
        self._instances = {child: self._nets.reserve(child.name) for child in self._children}
        self._logic = {b: cell for cell in cells if cell.operator != REGISTER for b in cell.result}
        self._registers = self._declare_registers(c for c in cells if c.operator == REGISTER)
        self._wires = {child: self._declare_outputs(child) for child in self._children}
        # The constants that stand for states, by the cell that reads them.
        self._states: dict[Cell, dict[Bits, str]] = {}
        for name in sorted(scope.states.keys() & self._registers.keys()):
            self._name_states(self._registers[name], scope.states[name], cells)
        self._used_states: dict[str, Bits] = {}
        self._write_logic()
        self.text = self._text()

    def _declare(self, kind: str, wanted: str, bits: Bits) -> str:
        """A register, or a wire for an instance to drive. It is an output, if that can be."""
        name = self._outputs.get(bits)
        if name and (kind == "wire" or name == wanted):
            self._kinds[name] = kind
            self._driven.add(name)
        else:
            name = self._nets.reserve(wanted)
            self._declarations.append(f"{declared(kind, name, len(bits))};")
        self._nets.add(name, bits)
        return name

    def _declare_registers(self, cells: Iterable[Cell]) -> dict[str, Cell]:
        named = [(self._nets.best_name(cell.result), cell) for cell in cells]
        named.sort(key=lambda pair: re.sub(r"\d+", lambda digits: digits[0].zfill(9), pair[0]))
        return {self._declare("reg", name, cell.result): cell for name, cell in named}

    def _declare_outputs(self, child: Scope) -> dict[Port, str]:
        return {
            port: self._declare("wire", f"{child.name}_{port.name}", port.bits)
            for port in self._children[child]
            if port.flow == "output"
        }

    def _name_states(self, register: Cell, states: dict[int, str], cells: list[Cell]) -> None:
        """States are named where the register is compared, and where its next value is chosen."""
        width = len(register.result)
        names = {
            tuple(number >> at & 1 for at in range(width)): self._nets.reserve(name.upper())
            for number, name in states.items()
        }
        tests = [c for c in cells if c.operator in ("==", "~|") and register.result in c.operands]
        choices = [register]
        for cell in choices:
            sources = (self._logic.get(bits[0]) for bits in cell.operands)
            choices += [c for c in sources if c and c.operator == MUX and c not in choices]
        self._states |= dict.fromkeys([*tests, *choices], names)

    def _operand(self, cell: Cell, bits: Bits) -> Expression:
        if name := self._states.get(cell, {}).get(bits):
            self._used_states[name] = bits
            return Expression(name)
        return self._value(bits)

    def _pieces(self, bits: Bits) -> Iterator[tuple[Cell | None, Bits]]:
        """Runs of `bits` that one cell of logic gives, or that none does."""
        return ((cell, tuple(run)) for cell, run in groupby(bits, self._logic.get))

    def _write_logic(self) -> None:
        """Write each cell after those that it reads."""
        following = {cell.operands[0]: name for name, cell in self._registers.items()}
        ends = [bits for cell in self._registers.values() for bits in cell.inputs]
        ends += [p.bits for ports in self._children.values() for p in ports if p.flow == "input"]
        ends += [port.bits for port in self._ports.values() if port.flow == "output"]
        cells = self._in_order(ends)
        readings: Counter[Cell | None] = Counter()
        for bits in ends:
            readings.update(cell for cell, _ in self._pieces(bits))
        for reader in cells:
            for bits in reader.inputs:
                for cell, run in self._pieces(bits):
                    # Verilog cannot take bits out of an expression, and a test may be repeated.
                    is_once = cell and run == cell.result and not self._is_small_test(reader)
                    readings[cell] += 1 if is_once else 2
        whole_ends = {*self._outputs, *following}
        parts = {
            cell for bits in ends for cell, run in self._pieces(bits) if cell and run != cell.result
        }
        continuing = {cell.operands[1] for cell in cells if cell.operator == MUX}
        for cell in cells:
            expression, bits = self._operation(cell), cell.result
            is_short = len(expression.text) <= _LONGEST_INLINE or (
                cell.operator == MUX and bits in continuing
            )
            is_free = not (bits in whole_ends or cell in parts or self._nets.source_name(bits))
            if is_free and is_short and (readings[cell] == 1 or self._is_small_test(cell)):
                self._inline[cell] = expression
            else:
                self._assign(bits, expression, following.get(bits))

    def _is_small_test(self, cell: Cell) -> bool:
        """An inverted bit, or a comparison with a constant, reads better than a numbered wire."""
        if cell.operator in ("==", "!="):
            return set(cell.operands[1]) <= {0, 1} and len(cell.operands[1]) <= 8
        return len(cell.result) == 1 and cell.operator in ("~", "~|") and len(cell.operands[0]) <= 8

    def _in_order(self, ends: list[Bits]) -> list[Cell]:
        def sources(inputs: list[Bits]) -> Iterator[Cell]:
            return (cell for bits in inputs for cell, _ in self._pieces(bits) if cell)

        order, seen = [], set()
        stack: list[tuple[Cell | None, Iterator[Cell]]] = [(None, sources(ends))]
        while stack:
            reader, waiting = stack[-1]
            if cell := next((cell for cell in waiting if cell not in seen), None):
                seen.add(cell)
                stack.append((cell, sources(cell.inputs)))
                continue
            stack.pop()
            order += [reader] if reader else []
        return order

    def _assign(self, bits: Bits, expression: Expression, register: str | None) -> None:
        if name := self._outputs.get(bits):
            self._driven.add(name)
            target = f"assign {name}"
        else:
            named = self._nets.source_name(bits) or (register and f"{register.rstrip('_')}_next")
            name = self._nets.reserve(named or self._nets.best_name(bits))
            target = declared("wire", name, len(bits))
        self._nets.add(name, bits)
        self._nets.statements.append(_statement(f"{target} =", expression))

    def _value(self, bits: Bits) -> Expression:
        parts: list[Expression] = []
        for is_inline, pieces in groupby(self._pieces(bits), lambda p: p[0] in self._inline):
            if is_inline:
                parts += [self._inline[c] for c, run in pieces if c for _ in run[:: len(c.result)]]
            else:
                parts += map(Expression, self._nets.refer(sum((run for _, run in pieces), ())))
        if len(parts) == 1:
            return parts[0]
        return Expression("{" + ", ".join(part.within() for part in reversed(parts)) + "}")

    def _operation(self, cell: Cell) -> Expression:
        operator, operands = cell.operator, [self._operand(cell, bits) for bits in cell.operands]
        first = operands[0].within(operator if len(operands) == 2 else "")
        if operator == MUX:
            other = operands[1].text if operands[1].operator == MUX else operands[1].within()
            return Expression(f"{self._value(cell.control).within()} ? {first} :\n{other}", MUX)
        if cell.control:
            distance = self._value(cell.control).within()
            if operator == ">>>" and cell.signed:
                # Within a wider expression that is unsigned, the sign would be lost.
                return Expression(f"$unsigned($signed({first}) >>> {distance})")
            return Expression(f"{first} {operator} {distance}", operator)
        if len(operands) == 1:
            first = f"({first})" if first[0] in "~-&|^" else first
            if operator == "~|":
                zero = self._operand(cell, (0,) * len(cell.operands[0])).text
                return Expression(f"{first} == {zero}", "==")
            return Expression(operator + first, "" if operator == "~" else "unary")
        second = operands[1].within(operator)
        if cell.signed and operator in ("<", "<=", ">", ">="):
            first, second = f"$signed({first})", f"$signed({second})"
        return Expression(f"{first} {operator} {second}", operator)

    def _always(self) -> Iterator[list[str]]:
        """A block for each clock and enable, with the reset and without."""
        groups: dict[tuple[Bits, Bits], dict[str, Cell]] = defaultdict(dict)
        for name, cell in self._registers.items():
            groups[cell.control, cell.enable][name] = cell
        for (control, enable), group in groups.items():
            clock, *reset = (self._value((bit,)).text for bit in control)
            lines = [_statement(f"{n} <=", self._value(c.operands[0])) for n, c in group.items()]
            if reset:
                values = [
                    f"{name} <= {self._operand(c, c.reset).text};" for name, c in group.items()
                ]
                lines = [
                    f"if ({reset[0]}) begin",
                    *_indent(values),
                    "end else begin",
                    *_indent(lines),
                ]
                lines.append("end")
            if enable:
                lines = [_wrap(f"if ({self._value(enable).text}) begin"), *_indent(lines), "end"]
            yield [f"always @(posedge {clock}) begin", *_indent(lines), "end"]

    def _instance(self, child: Scope) -> list[str]:
        ports, settings = self._children[child], ""
        if child.instance and child.instance.parameters:
            values = (f".{name}({value})" for name, value in child.instance.parameters.items())
            settings = f" #({', '.join(values)})"
        pins = [
            _wrap(f".{name}({self._wires[child].get(port) or self._value(port.bits).text})")
            for name, port in zip(port_names(ports), ports, strict=True)
        ]
        head = f"{self._modules[child]}{settings} {self._instances[child]} ("
        return [head, *_indent([",\n".join(pins)]), ");"]

    def _text(self) -> str:
        outputs = [
            _statement(f"assign {name} =", self._value(port.bits))
            for name, port in self._ports.items()
            if port.flow == "output" and name not in self._driven
        ]
        blocks = [*self._always(), *map(self._instance, self._children)]
        states = [
            f"{declared('localparam', name, len(bits))} = {len(bits)}'d{number_of(bits)};"
            for name, bits in sorted(self._used_states.items(), key=lambda item: item[1][::-1])
        ]
        sections = [states, self._declarations, self._nets.statements, *blocks, outputs]
        for name in self._driven:
            self._nets.refer(self._ports[name].bits)
        if unread := ", ".join(self._nets.unread()):
            sink = f"wire {self._nets.reserve('unused')} = &{{1'b0, {unread}}};"
            sections.append([f"// {_UNUSED}", _wrap(sink)])
        ports = ",\n".join(
            declared(f"{port.flow} {self._kinds[name]}", name, len(port.bits))
            for name, port in self._ports.items()
        )
        body = "\n\n".join("\n".join(_indent(lines)) for lines in sections if lines)
        return f"(\n{_indent([ports])[0]}\n);\n{body}\nendmodule\n"


def _statement(target: str, expression: Expression) -> str:
    """On one line if it fits, and otherwise with a line for each choice."""
    line = f"{target} {expression.text};".replace("\n", " ")
    if len(line) <= _COLUMNS - 2 or "\n" not in expression.text:
        return _wrap(line)
    return "\n".join([target, *_indent(map(_wrap, f"{expression.text};".split("\n")))])


def _wrap(line: str) -> str:
    line = line.replace("\n", " ")
    if len(line) <= _COLUMNS - 6:
        return line
    return textwrap.fill(
        line, _COLUMNS - 6, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _indent(lines: Iterable[str]) -> list[str]:
    return [textwrap.indent(line, "  ") for line in lines]
