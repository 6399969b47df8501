"""The CN element alone. The bench plays the PN's copy of the state; the model gives the sums."""

import random

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles, RisingEdge

from benches import mixed_design, number, start
from codonmesh.floorplan.mesh.chip import LANE_LATENCY
from codonmesh.hdl.common.words import pack_bits
from codonmesh.hdl.image import memory_contents
from codonmesh.hdl.mesh.element import LOOKUP, lane_targets
from codonmesh.hdl.mesh.loader import row_layout
from codonmesh.hdl.mesh.protocol import Layouts
from codonmesh.model.evaluate import updates

DESIGN = mixed_design(lanes=1)


class Bench:
    def __init__(self, dut):
        self.dut, self.copies, self.sums = dut, [], []

    async def load(self):
        targets = lane_targets(DESIGN.chip)
        for target, _, rows in memory_contents(DESIGN, 0):
            for address, row in enumerate(rows if target in targets else ()):
                fields = {"valid": 1, "target": target, "address": address, "data": number(row)}
                self.dut.load.value = row_layout(targets).const(fields).as_bits()
                await RisingEdge(self.dut.clk)
        self.dut.load.value = 0

    async def serve(self):
        dut, key = self.dut, Layouts(DESIGN.chip).key
        while True:
            await RisingEdge(dut.clk)
            for tap in range(DESIGN.chip.order if dut.gather.value else 0):
                dut[f"words__{tap}"].value = int(self.copies[int(dut[f"slots__{tap}"].value)])
            if dut.o__valid.value:
                self.sums.append(key.from_bits(int(dut.o__payload.value)).sum)

    async def compute(self, update, idle):
        dut, level, layout = self.dut, DESIGN.network.levels[update.level], DESIGN.layout
        state = np.append(update.state[:, 0], 0)
        self.copies = pack_bits(state[layout.word_bits])[layout.nodes[0].copies, 0]
        dut.order.value, dut.rewind.value = level.order, update.level == 0
        await RisingEdge(dut.clk)
        dut.rewind.value = 0
        for codon in list(range(level.codons)) * level.cns:
            while random.random() < idle:
                await RisingEdge(dut.clk)
            ends = {"first": codon == 0, "last": codon == level.codons - 1}
            dut.i__payload.value, dut.i__valid.value = LOOKUP.const(ends).as_bits(), 1
            await RisingEdge(dut.clk)
            dut.i__valid.value = 0
        await ClockCycles(dut.clk, LANE_LATENCY + 1)
        sums, self.sums = self.sums, []
        return sums


@cocotb.test()
@cocotb.parametrize(idle=[0.0, 0.5])
async def sums_match_the_model(dut, idle):
    random.seed(0)
    bench = Bench(dut)
    await start(dut, load=0, rewind=0, i__valid=0)
    await bench.load()
    cocotb.start_soon(bench.serve())
    for vector in np.random.default_rng(0).integers(2, size=(3, DESIGN.network.inputs)):
        for update in updates(DESIGN.network, [vector]):
            seats = DESIGN.layout.seats(update.level)[0][:, 0]
            assert await bench.compute(update, idle) == update.sums[seats, 0].tolist()
