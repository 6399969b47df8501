"""The longest paths of a layout and its hold violations, by OpenSTA.

Clocks are propagated through the tree, and ports are timed against the clock's mean arrival at the
registers. A buffer drives each input.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from calibration.layout.flow import Layout
from codonmesh.floorplan.cost.period import OUTSIDE_FRACTION
from codonmesh.hdl.tools.cell_figures import LibraryFigures
from codonmesh.hdl.tools.cells import Cell
from codonmesh.hdl.tools.programs import find_tool, run_tool, workspace

from .netlist import HIGH, LOW, Netlist

_PERIOD = 100
_END = re.compile(r"^(\w+)\S* \(\w+\) +\S+ +\S+ +(\S+) \(\w+\)$", re.M)
_CONSTRAINTS = f"""read_verilog flat.v
link_design flat
read_spef flat.spef
# OpenSTA 2.0 would credit a clock gate's delay to the paths behind it.
set sta_crpr_enabled 0
# The paths to a built clock gate end at its latch.
set sta_gated_clock_checks_enabled 0
create_clock -name clk -period {_PERIOD} [get_ports clk]
set_propagated_clock clk
set_driving_cell -lib_cell $buffer [all_inputs]
set arrivals {{}}
foreach pin [all_registers -edge_triggered -clock_pins] {{
  foreach seconds [[lindex [$pin vertices] 0] arrivals_clk rise [get_clocks clk] rise] {{
    if {{abs($seconds) < 1}} {{ lappend arrivals [expr 1e9 * $seconds] }}
  }}
}}
set latency [expr ([join $arrivals +]) / [llength $arrivals]]
set skew [expr [tcl::mathfunc::max {{*}}$arrivals] - [tcl::mathfunc::min {{*}}$arrivals]]
puts "clock $latency $skew"
set_input_delay -clock clk $latency [get_ports in*]
set_output_delay -clock clk -$latency [all_outputs]
set_false_path -hold -from [get_ports in*]
set_false_path -hold -to [all_outputs]"""


class Analysis(NamedTuple):
    """The period that each kind of path needs, and the slack of each hold check that fails, in ns.

    A path from a macro is named "from" its block, and any other "to" the register at which it
    ends, without that name's numbers. `latency` and `skew` are those of the clock at the registers.
    """

    paths: dict[str, float]
    holds: list[float]
    latency: float
    skew: float


def analyse(
    layout: Layout, cells: Mapping[str, Cell], libraries: Sequence[str], macro_derate: float = 1
) -> Analysis:
    """`libraries` are the Liberty texts of `cells`. Macros take `macro_derate` times as long."""
    netlist = layout.netlist
    macros = {kind for kind, found in netlist.kinds.items() if found.names[0] in layout.die.macros}
    names, ports = _net_names(netlist)
    verilog, ends, starts = _verilog(netlist, cells, macros, names, ports)
    # Every end is reported, since the least slack is often a latch's, which has half a period.
    report = f"report_checks -format end -digits 4 -group_count {netlist.nets}"
    from_macros = {block: f"[get_cells {{{' '.join(each)}}}]" for block, each in starts.items()}
    script = [
        *(f"read_liberty {number}.lib" for number in range(len(libraries))),
        "set_cmd_units -time ns -capacitance pF",
        f"set buffer {layout.buffer}",
        _CONSTRAINTS,
        *(f"set_timing_derate -late -cell_delay {macro_derate} {c}" for c in from_macros.values()),
        'puts "== hold"',
        f"{report} -path_delay min -slack_max 0",
        'puts "== from a port"',
        f"{report} -from [get_ports in*]",
    ]
    for block, found in from_macros.items():
        script += [f'puts "== from {block}"', f"{report} -from {found}"]
    script += [f"set_false_path -from {found}" for found in from_macros.values()]
    script += ['puts "== to"', report]
    files = {f"{number}.lib": text for number, text in enumerate(libraries)}
    files |= {"flat.v": verilog, "flat.spef": "\n".join(_spef(layout, names, ports))}
    with workspace(files | {"paths.tcl": "\n".join(script)}) as folder:
        sta = find_tool("sta", "Timing", "opensta")
        log = run_tool("OpenSTA", [sta, "-no_splash", "-exit", "paths.tcl"], folder)
    complaints = re.findall(r"Error.*|.*flat\.spef.*", log)
    assert not complaints, complaints[:3]
    start, hold, *sections = log.split("== ")
    figures = LibraryFigures({name: cell for name, cell in cells.items() if name not in macros})
    paths, latches = {}, {}
    for number, (kind, found) in enumerate(netlist.kinds.items()):
        if (cell := cells[kind]).group.of_kind("latch"):
            delay = cell.delay(cell.outputs[0], figures.slew, figures.short_wire)
            latches |= {f"c{number}_{row}": float(delay) for row in range(len(found.blocks))}
    for section in sections:
        title = section.partition("\n")[0]
        for end, slack in _END.findall(section):
            name = f"to {ends.get(end, 'a port')}" if title == "to" else title
            needed = _PERIOD - float(slack)
            if end in latches:
                # Its slack counts to the falling edge, but it stays open until the rising one.
                needed += latches[end] - _PERIOD / 2
            needed /= 1 - OUTSIDE_FRACTION * ("a port" in name)
            paths[name] = max(needed, paths.get(name, 0))
    holds = [float(slack) for _, slack in _END.findall(hold) if float(slack) < 0]
    latency, skew = map(float, re.search(r"^clock (.*)", start, re.M)[1].split())
    # OpenSTA 2.0 takes the delay in a scalar table to be in seconds.
    assert latency < _PERIOD, f"the clock takes {latency:g} ns to reach the registers"
    return Analysis(paths, holds, latency, skew)


def _net_names(netlist: Netlist) -> tuple[list[str], dict[int, str]]:
    """The name of each net, and the direction of those that are ports."""
    names, ports = ["1'b0", "1'b1", *(f"w{net}" for net in range(HIGH + 1, netlist.nets))], {}
    for direction, found in (("input", netlist.inputs), ("output", netlist.outputs)):
        for net in np.concatenate(list(found.values())).tolist():
            if net not in (LOW, HIGH) and net not in ports:
                names[net], ports[net] = f"{direction.removesuffix('put')}{net}", direction
    names[netlist.inputs["clk"][0]] = "clk"
    return names, ports


def _spef(layout: Layout, names: list[str], ports: dict[int, str]) -> Iterator[str]:
    """Each net as a star from its driver. A sink's arm has the resistance of the way to it."""
    yield '*SPEF "IEEE 1481-1998"'
    yield from (f'*{key} ""' for key in ("DESIGN", "DATE", "VENDOR", "PROGRAM", "VERSION"))
    yield '*DESIGN_FLOW ""\n*DIVIDER /\n*DELIMITER :\n*BUS_DELIMITER [ ]'
    yield "*T_UNIT 1 NS\n*C_UNIT 1 PF\n*R_UNIT 1 OHM\n*L_UNIT 1 HENRY"
    numbers = {kind: number for number, kind in enumerate(layout.netlist.kinds)}
    capacitances, lengths = layout.capacitances, layout.lengths
    for net, pins in layout.pins.items():
        if ports.get(net) == "input" and not all(pin.kind for pin in pins[1:]):
            # An input that is also an output is one port here.
            pins = [pins[0], *(pin for pin in pins[1:] if pin.kind)]
        nodes = [
            f"c{numbers[pin.kind]}_{pin.row}:{pin.name}" if pin.kind else names[net] for pin in pins
        ]
        if len(nodes) < 2:
            continue
        yield f"*D_NET {names[net]} {capacitances[net]:.6f}\n*CAP"
        arm = capacitances[net] / 2 / (len(nodes) - 1)
        yield f"1 {nodes[0]} {capacitances[net] / 2:.6f}"
        yield from (f"{number} {node} {arm:.6f}" for number, node in enumerate(nodes[1:], 2))
        yield "*RES"
        per_um = layout.metal.resistance * lengths[net] / max(layout.estimates[net], 1)
        for number, (node, pin) in enumerate(zip(nodes[1:], pins[1:], strict=True), 1):
            way = abs(pin.x - pins[0].x) + abs(pin.y - pins[0].y)
            yield f"{number} {nodes[0]} {node} {max(1, per_um * way):.1f}"
        yield "*END"


def _verilog(
    netlist: Netlist,
    cells: Mapping[str, Cell],
    macros: set[str],
    names: list[str],
    ports: dict[int, str],
) -> tuple[str, dict[str, str], dict[str, list[str]]]:
    """The flat netlist, what each clocked cell is called, and the macros of each block."""
    lines = [f"module flat({', '.join(names[net] for net in ports)});"]
    lines += [f"{ports.get(net, 'wire')} {names[net]};" for net in range(HIGH + 1, netlist.nets)]
    ends, starts = {}, {}
    for number, (kind, found) in enumerate(netlist.kinds.items()):
        cell = cells[kind]
        columns = [
            [f".{pin}({_joined(names, row)})" for row in nets.tolist()]
            for pin, nets in found.pins.items()
        ]
        is_logic = cell.is_logic and cell.function is not None
        for row, pins in enumerate(zip(*columns, strict=True)):
            instance, block = f"c{number}_{row}", netlist.block_names[found.blocks[row]]
            lines.append(f"{kind} {instance} ({', '.join(pins)});")
            if kind in macros:
                starts.setdefault(block, []).append(instance)
                ends[instance] = f"{block}/macro"
            elif cell.is_flip_flop:
                held = netlist.net_names[found.pins[cell.outputs[0]][row, 0]]
                ends[instance] = block + ":" + re.sub(r".*/|[\d\[\]]", "", held)
            elif not is_logic:
                ends[instance] = f"{block}:clock gate"
    return "\n".join([*lines, "endmodule\n"]), ends, starts


def _joined(names: list[str], nets: list[int]) -> str:
    return names[nets[0]] if len(nets) == 1 else f"{{{', '.join(names[n] for n in nets[::-1])}}}"
