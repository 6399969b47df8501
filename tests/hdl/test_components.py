"""The components that the manual offers, by themselves under Amaranth's own simulator."""

import numpy as np
import pytest
from amaranth.back import rtlil
from amaranth.sim import Simulator
from benches import mixed_design

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.common.ram import Ram, RegisterFile
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.mesh import PN, Element, Mesh, Router
from codonmesh.model.evaluate import evaluate
from codonmesh.sim.driver import driver_for


def run(part, bench):
    simulator = Simulator(part)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()


async def clock(ctx, part, **inputs):
    for name, value in inputs.items():
        ctx.set(getattr(part, name), value)
    await ctx.tick()


def test_a_ram_gives_back_what_was_written_and_holds_it():
    ram = Ram(Memory(8, 5))

    async def bench(ctx):
        await clock(ctx, ram, write=1, write_address=3, write_data=42)
        await clock(ctx, ram, write=0, read=1, address=3)
        assert ctx.get(ram.data) == 42
        await clock(ctx, ram, read=0, address=0)
        # A write takes the one port, as in the exported module.
        await clock(ctx, ram, write=1, write_data=7, read=1)
        assert ctx.get(ram.data) == 42

    run(ram, bench)


def test_a_register_file_reads_a_row_for_each_port():
    file = RegisterFile(Memory(8, 4, read_ports=2))

    async def bench(ctx):
        for row in range(2):
            ctx.set(file.addresses[row], 1 - row)
            await clock(ctx, file, write=1, write_address=row, write_data=42 + row)
        await clock(ctx, file, write_address=2, read=1)
        assert [ctx.get(port) for port in file.data] == [43, 42]

    run(file, bench)


def test_a_mesh_loads_and_runs_a_network():
    network = mixed_design().network
    design = fit(network, ChipOptions(mesh=(2, 2), lanes=2, bank=3))
    mesh, driver = Mesh(design.chip), driver_for(design)
    inputs = np.random.default_rng(0).integers(2, size=(1, network.inputs), dtype=np.uint8)
    words = Words.join([driver.load, driver.requests(inputs)])
    expected = Words.join([driver.load_answers, driver.answers(evaluate(network, inputs))])
    answers = []

    async def host(ctx):
        sent = 0
        for _ in range(len(words) + 20 * len(expected) + driver.patience(network.cycles)):
            ctx.set(mesh.s_axis_tvalid, sent < len(words))
            if sent < len(words):
                ctx.set(mesh.s_axis_tdata, int(words.data[sent, 0]))
                ctx.set(mesh.s_axis_tlast, int(words.last[sent]))
                sent += ctx.get(mesh.s_axis_tready)
            if ctx.get(mesh.m_axis_tvalid):
                answers.append(ctx.get(mesh.m_axis_tdata))
            if len(answers) == len(expected):
                return
            await clock(ctx, mesh, m_axis_tready=1)

    run(mesh, host)
    assert answers == expected.data[:, 0].tolist()


@pytest.mark.parametrize("part", [Element, PN, Router, Mesh])
def test_amaranth_converts_a_component_with_no_module_missing(part):
    lines = [line.split() for line in rtlil.convert(part(mixed_design().chip)).splitlines()]
    modules = {words[1] for words in lines if words[:1] == ["module"]}
    used = {words[1] for words in lines if words[:1] == ["cell"] and words[1][0] != "$"}
    assert used
    assert used <= modules
