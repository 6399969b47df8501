"""Two maps for Yosys's `techmap` that save energy, and the commands that apply them.

One puts a clock gate before each register that has an enable. Yosys's own pass for that is newer
than the Yosys of most systems. The other reads memories of flip-flops through decoders.
"""

from codonmesh.floorplan.cost.technology import FEWEST_GATED_BITS, ClockGate
from codonmesh.hdl.common.templates import render


def clock_gate_map(gate: ClockGate) -> str:
    """The Verilog that `gating_script` reads."""
    return render(__package__, "clock_gates.v.j2", gate=gate)


def built_gate(gate: ClockGate) -> str:
    """A map that replaces each clock gate by its `cells`, once the design is mapped."""
    return render(__package__, "built_gate.v.j2", gate=gate)


def gating_script(gate: ClockGate, map_file: str) -> list[str]:
    """The commands that gate registers while those are still whole words."""
    shares_an_enable = f"t:{gate.name} %ci1:+[{gate.enable}] %co1:+[EN]"
    return [
        "opt_clean",
        "opt -fast",
        f"techmap -D FEWEST_BITS={FEWEST_GATED_BITS} -map {map_file}",
        "opt_clean",
        f"techmap -D FEWEST_BITS=1 -map {map_file} {shares_an_enable}",
        "opt -fast",
        f"opt_merge -share_all t:{gate.name}",
        "hierarchy -check",
    ]


def decoded_rows_map(gate: ClockGate | None) -> str:
    """The Verilog that `decoding_script` reads."""
    return render(__package__, "decoded_rows.v.j2", gate=gate)


def decoding_script(map_file: str) -> list[str]:
    """The commands that build the memory modules' rows, before Yosys has merged any register."""
    return [
        "proc",
        "opt_clean",
        "memory_collect",
        f"techmap -map {map_file} *_ram* *_register_file*",
    ]
