"""What a flow needs beside the Verilog: a script, the macros' places, and a configuration."""

from codonmesh.floorplan.cost.macros import FIXED, Macro
from codonmesh.floorplan.cost.price import Price
from codonmesh.hdl.asic.librelane import has_configuration, librelane_files
from codonmesh.hdl.asic.memories import STAND_INS, macros_in, stand_ins, with_macros
from codonmesh.hdl.asic.places import places_script
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.tools.synthesis import synthesis_script
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.support.limits import Limit
from codonmesh.model.support.words import energy, figure

PLACED_MACROS = Limit("the number of macros", 1 << 18, least=0)
LIBRARY, SCRIPT = "syn/cells.lib", "syn/synth.ys"
PLACES, NETLIST = "syn/macros.tcl", "syn/netlist.v"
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
    texts |= librelane_files(rtl, priced) if has_configuration(priced) else {}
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
        macros=real_macros(priced),
        librelane=has_configuration(priced) and priced.tech.librelane,
        macro_inputs=macro_inputs(priced),
    )


def macro_inputs(priced: Price) -> int:
    """The pins of all macros that logic drives, at each of which hold is checked."""
    return sum(
        priced.macros[macro.name] * macro.pin_width(pin)
        for macro in real_macros(priced)
        for pin, role in macro.pins.items()
        if role.split()[0] not in (*FIXED, "clock", "read_data")
    )
