"""One element of two lanes. The bench plays the copy of the state; the model gives the sums."""

import random
from itertools import product

import cocotb
import numpy as np
from amaranth.lib import data
from cocotb.triggers import ClockCycles, RisingEdge

from benches import mixed_design, number, start
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.hdl.common.words import pack_bits
from codonmesh.hdl.image import memory_contents
from codonmesh.hdl.mesh.element import LOOKUP, lane_targets
from codonmesh.hdl.mesh.loader import row_layout
from codonmesh.hdl.mesh.protocol import Layouts
from codonmesh.model.evaluate import updates

DESIGN = mixed_design(Organisation(lanes=2, bank=4, split=2))


class Bench:
    def __init__(self, dut):
        self.dut, self.copies, self.sums = dut, [], []

    async def load(self):
        targets = lane_targets(DESIGN.chip)
        for target, owner, rows in memory_contents(DESIGN, 0):
            self.dut.owner.value = owner
            for address, row in enumerate(rows if target in targets else ()):
                fields = {"valid": 1, "target": target, "address": address, "data": number(row)}
                self.dut.load.value = row_layout(targets).const(fields).as_bits()
                await RisingEdge(self.dut.clk)
        self.dut.load.value = 0

    async def serve(self):
        dut, keys = self.dut, data.ArrayLayout(Layouts(DESIGN.chip).key, DESIGN.chip.bank)
        while True:
            await RisingEdge(dut.clk)
            for tap in range(2 * DESIGN.chip.order if dut.gather.value else 0):
                dut[f"words_{tap}"].value = int(self.copies[int(dut[f"slots_{tap}"].value)])
            if dut.o_valid.value:
                self.sums += [key.sum for key in keys.from_bits(int(dut.o_payload.value))]

    async def compute(self, update, idle):
        dut, level, layout = self.dut, DESIGN.network.levels[update.level], DESIGN.layout
        state = np.append(update.state[:, 0], 0)
        self.copies = pack_bits(state[layout.word_bits])[layout.nodes[0].copies, 0]
        dut.order.value, dut.rewind.value = level.order, update.level == 0
        await RisingEdge(dut.clk)
        dut.rewind.value = 0
        part = layout.partitions(update.level)[0]
        dut.span.value, last = part.span, (part.passes - 1, part.steps - 1)
        for _, turn, codon in product(part.cns, range(part.passes), range(part.steps)):
            while random.random() < idle:
                await RisingEdge(dut.clk)
            ends = {"first": turn == codon == 0, "last": (turn, codon) == last}
            ends["again"] = turn > 0 and codon == 0
            dut.i_payload.value, dut.i_valid.value = LOOKUP.const(ends).as_bits(), 1
            await RisingEdge(dut.clk)
            dut.i_valid.value = 0
        await ClockCycles(dut.clk, DESIGN.chip.lane_latency + 1)
        sums, self.sums = self.sums, []
        return sums


@cocotb.test()
@cocotb.parametrize(idle=[0.0, 0.5])
async def sums_match_the_model(dut, idle):
    random.seed(0)
    bench = Bench(dut)
    await start(dut, load=0, rewind=0, i_valid=0)
    await bench.load()
    cocotb.start_soon(bench.serve())
    for vector in np.random.default_rng(0).integers(2, size=(3, DESIGN.network.inputs)):
        for update in updates(DESIGN.network, [vector]):
            cns = DESIGN.layout.cns_by_pn(update.level)[0].ravel()
            sums = np.array(await bench.compute(update, idle))
            assert sums[cns >= 0].tolist() == update.sums[cns[cns >= 0], 0].tolist()
