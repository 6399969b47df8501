"""The compressor tree that adds a CN's codons, and counts candidates among winners."""

from codonmesh.floorplan.direct.adders import COUNTER_BITS, AdderPlan
from codonmesh.hdl.direct.nets import NOTHING, Bits, Constant, Net, Sliceable, cat, split
from codonmesh.hdl.direct.stages import Stages


def adder_module(name: str, plan: AdderPlan, *, registered: bool, streaming: bool) -> str:
    """Adds its operands and a constant, `plan.stages` clocks later, or one more if `registered`.

    Ports
    -----
    operands : in
        Unsigned numbers side by side, the first lowest, each as wide as its mask.
    offset : in, `plan.width` bits
        The constant. The port exists only if `plan.has_offset`.
    sum : out, `plan.width` bits
    """
    stages = Stages(streaming)
    operands = stages.input("operands", sum(mask.bit_length() for mask in plan.masks))
    offset = stages.input("offset", plan.width) if plan.has_offset else None
    hold = stages.register if registered else stages.wire
    columns = [hold(bits, f"column{n}") for n, bits in enumerate(_columns(plan, operands))]
    for layer in range(plan.layers):
        for weight, bits in enumerate(_count(stages, columns, f"layer{layer}")):
            net, waits = f"layer{layer}_{weight}", plan.heights[layer][weight] < COUNTER_BITS
            if plan.ends_stage(layer):
                columns[weight] = stages.register(bits, net, reset=waits)
            else:
                columns[weight] = stages.wire(bits, net)

    rows = [
        cat(bits[row] if row < len(bits) else Constant(0, 1) for bits in columns[: plan.width])
        for row in range(max(plan.heights[-1]))
    ]
    rows += [offset] if offset else []
    for depth in range((len(rows) - 1).bit_length()):
        pairs, rows = [rows[first : first + 2] for first in range(0, len(rows), 2)], []
        for pair in pairs:
            total, net = _add(pair, plan.width), f"row{depth}_{len(rows)}"
            rows.append(total if total is offset else stages.register(total, net, reset=not depth))
    stages.output("sum", rows[0].widened(plan.width))
    clocks = plan.stages + registered
    return stages.verilog(name, f"Adds {len(plan.masks)} operands. Latency in clocks: {clocks}.")


def _columns(plan: AdderPlan, operands: Net) -> list[Bits]:
    """The operands' bits that vary, gathered by weight."""
    columns: list[list[Bits]] = [[] for _ in plan.heights[0]]
    first = 0
    for mask in plan.masks:
        for weight in range(mask.bit_length()):
            if mask >> weight & 1:
                columns[weight].append(operands[first + weight])
        first += mask.bit_length()
    return [cat(column) for column in columns]


def _count(stages: Stages, columns: list[Sliceable], layer: str) -> list[Bits]:
    """One layer of counters. Those of a column work side by side, on seven slices of it."""
    after: list[list[Bits]] = [[NOTHING] for _ in range(len(columns) + 2)]
    for weight, column in enumerate(columns):
        counters, name = len(column) // COUNTER_BITS, f"{layer}_{weight}"
        # Bits that have waited go first, so that none waits long.
        after[weight][0] = column[counters * COUNTER_BITS :]
        if not counters:
            continue
        a, b, c, d, e, f, g = split(column[: counters * COUNTER_BITS], counters)
        odd, first_two = _full_add(stages, a, b, c, f"{name}_abc")
        ones, second_two = _full_add(stages, odd, d, e, f"{name}_abcde")
        twos = stages.wire(first_two ^ second_two, f"{name}_twos")
        fours = stages.wire(first_two & second_two, f"{name}_fours")
        # A LUT counts five bits and adds a sixth. The seventh is its chain's carry in.
        counts = [
            stages.wire(
                cat([ones[n], twos[n], fours[n]]) + f[n].widened(3) + g[n].widened(3),
                f"{name}_count{n}",
            )
            for n in range(counters)
        ]
        for step in range(3):
            after[weight + step] += [count[step] for count in counts]
    # The total is known to fit, so nothing is ever carried out of the top column.
    return [cat(parts) for parts in after[:-2]]


def _full_add(stages: Stages, a: Bits, b: Bits, c: Bits, name: str) -> tuple[Sliceable, Sliceable]:
    odd = stages.wire(a ^ b, f"{name}_half")
    return stages.wire(odd ^ c, f"{name}_sum"), stages.wire(a & b | odd & c, f"{name}_carry")


def _add(rows: list[Bits], most_bits: int) -> Bits:
    """The sum of one or two rows, with its carry if there is room."""
    if len(rows) == 1:
        return rows[0]
    width = min(max(map(len, rows)) + 1, most_bits)
    return rows[0].widened(width) + rows[1].widened(width)
