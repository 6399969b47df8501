"""The longest paths of a netlist, by OpenSTA."""

import re

import numpy as np

from codonmesh.floorplan.cost.period import OUTSIDE_FRACTION
from codonmesh.hdl.tools.programs import find_tool, run_tool, workspace

from .netlist import HIGH, LOW

_PERIOD = 100
_END = re.compile(r"^(\w+)\S* \(\w+\) +\S+ +\S+ +(\S+) \(\w+\)$", re.M)


def longest_paths(bench, libraries):
    """The period in ns that each kind of path needs. `libraries` are Liberty texts.

    A path from a macro is named "from" its block, and any other "to" the register
    at which it ends, without that name's numbers.
    """
    netlist, wire = bench.netlist, bench.figures.short_wire
    verilog, ends, starts = _verilog(netlist, bench.cells, bench.macros)
    fan_outs = sorted(map(int, set(re.findall(r"wire w(\d+)_", verilog))))
    report = "report_checks -format end -digits 4 -group_count"
    script = [
        *(f"read_liberty {number}.lib" for number in range(len(libraries))),
        "set_cmd_units -time ns -capacitance pF",
        "read_verilog flat.v",
        "link_design flat",
        # OpenSTA 2.0 would credit a clock gate's delay to the paths behind it.
        "set sta_crpr_enabled 0",
        f"create_clock -name clk -period {_PERIOD} [get_ports clk]",
        "set_input_delay -clock clk 0 [get_ports in*]",
        "set_output_delay -clock clk 0 [all_outputs]",
        *(f"set_load {pins * wire:.4f} [get_nets w{pins}_*]" for pins in fan_outs),
        # The paths to a built clock gate end at its latch.
        "set sta_gated_clock_checks_enabled 0",
        'puts "== from a port"',
        f"{report} 1 -from [get_ports in*]",
    ]
    for block, names in starts.items():
        script += [f'puts "== from {block}"', f"{report} 1 -from [get_cells {{{' '.join(names)}}}]"]
    script += [
        f"set_false_path -from [get_cells {{{' '.join(names)}}}]" for names in starts.values()
    ]
    script += ['puts "== to"', f"{report} {len(ends) + netlist.nets // 100}"]
    files = {f"{number}.lib": text for number, text in enumerate(libraries)}
    with workspace(files | {"flat.v": verilog, "paths.tcl": "\n".join(script)}) as folder:
        sta = find_tool("sta", "Timing", "opensta")
        log = run_tool("OpenSTA", [sta, "-no_splash", "-exit", "paths.tcl"], folder)
    assert "Error" not in log, log[-2000:]
    paths, latches = {}, {}
    for number, (kind, found) in enumerate(netlist.kinds.items()):
        if (cell := bench.cells[kind]).group.of_kind("latch"):
            latches |= {f"c{number}_{row}": cell for row in range(len(found.blocks))}
    for section in log.split("== ")[1:]:
        title = section.partition("\n")[0]
        for end, slack in _END.findall(section):
            name = f"to {ends.get(end, 'a port')}" if title == "to" else title
            needed = _PERIOD - float(slack)
            if latch := latches.get(end):
                # Its slack counts to the falling edge, but it stays open until the rising one.
                needed += latch.delay(latch.outputs[0], bench.figures.slew, wire) - _PERIOD / 2
            needed /= 1 - OUTSIDE_FRACTION * ("a port" in name)
            paths[name] = max(needed, paths.get(name, 0))
    return paths


def _verilog(netlist, cells, macros):
    """The flat netlist, what each clocked cell is called, and the macros of each block.

    A net's name says how many pins it drives.
    """
    sinks = [nets.ravel() for _, _, nets in netlist.pins(cells, "inputs")]
    counts = np.bincount(np.concatenate(sinks), minlength=netlist.nets).tolist()
    names = [f"w{count}_{net}" for net, count in enumerate(counts)]
    ports = {}
    for direction, prefix, found in (
        ("input", "in", netlist.inputs),
        ("output", "out", netlist.outputs),
    ):
        for net in np.concatenate(list(found.values())).tolist():
            if net > HIGH and net not in ports:
                names[net] = "clk" if net == netlist.inputs["clk"][0] else f"{prefix}{net}"
                ports[net] = direction
    names[LOW], names[HIGH] = "1'b0", "1'b1"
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


def _joined(names, nets):
    return names[nets[0]] if len(nets) == 1 else f"{{{', '.join(names[n] for n in nets[::-1])}}}"
