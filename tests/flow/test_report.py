import re
from dataclasses import replace

import numpy as np
import pytest
from wirings import random_level, random_network

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow import report
from codonmesh.flow.area import price
from codonmesh.flow.exploring.explore import explore
from codonmesh.flow.plots.boxes import tile_boxes
from codonmesh.flow.report import render_report, save_report
from codonmesh.flow.report.drawings import heat_map
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape
from codonmesh.sim.simulate import simulate_design

CLASSES = ["<b>", "=1+1", "</p><script>document.title='x'</script>", "{{ 7*7 }}", "$\\x$ ü"]
NAME = "<i>net</i> & co.npz"
SEEN = """({
  title: document.title,
  sections: all("section").map(e => e.id),
  verdict: one("#verdict h2").textContent,
  classes: all("#classes code").map(e => e.textContent),
  injected: all("#classes b, #data b, h1 i").length + all("script").length - 2,
  pictures: all("#fan-in img, #front img").map(e => e.naturalWidth),
  outside: all("[src], [href]").filter(e => !(e.src || e.href).startsWith("data:")).length,
  boxes: all("#tile rect.macro, #tile rect.cells")
    .map(e => e.getBoundingClientRect()).map(r => r.width * r.height),
  links: all("#links path title").map(e => e.textContent),
})"""


@pytest.fixture(scope="module")
def simulation():
    rng = np.random.default_rng(0)
    hidden = random_level(rng, rng.integers(20, size=(12, 3, 2)))
    output = random_level(rng, 20 + rng.integers(12, size=(5, 4, 2)), winners=1)
    network = Network(20, [hidden, output], extras={"classes": np.array(CLASSES)})
    design = fit(network, ChipOptions((3, 2), dead=((2, 1),)))
    return simulate_design(design, rng.integers(2, size=(4, 20)), record_among=4)


def test_the_page_stands_alone_and_shows_a_users_text_as_text(simulation, browser, tmp_path):
    design, answers = simulation.design, simulation.expected.bits.argmax(axis=1)
    labels = np.array(CLASSES)[(answers + np.eye(4, dtype=int)[1]) % 5]
    data = Inputs(simulation.inputs, labels, metadata_of(design.network).task)
    save_report(design, page := tmp_path / "r.html", simulation=simulation, name=NAME, data=data)
    browser.open(page, width=380)
    assert browser.overflow == 0
    browser.open(page)
    seen = browser.value(SEEN)
    sections = ["verdict", "watch", "data", "floorplan", "traffic", "parts", "energy", "fan-in"]
    assert seen["sections"][:9] == [*sections, "front"]
    assert browser.texts("#data figcaption span") == [CLASSES[cn] for cn in answers]
    assert browser.texts("#data .wrong") == [CLASSES[answers[1]]]
    browser.click("#clips button:nth-child(2)")
    browser.press("]")
    browser.press("End")
    sums = browser.texts(".bars span")
    assert (sums[::3], sums[2::3]) == (CLASSES, [*map(str, simulation.expected.sums[2])])
    assert seen["verdict"] == "The RTL matches the model on all 4 vectors"
    assert seen["title"] == f"{NAME}: A chip that sorts rows into 5 classes"
    assert seen["classes"] == CLASSES
    assert (seen["injected"], seen["outside"], browser.overflow, browser.problems) == (0, 0, 0, [])
    assert len(seen["pictures"]) == 2 and min(seen["pictures"]) > 500
    areas = np.array([box.place.area for box in tile_boxes(price(design)) if box.part != "halos"])
    assert seen["boxes"] / np.sum(seen["boxes"]) == pytest.approx(areas / areas.sum(), abs=0.002)
    # Seven links run both ways, and one leads to the host port.
    assert len(seen["links"]) == 15
    (east,) = (link for link in seen["links"] if link.startswith("0,0 to the east"))
    assert float(east.split()[-2]) == pytest.approx(simulation.traffic[0, 1] / 4, rel=0.01)


def test_a_mismatch_is_the_verdict(simulation):
    wrong = replace(simulation.comparison, wrong=np.array([False, True, False, True]))
    page = render_report(simulation.design, simulation=replace(simulation, comparison=wrong))
    assert "differs from the model on 2 of 4 vectors" in page
    assert "matches the model" not in page


@pytest.mark.parametrize("hardware", ["--direct", "--mesh=1x1"])
def test_area_writes_the_same_page_twice_and_claims_no_simulation(cli, tmp_path, hardware):
    pages = []
    for _ in range(2):
        cli("area", "--cns", 8, "--fan-in", 4, hardware, "--report", tmp_path / "a.html")
        pages.append((tmp_path / "a.html").read_text(encoding="utf-8"))
    assert pages[0] == pages[1]
    assert "the RTL was not simulated" in pages[0]


def test_the_floorplan_shows_every_macro_and_a_large_mesh_is_drawn_coarsely():
    area = price(Shape(10**6), ChipOptions((100, 70)))
    drawn = [box for box in tile_boxes(area) if box.label]
    macros = sum(box.place.area for box in drawn) * 7000 + sum(
        each.place.area for each in area.floorplan.host.placed()
    )
    assert macros / 1e6 == pytest.approx(area.macros_mm2)
    words = np.zeros((7000, 4))
    words[100 * 9 + 13, 1] = 5
    drawn = heat_map(area.chip, words)
    assert (drawn.columns, drawn.rows, drawn.tiles) == (25, 18, 4)
    assert [(link.x, link.y, link.side) for link in drawn.links if link.heat] == [(3, 2, "east")]


@pytest.mark.parametrize("source", [Shape(300, 32), random_network(4)])
def test_the_page_names_the_mesh_that_explore_does(source):
    page, found = render_report(price(source, build=True)), explore(source)
    assert found.command(found.best["reloadable"]) in page
    assert "coarse" not in page


def test_a_coarse_sweep_is_said_to_be_so(simulation, monkeypatch):
    monkeypatch.setattr(report, "_EXPLORED_CNS", 10)
    assert "a coarse sweep" in render_report(simulation.design)


def test_a_die_of_one_tile_is_drawn_once_with_a_swatch_for_each_kind_of_box():
    page = render_report(price(Shape(64, 16), ChipOptions("1x1")))
    assert page.count("<svg") == 1 and "Host port" in page
    drawn = re.findall(r'<rect class="(\w+)"[^>]* fill="(#\w+)"', page)
    assert set(drawn) == set(re.findall(r'<i class="(\w+)" style="background: (#\w+)', page))
