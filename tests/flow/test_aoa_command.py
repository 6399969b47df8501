import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from aoa_graphs import CHECK, some_graph
from scipy import sparse

from codonmesh.model.aoa.adapt import adapt
from codonmesh.model.aoa.graph import make_graph
from codonmesh.model.aoa.graphfile import load_graph, save_graph
from codonmesh.model.aoa.rules import Rule
from codonmesh.model.evaluate import evaluate
from codonmesh.model.memory import store
from codonmesh.model.netfile import load_network, save_network
from codonmesh.model.network import Level, Network
from codonmesh.model.recall import measure_recall

ARCS_OF_B = {"B_shape": [3, 2], "B_rows": [0, 0, 1], "B_columns": [0, 1, 0], "B_weights": [1, 2, 1]}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**changes):
        np.savez("g.npz", **{k: v for k, v in (CHECK | changes).items() if v is not None})
        return "g.npz"

    return write


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"F": [[1], [2]]},
        {"F": [[1, 2], [5, 5]]},
        {"C": np.array(CHECK["C"], ">f2", order="F")},
        {"B": None, **ARCS_OF_B},
    ],
)
def test_the_check_case_in_every_form(cli, write, form):
    found = cli("aoa", write(**form), "--steps", 0, "--json").json
    assert found["lambda"] == pytest.approx(2.963964447, abs=1e-9)
    assert found["r"][::5] == pytest.approx([0.158050, 0.468456], abs=1e-6)
    assert found["alpha"] == pytest.approx(2.949333, abs=1e-6)
    assert (found["steps"], found["converged"]) == (0, False)


def test_the_saved_graph_is_the_adapted_one(cli, write, tmp_path):
    options = "--rule", "paper", "--eta", 0.2, "--sigma-negative", 0.5, "--zones", "row"
    found = cli("aoa", write(), *options, "-o", "out.npz", "--plot", "out.svg", "--json").json
    run = adapt(make_graph(**CHECK), Rule("paper", 0.2, None, 0.5), "row")
    assert (found["steps"], found["converged"]) == (run.steps, True)
    assert (np.load("out.npz")["C"] == run.graph.C.toarray()).all()
    assert cli("aoa", "out.npz", "--steps", 0, "--json").json["r"] == found["r"]
    assert "Virtual index" in (tmp_path / "out.svg").read_text()


def test_text_says_whether_it_converged(cli, write):
    assert "converged in" in cli("aoa", write()).out
    assert "did not converge in 3 steps" in cli("aoa", write(), "--steps", 3).out
    assert "diverged" in cli("aoa", write(), "--eta", 1e200).out
    assert "2.963964" in cli("aoa", write(), "--steps", 0).out


def test_the_files_zones_are_the_default(cli, write):
    path = write(zones=[-1, -1, 0, 0, 0])
    assert cli("aoa", path, "--json").json["arcs"] == 6
    assert cli("aoa", path, "--zones", "bc", "--json").json["arcs"] == 5


def test_a_large_graph_is_saved_by_its_arcs_and_drawn_as_a_matrix(cli, tmp_path):
    C = sparse.random_array((3000, 3000), density=0.001, rng=0)
    graph = make_graph(some_graph(0, 5, 3000, 0.3).B, C, np.arange(5), np.arange(3005) // 5)
    save_graph(graph, tmp_path / "g.npz")
    back = load_graph(tmp_path / "g.npz")
    assert (tmp_path / "g.npz").stat().st_size < 400_000
    assert (back.weights != graph.weights).nnz == 0
    assert (back.blocks == graph.blocks).all()
    outcome = cli("aoa", tmp_path / "g.npz", "--steps", 4, "--plot", tmp_path / "g.svg")
    assert "the 20 largest" in outcome.out
    assert "weight in the cell" in (tmp_path / "g.svg").read_text()


def test_a_network_file_is_ranked_and_pruned(cli, write):
    hidden = Level([[[0]], [[1]]], [[[-1, 1]]] * 2)
    save_network(Network(2, [hidden, Level([[[2, 3]]], [[[0, 1, 8, 9]]])]), "net.npz")
    np.save("x.npy", [[0, 0], [0, 1]])
    assert cli("aoa", "net.npz", "--json").json["ranking"] == [1, 0]
    found = cli("aoa", "net.npz", "--inputs", "x.npy", "--prune", 1, "--pruned", "p.npz", "--json")
    assert found.json["ranking"] == [0, 1]
    assert load_network("p.npz").levels[0].taps.tolist() == [[[1]]]


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"F": None, "f": [1, 2]}, [], "the key F is missing"),
        ({"F": [1, -2]}, [], "g.npz: F[1] is -2"),
        ({"F": [0, 0], "C": np.zeros((3, 3))}, [], "λ is 0"),
        (ARCS_OF_B, [], "B is given twice"),
        ({"B": None, **ARCS_OF_B, "B_rows": [0, 0, 3]}, [], "B_rows holds 3, outside 0 to 2"),
        ({"B": None, **ARCS_OF_B, "B_shape": [10**12, 2]}, [], "past the limit"),
        ({}, ["--steps", 0, "--eta", 1], "do not apply"),
        ({}, ["--groups", 3], "only to --zones like"),
        ({}, ["--zones", "given"], "needs the key zones"),
        ({}, ["--pattern", 1], "must be 0 to 0"),
        ({}, ["--prune", 1, "--pruned", "p.npz"], "apply to a network file"),
        ({}, ["-o", "g.npz"], "must all differ"),
        ({}, ["--plot", "g.gif"], "must end in"),
    ],
)
def test_refusals(cli, write, changes, options, message):
    assert message in cli("aoa", write(**changes), *options, status=2).err


def test_anothers_file_is_not_overwritten(cli, write, tmp_path):
    (tmp_path / "mine.npz").write_text("mine")
    cli("aoa", write(), "-o", "mine.npz", status=2)
    assert (tmp_path / "mine.npz").read_text() == "mine"


def test_reproduce_wells(cli):
    found = cli("reproduce", "wells", "--graphs", 8, "--json").json
    shares = {claim["key"]: claim["shares"] for claim in found["claims"]}
    assert shares["converges"] == shares["core_shrinks"] == {"paper": 1, "relative": 1}
    assert shares["limit_cycle"] == {"paper": 0, "relative": 0}
    assert shares["c_first"]["paper"] > shares["c_first"]["relative"]
    verdicts = [finding["verdicts"]["paper"] for finding in found["findings"]]
    assert verdicts[:3] == ["partly", "partly", "holds"]
    assert "5. Dynamic links" in cli("reproduce", "wells", "--graphs", 1).out


EVERY = np.arange(64)[:, None] >> np.arange(6) & 1


@pytest.mark.parametrize("seed", range(3))
def test_the_adapted_graph_votes_in_the_rtl(cli, write, seed):
    rng = np.random.default_rng(seed)
    graph = write(B=rng.uniform(0.5, 1.5, (8, 6)), C=rng.uniform(0.5, 1.5, (8, 8)), F=np.ones(6))
    found = cli("aoa", graph, "--keep", 3, "-o", "a.npz", "--network", "n.npz", "--json").json
    assert (found["network"]["examples"], found["network"]["exact"]) == (64, 1)
    np.save("x.npy", EVERY)
    cli("verilog", "n.npz", "--direct", "-o", "chip")
    cli("sim", "--rtl", "chip", "--inputs", "x.npy", "--simulator", "icarus", "-o", "r.npz")
    votes = (2 * EVERY - 1) @ np.load("a.npz")["B"].T > 0
    assert np.array_equal(np.load("r.npz")["bits"], votes)
    assert votes.mean() == 0.5


def test_the_network_learns_given_targets(cli, write):
    graph = write(B=np.tile([[2, 2, 1, 1, 1, 1]], (2, 1)), C=np.ones((2, 2)), F=np.ones(6))
    targets = np.c_[EVERY[:, 0] ^ EVERY[:, 1], 1 - EVERY[:, 0]]
    np.save("x.npy", EVERY), np.save("y.npy", targets), np.save("short.npy", targets[:9])
    options = "aoa", graph, "--keep", 2, "--network", "n.npz", "--targets"
    assert "100.0% of outputs exact" in cli(*options, "y.npy", "--inputs", "x.npy").out
    assert np.array_equal(evaluate(load_network("n.npz"), EVERY).bits, targets)
    assert "--inputs" in cli(*options, "y.npy", status=2).err
    assert "9 targets" in cli(*options, "short.npy", "--inputs", "x.npy", status=2).err
    Path("loop.txt").write_text("a b\nb a\n")
    assert "only send" in cli("aoa", "loop.txt", "--network", "n.npz", status=2).err
    assert "must all differ" in cli("aoa", graph, "--network", graph, status=2).err


def test_a_thinned_memory_still_recalls(cli, write):
    patterns = np.random.default_rng(0).integers(2, size=(3, 32))
    save_network(store(patterns, method="least-squares"), "memory.npz")
    cli("aoa", "memory.npz", "--keep", 12, "--network", "thin.npz")
    thin = load_network("thin.npz")
    assert thin.connections < 32 * 32 / 2
    assert measure_recall(thin, patterns).exact > 0.9


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_zone_restores_a_blank_sense_only_through_its_feedback(
    tmp_path, monkeypatch, capsys, seed
):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), str(seed)])
    monkeypatch.setattr("codonmesh.flow.papers.aoa_plot.plot_adaptation", lambda run: None)
    monkeypatch.setattr("codonmesh.flow.figures.save_figure", lambda figure, path: None)
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(Path(__file__).parents[2] / "examples/convergence_zone.py"))
    restored = [int(share) for share in re.findall(r"restores (\d+)%", capsys.readouterr().out)]
    assert len(restored) == 4
    # One guess in four is right.
    assert min(restored[:2]) >= 90 and max(restored[2:]) <= 25
