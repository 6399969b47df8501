"""The direct style's part of an export's data sheet."""

from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.hdl.direct.layout import direct_words

_MEANINGS = {
    "inputs": "The input vector",
    "bits": "1 if output CN i fires",
    "sums": "The sum of output CN i, in two's complement",
    "cycles": "The number of cycles that were run",
}


def describe(design: DirectDesign) -> str:
    """Markdown on the words and the timing."""
    lines = [
        "## Word layout",
        "",
        "The network is wired in, so there is nothing to load. Send one word for each vector. One",
        "word comes back for each, in order, with the TLAST that its vector had.",
        "",
        "| Port | Bits | Field | Item i | Meaning |",
        "|---|---|---|---|---|",
    ]
    layout = direct_words(design)
    for port, word, spare in (("s", "input", "Ignored"), ("m", "output", "Always 0")):
        name, end = f"`{port}_axis_tdata`", 0
        for key, field in layout[word]["fields"].items():
            offset, width = field["offset"], field["width"]
            end = offset + width * field["count"]
            item = f"`[{offset} + {width}*i +: {width}]`" if key == "sums" else "`[i]`"
            item = "" if key == "cycles" else item
            lines.append(f"| {name} | {end - 1}:{offset} | {key} | {item} | {_MEANINGS[key]} |")
        if end < layout[word]["width"]:
            lines.append(f"| {name} | {layout[word]['width'] - 1}:{end} | | | {spare} |")
    return "\n".join([*lines, "", "## Timing", "", *_timing(design), ""])


def _timing(design: DirectDesign) -> list[str]:
    if design.streaming:
        pace = [
            "- A vector can enter on every clock.",
            f"- Its result can be taken {design.latency()} clocks after the vector was.",
            "- While results are held back, the whole pipeline stops and `s_axis_tready` falls.",
        ]
    else:
        pace = [
            "- The network has feedback, so it works on one vector at a time.",
            f"- A cycle takes {design.clocks_per_cycle} clocks. The run ends after the first cycle "
            f"that changes no bit, or after {design.network.cycles:,}.",
            f"- After n cycles the result can be taken {design.clocks_per_cycle}n + 1 clocks after "
            "the vector was. The next vector can enter one clock after the result has left.",
        ]
    return [
        *pace,
        "- A reset drops any work in hand.",
        "- No output depends on an input within a clock.",
        "- `m_axis_tdata` and `m_axis_tlast` mean something only while `m_axis_tvalid` is high.",
    ]
