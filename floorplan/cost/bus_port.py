"""The area and the pace of the AXI4-Lite registers, counted from `hdl/common/registers.v.j2`."""

import numpy as np

from codonmesh.floorplan.cost.logic import mix_area
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.direct.comparators import plan_encoder
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.shape import Shape

_CONTROL_FLIP_FLOPS, _CONTROL_GATES = 14, 120
# To find the word of a beat that a write is for.
_GATES_PER_WORD = 3
# For a host that starts each access as soon as the last one is answered.
_CLOCKS_PER_WRITE, _CLOCKS_PER_READ = 3, 2


def port_mm2(
    hardware: ChipOptions, tech: Technology, in_bits: int = WORD, out_bits: int = WORD
) -> float:
    """For a core that reads `in_bits` of a beat and gives `out_bits`. Other ports cost nothing."""
    if hardware.port != "axi-lite":
        return 0.0
    held = in_bits + min(WORD, out_bits)
    words = [-(-bits // WORD) for bits in (in_bits, out_bits)]
    counters = sum((count - 1).bit_length() for count in words)
    gates = {
        "mux2": (0 if tech.clock_gate else held) + max(0, out_bits - WORD),
        "nand2": _CONTROL_GATES + min(WORD, out_bits) + _GATES_PER_WORD * (words[0] + counters),
    }
    flip_flops = held + counters + _CONTROL_FLIP_FLOPS
    area = flip_flops * tech.cells["dff"] + mix_area(gates, tech.scaled_cells)
    # Each word that is written is held behind a clock gate of its own, and so is the word read.
    return (area + (words[0] + 1) * (tech.clock_gate.area if tech.clock_gate else 0)) / 1e6


def direct_beat_bits(design: DirectDesign | Shape) -> tuple[int, int]:
    """The bits of a beat in that are read, since no others are stored, and those of a beat out."""
    if isinstance(design, Shape):
        return design.cns, design.cns * (1 + design.bits + design.codons.bit_length())
    read, fixed = design.used_inputs, design.fixed_point
    if not fixed:
        return len(read), design.result_bits
    columns = np.unique(fixed.encoder.source[read])
    flags = np.isin(fixed.flagged, columns).sum()
    _, tests, _ = plan_encoder(fixed, read)
    unread = fixed.widths * ~fixed.encoder.text
    np.minimum.at(unread, tests.column, tests.low)
    return int((fixed.widths - unread)[columns].sum() + flags), design.result_bits


def port_clocks(design: Design | Shape, hardware: ChipOptions) -> int:
    """The clocks for which one vector keeps the bus busy, with a read of STATUS for each beat."""
    if isinstance(design, Shape):
        bits = direct_beat_bits(design) if hardware.direct else (design.cns, design.cns)
    elif isinstance(design, DirectDesign):
        bits = design.input_bits, design.result_bits
    else:
        bits = design.layout.input_order.size, design.layout.output_order.size
    # On a mesh a command comes before the input words, and a status after the output words.
    writes, reads = (-(-each // WORD) + (not hardware.direct) for each in bits)
    beats = 2 if hardware.direct else writes + reads
    return _CLOCKS_PER_WRITE * writes + _CLOCKS_PER_READ * (reads + beats)
