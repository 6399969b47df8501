"""The work that direct wiring does for one vector.

A gate glitches when its inputs arrive at different times, and hands its glitches on. So they grow
with the depth of the logic since the last register, which a short latency makes large.
"""

import math
from collections.abc import Iterator

from codonmesh.floorplan.cost.direct_logic import Tally
from codonmesh.floorplan.cost.direct_period import PipelineLogic
from codonmesh.floorplan.cost.energy import Work
from codonmesh.floorplan.cost.logic import cells_of
from codonmesh.floorplan.cost.period import weights
from codonmesh.floorplan.workload import Workload

# The terms of the area fall into these groups, by a word of their names. Carry chains are among
# the others: the wider a sum, the less of its chain a carry travels.
_GROUPS = {
    word: group
    for group, words in {
        "tables": "table",
        "state": "state",
        "operands": "merged operand",
        "partial sums": "counter",
        "adders": "adders carries count",
        "choice of winners": "pool ranked compared chosen contestants candidates",
        "encoder": "encoder",
    }.items()
    for word in words.split()
}
# A flip-flop's output takes about as much to change as this area of gates, in NAND2s.
_FLIP_FLOP = 2
# The bits of a column's code are taken to be random.
_CODE_CHANGES = 0.5
# Each step of an adder, or of a choice, has this fraction of the gates of the one before it.
_NARROWING = 0.5
# The unit of depth, in typical gates.
_DEEP = 10


def direct_work(
    terms: Tally,
    pipeline: PipelineLogic,
    workload: Workload,
    *,
    streaming: bool,
    clocks: float,
    tap_wire: float,
) -> Iterator[Work]:
    """A vector takes `clocks`, and the long wires of all taps have `tap_wire` µm."""
    rates, sizes, depths = workload.mean_switching, Tally(), _depths(pipeline)
    for term, count in terms.items():
        group = next((_GROUPS[word] for word in term.split() if word in _GROUPS), "others")
        cells = cells_of("direct", {term: count})
        sizes[group] += cells.gates + _FLIP_FLOP * cells.flip_flops
    # A sum changes if any of its operands does, so its bits follow theirs less than in proportion.
    sums = math.sqrt(rates.entries)
    changes = {
        "tables": sizes["tables"] * rates.taps,
        "operands": sizes["operands"] * rates.entries,
        "adders": sizes["adders"] * rates.entries,
        "partial sums": sizes["partial sums"] * sums,
        "choice of winners": sizes["choice of winners"] * sums,
        "encoder": sizes["encoder"] * _CODE_CHANGES,
        "others": sizes["others"] * sums,
    }
    glitches = {
        f"{name} by depth": changes[name] * depths[name] for name in depths if name in changes
    }
    yield Work(
        "tables",
        "direct",
        "tables",
        switched={"tables": changes.pop("tables")},
        glitches={"tables by depth": glitches.pop("tables by depth", 0)},
    )
    yield Work(
        "taps",
        "direct",
        "taps",
        switched={
            "taps": workload.taps * rates.taps,
            "state": sizes["state"] * (rates.taps + rates.bits) / 2,
        },
        wires={"taps": tap_wire * rates.taps},
    )
    # A stage loads once in each cycle, and a stream's second cycle is not run.
    flip_flops = cells_of("direct", terms).flip_flops
    passes = 1 if streaming else workload.cycles_per_vector
    control = terms["control registers"] + terms["stages"]
    clocked = {"flip-flops": passes * flip_flops, "control": clocks * control}
    yield Work("logic", "direct", "logic", clocked, changes, clocks * flip_flops, glitches=glitches)


def _depths(pipeline: PipelineLogic) -> dict[str, float]:
    """For each name of a step, how deep its mean gate lies behind the last register."""
    each, before, size, last = weights()["paths"]["direct"], 0.0, 1.0, ""
    depths, sizes = Tally(), Tally()
    for step, registered in zip(pipeline.steps, pipeline.registered, strict=True):
        own = sum(count * each[term] for term, count in step.terms.items()) / _DEEP
        size = size * _NARROWING if step.name == last != "tables" else 1
        depths[step.name] += size * (before + own / 2)
        sizes[step.name] += size
        before, last = 0 if registered else before + own, step.name
    return {name: depths[name] / sizes[name] for name in sizes}
