"""The core file by which FuseSoC finds an export's files, lints them and runs its testbench."""

from collections.abc import Collection

from codonmesh.hdl.asic.constraints import CONSTRAINTS
from codonmesh.hdl.asic.memories import STAND_INS
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.verilog import Rtl


def core_file(rtl: Rtl, files: Collection[str], summary: str) -> str:
    """`files` are the names of the export's other files."""

    def named(folder: str, *endings: str) -> list[str]:
        return sorted(name for name in files if name.startswith(folder) and name.endswith(endings))

    return render(
        __package__,
        "fusesoc.core.j2",
        top=rtl.top,
        bench=module_name("testbench", rtl.top),
        summary=summary,
        rtl=named("rtl/", ".v"),
        stand_ins=named(STAND_INS, ".v"),
        testbench=named("tb/", ".v"),
        words=named("", ".hex"),
        constraints=CONSTRAINTS,
    )
