# amaranth: UnusedElaboratable=no
"""The AXI4-Lite port as Amaranth users get it, and a proof that it is the port of release 0.2.0."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
from amaranth.back import rtlil
from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.sim import Simulator

from checks import mesh_checks
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.common.convert import convert
from codonmesh.hdl.common.queue import Queue
from codonmesh.hdl.mesh import Mesh
from codonmesh.hdl.ports import AxiLiteRegisters, Bridged
from codonmesh.hdl.tools.programs import run_tool, workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import generate
from codonmesh.model.network import Network
from codonmesh.sim.driver import driver_for
from codonmesh.sim.export import read_export

# As the data sheet gives them.
ID, SIGNATURE, STATUS, IRQ_ENABLE, SEND, SEND_LAST, RECEIVE, RESET = range(0, 32, 4)
CAN_SEND, CAN_RECEIVE, REFUSED, LAST = 1, 2, 4, 8
STORED = Path(__file__).parents[1] / "stored/direct-0.2.0"


class Manager:
    """Makes one access at a time, and holds each to the clocks that the docstring gives."""

    def __init__(self, ctx, bus):
        self.ctx, self.bus = ctx, bus
        for pin in (bus.bready, bus.rready, bus.wstrb):
            ctx.set(pin, -1)

    async def _access(self, offers, clocks, *response):
        for pin, value in offers:
            self.ctx.set(pin, value)
        await self.ctx.tick().repeat(clocks)
        for pin, _ in offers:
            self.ctx.set(pin, 0)
        *_, valid, code, word = await self.ctx.tick().sample(*response, self.bus.rdata)
        assert (valid, code) == (1, 0)
        return word

    async def read(self, offset):
        bus = self.bus
        offers = [(bus.araddr, offset), (bus.arvalid, 1)]
        return await self._access(offers, 1, bus.rvalid, bus.rresp)

    async def write(self, offset, word):
        bus = self.bus
        offers = [(bus.awaddr, offset), (bus.wdata, word), (bus.awvalid, 1), (bus.wvalid, 1)]
        await self._access(offers, 2, bus.bvalid, bus.bresp)

    async def exchange(self, words, answers):
        """Send `words` to a mesh, and give the first so many `answers`, each with its TLAST."""
        left, got = list(zip(words.data[:, 0].tolist(), words.last, strict=True)), []
        for _ in range(2000):
            status = await self.read(STATUS)
            if status & CAN_RECEIVE:
                got.append((await self.read(RECEIVE), bool(status & LAST)))
            elif left and status & CAN_SEND:
                word, last = left.pop(0)
                await self.write(SEND_LAST if last else SEND, word)
            if len(got) == answers:
                return got
        raise AssertionError("the chip hangs")


def run(part, bus, bench):
    async def testbench(ctx):
        await bench(Manager(ctx, bus))

    simulator = Simulator(part)
    simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()


def test_the_registers_reach_any_pair_of_streams():
    m = Module()
    m.submodules.registers = registers = AxiLiteRegisters(in_bits=70, out_bits=70, signature=5)
    m.submodules.queue = queue = Queue(registers.o.payload.shape())
    wiring.connect(m, registers.o, queue.i)
    wiring.connect(m, queue.o, registers.i)

    async def bench(manager):
        assert [await manager.read(ID), await manager.read(SIGNATURE)] == [0x434D0001, 5]
        for offset, word in ((SEND, 0x89AB_CDEF), (SEND, 7), (SEND_LAST, 0xFFFF)):
            await manager.write(offset, word)
        assert await manager.read(STATUS) == CAN_SEND | CAN_RECEIVE | LAST
        assert [await manager.read(RECEIVE) for _ in range(3)] == [0x89AB_CDEF, 7, 0x3F]
        assert await manager.read(STATUS) == CAN_SEND

    run(m, registers.s_axi, bench)


@pytest.fixture(scope="module")
def design():
    network = Network(6, [mesh_checks.level(np.random.default_rng(2), 3, 6, 2, 2)])
    return fit(network, ChipOptions(mesh=(1, 1), lanes=1))


def test_a_mesh_behind_the_registers_runs_and_resets_in_amaranths_simulator(design):
    chip, driver = Bridged(Mesh(design.chip), AxiLiteRegisters()), driver_for(design)
    inputs = np.random.default_rng(0).integers(2, size=(2, 6), dtype=np.uint8)
    answers = driver.answers(driver.expected(inputs))
    wanted = list(zip(answers.data[:, 0].tolist(), answers.last.tolist(), strict=True))

    async def bench(manager):
        await manager.exchange(driver.load, len(driver.load_answers))
        assert await manager.exchange(driver.requests(inputs), len(wanted)) == wanted
        await manager.write(RESET, 1)
        # An unloaded mesh answers with a status alone.
        assert not wanted[0][1]
        assert (await manager.exchange(driver.requests(inputs), 1))[0][1]

    run(chip, chip.s_axi, bench)


def test_amaranth_converts_the_whole_chip(design):
    text = rtlil.convert(Bridged(Mesh(design.chip), AxiLiteRegisters()))
    assert all(f"\\{pin}\n" in text for pin in ("s_axi__awaddr", "irq", "activity"))


def test_wrong_sizes_are_refused(design):
    with pytest.raises(ValueError, match="needs 32 bits, not 40"):
        Bridged(Mesh(design.chip), AxiLiteRegisters(out_bits=40))
    with pytest.raises(ValueError, match="at least one bit, not 0"):
        AxiLiteRegisters(in_bits=0)
    with pytest.raises(ValueError, match="fit 32 bits"):
        AxiLiteRegisters(signature=1 << 32)


@pytest.mark.slow
def test_an_output_that_nothing_drives_is_not_written_as_an_input():
    class Idle(wiring.Component):
        done: wiring.Out(1)

        def elaborate(self, platform):
            return Module()

    assert "output wire done" in "".join(convert({"idle": Idle()}).values())


def are_equivalent(old, new):
    """Whether two top modules give the same outputs for ever, whatever their cores do."""
    files, script = {}, []
    for name, verilog in (("old", old), ("new", new)):
        for part in ("", "__registers", "__core"):
            files[f"{name}{part}.v"] = verilog[f"codonmesh{part}.v"]
        script += [
            f"read_verilog -lib {name}__core.v; read_verilog {name}.v {name}__registers.v",
            "hierarchy -top codonmesh; proc; flatten; expose -evert t:codonmesh__core",
            f"design -stash {name}",
        ]
    script += [f"design -copy-from {name} -as {name} codonmesh" for name in ("old", "new")]
    script += [
        "miter -equiv -flatten old new miter; hierarchy -top miter; opt_clean",
        "techmap; dffunmap; setundef -zero -init; aigmap; opt_clean; write_aiger -zinit miter.aig",
    ]
    abc = distribution("pyosys").locate_file("pyosys/yosys-abc")
    with workspace(files) as folder:
        run_yosys(script, folder)
        log = run_tool("ABC", [str(abc), "-c", "read miter.aig; strash; dprove"], folder)
    assert "Networks are equivalent" in log or "was asserted in frame" in log, log
    return "Networks are equivalent" in log


@pytest.mark.slow
def test_the_port_is_proved_to_be_that_of_0_2_0():
    export = read_export(STORED)
    old, new = export.rtl.files, dict(generate(export.design).files)
    assert are_equivalent(old, new)
    registers = "codonmesh__registers.v"
    new[registers] = new[registers].replace("reset_core ? 3'd0", "1'b0 ? 3'd0")
    assert not are_equivalent(old, new)
