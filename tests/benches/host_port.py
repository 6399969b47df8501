"""The host port under cocotbext-axi, an AXI4-Stream client that shares no code with ours."""

import itertools
import os
import random

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, with_timeout
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

from checks import mesh_checks
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.image import command
from codonmesh.hdl.mesh.protocol import Code, Opcode
from codonmesh.model.network import Network
from codonmesh.sim.driver import driver_for


def design(direct):
    rng = np.random.default_rng(2)
    network = Network(36, [mesh_checks.level(rng, 6, 42, 2, 2, winners=2)], cycles=2)
    return fit(network, ChipOptions(direct=True) if direct else ChipOptions(mesh=(2, 1)))


def packets(words):
    beats = [int.from_bytes(row.tobytes(), "little") for row in words.data]
    ends = np.flatnonzero(words.last) + 1
    return [beats[first:end] for first, end in itertools.pairwise([0, *ends])]


class Bench:
    def __init__(self, dut, idle=0.0, stall=0.0):
        self.dut, self.design = dut, design(os.environ["STYLE"] == "direct")
        dut.rst.value = 1
        Clock(dut.clk, 2).start(start_high=False)
        ends = ((AxiStreamSource, "s_axis", idle), (AxiStreamSink, "m_axis", stall))
        self.source, self.sink = (self._end(*end) for end in ends)
        cocotb.start_soon(self._watch_the_output())

    def _end(self, kind, prefix, pause):
        dut, chance = self.dut, random.Random(prefix).random
        end = kind(AxiStreamBus.from_prefix(dut, prefix), dut.clk, dut.rst, byte_lanes=1)
        end.log.setLevel("ERROR")
        if pause:
            end.set_pause_generator(chance() < pause for _ in itertools.count())
        return end

    async def _watch_the_output(self):
        """AXI4-Stream's rule: a word that is offered stays as it is until it is taken."""
        dut, held = self.dut, None
        while True:
            await RisingEdge(dut.clk)
            offer = (dut.m_axis_tvalid.value, dut.m_axis_tdata.value, dut.m_axis_tlast.value)
            assert held is None or offer == held
            waits = dut.rst.value == 0 and offer[0] == 1 and dut.m_axis_tready.value == 0
            held = offer if waits else None

    async def reset(self, clocks=4):
        self.source.clear()
        self.dut.rst.value = 1
        await ClockCycles(self.dut.clk, clocks)
        self.dut.rst.value = 0
        self.sink.clear()

    def send(self, words):
        for packet in packets(words):
            self.source.send_nowait(packet)

    async def play(self, *script):
        words, answers = map(Words.join, zip(*script, strict=True))
        self.send(words)
        for number, packet in enumerate(packets(answers)):
            frame = await with_timeout(self.sink.recv(), 20_000, "step")
            assert frame.tdata == packet, f"answer {number}"
        await ClockCycles(self.dut.clk, 20)
        assert self.sink.empty() and self.sink.idle() and self.source.idle()

    async def work(self, vectors=1):
        runs = (mesh_checks.good_run(self.design, seed) for seed in range(vectors))
        await self.play(mesh_checks.good_load(self.design), *runs)


@cocotb.test()
@cocotb.parametrize(idle=[0, 0.5], stall=[0, 0.7])
async def vectors_under_pauses(dut, idle, stall):
    bench = Bench(dut, idle, stall)
    await bench.reset()
    await bench.work(2)


@cocotb.test()
async def a_reset_at_any_time_leaves_the_chip_usable(dut):
    bench = Bench(dut, stall=0.2)
    load, (run, _) = driver_for(bench.design).load, mesh_checks.good_run(bench.design)
    await bench.reset()
    # In mid-packet, in mid-load, while the vector runs, and while its answer goes out.
    for delay in (3, 9, len(load) // 2, *(2 * len(load) + np.array([30, 90, 150, 210])).tolist()):
        bench.send(Words.join([load, run, run]))
        await ClockCycles(dut.clk, delay + 1)
        await bench.reset()
        if len(load):
            await bench.play(
                mesh_checks.refusal(Opcode.RUN, Code.NOT_LOADED, command(Opcode.RUN), 0)
            )
        await bench.work()


if os.environ.get("STYLE") == "mesh":

    @cocotb.test()
    async def misuse_and_reloads(dut):
        bench = Bench(dut, 0.1, 0.1)
        other = fit(mesh_checks.blinker(2), ChipOptions(chip=bench.design.chip))
        await bench.reset()
        await bench.play(*mesh_checks.misuse(bench.design, other))
