"""The router in the middle of a 5×5 mesh, with random flits on all five inputs at once."""

import random
from collections import defaultdict, deque
from dataclasses import replace

import cocotb
from cocotb.triggers import RisingEdge

from benches import PAUSES, mixed_design, start
from codonmesh.floorplan.mesh.chip import SIDES
from codonmesh.hdl.mesh.protocol import Layouts

CHIP = replace(mixed_design().chip, width=5, height=5)
LAYOUTS = Layouts(CHIP)
X, Y = 2, 3
FLITS = 60


def way_out(x, y):
    if x != X:
        return "east" if x > X else "west"
    return "local" if y == Y else "south" if y > Y else "north"


def can_come_from(source, x, y):
    """Whether XY routing in the neighbours would ever bring such a flit in by this side."""
    return {
        "local": True,
        "west": x >= X,
        "east": x <= X,
        "north": x == X and y >= Y,
        "south": x == X and y <= Y,
    }[source]


@cocotb.test()
@cocotb.parametrize((("idle", "stall"), PAUSES))
async def every_flit_leaves_once_in_order_by_the_right_side(dut, idle, stall):
    random.seed(1)
    await start(dut, x=X, y=Y, i_valid=0, o_ready=0, **{f"{side}_in": 0 for side in SIDES})
    waiting, expected = defaultdict(deque), defaultdict(deque)
    for tag, source in enumerate((*SIDES, "local")):
        places = [(x, y) for x in range(5) for y in range(6) if can_come_from(source, x, y)]
        for x, y in random.choices(places, k=FLITS):
            fields = {"x": x, "y": y, "data": random.getrandbits(29) << 3 | tag, "slot": 1}
            waiting[source].append(LAYOUTS.flit.const(fields))
            expected[tag, way_out(x, y)].append(waiting[source][-1].as_bits())

    def arrive(output, bits):
        assert bits == expected[bits & 7, output].popleft()

    for _ in range(20 * FLITS):
        offers = {
            source: bool(queue) and random.random() >= idle for source, queue in waiting.items()
        }
        heads = {source: queue[0].as_bits() if queue else 0 for source, queue in waiting.items()}
        ready = {side: random.random() >= stall for side in (*SIDES, "local")}
        dut.o_ready.value = ready["local"]
        for side in SIDES:
            flit = LAYOUTS.flit.from_bits(heads[side])
            link = {"flit": flit, "valid": offers[side], "ready": ready[side]}
            dut[f"{side}_in"].value = LAYOUTS.link.const(link).as_bits()
        dut.i_payload.value, dut.i_valid.value = heads["local"], offers["local"]
        await RisingEdge(dut.clk)
        for side in SIDES:
            link = LAYOUTS.link.from_bits(int(dut[f"{side}_out"].value.resolve("zeros")))
            if link.valid and ready[side]:
                arrive(side, link.flit.as_bits())
            if link.ready and offers[side]:
                waiting[side].popleft()
        if dut.o_valid.value and ready["local"]:
            arrive("local", int(dut.o_payload.value))
        if dut.i_ready.value and offers["local"]:
            waiting["local"].popleft()
        if not any(waiting.values()) and not any(offers.values()) and not dut.busy.value:
            break
    assert not any(waiting.values())
    assert not any(expected.values())
