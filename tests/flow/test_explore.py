import csv
import json
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from operator import itemgetter

import numpy as np
import pytest
from distributed import Client
from wirings import random_level, random_network

from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.flow import verify_front
from codonmesh.flow.exploring.explore import Goal, explore
from codonmesh.hdl.tools.synthesis import area_liberty
from codonmesh.model.netfile import save_network
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape
from codonmesh.sim.simulators.cache import cache_folder

TINY = ("--cns", 6, "--fan-in", 4, "--order", 2, "--mesh", "1x1", "--lanes", "1,2")
# Synthesis folds so much of a tiny direct design that no model of its area holds.
SMALL = ("--cns", 12, "--fan-in", 6, *TINY[4:])


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CODONMESH_CACHE", str(tmp_path / "cache"))


def ns(point):
    return 1e3 * point["clocks_per_cycle"] / point["fmax_mhz"]


def stated(points):
    keys = ("fan_in", "order", "redundancy", "share")
    return [point for point in points if [point[key] for key in keys] == [64, 4, 3, 1]]


def test_the_front_is_what_nothing_of_its_style_beats(cli):
    found = cli("explore", "--json").json
    assert len(found["points"]) > 1000
    points = stated(found["points"])
    for point in points:
        beaten = any(
            other is not point
            and other["style"] == point["style"]
            and other["total_mm2"] <= point["total_mm2"]
            and ns(other) <= ns(point)
            for other in points
        )
        assert point["on_front"] != beaten
    assert found["crossover"]["paper"] < found["crossover"]["routed"]
    for key in ("capacity", "area_ns"):
        values = [point[key] for point in found["by_capacity"]]
        assert len(values) > 5 and values == sorted(values)


@pytest.mark.parametrize(
    ("goal", "key", "allowed"),
    [
        ((), "area_ns", lambda p: True),
        (("--max-area", 20), "ns", lambda p: p["total_mm2"] <= 20),
        (("--max-power", 2000), "ns", lambda p: p["power_mw"] <= 2000),
        (("--least-energy", "--max-area", 200), "energy_nj", lambda p: p["total_mm2"] <= 200),
        (("--tech", "nangate45"), "area_time", lambda p: p["fmax_mhz"] is p["energy_nj"] is None),
        (("--max-clocks", 900), "total_mm2", lambda p: p["clocks_per_cycle"] <= 900),
        (("--min-capacity", 200), "area_ns", lambda p: p["capacity"] >= 200),
    ],
)
def test_the_best_points_meet_the_goal(cli, goal, key, allowed):
    found = cli("explore", *goal, "--json").json
    unshared = [point for point in found["points"] if point["share"] == 1]
    points = unshared if "--min-capacity" in goal else stated(unshared)
    for name, style in (("reloadable", "mesh"), ("hard_wired", "direct")):
        best = found["best"][name]
        cost = ns if key == "ns" else itemgetter(key)
        rivals = [cost(p) for p in points if p["style"] == style and allowed(p)]
        assert (best and cost(best)) == min(rivals, default=None) and (best or style == "direct")
        if not best:
            continue
        options = shlex.split(best["command"])[2:-2]
        assert cli("area", *options, "--json").json["total_mm2"] == best["total_mm2"]


@pytest.mark.parametrize("classes", [7, 10])
def test_the_lanes_that_suit_the_network_are_found(classes):
    rng = np.random.default_rng(0)
    network = Network(64, [random_level(rng, rng.integers(64, size=(classes, 200, 6)), winners=1)])
    found, every = explore(network), explore(network, meshes=["1x1"], lanes=range(1, 33))
    assert found.best["reloadable"].area_time <= every.best["reloadable"].area_time
    chip = found.best["reloadable"].chip
    assert chip.pns * chip.lanes > classes


def test_a_shape_stays_unshared_and_is_compared_with_sharing(cli):
    alone = ("--fan-ins", 64, "--orders", 4, "--redundancies", 3)
    found = cli("explore", *alone, "--json").json
    assert (found["best"]["reloadable"]["share"], found["best"]["reloadable"]["bank"]) == (1, 1)
    assert [point["share"] for point in found["by_share"]] == [1, 4, 16, 32]
    unshared, *_, shared = found["by_share"]
    assert shared["bank"] > 1 and shared["area_time"] < unshared["area_time"] / 2
    options = shlex.split(shared["command"])[2:-2]
    assert cli("area", *options, "--json").json["total_mm2"] == shared["total_mm2"]


@pytest.fixture(scope="module")
def every_mesh():
    meshes = [(width, height) for width in range(1, 9) for height in range(1, min(width, 4) + 1)]
    alone = {"fan_ins": [64], "orders": [4], "redundancies": [3], "shares": [1]}
    return explore(Shape(1024, 64), meshes=meshes, lanes=range(1, 33), **alone).points, alone


@pytest.mark.parametrize("bound", [None, "max_area", "max_clocks"])
def test_the_search_does_as_well_as_trying_every_mesh(every_mesh, bound):
    points, alone = every_mesh
    smallest = min(point.area for point in points if point.chip)
    bounds = {"max_area": 1.001 * smallest, "max_clocks": 1500}
    goal = Goal(**{bound: bounds[bound]} if bound else {})
    best = explore(Shape(1024, 64), goal, **alone).best["reloadable"]
    assert goal.cost(best) <= goal.cost(goal.best(points, "mesh"))


@pytest.mark.parametrize("tech", ["sky130", "sg13g2", "asap7"])
def test_the_command_carries_the_technology_and_a_formula_is_flagged(tech):
    found = explore(Shape(256, 16), meshes=["1x1"], lanes=[1], tech=tech).summary()
    assert f"--tech {tech} -o" in found["best"]["reloadable"]["command"]
    assert found["ram_by_formula"] == found["front"][0]["ram_by_formula"] == (tech == "asap7")


@pytest.mark.slow
def test_the_command_carries_the_library(tmp_path):
    (library := tmp_path / "my cells.lib").write_bytes(area_liberty(load_technology()))
    found = explore(Shape(16, 8), meshes=["1x1"], lanes=[1], liberty=library, dont_use=["mux*"])
    words = ["--tech", "sky130", "--liberty", str(library), "--dont-use", "mux*"]
    assert shlex.split(found.command(found.best["reloadable"]))[-8:-2] == words


def test_a_goal_that_nothing_meets_is_said_so(cli, tmp_path):
    text = cli("explore", "--max-area", 0.001, "--plot", tmp_path / "a.png").out
    assert text.count("none meets the goal") == 2


def test_a_point_that_is_too_large_to_generate_is_priced_and_marked(cli):
    found = cli("explore", "--cns", 10**7, "--fan-ins", 64, "--verify", "--json").json
    assert "past the limit" in found["best"]["reloadable"]["obstacle"]
    assert all("past the limit" in point["skipped"] for point in found["front"])


def test_the_command_for_a_network_builds_the_best_point(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_network(random_network(4), "my net's.npz")
    found = cli("explore", "my net's.npz", "--csv", "a.csv", "--plot", "a.pdf", "--json").json
    best = found["best"]["reloadable"]
    assert cli(*shlex.split(best["command"])[1:], "--json").json["design"] == best["design"]
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [float(row["total_mm2"]) for row in rows] == [p["total_mm2"] for p in found["points"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--jobs 2", "only to --verify"),
        ("--scheduler unused", "only to --verify"),
        ("--lanes 1,x", "must be like 1,2,4"),
        ("--lanes 4-2", "must be like 1,2,4"),
        ("--lanes 64", "past the limit"),
        ("--mesh 4x4,4", "must be like 4x4"),
        ("--fan-ins 1000", "cannot pass --cns"),
        ("--orders 17", "past the limit"),
        ("--max-area 0", "above 0"),
        ("--max-power -1", "above 0"),
        ("--least-energy --tech asap7", "needs figures of energy, but asap7 has no timing"),
        ("--fan-ins 1-200 --redundancies 1-100", "number of points"),
        ("net.npz --orders 2", "cannot go with a given network"),
        ("net.npz --min-capacity 2", "cannot go with a given network"),
    ],
)
def test_bad_options_are_refused(cli, arguments, message):
    assert message in cli("explore", *arguments.split(), status=2).err


def test_finished_points_survive_an_interruption(monkeypatch):
    found, begun = explore(Shape(64, 16), meshes=[(1, 1)]), []

    def measure(workload, hardware, tech):
        begun.append(hardware)
        if len(begun) == 3:
            while len(list(cache_folder().glob("results/*.json"))) < 2:
                time.sleep(0.01)
        if len(begun) >= 3 and interrupted:
            raise KeyboardInterrupt
        return {"mismatches": 0}

    monkeypatch.setattr(verify_front, "measure_point", measure)
    interrupted = True
    with pytest.raises(KeyboardInterrupt), ThreadPoolExecutor(1) as pool:
        verify_front.verify_with(found, pool)
    finished, interrupted = begun[:2], False
    begun.clear()
    checks = verify_front.verify_front(found, jobs=1).checks
    assert len(begun) == len(found.front) - 2
    assert [point.hardware for point in checks if checks[point]["reused"]] == finished


def test_a_mismatch_fails_the_command_and_is_not_kept(cli, monkeypatch):
    monkeypatch.setattr(verify_front, "measure_point", lambda *point: {"mismatches": 1})
    for _ in range(2):
        front = cli("explore", *TINY, "--verify", "--jobs", 1, "--json", status=1).json["front"]
        assert not any(point["reused"] for point in front)


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_a_cluster_that_loses_a_worker_measures_what_local_processes_do(cli, tmp_path):
    def start(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(process.kill)
        return process

    contact = tmp_path / "scheduler.json"
    loopback = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
    with ExitStack() as stack:
        start("dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", contact)
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        alone = ("--nthreads", 1, "--no-nanny", "--local-directory", tmp_path)
        workers = {
            n: start("dask", "worker", address, *loopback, *alone, "--name", n) for n in "ab"
        }
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=300)
        doomed = next(
            at for at, w in client.scheduler_info()["workers"].items() if w["name"] == "a"
        )

        run = start(
            "codonmesh.flow", "explore", *SMALL, "--verify", "--scheduler", address, "--json"
        )
        wait_for(lambda: client.processing()[doomed])
        workers["a"].kill()
        front = json.loads(run.communicate(timeout=600)[0])["front"]
        assert run.returncode == 0

    assert [point["style"] for point in front] == ["mesh", "mesh", "direct"]
    for point in front:
        assert (point["mismatches"], point["reused"]) == (0, False)
        assert point["synthesized_logic_mm2"] == pytest.approx(point["logic_mm2"], rel=0.2)
        assert point["simulated_clocks_per_cycle"] == pytest.approx(point["clocks_per_cycle"], 0.3)

    min((tmp_path / "cache" / "results").iterdir(), key=lambda p: p.stat().st_mtime).unlink()
    again = cli("explore", *SMALL, "--verify", "--jobs", 2, "--json").json["front"]
    assert sorted(point["reused"] for point in again) == [False, True, True]
    assert [point | {"reused": False} for point in again] == front
    assert "3 of 3 points were measured in an earlier run" in cli("explore", *SMALL, "--verify").out
