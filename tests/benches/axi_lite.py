"""The registers under cocotbext-axi, an AXI4-Lite master that shares no code with ours."""

import itertools
import os
import random

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, with_timeout
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp

from checks import mesh_checks
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.evaluate import evaluate
from codonmesh.model.network import Network
from codonmesh.sim.driver import driver_for

# As the data sheet gives them.
ID, SIGNATURE, STATUS, IRQ_ENABLE, SEND, SEND_LAST, RECEIVE, RESET = range(0, 32, 4)
CAN_SEND, CAN_RECEIVE, REFUSED, LAST = 1, 2, 4, 8


def design(style):
    """Wired directly, a beat is three words in and two out."""
    rng = np.random.default_rng(2)
    network = Network(70, [mesh_checks.level(rng, 6, 70, 2, 2, winners=2)])
    hardware = {"direct": True} if style == "direct" else {"mesh": (1, 1)}
    return fit(network, ChipOptions(**hardware, port="axi-lite"))


class Bench:
    def __init__(self, dut, pause=0.0):
        self.dut, self.driver = dut, driver_for(design(os.environ["STYLE"]))
        dut.rst.value = 1
        Clock(dut.clk, 2).start(start_high=False)
        self.bus = bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), dut.clk, dut.rst)
        for side, names in ((bus.write_if, ("aw", "w", "b")), (bus.read_if, ("ar", "r"))):
            side.log.setLevel("ERROR")
            for name in names:
                chance = random.Random(name).random
                pauses = (draw() < pause for draw in itertools.repeat(chance))
                getattr(side, f"{name}_channel").set_pause_generator(pauses)
        for channel, fields in (("b", ["resp"]), ("r", ["resp", "data"])):
            cocotb.start_soon(self._watch(f"s_axi_{channel}", fields))

    async def _watch(self, channel, fields):
        """AXI's rules: nothing is offered in reset, and an offer stays until it is taken."""
        dut, held = self.dut, None
        while True:
            await RisingEdge(dut.clk)
            offer = [dut[channel + field].value for field in ("valid", *fields)]
            assert offer[0] == 0 if dut.rst.value else held in (None, offer)
            held = offer if offer[0] == 1 and dut[channel + "ready"].value == 0 else None

    async def start(self):
        await ClockCycles(self.dut.clk, 2)
        self.dut.rst.value = 0
        return self

    async def read(self, offset, response=AxiResp.OKAY):
        done = await with_timeout(self.bus.read(offset, 4), 400)
        assert done.resp == response
        return int.from_bytes(done.data, "little")

    async def write(self, offset, value, response=AxiResp.OKAY, size=4):
        done = await with_timeout(self.bus.write(offset, int(value).to_bytes(size, "little")), 400)
        assert done.resp == response

    async def wait_for(self, flag):
        for _ in range(2000):
            if (status := await self.read(STATUS)) & flag:
                return status
        raise AssertionError("the flag never came")

    async def write_beat(self, beat, last):
        for word in beat[:-1]:
            await self.write(SEND, word)
        await self.write(SEND_LAST if last else SEND, beat[-1])

    async def send(self, words, meanwhile=None):
        for beat, last in zip(words.data, words.last, strict=True):
            await self.wait_for(CAN_SEND)
            if meanwhile:
                await meanwhile()
            await self.write_beat(beat, last)

    async def expect(self, words):
        for beat, last in zip(words.data, words.last, strict=True):
            assert bool(await self.wait_for(CAN_RECEIVE) & LAST) == last
            assert [await self.read(RECEIVE) for _ in beat] == beat.tolist()

    async def exchange(self, requests, answers, meanwhile=None):
        """Writes and reads overlap on the bus."""
        sending = cocotb.start_soon(self.send(requests, meanwhile))
        await self.expect(answers)
        await sending

    async def load(self):
        await self.exchange(self.driver.load, self.driver.load_answers)

    def vectors(self, count):
        inputs = np.random.default_rng(count).integers(2, size=(count, 70), dtype=np.uint8)
        result = evaluate(self.driver.design.network, inputs)
        return self.driver.requests(inputs), self.driver.answers(result)


@cocotb.test()
@cocotb.parametrize(pause=[0.0, 0.6])
async def vectors_get_the_models_answers(dut, pause):
    bench = await Bench(dut, pause).start()
    assert await bench.read(ID) == 0x434D0001
    await bench.load()
    await bench.exchange(*bench.vectors(3))
    assert await bench.read(STATUS) == CAN_SEND


@cocotb.test()
async def wrong_accesses_are_refused_and_change_nothing(dut):
    bench, chance = await Bench(dut, 0.2).start(), random.Random(0)
    await bench.load()
    for offset in (SEND, SEND_LAST, RECEIVE, RESET, *range(32, 256, 36)):
        assert await bench.read(offset, AxiResp.SLVERR) == 0
    assert await bench.read(STATUS) == CAN_SEND | REFUSED
    await bench.write(STATUS, REFUSED)
    assert await bench.read(STATUS) == CAN_SEND
    requests, answers = bench.vectors(4)

    async def misbehave():
        for offset in (ID, SIGNATURE, RECEIVE, chance.randrange(32, 256, 4), RESET + 128):
            await bench.write(offset, 0xFFFFFFFF, AxiResp.SLVERR)
        for offset in (SEND, SEND_LAST + 2, RESET, IRQ_ENABLE):
            await bench.write(offset, 0xFFFF, AxiResp.SLVERR, size=2)
        if requests.data.shape[1] > 1:
            await bench.write(SEND_LAST, 1, AxiResp.SLVERR)

    await bench.exchange(requests, answers, misbehave)
    assert await bench.read(IRQ_ENABLE) == 0


@cocotb.test()
async def a_full_chip_refuses_words_and_a_reset_empties_it(dut):
    bench = await Bench(dut).start()
    await bench.load()
    requests, _ = bench.vectors(60)
    for beat, last in zip(requests.data, requests.last, strict=True):
        if not await bench.read(STATUS) & CAN_SEND:
            await ClockCycles(dut.clk, 300)
            if not await bench.read(STATUS) & CAN_SEND:
                break
        await bench.write_beat(beat, last)
    await bench.write(SEND, 0, AxiResp.SLVERR)
    await bench.read(RECEIVE)
    await bench.write(RESET, 1)
    assert await bench.read(STATUS) == CAN_SEND
    # Half a beat is dropped too.
    await bench.write(SEND, 0)
    await bench.write(RESET, 1)
    await bench.load()
    await bench.exchange(*bench.vectors(2))


@cocotb.test()
async def the_interrupt_follows_the_flags_that_are_enabled(dut):
    bench = await Bench(dut).start()
    await bench.load()

    async def irq():
        await ClockCycles(dut.clk, 2)
        return bool(dut.irq.value)

    requests, answers = bench.vectors(1)
    await bench.write(IRQ_ENABLE, CAN_RECEIVE)
    assert (await bench.read(IRQ_ENABLE), await irq()) == (CAN_RECEIVE, False)
    sending = cocotb.start_soon(bench.send(requests))
    await with_timeout(RisingEdge(dut.irq), 4000)
    await bench.expect(answers)
    await sending
    assert not await irq()
    await bench.write(IRQ_ENABLE, CAN_SEND)
    assert await irq()
    await bench.write(IRQ_ENABLE, REFUSED)
    assert not await irq()
    await bench.read(RECEIVE, AxiResp.SLVERR)
    assert await irq()
    await bench.write(STATUS, REFUSED)
    assert not await irq()
