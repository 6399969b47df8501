import re
from itertools import product
from pathlib import Path

import pytest

from codonmesh.floorplan.cost.technology import ClockGate
from codonmesh.hdl.tools.cell_figures import timing_and_power
from codonmesh.hdl.tools.cells import truth_table
from codonmesh.hdl.tools.liberty import read_cells, read_liberty
from codonmesh.model.errors import InputError

OSU018 = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
# In ps, fF and pW, with the load as the first axis.
ONE_CELL = """library (one) {
  time_unit : "1ps"; capacitive_load_unit (1, ff); leakage_power_unit : "1pW"; nom_voltage : 0.5;
  lu_table_template (t) { variable_1 : total_output_net_capacitance; index_1 ("1, 3");
    variable_2 : input_net_transition; index_2 ("10, 30"); }
  cell (inv) { area : 1; cell_leakage_power : 40;
    pin (A) { direction : input; capacitance : 2; }
    pin (Y) { direction : output; function : "A'";
      timing () { related_pin : A; cell_rise (t) { values ("10, 20", \\
        "30, 40"); } cell_fall (scalar) { values ("5"); } }
      internal_power () { rise_power (t) { index_1 ("0, 4"); values ("1, 1", "9, 9"); }
        fall_power (scalar) { values (3); } } } } }
"""


@pytest.mark.parametrize(
    ("function", "meaning"),
    [
        ("(!((A B)+C))", lambda a, b, c: not ((a and b) or c)),
        ("A*B' | !A&C", lambda a, b, c: (not b) if a else c),
        ("A^B&C + 0", lambda a, b, c: (a != b) and c),
        ("(A+B)'(C) 1", lambda a, b, c: not (a or b) and c),
    ],
)
def test_every_spelling_of_a_function_is_understood(function, meaning):
    rows = enumerate(product((0, 1), repeat=3))
    assert truth_table(function, "ABC") == sum(bool(meaning(a, b, c)) << n for n, (c, b, a) in rows)


@pytest.mark.parametrize("function", ["A+", "(A", "D"])
def test_a_broken_function_is_refused(function):
    with pytest.raises(InputError, match="not a function of A, B, C"):
        truth_table(function, "ABC")


def test_tables_are_read_in_their_own_units_and_order(tmp_path):
    (path := tmp_path / "one.lib").write_text(ONE_CELL)
    (cell,) = read_cells(path)
    assert (cell.capacitance("A"), cell.leakage, cell.voltage) == pytest.approx((0.002, 0.04, 0.5))
    assert cell.delay("Y", slew=0.015, load=0.002) == pytest.approx((22.5 + 5) / 2 / 1000)
    assert cell.toggle_energy("Y", slew=0.015, load=0.001) == pytest.approx((3 + 3) / 2 / 1000)


def test_a_load_past_a_tables_edge_is_not_free(tmp_path):
    (path := tmp_path / "one.lib").write_text(ONE_CELL)
    (cell,) = read_cells(path)
    assert cell.delay("Y", slew=0.01, load=0.007) == pytest.approx((70 + 5) / 2 / 1000)


def test_a_librarys_figures_follow_its_unit_of_time(tmp_path):
    (path := tmp_path / "a.lib").write_text(OSU018.read_text().replace('"1ns"', '"100ps"'))
    (timing, power), (faster, same) = (
        timing_and_power(read_liberty([p]).cells) for p in (OSU018, path)
    )
    assert 0.05 < timing.gate < timing.flip_flop < 0.5 and power.voltage == 1.8
    assert (faster.gate, same.gate) == pytest.approx((timing.gate / 10, power.gate))


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        (r"(rise|fall)?_power *\(", "_other (", (True, False)),
        (r"cell_(rise|fall)", "other", (False, True)),
        (r'values \( \\\s*"', 'values ("x', (False, False)),
    ],
)
def test_a_library_without_sound_tables_still_serves_for_area(tmp_path, old, new, kept):
    (path := tmp_path / "a.lib").write_text(re.sub(old, new, OSU018.read_text()))
    assert tuple(map(bool, timing_and_power(read_liberty([path]).cells))) == kept


def test_the_smallest_clock_gate_is_found_unless_it_is_banned(tmp_path):
    gate = """cell ({}) {{ area : {}; dont_use : {}; clock_gating_integrated_cell : {};
      pin (K) {{ direction : input; clock_gate_clock_pin : true; }}
      pin (E) {{ direction : input; clock_gate_enable_pin : true; }}
      pin (T) {{ direction : input; clock_gate_test_pin : true; }}
      pin (G) {{ direction : output; clock_gate_out_pin : true; state_function : "K&S"; }} }}"""
    kinds = [
        ("big", 9, "false", "latch_posedge"),
        ("marked", 2, "true", "latch_posedge"),
        ("small", 5, "false", "latch_posedge_precontrol"),
        ("low", 1, "false", "latch_negedge"),
    ]
    (path := tmp_path / "a.lib").write_text(
        f"library (a) {{ {' '.join(gate.format(*k) for k in kinds)} }}"
    )
    assert read_liberty([OSU018, path]).clock_gate == ClockGate("small", 5, "K", "E", "G", "T")
    assert read_liberty([OSU018, path], ["sm*"]).clock_gate.name == "big"
    assert read_liberty([OSU018]).clock_gate is None
