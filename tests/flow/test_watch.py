"""The page of `--watch`, in a browser, against the model's states and the routes' traffic."""

import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from codonmesh import ChipOptions, check_rtl, export_verilog, learn, simulate, train
from codonmesh.floorplan.design import fit, fit_placed
from codonmesh.floorplan.traffic import predict_traffic
from codonmesh.flow.player import Playback, playback, save_watch, steps
from codonmesh.flow.player.pictures import Grid
from codonmesh.hdl.common.words import pack_bits
from codonmesh.hdl.image import load_image
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import updates
from codonmesh.model.memory import store
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import Shape
from codonmesh.sim import recording
from codonmesh.sim.simulate import simulate_design
from codonmesh.sim.simulators.waves import WAVES, keep_waves

PICTURES = np.random.default_rng(0).integers(2, size=(3, 4, 6))
PATTERNS = PICTURES.reshape(3, -1)
PROBES = PATTERNS ^ (np.arange(24) % 7 == np.arange(3)[:, None])
MESH = ChipOptions("2x2", 1)


@pytest.fixture(scope="module")
def memory():
    return store(PICTURES, method="hc", fan_in=8, order=2, redundancy=1, noise=0.2, cycles=4)


@pytest.fixture(scope="module")
def watched(memory, tmp_path_factory):
    page = tmp_path_factory.mktemp("watch") / "a page, é.html"
    return simulate(memory, PROBES, MESH, watch=page), page


def picture(browser, selector="#output img"):
    url = browser.value(f"one({selector!r}).src")
    return np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def bits_of(pixels):
    return (pixels % 16 > 0).ravel().tolist()


def clock(browser):
    return browser.value("one('#slider').valueAsNumber")


def states(network, vector):
    return [update.bits[:, 0].tolist() for update in updates(network, [vector])]


def test_the_page_plays_each_state_and_the_words_on_each_link(watched, memory, browser):
    run, page = watched
    browser.open(page)
    assert browser.value("document.title") == "A chip that recalls 4 × 6 pictures"
    clocks = 0
    for vector, probe in enumerate(PROBES):
        browser.press("Home")
        assert picture(browser).shape == (4, 6)
        assert bits_of(picture(browser)) == probe.tolist()
        assert ((picture(browser) // 16).ravel() == probe ^ PATTERNS[vector]).all()
        for state in states(memory, probe):
            browser.press("PageDown")
            assert bits_of(picture(browser)) == state
        assert browser.texts("#position")[0].endswith("answered")
        clocks += clock(browser)
        links = predict_traffic(run.design, probe[None]).links
        for title in browser.texts("#mesh path title"):
            x, y, side, words = re.match(r"(\d),(\d) to the (\w+): (\d+)", title).groups()
            turn = ["north", "east", "south", "west"].index(side)
            links[2 * int(y) + int(x), turn] -= int(words)
        assert not links.any()
        browser.press("]")
    assert clocks == run.clocks and run.expected.cycles.max() > 2
    assert (browser.problems, browser.overflow) == ([], 0)


def test_the_page_is_drawn_before_it_has_loaded(watched, browser):
    """A screenshot, a preview or a print does not wait any longer."""
    source = "onload = () => window.drawn = document.querySelectorAll('#output img, .link').length"
    script = browser.call("Page.addScriptToEvaluateOnNewDocument", source=source)
    browser.open(watched[1], motion=True)
    browser.call("Page.removeScriptToEvaluateOnNewDocument", **script)
    assert browser.value("drawn") == 1 + 9


def test_steps_show_each_phase_for_the_clocks_that_the_rtl_counted(memory, browser, tmp_path):
    run = simulate(memory, PROBES[:1], MESH, watch=tmp_path / "one.html")
    browser.open(tmp_path / "one.html")
    browser.press("Home")
    seen = browser.value(f"""Array.from({{length: {run.clocks}}}, () => (
      one("#forward").click(), all("#mesh .pn title").map(title => title.textContent)))""")
    for pn, counts in enumerate(run.activity.reshape(4, 7)):
        words = [titles[pn].split()[-1] for titles in seen]
        assert [*map(words.count, ("computing", "selecting", "sending"))] == counts[4:].tolist()


def test_the_controls_answer_the_mouse_and_the_keyboard_on_a_phone(watched, browser):
    browser.open(watched[1], width=360, height=700)
    end = clock(browser)
    browser.click("#slider", across=0.5)
    middle = clock(browser)
    assert middle == pytest.approx(end / 2, abs=3)
    browser.click("#forward")
    browser.press("ArrowRight")
    browser.click("#back")
    assert clock(browser) == middle + 1
    browser.click("#play")
    browser.wait_for(f"one('#slider').value > {middle + 2}")
    browser.press("Enter")
    assert browser.value("one('#play').ariaLabel") == "Play"
    browser.click("#clips button:nth-child(3)")
    assert browser.texts("#position")[0].startswith("Vector 2 ")
    browser.press("Tab")
    assert browser.value("document.activeElement.ariaLabel") == "Previous update"
    assert (browser.problems, browser.overflow) == ([], 0)
    browser.open(watched[1], motion=True)
    assert browser.value("one('#play').ariaLabel") == "Pause"


def test_a_mismatch_is_shown_where_it_first_occurs_in_the_rtls_own_bits(memory, browser, tmp_path):
    """The chip is loaded with other tables for one CN."""
    (level,) = memory.levels
    tables = level.tables.copy()
    tables[17] = -1 - tables[17]
    wrong = replace(memory, levels=[replace(level, tables=tables)])
    design = fit(memory, MESH)
    run = simulate_design(
        design,
        PROBES,
        image=load_image(fit_placed(wrong, design.layout.placement, ChipOptions(chip=design.chip))),
        only=range(1, 3),
        record_among=3,
    )
    save_watch(tmp_path / "wrong.html", Playback.of(run, None), {"Hardware": ""}, run.fault)
    browser.open(tmp_path / "wrong.html", motion=True)
    found, at = run.mismatch, run.clips[-1].states[0].clock
    assert (found.vector, found.cycle, found.cn) == (1, 1, 17)
    assert (
        f"by clock {at} of vector 1, network update 1, level 0, CN 17, PN"
        in (browser.texts("#mismatch")[0])
    )
    assert clock(browser) == at
    given, right = (np.array(states(each, PROBES[1])[0]) for each in (wrong, memory))
    assert bits_of(picture(browser)) == given.tolist() != right.tolist()
    assert ((picture(browser) // 16 == 2).ravel() == (given != right)).all()
    assert browser.value("[one('.ring').style.top, one('.ring').style.left]")[0] == "62.5%"
    marked = browser.value("one('#mesh .fault').parentNode.querySelector('title').textContent")
    assert marked.startswith("PN {},{}:".format(*found.pn))
    browser.press("ArrowLeft")
    assert not browser.value("all('.ring, #mesh .fault').length")
    browser.click("#to-mismatch")
    assert (clock(browser), browser.problems) == (at, [])


def test_an_export_that_hangs_is_played_until_it_does(memory, cli, browser, tmp_path):
    export_verilog(memory, tmp_path / "chip", MESH)
    pn = tmp_path / "chip/rtl/codonmesh__tile__pn.v"
    pn.write_text(pn.read_text().replace("selector_done | sender_done", "sender_done"))
    options = ("--vectors", 2, "--watch", tmp_path / "hang.html")
    assert "hang.html" in cli("sim", "--rtl", tmp_path / "chip", *options, status=1).out
    browser.open(tmp_path / "hang.html")
    browser.press("End")
    assert browser.texts("#position")[0].endswith("no answer came")
    assert "selecting" in browser.texts("#mesh text") and not browser.problems


@pytest.mark.parametrize(
    "hardware",
    [
        ChipOptions(direct=True),
        ChipOptions(direct=True, port="axi-lite"),
        ChipOptions("2x1", 1, port="axi-lite"),
    ],
    ids=["direct", "direct behind a bridge", "mesh behind a bridge"],
)
def test_other_hardware_shows_each_state_too(memory, hardware):
    run = simulate_design(memory, PROBES[:1], hardware, simulator="icarus", record_among=1)
    (clip,) = run.clips
    assert [state.bits.tolist() for state in clip.states] == states(memory, PROBES[0])[:-1] != []
    assert (np.diff([0, *(state.clock for state in clip.states), clip.clocks]) > 0).all()


@pytest.mark.parametrize("only_class", [False, True])
def test_a_classifier_shows_its_row_and_sums_with_a_users_text_as_text(
    browser, tmp_path, only_class
):
    names, column = ["</script><b>x", "{{ 7*7 }} ü"], "<img src=x>"
    rows = "".join(f"{n},{n % 3},{names[n >= 20]}\n" for n in range(40))
    (data := tmp_path / "data.csv").write_text(f"{column},b,<i>kind\n{rows}", encoding="utf-8")
    network = train(data, codons=2, order=2, epochs=5, keep=[column], split="random").network
    hardware = ChipOptions(direct=True, outputs="class" if only_class else "all")
    run = simulate(
        network, data, hardware, simulator="icarus", only=range(30, 33), watch=tmp_path / "c.html"
    )
    browser.open(tmp_path / "c.html", width=360)
    assert browser.texts("h1") == ["A chip that predicts <i>kind"]
    assert browser.texts(".cells span") == [column, "30", "b", "0"]
    assert browser.texts(".answer") == [names[run.result.bits[0].argmax()]]
    sums = [[names[cn], "", str(total)] for cn, total in enumerate(run.result.sums[:1].ravel())]
    assert browser.texts(".bars span") == np.ravel(sums).tolist() and bool(sums) != only_class
    assert (browser.problems, browser.overflow, browser.value("all('script').length")) == ([], 0, 2)


@pytest.fixture(scope="module")
def pupil(tmp_path_factory):
    """Rows sorted by class, a network for them, and its export."""
    x = np.random.default_rng(0).normal(size=(60, 2)).round(2)
    x = x[np.argsort(x[:, 0])]
    data, folder = (x, np.where(x[:, 0] > 0, "up", "down")), tmp_path_factory.mktemp("chip")
    network = train(data, codons=4, order=2, epochs=2, split="random", keep=[1]).network
    export_verilog(network, folder, ChipOptions("2x1", 1, learning=True))
    return network, data, folder


def test_the_page_shows_lessons_with_their_phase_and_the_running_accuracy(pupil, browser, tmp_path):
    network, data, folder = pupil
    settings = {"blank": True, "bits": 8, "margin": 4, "interleave": True}
    learned = learn(network, data, **settings, rtl=folder, watch=tmp_path / "l.html")
    browser.open(tmp_path / "l.html", width=360)
    assert browser.texts("h1") == ["A chip that learns to sort rows into 2 classes"]
    outcomes = set()
    for _ in range(recording.MOST_VECTORS):
        browser.press("End")
        has_moved = browser.texts("#outcome")[0].startswith("Within the margin")
        assert browser.value("""one("#timeline [fill*=learning]").getAttribute("d") != ''""") == (
            has_moved
        )
        is_up = float(browser.texts(".cells span")[1]) > 0
        assert browser.texts("#sides figcaption") == [f"Inputlabelled {'up' if is_up else 'down'}"]
        outcomes.add(has_moved)
        browser.press("]")
    assert outcomes == {False, True}
    assert f"{learned.updates} of 60 lessons were within" in browser.texts("#progress")[0]
    right = browser.value("JSON.parse(one('#run').textContent).lessons.right")
    assert right[-1] / 60 == pytest.approx(learn(network, data, **settings).accuracy)
    browser.click("#curve", across=0.001)
    assert browser.texts("#position")[0].startswith("Lesson 0 ")
    assert (browser.problems, browser.overflow) == ([], 0)
    with pytest.raises(InputError, match="`watch` applies only with `rtl`"):
        learn(network, data, watch=tmp_path / "l.html")


def test_the_first_lesson_that_goes_wrong_is_shown(pupil, browser, tmp_path, monkeypatch):
    """The model is made to expect another status of lesson 20."""

    def course(*arguments):
        found = sound(*arguments)
        found.step.answers.data.reshape(60, -1)[20, -1] ^= 1
        return found

    network, data, folder = pupil
    sound = recording.course
    monkeypatch.setattr(recording, "course", course)
    learned = learn(network, data, rtl=folder, watch=tmp_path / "l.html", output=tmp_path / "n.npz")
    assert learned.mismatches and not (tmp_path / "n.npz").exists()
    browser.open(tmp_path / "l.html")
    assert "of lesson 20: the lesson's status is not" in browser.texts("#mismatch")[0]
    assert browser.texts("#position")[0].startswith("Lesson 20 ") and not browser.problems


def test_a_long_run_and_a_large_page_are_cut_short(monkeypatch):
    """A one walks round a ring, and never settles."""
    taps = 40 + np.roll(np.arange(40), 1).reshape(40, 1, 1)
    ring = Network(40, [Level(taps, [[[-1, 0]]] * 40, preload=True)], cycles=100)
    run = simulate_design(
        ring, np.eye(40)[:2], ChipOptions(direct=True), simulator="icarus", record_among=2
    )
    assert 10 < len(run.clips[0].states) < recording.MOST_UPDATES
    assert all(state.bits.argmax() == state.cycle % 40 for state in run.clips[0].states)
    monkeypatch.setattr(playback, "MOST_BYTES", 1000)
    assert len(Playback.of(run, None).values()["clips"]) == 1


def test_a_memory_of_classes_is_judged_by_its_patterns_and_shows_its_greatest_sums():
    patterns = np.random.default_rng(0).integers(2, size=(14, 16))
    network = store(patterns, np.eye(14), method="hc", codons=8, order=2)
    hardware = ChipOptions(direct=True)
    run = simulate_design(network, patterns[[5]], hardware, simulator="icarus", record_among=1)
    (clip,) = Playback.of(run, None).values()["clips"]
    assert (clip["label"], "stored" in clip) == ("5", False)
    assert sorted(bar[2] for bar in clip["frames"][-1]["sums"]) == sorted(run.result.sums[0])[2:]


def test_a_trace_that_is_too_large_ends_early(memory, monkeypatch, browser, tmp_path):
    monkeypatch.setattr(recording, "TRACE_BYTES", 400)
    run = simulate(memory, PROBES, MESH, watch=tmp_path / "short.html")
    browser.open(tmp_path / "short.html")
    assert browser.texts("#doing") == [f"the trace ends at clock {len(run.clips[0].trace)}"]
    assert bits_of(picture(browser)) == run.result.bits[0].tolist()


def test_a_large_mesh_and_a_large_picture_are_drawn_coarsely():
    chip = replace(fit(store(PICTURES), MESH).chip, width=40, height=20)
    activity = np.random.default_rng(0).integers(2, size=(2000, 20, 40, 7), dtype=np.uint8)
    trace = pack_bits(activity.reshape(2000, -1))
    ends = steps.step_ends(trace, 2000, [777])
    counts = steps.step_counts(chip, trace, ends)
    assert len(ends) < 500 and counts.shape[1:] == (7, 14, 7)
    before = counts[: ends.tolist().index(777), 1, 2].sum(axis=0)
    square = activity[:777, 3:6, 6:9]
    assert (before[1], before[5]) == (square[:, :, 2, 1].sum(), square[..., 5].sum())
    count = 600 * 600
    grid = Grid.of(Network(count, [Level(np.zeros((1, 1, 1), int), [[[0, 1]]])]))
    image = np.array(grid.image(np.zeros(count), np.arange(count) == 600 * 31 + 7))
    assert image.shape == (200, 200) and np.argwhere(image).tolist() == [[10, 2]]


def test_the_page_never_replaces_another_file(tmp_path):
    (own := tmp_path / "own.html").write_text("mine")
    with pytest.raises(InputError, match="not an earlier output"):
        check_rtl(Shape(8, 4), watch=own)
    with pytest.raises(InputError, match="`vcd` and `watch` are both"):
        check_rtl(Shape(8, 4), watch=tmp_path / "a", vcd=tmp_path / "a")


def test_waves_start_after_the_load_and_get_a_layout(memory, tmp_path):
    waves, layout = tmp_path / "w.vcd", tmp_path / "w.gtkw"
    run = simulate(memory, PROBES[:1], ChipOptions("2x1", 1), simulator="icarus", vcd=waves)
    times = [int(time) for time in re.findall(r"^#(\d+)", waves.read_text(), re.M)]
    period = times[-1] - times[-3]
    assert times[1] > period * len(run.driver.load) > 0
    lines = layout.read_text().splitlines()
    assert "codonmesh.s_axis_tdata[31:0]" in lines
    assert "+{computing} (2)codonmesh.row0.tile1.activity[6:0]" in lines
    layout.write_text("[*] saved by the viewer")
    (tmp_path / WAVES).write_bytes(waves.read_bytes())
    keep_waves(tmp_path, waves)
    assert layout.read_text() == "[*] saved by the viewer"


def test_waves_skip_the_slow_port_unless_that_changes_the_answers(memory, tmp_path, monkeypatch):
    def loading_clocks():
        run = simulate(memory, PROBES[:1], MESH, vcd=tmp_path / "w.vcd")
        assert (run.mismatches, run.advice, run.summary()["load"]["way"]) == (0, None, "port")
        start = re.search(r"^#([1-9]\d*)", (tmp_path / "w.vcd").read_text(), re.M)[1]
        return int(start) / 10 / len(run.driver.load)

    def inverted(*arguments, **keywords):
        found = sound(*arguments, **keywords)
        return replace(found, memories={path: ~rows for path, rows in found.memories.items()})

    assert loading_clocks() < 1
    sound = recording.preload_for
    monkeypatch.setattr(recording, "preload_for", inverted)
    assert loading_clocks() > 1
