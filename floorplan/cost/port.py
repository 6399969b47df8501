"""The area and the pace of a port, from its own counts and the words that a design needs."""

import numpy as np

from codonmesh.floorplan.cost.logic import mix_area
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.direct.comparators import plan_encoder
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.ports import PORTS
from codonmesh.model.shape import Shape


def port_mm2(
    hardware: ChipOptions, tech: Technology, in_bits: int = WORD, out_bits: int = WORD
) -> float:
    """For a core that reads `in_bits` of a beat and gives `out_bits`."""
    cells, gate = PORTS[hardware.port].cells(in_bits, out_bits), tech.clock_gate
    # Without a clock gate, a bit is held by a multiplexer.
    gates = {**cells.gates, "mux2": cells.gates.get("mux2", 0) + (0 if gate else cells.held_bits)}
    area = (cells.flip_flops + cells.held_bits) * tech.cells["dff"]
    area += mix_area(gates, tech.scaled_cells)
    return (area + cells.held_words * (gate.area if gate else 0)) / 1e6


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
    """The clocks for which one vector keeps the port's bridge busy."""
    if isinstance(design, Shape):
        bits = direct_beat_bits(design) if hardware.direct else (design.cns, design.cns)
    elif isinstance(design, DirectDesign):
        bits = design.input_bits, design.result_bits
    else:
        bits = design.layout.input_order.size, design.layout.output_order.size
    # On a mesh a command comes before the input words, and a status after the output words.
    writes, reads = (-(-each // WORD) + (not hardware.direct) for each in bits)
    beats = 2 if hardware.direct else writes + reads
    return PORTS[hardware.port].clocks(writes, reads, beats)
