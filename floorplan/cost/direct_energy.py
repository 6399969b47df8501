"""The work that direct wiring does for one vector."""

import math
from collections.abc import Iterator

from codonmesh.floorplan.cost.direct_logic import Tally
from codonmesh.floorplan.cost.energy import Work
from codonmesh.floorplan.cost.logic import cells_of
from codonmesh.floorplan.workload import Workload

# The terms of the area fall into these groups, by a word of their names.
_GROUPS = {
    "table": "tables",
    "state": "state",
    "merged": "operands",
    "operand": "operands",
    "counter": "counters",
    "adders": "counters",
    "carries": "counters",
    "chain": "counters",
    "count": "counters",
    "top": "counters",
    "encoder": "encoder",
}
# A flip-flop's output takes about as much to change as this area of gates, in NAND2s.
_FLIP_FLOP = 2
# The bits of a column's code are taken to be random.
_CODE_CHANGES = 0.5


def direct_work(
    terms: Tally, workload: Workload, *, streaming: bool, clocks: float, pitch: float
) -> Iterator[Work]:
    """A vector takes `clocks`, and CNs are `pitch` µm apart."""
    rates, sizes = workload.mean_switching, Tally()
    for term, count in terms.items():
        group = next((_GROUPS[word] for word in term.split() if word in _GROUPS), "others")
        cells = cells_of("direct", {term: count})
        sizes[group] += cells.gates + _FLIP_FLOP * cells.flip_flops
    # A sum changes if any of its operands does, so its bits follow theirs less than in proportion.
    sums = math.sqrt(rates.entries)
    tables = {
        "tables by taps": sizes["tables"] * rates.taps,
        "tables": sizes["tables"] * rates.entries,
    }
    yield Work("tables", "direct", "tables", switched=tables)
    yield Work(
        "taps",
        "direct",
        "taps",
        switched={
            "taps": workload.taps * rates.taps,
            "state": sizes["state"] * (rates.taps + rates.bits) / 2,
        },
        wire=workload.wires.routed * workload.cns * pitch * rates.taps,
    )
    # A stage loads once in each cycle, and a stream's second cycle is not run.
    flip_flops = cells_of("direct", terms).flip_flops
    passes = 1 if streaming else workload.cycles_per_vector
    control = terms["control registers"] + terms["stages"]
    clocked = {"flip-flops": passes * flip_flops, "control": clocks * control}
    logic = {
        "operands": sizes["operands"] * rates.entries,
        "counters by operands": sizes["counters"] * rates.entries,
        "counters": sizes["counters"] * sums,
        "encoder": sizes["encoder"] * _CODE_CHANGES,
        "others": sizes["others"] * sums,
    }
    yield Work("logic", "direct", "logic", clocked, logic, clocks * flip_flops)
