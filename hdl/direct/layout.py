"""Where everything stands in the direct style's two words."""

from typing import Any

from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.hdl.common.axis import Ports


def direct_ports(design: DirectDesign) -> Ports:
    """AXI4-Stream wants whole bytes. Spare input bits are ignored, and spare output bits are 0."""
    in_bits, out_bits = (-(-bits // 8) * 8 for bits in (design.input_bits, design.result_bits))
    return Ports(in_bits, out_bits, kind=design.options.port)


def direct_words(design: DirectDesign) -> dict[str, Any]:
    """Both words and the timing, for JSON. Item i of a field starts at `offset` + i × `width`."""
    ports = direct_ports(design)
    return {
        "input": {"width": ports.in_bits, "fields": _input_fields(design)},
        "output": {"width": ports.out_bits, "fields": _output_fields(design)},
        "streaming": design.streaming,
        "clocks_per_cycle": design.clocks_per_cycle,
        "latency": design.latency(),
    }


def _field(offset: int, width: int, count: int = 1, is_signed: bool = False) -> dict[str, Any]:
    return {"offset": offset, "width": width, "count": count, "signed": is_signed}


def _input_fields(design: DirectDesign) -> dict[str, Any]:
    """Columns are one field if all have one width and sign, and otherwise each is its own."""
    if not (fixed := design.fixed_point):
        return {"inputs": _field(0, 1, design.network.inputs)}
    starts, widths = fixed.starts.tolist(), fixed.widths.tolist()
    signs = (fixed.least < 0).tolist()
    fields = {"columns": _field(0, widths[0], len(widths), signs[0])}
    if len(set(widths)) > 1 or len(set(signs)) > 1:
        fields = {f"column{n}": _field(starts[n], w, 1, signs[n]) for n, w in enumerate(widths)}
    return fields | (
        {"gaps": _field(starts[-1], 1, len(fixed.flagged))} if fixed.flagged.size else {}
    )


def _output_fields(design: DirectDesign) -> dict[str, Any]:
    fields, offset = {}, 0
    for name, field in design.result_fields.items():
        fields["class" if name == "winner" else name] = _field(offset, *field)
        offset += field.width * field.items
    return fields
