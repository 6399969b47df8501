from dataclasses import asdict, replace

import numpy as np
import pytest
from wirings import random_level

from codonmesh.floorplan.cost.energy import dynamic_energy, weights
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.traffic import predict_traffic
from codonmesh.flow.area import price
from codonmesh.model.errors import InputError
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import Shape

DIRECT = ChipOptions(direct=True)
STYLES = [ChipOptions("2x2"), DIRECT]
AREA_ONLY = "[cells]\ndff = 7.2\nnand2 = 1.44\n[metal]\npitches = [0.2, 0.2]\n[ram]\nbit = 0.1\n"
RAM = "access = 2\nenergy = 0.5\n"
TIMING = "[timing]\ngate = 0.04\nflip_flop = 0.1\n"
# The pJ of a whole clock with a read, and with a write, in ngspice.
SIMULATED = [((128, 16), 16.1, 16.3), ((512, 64), 67.6, 93.7), ((2048, 8), 31.2, 37.3)]
POWER = "[power]\nvoltage = 1\nclock = 0.01\ngate = 0.003\n"


@pytest.fixture
def own(tmp_path):
    def write(*parts):
        (path := tmp_path / "own.toml").write_text("".join([AREA_ONLY, *parts]))
        return load_technology(path)

    return write


@pytest.fixture(scope="module")
def classifier():
    rng = np.random.default_rng(0)
    return Network(96, [random_level(rng, rng.integers(96, size=(8, 40, 4)), winners=1)])


@pytest.mark.parametrize("hardware", STYLES)
@pytest.mark.parametrize("tech", ["sky130", "sg13g2"])
def test_the_figures_agree_with_each_other(hardware, tech):
    found = price(Shape(256, 32), hardware, tech=tech)
    summary, cycles = found.summary(), found.workload.cycles_per_vector
    parts = summary["energy_parts_nj"]
    assert list(parts) == ["tables", "taps", "logic", "clock", "links", "leakage"]
    assert min(parts.values()) > 0 and sum(parts.values()) == pytest.approx(summary["energy_nj"])
    clocks_per_second = summary["vectors_per_second"] * cycles * summary["clocks_per_cycle"]
    assert clocks_per_second == pytest.approx(summary["fmax_mhz"] * 1e6)
    assert summary["power_mw"] == pytest.approx(
        summary["energy_nj"] * summary["vectors_per_second"] / 1e6
    )


@pytest.mark.parametrize(
    ("parts", "hardware", "lacks"),
    [
        ((), DIRECT, dict.fromkeys(("clock rate", "energy"), "own has no timing or power data")),
        ((TIMING,), DIRECT, {"energy": "own has no power data"}),
        ((TIMING, POWER), DIRECT, {}),
        (
            (TIMING, POWER),
            None,
            dict.fromkeys(("clock rate", "energy"), "own has no timing data for its RAM"),
        ),
        (("access = 2\n", TIMING, POWER), None, {"energy": "own has no power data for its RAM"}),
        ((RAM, TIMING, POWER), None, {}),
    ],
)
def test_what_a_technology_lacks_is_said_and_has_no_figure(own, cli, parts, hardware, lacks):
    tech = own(*parts)
    found = price(Shape(256, 32), hardware, tech=tech)
    assert found.lacks == lacks
    assert (found.fmax_mhz is None, found.energy_nj is None) == (
        "clock rate" in lacks,
        "energy" in lacks,
    )
    text = cli("area", "--tech", tech.keywords[0][1], *["--direct"] * bool(hardware)).out
    assert all(f"no figure: {cause}" in text for cause in lacks.values())
    assert ("MHz" in text, "nJ" in text) == ("clock rate" not in lacks, "energy" not in lacks)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[timing]\ngate = 0.1\n", "timing.flip_flop is missing"),
        (TIMING.replace("0.04", '"40ps"'), "timing.gate must be a number"),
        (POWER + "volts = 1\n", "has no key 'volts'"),
        (
            '[clock_gate]\nname = "a; b"\narea = 1\nclock = "C"\nenable = "E"\ngated = "G"',
            "letters",
        ),
    ],
)
def test_bad_figures_are_refused(own, text, message):
    with pytest.raises(InputError, match=message):
        own(text)


def test_each_lookup_reads_one_row_of_a_table(own, classifier):
    found = price(classifier, ChipOptions("1x1", 2, bank=1), tech=own(RAM, TIMING, POWER))
    row = found.chip.lane_memories["tables"].width
    assert found.energy_parts_nj["tables"] == pytest.approx(8 * 40 * row * 0.5 / 1e3)
    assert found.period_ns > 2 and "macros" in found.longest_path.name


def test_hops_are_those_that_the_rtl_counts():
    found = price(Shape(144, 24, patterns=12), ChipOptions("3x3"), build=True)
    traffic = predict_traffic(found.design, found.workload.inputs)
    assert found.events.hops == pytest.approx(traffic.links.sum() / traffic.vectors)


def test_switching_is_that_of_one_vector_after_another():
    copy = Level(np.zeros((1, 1, 1), int), np.array([[[-1, 0]]]), np.zeros(1, int))
    inputs = np.array([[0], [0], [0], [1], [1], [0], [1], [1]])
    rates = price(Network(1, [copy]), DIRECT, inputs=inputs).workload.mean_switching
    assert asdict(rates) == {"taps": 0.5, "entries": 0.5, "bits": 0.5, "unlike": 0.5}


@pytest.mark.parametrize("hardware", STYLES)
def test_sparse_inputs_take_less_energy(classifier, hardware):
    draws = np.random.default_rng(0).random((64, 96))
    sparse, dense = (
        price(classifier, hardware, inputs=(draws < p).astype(int)) for p in (0.02, 0.5)
    )
    assert sparse.energy_parts_nj["taps"] < 0.9 * dense.energy_parts_nj["taps"]


@pytest.mark.parametrize("hardware", [*STYLES, ChipOptions("2x2", 2)])
@pytest.mark.parametrize("shape", [Shape(144, 24), Shape(256, 32, order=3, share=8)])
def test_the_closed_form_is_near_the_built_design(shape, hardware):
    estimated, built = (price(shape, hardware, build=build) for build in (False, True))
    # One more bit in a tap can spill out of a macro, so both run on the same chip.
    estimated = replace(estimated, chip=built.chip)
    assert estimated.period_ns == pytest.approx(built.period_ns, rel=0.1)
    assert estimated.energy_nj == pytest.approx(built.energy_nj, rel=0.15)


def test_direct_wires_cost_more_time_and_energy_as_fan_in_grows():
    tech = load_technology()
    ideal = replace(tech, metal=replace(tech.metal, capacitance=0))
    slowing, wires = [], []
    for fan_in in (64, 1024, 16384):
        real, free = (price(Shape(1 << 20, fan_in), DIRECT, tech=each) for each in (tech, ideal))
        assert free.energy_parts_nj["links"] == 0
        slowing.append(real.period_ns / free.period_ns)
        wires.append(real.energy_parts_nj["links"] / real.workload.connections)
    assert 1 == slowing[0] < slowing[1] < slowing[2] / 4
    assert wires[0] < wires[1] / 2 < wires[2] / 8


def test_without_clock_gates_a_mesh_is_larger_and_every_flip_flop_is_clocked():
    gated = price(Shape(256, 32), ChipOptions("2x2"))
    plain = price(
        Shape(256, 32), ChipOptions(chip=gated.chip), tech=replace(gated.tech, clock_gate=None)
    )
    assert plain.logic_mm2 > 1.1 * gated.logic_mm2
    assert plain.energy_parts_nj["clock"] > 3 * gated.energy_parts_nj["clock"]


def test_a_long_stream_that_changes_slowly_takes_as_little_energy_as_a_short_one(classifier):
    rows = np.random.default_rng(0).integers(2, size=(1024, 96)).repeat(16, axis=0)
    short, long = (price(classifier, DIRECT, inputs=some) for some in (rows[:256], rows))
    assert long.energy_nj == pytest.approx(short.energy_nj, rel=0.2)


def test_a_direct_stage_is_clocked_only_when_a_vector_reaches_it(classifier):
    memory = price(Shape(), DIRECT)
    always = price(Shape(), DIRECT, tech=replace(memory.tech, clock_gate=None))
    assert memory.energy_parts_nj["clock"] < always.energy_parts_nj["clock"] / 20
    stream, bus = (price(classifier, replace(DIRECT, port=port)) for port in ("stream", "axi-lite"))
    bridge = [work for work in bus.work() if work.kind == "port"]
    bridge_nj = sum(dynamic_energy(bridge, bus.energy_costs, weights()).values()) / 1e3
    assert bus.clocks > 10 * stream.clocks
    assert stream.energy_nj < bus.energy_nj < 1.2 * stream.energy_nj + bridge_nj


def test_fewer_registers_save_clock_pulses_and_cost_glitches(classifier):
    lean = replace(DIRECT, outputs="class", port="plain")
    piped, deep = (price(classifier, each) for each in (lean, replace(lean, latency=1)))
    assert deep.energy_parts_nj["clock"] < piped.energy_parts_nj["clock"] / 10

    def in_glitches(found):
        calm = [replace(work, glitches={}) for work in found.work()]
        pj = sum(dynamic_energy(calm, found.energy_costs, weights()).values())
        return 1 - pj / 1e3 / found.energy_nj

    # In gate-level runs of sums they take 2% to 11% when pipelined, and 43% to 62% in one clock.
    assert 0.02 < in_glitches(piped) < 0.2 and 0.35 < in_glitches(deep) < 0.7


def test_the_bus_slows_a_shape_as_it_does_the_built_design():
    shape, bus = Shape(256, 32), replace(DIRECT, port="axi-lite", latency=41)
    estimated, built = (price(shape, bus, build=build) for build in (False, True))
    assert estimated.clocks_per_vector == pytest.approx(built.clocks_per_vector, rel=0.2)
    assert estimated.clocks > 10 * price(shape, replace(bus, port="stream")).clocks


def test_a_limit_on_power_slows_the_clock_until_it_is_kept():
    fast = price(Shape(256, 32), ChipOptions("2x2"))
    slow = replace(fast, max_power=fast.power_mw / 4)
    assert slow.power_mw == pytest.approx(slow.max_power) and slow.power_mw <= slow.max_power
    assert slow.fmax_mhz == fast.fmax_mhz >= 4 * slow.clock_mhz
    assert slow.vectors_per_second == pytest.approx(fast.vectors_per_second / 4, rel=0.05)
    assert replace(fast, max_power=2 * fast.power_mw).clock_mhz == fast.fmax_mhz


def test_sky130s_macros_take_what_their_circuits_must():
    sky130, ihp = load_technology("sky130"), load_technology("sg13g2")
    by_size = {(macro.rows, macro.bits): macro for macro in sky130.macros}
    for size, read, write in SIMULATED:
        macro = by_size[size]
        assert macro.read + macro.idle == pytest.approx(read, rel=0.05)
        assert macro.write + macro.idle == pytest.approx(write, rel=0.1)
    for macro in sky130.macros:
        # A write takes at least one bit line for each bit from the supply to 0 and back.
        words_in_a_row = int(macro.name.rpartition("m")[2][0])
        line_pf = macro.rows / words_in_a_row * 2.45 * sky130.metal.capacitance / 1e3
        assert macro.write > macro.bits * line_pf * 1.8**2
    ratios = [
        by_size[macro.rows, macro.bits].read / macro.read
        for macro in ihp.macros
        if macro.ports == 1 and (macro.rows, macro.bits) in by_size
    ]
    assert len(ratios) > 8 and min(ratios) > 0.9 and max(ratios) < (1.8 / 1.2) ** 2


def test_a_clock_gate_that_the_technology_bans_is_refused(tmp_path):
    gate = '[clock_gate]\nname = "g"\narea = 1\nclock = "C"\nenable = "E"\ngated = "G"\n'
    text = AREA_ONLY.replace("[metal]", 'dont_use = ["lat*"]\n[metal]') + gate
    (path := tmp_path / "own.toml").write_text(text + 'cells.latch = { G = "C" }')
    with pytest.raises(InputError, match="needs latch"):
        load_technology(path)
    path.write_text(text + 'cells.both = { A = "C); evil(" }')
    with pytest.raises(InputError, match="must be a name"):
        load_technology(path)
