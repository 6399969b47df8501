from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import load_iris
from wirings import random_network

from codonmesh.floorplan.cost import direct_price
from codonmesh.floorplan.cost.crossover import Family
from codonmesh.floorplan.cost.direct_logic import table_logic
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.direct import closed_form
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price
from codonmesh.flow.data import load_inputs
from codonmesh.flow.exploring.explore import Goal, explore
from codonmesh.flow.train import train
from codonmesh.model.errors import InputError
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
    closed, built = (price(shape, hardware, build=build) for build in (False, True))
    assert closed.total_mm2 == pytest.approx(built.total_mm2, rel=0.06)
    assert closed.logic_mm2 == pytest.approx(built.logic_mm2, rel=0.06)
    assert closed.clocks_per_cycle == pytest.approx(built.clocks_per_cycle, rel=0.05)


@pytest.mark.parametrize("patterns", [1, 2, 4, 8, 100, 1000])
def test_a_shape_has_one_price_however_many_patterns_it_holds(patterns, monkeypatch):
    shape = Shape(144, 32, patterns=patterns)
    for hardware in (ChipOptions(lanes=1), DIRECT):
        built = price(shape, hardware, build=True).total_mm2
        assert price(shape, hardware).total_mm2 == pytest.approx(built, rel=0.05)
    # A larger shape is priced from a sample of its CNs.
    monkeypatch.setattr(closed_form, "is_own_sample", lambda shape: False)
    monkeypatch.setattr(direct_price, "in_closed_form", closed_form.in_closed_form.__wrapped__)
    assert price(shape, DIRECT).total_mm2 == pytest.approx(built, rel=0.15)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("hardware", [ChipOptions((3, 2), 2), DIRECT])
def test_any_network_gets_a_price_and_no_part_is_silently_zero(seed, hardware):
    area = price(random_network(seed), hardware)
    parts = dict(area.parts_mm2)
    assert min(parts.pop(name, 0) for name in ("metal", "gaps", "halos")) >= 0
    assert parts.pop("tables") > 0 or hardware.direct
    assert min(parts.values()) > 0
    assert area.clocks_per_cycle > 0


@pytest.mark.parametrize("hardware", [ChipOptions(), ChipOptions((128, 1), 32), DIRECT])
@pytest.mark.parametrize(
    "shape",
    [Shape(2, 1, 1, 1, 1), Shape(16, 16, 16, 1, 16), Shape(10**12, 10**9, redundancy=1000)],
)
def test_the_least_and_the_greatest_shapes_are_priced(shape, hardware):
    found = price(shape, hardware)
    assert 0 < found.logic_mm2 < found.total_mm2 < np.inf
    assert 1 < found.clocks_per_cycle < np.inf


def test_tables_take_at_least_their_bits():
    shape = Shape(10**6, 1024)
    bits = shape.cns * shape.codons * 2**shape.order * shape.bits
    tables = price(shape, ChipOptions()).parts_mm2["tables"]
    assert 1 < tables * 1e6 / (bits * 8.05 * 0.999) < 1.1


def test_a_die_is_as_large_as_its_cells_or_its_wires():
    small, large = (price(Shape(0, f), DIRECT) for f in (64, 100_000))
    assert small.parts_mm2["metal"] == 0
    assert small.total_mm2 == pytest.approx(small.logic_mm2 * 1.2 / 0.6)
    assert large.total_mm2 == pytest.approx(large.wires_mm2)
    coarse = replace(TECH, metal=replace(TECH.metal, pitches=(50.0,)))
    mesh = price(Shape(), tech=coarse)
    assert mesh.parts_mm2["metal"] > 0
    assert mesh.total_mm2 - mesh.floorplan.host.area / 1e6 == pytest.approx(mesh.wires_mm2)


def test_equal_subtables_and_repeated_taps_are_built_once():
    parity = np.array([bin(address).count("1") & 1 for address in range(16)])
    taps = np.arange(4)
    once = table_logic(parity[None], taps[None])
    # Parity takes one multiplexer for each tap after the first, since inverses are shared.
    assert list(once.gates.values()) == [1, 1, 1]
    reordered = table_logic(np.stack([parity, parity]), np.array([[0, 1, 2, 3], [1, 0, 3, 2]]))
    assert (list(reordered.gates.values()), reordered.distinct) == ([1, 2, 1], 2)
    twice = table_logic(np.stack([parity, 3 * parity]), np.stack([taps, taps]))
    assert (twice.gates, twice.bits.tolist(), twice.distinct) == (once.gates, [2, 1], 1)
    assert table_logic(parity[None], np.array([[5, 5, 7, 7]])).distinct == 0


@pytest.mark.parametrize("with_time", [False, True])
def test_the_mesh_wins_past_the_crossover_and_not_just_before(with_time):
    family = Family(Shape(), TECH)
    found = family.crossovers(with_time=with_time)
    assert found["paper"] < (found["routed"] or np.inf)

    def ratio(rule, fan_in):
        at = family.at(int(fan_in))
        slower = at.mesh_price.time / at.direct_price.time if with_time else 1
        return at.mesh * slower / at.direct[rule]

    for rule, fan_in in found.items():
        if fan_in:
            assert max(ratio(rule, fan_in * times) for times in (1, 3, 50)) < 1
            assert max(ratio(rule, fan_in * times) for times in np.linspace(0.99, 1, 11)) >= 1
            # Fan-ins are tried 1% apart, and packing leaves small teeth that are narrower.
            assert max(ratio(rule, fan_in * times) for times in np.linspace(1, 1.5, 26)) < 1.03


@pytest.mark.parametrize(
    ("tech", "sizes"), [("sky130", {}), ("sky130", {"cns": 10**5}), ("sg13g2", {"share": 16})]
)
def test_the_prices_on_each_side_of_the_crossover_bear_it_out(tech, sizes):
    crossover = price(Shape(**sizes), tech=tech).summary()["crossover"]["routed"]
    tech = replace(load_technology(tech), energy_weight=0)
    for times in (0.8, 0.95, 1.05, 2):
        shape = Shape(fan_in=round(times * crossover), **sizes)
        mesh, direct = (price(shape, each, tech=tech) for each in (None, DIRECT))
        assert (mesh.area < direct.area) == (times > 1)
        assert direct.summary()["crossover"]["routed"] == crossover


@pytest.mark.parametrize(
    ("width", "height", "reticles", "wafers"),
    [(26, 33, 1, 1), (33, 26, 1, 1), (2, 34, 2, 1), (212, 212, 63, 1), (869, 1159, 1215, 21)],
)
def test_a_die_takes_the_reticles_that_cover_it(width, height, reticles, wafers):
    die = price(Shape())
    vars(die)["floorplan"] = SimpleNamespace(width=1e3 * width, height=1e3 * height)
    assert (die.reticles, die.wafers) == (reticles, wafers)


@pytest.mark.parametrize("spares", [0, 1, 5])
def test_yield_matches_defects_thrown_at_random(spares):
    die = price(Shape(1024, 256), ChipOptions((4, 4)), defects=1.5, spares=spares)
    found, rng = die.die_yield, np.random.default_rng(0)
    tiles, rate = 16 + spares, 1.5 / 100
    dead = (rng.poisson(rate * die.pn_mm2, (100_000, tiles)) > 0).sum(axis=1)
    fatal = rng.poisson(rate * (found.spared_mm2 - die.empty_mm2 - tiles * die.pn_mm2), 100_000)
    assert found.with_spares == pytest.approx(np.mean((dead <= spares) & (fatal == 0)), abs=0.005)
    assert found.plain == pytest.approx(np.exp(-rate * (die.total_mm2 - die.empty_mm2)))


def test_spares_rescue_a_die_that_fills_a_wafer():
    die = price(Shape(32_768, 1024), ChipOptions((16, 16)))
    best = replace(die, defects=0.1).die_yield
    assert die.total_mm2 > 20_000 and die.wafers == 1
    assert best.plain < 1e-9 < 0.5 < best.with_spares
    for spares in (best.spares - 1, best.spares + 1):
        other = replace(die, defects=0.1, spares=spares).die_yield
        assert other.with_spares / other.spared_mm2 < best.with_spares / best.spared_mm2
    assert replace(die, defects=0).die_yield.with_spares == 1


def test_another_technology_keeps_the_spares_and_the_defects():
    moved = price(Shape(), defects=2, spares=3).in_technology("asap7")
    assert moved.summary() == price(Shape(), tech="asap7", defects=2, spares=3).summary()


def test_another_technology_keeps_the_limit_on_power():
    moved = replace(price(Shape()), max_power=5).in_technology("sky130")
    assert moved.clock_mhz < moved.fmax_mhz and moved.power_mw == pytest.approx(5)


def test_numbers_and_meshes_may_be_written_as_people_write_them():
    assert Shape(cns=1e6, fan_in=np.int64(64)) == Shape(10**6)
    assert type(Shape(cns=1e6).cns) is int
    assert ChipOptions("4x2", 2.0, dead=np.array([[1, 0]])) == ChipOptions((4, 2), 2, dead=[(1, 0)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: price(Shape(), technology="asap7"), "keyword 'technology' is not known"),
        (
            lambda: price(Shape(), inputs=np.zeros((1, 256)), lanes=2),
            "keyword 'lanes' is not known",
        ),
        (lambda: price(Shape(), label="y"), "`label` applies only to `inputs`"),
        (lambda: price(Shape(), "4x4"), "`hardware` must be ChipOptions"),
        (lambda: price(Shape(), tech=7), "`tech` must be"),
        (lambda: price(Shape(), defects="few"), "`defects` must be"),
        (lambda: price(Shape(), spares=1.5), "`spares` must be a whole number"),
        (lambda: explore(Shape(), mesh="4x4"), "keyword 'mesh' is not known"),
        (lambda: explore(Shape(), meshes=(4, 4)), "`meshes` must be like"),
        (lambda: explore(Shape(), lanes=4), "`lanes` must be a list"),
        (lambda: explore(Shape(), ChipOptions()), "`goal` must be Goal"),
        (lambda: Goal(max_area="6"), "`max_area` must be above 0"),
        (lambda: Shape(cns=100.5), "`cns` must be a whole number"),
        (lambda: Shape(fan_in="64"), "`fan_in` must be a whole number"),
        (lambda: ChipOptions(mesh=4), "`mesh` must be like"),
        (lambda: ChipOptions(mesh="44"), "`mesh` must be like"),
        (lambda: ChipOptions(dead=(1, 1)), "each of `dead` must be like"),
        (lambda: ChipOptions(direct="no"), "`direct` must be True or False"),
        (lambda: ChipOptions(chip="chip.json"), "load_chip_file"),
    ],
)
def test_a_wrong_keyword_or_type_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("hardware", [ChipOptions((2, 2)), DIRECT])
def test_results_print_in_a_few_lines(hardware):
    area = price(network := random_network(4), hardware)
    found = explore(network, meshes=["1x1"], lanes=[1])
    for result in (area, area.design, area.tech, area.workload, found):
        assert len(repr(result)) < 400
    assert area.description in repr(area)


def test_inputs_may_be_bits_rows_or_a_data_frame():
    rows, labels = load_iris(return_X_y=True, as_frame=True)
    network = train((rows, labels), codons=8, epochs=2).network
    bits = load_inputs(rows, network).bits
    forms = (bits, rows, rows.to_numpy(), (rows, labels))
    assert len({price(network, inputs=each).clocks_per_cycle for each in forms}) == 1


def test_the_crossover_is_the_last_of_several():
    family = Family(Shape(share=4), load_technology("sg13g2"))
    points = {fan_in: family.at(fan_in) for fan_in in range(4, 100)}
    losses = [fan_in for fan_in, at in points.items() if at.mesh >= at.direct["paper"]]
    assert max(np.diff(losses)) > 1
    assert family.crossovers()["paper"] == losses[-1] + 1


def test_a_network_moves_to_the_mesh_that_suits_another_technology():
    here, there = (price(Shape(64, 16), tech=tech, build=True) for tech in ("sky130", "1988"))
    assert here.description != there.description
    assert here.in_technology("1988").total_mm2 == there.total_mm2


@pytest.mark.parametrize("lanes", [1, 5, 16])
def test_no_region_of_cells_is_a_sliver(lanes):
    plan = price(Shape(256, 32), ChipOptions("1x1", lanes)).floorplan
    least, depths, top = 10 * TECH.cells["dff"] ** 0.5 * 0.999, [], None
    # A shallow region is part of the one that it lies against.
    for region in sorted(plan.cell_regions(), key=lambda region: region.y):
        assert region.width >= least
        depths.append(region.height + (depths.pop() if region.y == top else 0))
        top = pytest.approx(region.y + region.height)
    assert min(depths) >= least
