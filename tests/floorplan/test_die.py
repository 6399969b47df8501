from dataclasses import replace

import numpy as np
import pytest
from wirings import random_network

from codonmesh.floorplan.cost.crossover import Family
from codonmesh.floorplan.cost.defects import die_yield
from codonmesh.floorplan.cost.direct_logic import table_logic
from codonmesh.floorplan.cost.estimate import estimate_shape
from codonmesh.floorplan.cost.technology import load_technology
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price
from codonmesh.model.shape import Shape

TECH = load_technology()
DIRECT = ChipOptions(direct=True)


@pytest.mark.parametrize(
    ("shape", "hardware"),
    [
        (Shape(256, 64), ChipOptions()),
        (Shape(576, 48, order=3, bits=6), ChipOptions((6, 4), 2)),
        (Shape(100, 60, order=5, redundancy=2), ChipOptions((1, 1), 8)),
        (Shape(400, 64), ChipOptions((3, 3), dead=((0, 1),))),
        (Shape(256, 64), DIRECT),
        (Shape(1200, 40, order=2, bits=3), DIRECT),
    ],
)
def test_closed_forms_agree_with_the_network_that_they_describe(shape, hardware):
    closed, built = (price(shape, hardware, build=build).estimate for build in (False, True))
    assert closed.die.total_mm2 == pytest.approx(built.die.total_mm2, rel=0.06)
    assert closed.die.logic_mm2 == pytest.approx(built.die.logic_mm2, rel=0.06)
    assert closed.clocks_per_cycle == pytest.approx(built.clocks_per_cycle, rel=0.05)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("hardware", [ChipOptions((3, 2), 2), DIRECT])
def test_any_network_gets_a_price_and_no_part_is_silently_zero(seed, hardware):
    area = price(random_network(seed), hardware)
    parts = dict(area.estimate.die.parts_mm2)
    assert parts.pop("metal") >= 0
    assert parts.pop("tables") > 0 or hardware.direct
    assert min(parts.values()) > 0
    assert area.estimate.clocks_per_cycle > 0


@pytest.mark.parametrize("hardware", [ChipOptions(), ChipOptions((128, 1), 32), DIRECT])
@pytest.mark.parametrize(
    "shape",
    [Shape(2, 1, 1, 1, 1), Shape(16, 16, 16, 1, 16), Shape(10**12, 10**9, redundancy=1000)],
)
def test_the_least_and_the_greatest_shapes_are_priced(shape, hardware):
    estimate = estimate_shape(shape, hardware, TECH)
    assert 0 < estimate.die.logic_mm2 < estimate.die.total_mm2 < np.inf
    assert 1 < estimate.clocks_per_cycle < np.inf


def test_tables_take_at_least_their_bits():
    shape = Shape(10**6, 1024)
    bits = shape.cns * shape.codons * 2**shape.order * shape.bits
    tables = estimate_shape(shape, ChipOptions(), TECH).die.parts_mm2["tables"]
    assert 1 < tables * 1e6 / (bits * TECH.ram.bit) < 1.1


def test_a_die_is_as_large_as_its_cells_or_its_wires():
    small, large = (estimate_shape(Shape(0, f), DIRECT, TECH).die for f in (64, 100_000))
    assert small.parts_mm2["metal"] == 0
    assert small.total_mm2 == pytest.approx(small.logic_mm2 / TECH.density)
    assert large.total_mm2 == pytest.approx(large.wires_mm2)
    coarse = replace(TECH, metal=replace(TECH.metal, pitches=(50.0,)))
    mesh = estimate_shape(Shape(), ChipOptions(), coarse).die
    assert mesh.parts_mm2["metal"] > 0
    assert mesh.total_mm2 == pytest.approx(mesh.wires_mm2)


def test_equal_subtables_and_repeated_taps_are_built_once():
    parity = np.array([bin(address).count("1") & 1 for address in range(16)])
    taps = np.arange(4)
    once = table_logic(parity[None], taps[None])
    # Parity needs itself and its inverse at each depth below the top.
    assert once.gates == {"table multiplexers, shallow": 4, "table multiplexers, deep": 1}
    twice = table_logic(np.stack([parity, 3 * parity]), np.stack([taps, taps]))
    assert (twice.gates, twice.bits.tolist(), twice.distinct) == (once.gates, [2, 1], 1)
    assert table_logic(parity[None], np.array([[5, 5, 7, 7]])).distinct == 0


@pytest.mark.parametrize("with_time", [False, True])
def test_the_mesh_wins_past_the_crossover_and_not_just_before(with_time):
    family = Family(Shape(), 16, 4, TECH)
    found = family.crossovers(with_time=with_time)
    assert found["paper"] < (found["routed"] or np.inf)
    for rule, fan_in in found.items():
        for times in (0.9, 1, 3, 50) if fan_in else ():
            at = family.at(int(fan_in * times))
            slower = at.mesh_clocks / at.direct_clocks if with_time else 1
            assert (at.mesh * slower < at.direct[rule]) == (times >= 1)


@pytest.mark.parametrize("spares", [0, 1, 5])
def test_yield_matches_defects_thrown_at_random(spares):
    estimate = estimate_shape(Shape(1024, 256), ChipOptions((4, 4)), TECH)
    die, rng = estimate.die, np.random.default_rng(0)
    found = die_yield(die, 16, defects=1.5, spares=spares)
    tiles, rate = 16 + spares, 1.5 / 100
    dead = (rng.poisson(rate * die.pn_mm2, (100_000, tiles)) > 0).sum(axis=1)
    fatal = rng.poisson(rate * (found.spared_mm2 - tiles * die.pn_mm2), 100_000)
    assert found.with_spares == pytest.approx(np.mean((dead <= spares) & (fatal == 0)), abs=0.005)
    assert found.plain == pytest.approx(np.exp(-rate * die.total_mm2))


def test_spares_rescue_a_die_that_fills_a_wafer():
    die = estimate_shape(Shape(65_536, 1024), ChipOptions((16, 16)), TECH).die
    best = die_yield(die, 256, defects=0.1)
    assert die.total_mm2 > 20_000
    assert best.plain < 1e-9 < 0.5 < best.with_spares
    for spares in (best.spares - 1, best.spares + 1):
        other = die_yield(die, 256, 0.1, spares)
        assert other.with_spares / other.spared_mm2 < best.with_spares / best.spared_mm2
    assert die_yield(die, 256, defects=0).with_spares == 1
