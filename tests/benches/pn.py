"""One PN with three lanes. The bench plays the router, the root of the tree and the host port."""

import random
from collections import deque

import cocotb
import numpy as np
from cocotb.triggers import RisingEdge

from benches import PAUSES, mixed_design, start
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.hdl.common.words import pack_bits, unpack_bits
from codonmesh.hdl.image import addressed, memory_contents
from codonmesh.hdl.mesh.protocol import Action, Kind, Layouts, Opcode, Target
from codonmesh.model.evaluate import evaluate

DESIGN = mixed_design(Organisation(lanes=3))
LAYOUTS = Layouts(DESIGN.chip)


class Bench:
    def __init__(self, dut, idle, stall):
        self.dut, self.idle, self.stall = dut, idle, stall
        self.inbox, self.at_host = deque(), []

    def send(self, kind, data, slot=0):
        self.inbox.append(LAYOUTS.flit.const({"kind": kind, "data": int(data), "slot": int(slot)}))

    async def settle(self, action=Action.NONE):
        """Give an order, move flits until all is quiet, and give the PN's report."""
        dut, calm = self.dut, 0
        dut.call.value = LAYOUTS.call.const({"what": action}).as_bits()
        for _ in range(5000):
            offering = bool(self.inbox) and random.random() >= self.idle
            ready = random.random() >= self.stall
            dut.i_payload.value = self.inbox.popleft().as_bits() if offering else 0
            dut.i_valid.value, dut.o_ready.value = offering, ready
            await RisingEdge(dut.clk)
            dut.call.value = 0
            if dut.o_valid.value and ready:
                flit = LAYOUTS.flit.from_bits(int(dut.o_payload.value))
                (self.inbox if flit.y else self.at_host).append(flit)
            report = LAYOUTS.status.from_bits(int(dut.status.value))
            calm = 0 if report.busy or self.inbox or offering else calm + 1
            if calm == 3:
                return report
        raise AssertionError("the PN hangs")

    async def load(self):
        for target, lane, rows in memory_contents(DESIGN, 0):
            self.send(Kind.COMMAND, addressed(DESIGN.chip, Opcode.WRITE, 0, target, lane).item())
            for word in rows.ravel():
                self.send(Kind.PAYLOAD, word)
        await self.settle()

    async def run(self, vector):
        layout = DESIGN.layout
        words = pack_bits(np.append(vector, 0)[layout.input_order])[:, 0]
        _, which = np.unique(layout.feeds["word"], return_inverse=True)
        for feed, word in zip(layout.feeds, words[which], strict=True):
            is_preload = feed["word"] >= layout.word_starts[0]
            self.send(Kind.PRELOAD if is_preload else Kind.STATE, word, feed["slot"])
        await self.settle()
        cycles, report = 1, await self.settle(Action.START)
        while not report.marks.done:
            again = report.marks.cycle and report.changed and cycles < DESIGN.network.cycles
            cycles += again
            report = await self.settle(Action.AGAIN if again else Action.GO)
        return cycles

    def take(self):
        words, self.at_host = [flit.data for flit in self.at_host], []
        return np.array(words, np.uint32)


@cocotb.test()
@cocotb.parametrize((("idle", "stall"), PAUSES))
async def bits_sums_and_cycles_match_the_model(dut, idle, stall):
    random.seed(2)
    bench = Bench(dut, idle, stall)
    await start(dut, i_valid=0, call=0)
    await bench.load()
    order, cns = DESIGN.layout.output_order.ravel(), DESIGN.layout.cns_by_pn(2)[0].ravel()
    for vector in np.random.default_rng(0).integers(2, size=(2, DESIGN.network.inputs)):
        model = evaluate(DESIGN.network, [vector])
        assert await bench.run(vector) == model.cycles[0]
        assert (
            unpack_bits(bench.take())[order >= 0].tolist()
            == model.bits[0, order[order >= 0]].tolist()
        )
        bench.send(Kind.COMMAND, addressed(DESIGN.chip, Opcode.READ, 0, Target.SUMS).item())
        await bench.settle()
        assert bench.take().view(np.int32).tolist() == model.sums[0, cns].tolist()
