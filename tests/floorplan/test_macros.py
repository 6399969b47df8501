from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from wirings import random_network

from codonmesh.floorplan.cost.macro_search import arrange
from codonmesh.floorplan.cost.packing import Rectangle
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape

REAL = ["sky130", "sg13g2"]


def random_memories(count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        ports = int(rng.choice([0, 0, 0, 1, 3]))
        yield Memory(int(rng.integers(1, 150)), int(2 ** rng.uniform(0, 14)), ports)


@pytest.mark.parametrize("name", REAL)
def test_every_bit_of_every_row_has_a_place(name):
    for memory in random_memories(300):
        built = arrange(memory, load_technology(name))
        if built.banks:
            assert sum(bank.rows * bank.count for bank in built.banks) == memory.depth
            assert built.rows >= memory.depth
        for bank in built.banks:
            assert sum(macro.bits for macro in bank.macros) + bank.loose_bits >= memory.width
            for macro in bank.macros:
                assert macro.rows >= bank.rows
                assert macro.ports == 1 + bool(memory.read_ports)


@pytest.mark.parametrize("name", REAL)
def test_no_way_of_cutting_a_memory_into_banks_of_macros_is_smaller(name):
    tech = load_technology(name)
    macros = [macro for macro in tech.macros if macro.ports == 1]

    @cache
    def side_by_side(rows, bits):
        fitting = (macro for macro in macros if macro.rows >= rows)
        costs = (m.footprint(tech.halo) + side_by_side(rows, bits - m.bits) for m in fitting)
        return 0 if bits <= 0 else min(costs, default=np.inf)

    @cache
    def stacked(depth, bits):
        spans = {macro.rows for macro in macros}
        costs = (side_by_side(rows, bits) + stacked(depth - rows, bits) for rows in spans)
        return 0 if depth <= 0 else min(costs)

    for memory in random_memories(200):
        memory = Memory(memory.width, memory.depth % 5000 + 1)
        # The naive search takes the multiplexers to be free.
        naive, built = (
            stacked(memory.depth, memory.width),
            arrange(memory, tech),
        )
        assert built.footprint <= 1.03 * naive
        if built.banks and not any(bank.loose_bits for bank in built.banks):
            assert built.footprint >= naive * (1 - 1e-9)


@pytest.mark.parametrize("name", REAL)
def test_each_energy_weight_gets_the_chip_that_suits_it(name):
    tech, weights = load_technology(name), (0, 1.5, 10)
    shape, hardware = Shape(1024, 256), ChipOptions("4x4", 12)
    chips = [price(shape, hardware, tech=replace(tech, energy_weight=each)) for each in weights]
    for weight, own in zip(weights, chips, strict=True):
        allowed = [chip for chip in chips if chip.total_mm2 <= chips[0].total_mm2 * 1.5**weight]
        assert own is min(allowed, key=lambda chip: chip.total_mm2 * chip.energy_nj**weight)


def test_saving_energy_adds_at_most_about_half_to_a_die():
    tech, shape, hardware = load_technology("sg13g2"), Shape(256, 64), ChipOptions("2x2", 32)
    smallest = price(shape, hardware, tech=replace(tech, energy_weight=0))
    assert 1 < price(shape, hardware, tech=tech).total_mm2 / smallest.total_mm2 < 1.55


def test_lanes_that_are_mostly_idle_get_no_larger_memories_for_nothing():
    tech, hardware = load_technology("sg13g2"), ChipOptions("5x1", 32)
    shape = Shape(17, 13, order=9, redundancy=4)
    chosen, smallest = (
        price(shape, hardware, tech=each) for each in (tech, replace(tech, energy_weight=0))
    )
    assert chosen.total_mm2 * chosen.energy_nj <= smallest.total_mm2 * smallest.energy_nj


def test_the_taps_lie_nearer_to_the_logic_than_tables_that_give_fewer_bits():
    wires = price(Shape(1024, 256), ChipOptions("4x4", 12), tech="sg13g2").floorplan.macro_wires
    assert wires["taps"].mean < 0.75 * wires["tables"].mean


@pytest.mark.parametrize(
    ("name", "memory", "macros"),
    [
        ("sky130", Memory(32, 13), {}),
        ("sky130", Memory(32, 2048), {"sram22_2048x32m8w8": 1}),
        ("sky130", Memory(32, 8192), {"sram22_2048x32m8w8": 4}),
        ("sky130", Memory(33, 256), {"sram22_256x32m4w8": 1}),
        ("sky130", Memory(32, 513), {"sram22_512x32m4w8": 1}),
        ("sky130", Memory(32, 512, 2), {}),
        ("sg13g2", Memory(32, 1024, 3), {"RM_IHPSG13_2P_1024x32_c2_bm_bist": 3}),
    ],
)
def test_memories_are_made_of_parts_that_exist(name, memory, macros):
    assert arrange(memory, load_technology(name)).macro_names == macros


def overlap(a, b):
    across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
    return min(across, min(a.y + a.height, b.y + b.height) - max(a.y, b.y)) > 1e-6


@pytest.mark.parametrize("name", [*REAL, "asap7"])
@pytest.mark.parametrize(
    ("source", "hardware"),
    [
        (Shape(), ChipOptions()),
        (Shape(4096, 256), ChipOptions("8x8", 7)),
        (Shape(20_000, 30, order=6, bits=3), ChipOptions("40x1", 2)),
        (Shape(40_000, 8), ChipOptions("1x1")),
        (random_network(4), ChipOptions("3x2", 2)),
        (Shape(64, 16), ChipOptions(direct=True)),
    ],
)
def test_everything_that_is_priced_lies_in_the_die_and_nothing_overlaps(name, source, hardware):
    area = price(source, hardware, tech=name)
    plan, halo, room, macros = area.floorplan, area.tech.halo, 0, 0
    for packing, copies in ((plan.tile, plan.columns * plan.rows), (plan.host, 1)):
        places = [each.place for each in packing.placed()]
        taken = [Rectangle(x - halo, y - halo, w + 2 * halo, h + 2 * halo) for x, y, w, h in places]
        taken += packing.regions
        assert not any(overlap(a, b) for a, b in combinations(taken, 2))
        for x, y, width, height in taken:
            assert min(x, y, packing.width - x - width, packing.height - y - height) > -1e-6
        room += copies * sum(region.area for region in packing.regions) / 1e6
        macros += copies * sum(place.area for place in places) / 1e6
    assert macros == pytest.approx(area.macros_mm2)
    assert room * area.tech.density > area.cells_mm2 * (1 + area.tech.buffers) * (1 - 1e-9)
    assert plan.host.width == pytest.approx(plan.width)
    assert sum(area.parts_mm2.values()) == pytest.approx(plan.width * plan.height / 1e6)
    assert area.parts_mm2.get("gaps", 0) < 0.2 * area.total_mm2


@pytest.mark.parametrize("name", REAL)
def test_a_chip_gets_the_spare_rows_of_its_macros_for_nothing(name):
    network = shape_network(Shape(100, 24), "hc")
    bare = fit(network, ChipOptions("2x2", 1), "asap7").chip
    filled = price(network, ChipOptions("2x2", 1), tech=name)
    assert filled.chip.table_entries > bare.table_entries
    assert filled.chip.tap_rows > bare.tap_rows
    assert filled.total_mm2 == price(network, ChipOptions(chip=bare), tech=name).total_mm2
    assert filled.in_technology("asap7").chip == bare


def test_a_macro_that_does_not_hold_its_data_pays_for_a_register():
    tech = load_technology()
    fleeting = replace(tech, macros=tuple(replace(macro, holds=False) for macro in tech.macros))
    extra = arrange(Memory(32, 512), fleeting).cell_area - arrange(Memory(32, 512), tech).cell_area
    assert 1 < extra / (32 * tech.cells["dff"]) < 2
