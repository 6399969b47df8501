"""The process in which Yosys runs: commands come on standard input, one to a line."""

import sys

from pyosys import libyosys as yosys

_SAME_WIDTH = {"$add", "$sub", "$mul", "$neg", "$not", "$and", "$or", "$xor", "$xnor"}
_SHIFTS = {"$shift", "$shl", "$shr", "$sshl", "$sshr"}
_COMPARISONS = {"$eq", "$ne", "$lt", "$le", "$gt", "$ge"}


def even_widths(design: yosys.Design) -> None:
    """Spell out every widening and narrowing that Verilog would do silently, for linters."""
    for module in design.selected_whole_modules_warn():
        for cell in module.selected_cells():
            kind = cell.type.str()
            if kind == "$logic_not" and _width(cell, "A") > 1:
                _compare_with_zero(cell)
            elif kind in _COMPARISONS:
                _widen(module, cell, "AB")
            elif kind in _SHIFTS:
                _widen(module, cell, "AY")
            elif kind in _SAME_WIDTH:
                _widen(module, cell, "AY" if kind in ("$neg", "$not") else "ABY")


def _width(cell: yosys.Cell, port: str) -> int:
    return cell.getPort(f"\\{port}").size()


def _compare_with_zero(cell: yosys.Cell) -> None:
    cell.type = "$eq"
    cell.setPort("\\B", yosys.SigSpec(0, _width(cell, "A")))
    cell.setParam("\\B_SIGNED", cell.getParam("\\A_SIGNED"))
    cell.fixup_parameters()


def _widen(module: yosys.Module, cell: yosys.Cell, ports: str) -> None:
    width = max(_width(cell, port) for port in ports)
    for port in ports:
        bits = yosys.SigSpec(cell.getPort(f"\\{port}"))
        if bits.size() == width:
            continue
        if port == "Y":
            spare = module.addWire(f"{cell.name.str()}$spare", width - bits.size())
            bits.append(yosys.SigSpec(spare))
        else:
            bits.extend_u0(width, cell.getParam(f"\\{port}_SIGNED").as_bool())
        cell.setPort(f"\\{port}", bits)
    cell.fixup_parameters()


def main() -> None:
    design = yosys.Design()
    for command in sys.stdin.read().splitlines():
        if command == "even_widths":
            even_widths(design)
        else:
            yosys.run_pass(command, design)


if __name__ == "__main__":
    main()
