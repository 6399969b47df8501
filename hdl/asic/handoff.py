"""What a flow needs beside the Verilog: a script for Yosys, constraints, and the macros' places."""

from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import TIME_UNITS
from codonmesh.hdl.asic.memories import macros_in, stand_ins, with_macros
from codonmesh.hdl.asic.places import places_script
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.tools.synthesis import synthesis_script
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.support.limits import Limit
from codonmesh.model.support.words import energy, figure

PLACED_MACROS = Limit("the number of macros", 1 << 18, least=0)
LIBRARY, SCRIPT, STAND_INS = "syn/cells.lib", "syn/synth.ys", "syn/macros.v"
PLACES, CONSTRAINTS, NETLIST = "syn/macros.tcl", "syn/constraints.sdc", "syn/netlist.v"
_STARTING_PERIOD_NS = 10
_DONT_USE_YOSYS = "0.39"


def real_macros(priced: Price) -> list[Macro]:
    return [] if priced.ram_by_formula else macros_in(item.arrangement for item in priced.memories)


def as_priced(rtl: Rtl, priced: Price) -> Rtl:
    """Give the Verilog for a technology the memories that were priced, unless by a formula."""
    if priced.ram_by_formula:
        return rtl
    count = sum(item.count * sum(item.arrangement.macros.values()) for item in priced.memories)
    PLACED_MACROS.check(count, "`tech`")
    return with_macros(rtl, (item.arrangement for item in priced.memories))


def constraints(rtl: Rtl, priced: Price | None) -> str:
    """The clock and the ports' delays, which every export has. Without a price they are in ns."""
    unit = priced.tech.time_unit if priced else "1ns"
    estimate = priced and priced.period_ns
    period = float(f"{(estimate or _STARTING_PERIOD_NS) * 1000 / TIME_UNITS[unit]:.3g}")
    return render(
        __package__,
        "constraints.sdc.j2",
        unit=unit,
        period=period,
        is_estimate=bool(estimate),
        pins=wrapper_of(rtl.ports).pins(),
    )


def handoff_files(rtl: Rtl, priced: Price) -> dict[str, bytes]:
    """The folder `syn` of an export whose `rtl` is `as_priced`."""
    tech, macros = priced.tech, real_macros(priced)
    # A library that comes with the export has no banned cells, so older Yosys can run the script.
    banned = () if tech.liberty else tech.dont_use
    script = [
        f"# Run `yosys {SCRIPT}` in the export's folder, with the cell library at {LIBRARY}.",
        *[f"# -dont_use needs Yosys {_DONT_USE_YOSYS} or later."] * bool(banned),
        f"read_liberty -lib -ignore_miss_func {LIBRARY}",
        *[f"read_verilog -lib {STAND_INS}"] * bool(macros),
        *(f"read_verilog rtl/{name}" for name in sorted(rtl.files)),
        *synthesis_script(rtl.top, LIBRARY, banned, with_memories=not priced.ram_by_formula),
        "setundef -zero",
        "splitnets",
        "opt_clean -purge",
        f"stat -liberty {LIBRARY}",
        f"write_verilog -noattr -noexpr {NETLIST}",
    ]
    texts = {SCRIPT: "\n".join(script) + "\n"}
    if macros:
        places = places_script(priced, wrapper_of(rtl.ports).core)
        texts |= {STAND_INS: stand_ins(macros), PLACES: places}
    files = {name: text.encode() for name, text in texts.items()}
    return files | ({LIBRARY: tech.liberty} if tech.liberty else {})


def handoff_section(rtl: Rtl, priced: Price) -> str:
    """The data sheet's section on the technology, in Markdown."""
    return render(
        __package__,
        "datasheet.md.j2",
        area=priced,
        gate=rtl.clock_gate,
        figure=figure,
        energy=energy,
        yosys=_DONT_USE_YOSYS,
        has_macros=bool(real_macros(priced)),
    )
