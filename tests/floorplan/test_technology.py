import pytest

from codonmesh.floorplan.cost.macro_search import arrange
from codonmesh.floorplan.cost.technology import GATES
from codonmesh.floorplan.cost.technology_file import built_in, load_technology
from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.model.errors import InputError

LEAST = "[cells]\ndff = 10\nnand2 = 3\n[ram]\nbit = 2\n[metal]\npitches = [0.5, 0.25]\n"


def test_every_built_in_figure_names_a_source_and_models_are_marked():
    assert built_in() == ["1988", "asap7", "nangate45", "sg13g2", "sky130"]
    modelled = {}
    for name in built_in():
        tech = load_technology(name)
        assert all(tech.cells[kind] > 0 for kind in (*GATES, "dff"))
        assert all(len(tech.sources[part].text) > 30 for part in ("cells", "ram", "metal"))
        modelled[name] = tech.sources["ram"].model
    assert [name for name in modelled if not modelled[name]] == ["sg13g2", "sky130"]


@pytest.mark.parametrize(
    ("name", "depth", "width", "per_bit"),
    [
        ("sg13g2", 64, 64, 12.3),
        ("sg13g2", 1024, 16, 4.86),
        ("sg13g2", 1024, 64, 4.03),
        ("sg13g2", 8192, 32, 3.59),
        ("sky130", 2048, 32, 8.05),
        ("sky130", 64, 32, 33.6),
        ("nangate45", 1024, 32, 0.50),
        ("asap7", 1024, 32, 0.043),
    ],
)
def test_macros_take_their_published_area(name, depth, width, per_bit):
    tech = load_technology(name)
    listed = [macro for macro in tech.macros if (macro.rows, macro.bits) == (depth, width)]
    area = listed[0].area if tech.macros else arrange(Memory(width, depth), tech).macro_area
    assert area / (depth * width) == pytest.approx(per_bit, rel=0.01)


@pytest.mark.parametrize("name", built_in())
def test_small_memories_become_flip_flops_and_no_larger_memory_is_cheaper(name):
    tech = load_technology(name)
    built = [arrange(Memory(32, 1 << power), tech) for power in range(20)]
    assert not built[1].macros and built[8].macros
    assert built[8].is_modelled == (not tech.macros)
    assert [each.footprint for each in built] == sorted(each.footprint for each in built)
    assert arrange(Memory(32, 512, 8), tech).footprint > 8 * built[9].footprint


def test_a_users_file_needs_four_figures_and_shows_what_was_assumed(tmp_path):
    path = tmp_path / "my process.toml"
    path.write_bytes(b"\xef\xbb\xbf" + LEAST.replace("\n", "\r\n").encode())
    tech = load_technology(path)
    assert (tech.name, tech.cells["mux2"]) == ("my process", 9)
    # Two and four tracks to a µm, half of them usable, shared between the two directions.
    assert tech.metal.tracks == 1.5
    assert tech.sources["cells, assumed"].model
    assert "mux2" in tech.sources["cells, assumed"].text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dff = 10", "", "cells.dff is missing"),
        ("dff = 10", "dff = -1", "cells.dff must be a number"),
        ("dff = 10", "dff = nan", "cells.dff must be a number"),
        ("dff = 10", "dff = true", "cells.dff must be a number"),
        ("dff = 10", 'dff = "10"', "not '10'"),
        ("dff = 10", "dff = 10\ndensity = 70", "to 1, not 70"),
        ("dff = 10", "dff = 10\nmux = 1", "no key 'mux'"),
        ("dff = 10", "dff = 10,5", "line 2"),
        ("[ram]\nbit = 2\n", "", r"\[ram\] is missing"),
        ("[0.5, 0.25]", "0.5", "must list a pitch"),
        ("[0.5, 0.25]", "[0.5, 0]", r"pitches\[1\]"),
        ("bit = 2", "bit = 2\npin_edge = 'south'", "must be one of bottom, top, left, right"),
        ("bit = 2", "bit = 2\nhalo = 10\ndrive = 0.064", "0.376 µm of wire, which does not cross"),
        ("bit = 2", "bit = 2\nmodel = 1", "true or false"),
    ],
)
def test_a_wrong_file_is_refused_with_the_key(tmp_path, old, new, message):
    path = tmp_path / "tech.toml"
    path.write_text(LEAST.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_technology(path)


MACRO = '{ name = "m", rows = 64, bits = 8, width = 9, height = 9, pins = "p" }'
PINS = "[pins.p]\nc = 'clock'\na = 'address'\nd = 'write_data'\nq = 'read_data'\n"
PINS += "w = 'write'\nr = 'read'"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rows = 64, ", "", r"macros\[0\]: rows is missing"),
        ("rows = 64", "rows = 6.4", "rows must be a whole number"),
        ("rows = 64", "depth = 64", "no key 'depth'"),
        ('"m"', '"m; $finish"', "name must be a name"),
        ('"p" }', '"p", ports = 2 }', "no pin for read_address"),
        ('"p" }', '"q" }', r"\[pins.q\] is missing"),
        (MACRO, f"{MACRO}, {MACRO}", "m is listed twice"),
        ("macros", "bit = 2\nmacros", "one or the other"),
        ("'clock'", "'clk'", "pins.p.c must be one of clock"),
        ("r = 'read'", "", "no pin for read"),
        ("r = 'read'", "'r(' = 'read'", "not a name that Verilog allows"),
        ("dff = 10", "dff = 10\ndont_use = ['a; shell']", "must list names of cells"),
    ],
)
def test_a_wrong_list_of_macros_is_refused_with_the_key(tmp_path, old, new, message):
    text = LEAST.replace("bit = 2", f"macros = [{MACRO}]") + PINS
    (path := tmp_path / "tech.toml").write_text(text)
    assert load_technology(path).macros[0].area == 81
    path.write_text(text.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_technology(path)


def test_a_clock_gate_whose_cells_leave_out_a_pin_is_refused(tmp_path):
    gate = "[clock_gate]\nname = 'g'\narea = 9\nclock = 'C'\nenable = 'E'\ngated = 'G'\n"
    (path := tmp_path / "tech.toml").write_text(
        LEAST + gate + "cells.AND2 = { A = 'C', B = 'E', Y = 'gated' }"
    )
    with pytest.raises(InputError, match="joins no pin to G"):
        load_technology(path)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match=r"sky13 is neither.*sky130"):
        load_technology("sky13")
