"""A port's area, pace and work, from its own counts and the words that a design needs."""

import numpy as np

from codonmesh.floorplan.cost.energy import Work
from codonmesh.floorplan.cost.logic import mix_area
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.cost.wire_length import Region, placed
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.direct.comparators import plan_encoder
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.ports import PORTS
from codonmesh.model.shape import Shape

# The fraction of a word's bits that differ from those of the word before.
_CHANGES = 0.4


def port_mm2(
    hardware: ChipOptions, tech: Technology, in_bits: int = WORD, out_bits: int = WORD
) -> float:
    """For a core that reads `in_bits` of a beat and gives `out_bits`."""
    return port_region(hardware, tech, in_bits, out_bits).area / tech.placement_overhead / 1e6


def port_region(
    hardware: ChipOptions, tech: Technology, in_bits: int = WORD, out_bits: int = WORD
) -> Region:
    cells, gate = PORTS[hardware.port].cells(in_bits, out_bits), tech.clock_gate
    # Without a clock gate, a bit is held by a multiplexer.
    gates = {**cells.gates, "mux2": cells.gates.get("mux2", 0) + (0 if gate else cells.held_bits)}
    flip_flops = cells.flip_flops + cells.held_bits
    area = flip_flops * tech.cells["dff"] + mix_area(gates, tech.scaled_cells)
    return placed(gates, flip_flops, area + cells.held_words * (gate.area if gate else 0), tech)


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


def _words(design: Design | Shape, hardware: ChipOptions) -> tuple[int, int, int]:
    """The 32-bit words that one vector takes in and out, and the beats that carry them all."""
    if isinstance(design, Shape):
        bits = direct_beat_bits(design) if hardware.direct else (design.cns, design.cns)
    elif isinstance(design, DirectDesign):
        bits = design.input_bits, design.result_bits
    else:
        bits = design.layout.input_order.size, design.layout.output_order.size
    # On a mesh a command comes before the input words, and a status after the output words.
    writes, reads = (-(-each // WORD) + (not hardware.direct) for each in bits)
    return writes, reads, 2 if hardware.direct else writes + reads


def bus_words(design: Design | Shape, hardware: ChipOptions) -> int:
    """The words of a vector and its result that a bridge has addresses for, if there is one."""
    return sum(_words(design, hardware)[:2]) * bool(PORTS[hardware.port].bridge)


def port_clocks(design: Design | Shape, hardware: ChipOptions) -> int:
    """The clocks for which one vector keeps the port's bridge busy."""
    return PORTS[hardware.port].clocks(*_words(design, hardware))


def port_work(design: Design | Shape, hardware: ChipOptions, clocks: float) -> Work:
    """A vector takes `clocks`. An output drives as much outside the die as a gate does inside.

    The host of a bridge reads its status whenever it waits.
    """
    port, (writes, reads, _) = PORTS[hardware.port], _words(design, hardware)
    in_bits, out_bits, beats_in, beats_out = WORD, WORD, writes, reads
    if hardware.direct:
        assert isinstance(design, DirectDesign | Shape)
        (in_bits, out_bits), beats_in, beats_out = direct_beat_bits(design), 1, 1
    switched = {"output bits": _CHANGES * out_bits * beats_out}
    if not port.bridge:
        return Work("host", "port", "logic", switched=switched)
    cells = port.cells(in_bits, out_bits)
    all_reads = (clocks - port.clocks(writes, 0, 0)) / port.clocks(0, 1, 0)
    clocked = {
        "control": clocks * (cells.flip_flops + cells.held_words),
        "held bits": beats_in * in_bits + all_reads * (cells.held_bits - in_bits),
    }
    switched |= {
        "accesses": (writes + reads) * WORD,
        "offered bits": _CHANGES * (writes + beats_in) * in_bits,
    }
    flip_flops = cells.flip_flops + cells.held_bits
    return Work("host", "port", "logic", clocked, switched, clocks * flip_flops)
